//! All that differs in a build with the `cuda` feature.

pub use backend::{free_bytes, gpus, open};

#[derive(Debug, Clone)]
pub struct Gpu {
    pub index: usize,
    pub name: String,
    pub has_bf16: bool,
}

#[cfg(feature = "cuda")]
mod backend {
    use candle_core::{
        Device,
        cuda::cudarc::driver::{CudaContext, DriverError, result::device, sys::CUdevice_attribute},
    };
    use rigline_base::error::{Error, Result};

    use super::Gpu;

    /// One or more. Listing them takes none of their memory.
    pub fn gpus() -> Result<Vec<Gpu>> {
        let list = || (0..CudaContext::device_count()?).map(describe).collect::<Result<Vec<_>, _>>();
        let cause = match list() {
            Ok(gpus) if gpus.is_empty() => "CUDA finds no GPU".to_owned(),
            Ok(gpus) => return Ok(gpus),
            Err(error) => format!("CUDA finds no GPU ({:?})", error.0),
        };
        Err(Error::usage(cause, "check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu"))
    }

    #[allow(unsafe_code)]
    fn describe(index: i32) -> Result<Gpu, DriverError> {
        let handle = device::get(index)?;
        let attribute = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR;
        // SAFETY: the handle comes from `device::get`.
        let generation = unsafe { device::get_attribute(handle, attribute) }?;
        Ok(Gpu { index: index as usize, name: device::get_name(handle)?, has_bf16: generation >= 8 })
    }

    /// With a stream of its own: candle's default is one for each thread, which do not wait for each other.
    #[allow(unsafe_code)]
    pub fn open(index: usize) -> candle_core::Result<Device> {
        let device = Device::new_cuda_with_stream(index)?;
        // SAFETY: events order work between streams, and candle gives all of this device's work to the one stream.
        unsafe { device.as_cuda_device()?.disable_event_tracking() };
        Ok(device)
    }

    pub fn free_bytes(device: &Device) -> Option<usize> {
        Some(device.as_cuda_device().ok()?.cuda_stream().context().mem_get_info().ok()?.0)
    }
}

#[cfg(not(feature = "cuda"))]
mod backend {
    use candle_core::Device;
    use rigline_base::error::{Error, Result};

    use super::Gpu;

    pub fn gpus() -> Result<Vec<Gpu>> {
        Err(Error::usage("this rigline was built without CUDA", "build it with `--features cuda`, or use --device cpu"))
    }

    pub fn open(index: usize) -> candle_core::Result<Device> {
        Device::new_cuda(index)
    }

    pub fn free_bytes(_: &Device) -> Option<usize> {
        None
    }
}
