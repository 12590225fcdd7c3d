//! The GPUs that CUDA finds. A build without the `cuda` feature asks `rigline-cuda`.

use std::sync::OnceLock;

pub use backend::{free_bytes, open};
use rigline_base::error::{Error, Result};
use serde::{Deserialize, Serialize};

/// Older GPUs have no bf16, and candle lets cuBLAS take their f32 products in fp16.
const OLDEST_CAPABILITY: u32 = 80;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Gpu {
    pub index: usize,
    pub name: String,
    /// 86 means compute capability 8.6.
    pub capability: u32,
}

/// What a build with CUDA finds on this machine.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Inventory {
    pub gpus: Vec<Gpu>,
    /// The newest CUDA that the driver supports, and the one that the build needs. 13000 means 13.0.
    pub driver: u32,
    pub toolkit: u32,
    /// The compute capability that the kernels were built for.
    pub built_for: u32,
}

/// Taking it uses none of the GPUs' memory.
pub fn inventory() -> Result<Inventory> {
    static FOUND: OnceLock<Result<Inventory>> = OnceLock::new();
    FOUND.get_or_init(backend::inventory).clone()
}

/// One or more, each of which can run this build's kernels.
pub fn gpus() -> Result<Vec<Gpu>> {
    inventory()?.usable()
}

impl Inventory {
    fn usable(self) -> Result<Vec<Gpu>> {
        if self.driver < self.toolkit {
            let [driver, toolkit] = [self.driver, self.toolkit].map(|n| format!("{}.{}", n / 1000, n % 1000 / 10));
            let cause = format!("NVIDIA's driver supports CUDA {driver}, and rigline's kernels need {toolkit}");
            return Err(Error::usage(cause, "update the driver, or use --device cpu"));
        }
        let oldest = self.built_for.max(OLDEST_CAPABILITY);
        // From 9.0 on, candle builds for the features of one architecture alone.
        let fits = |gpu: &Gpu| if oldest < 90 { gpu.capability >= oldest } else { gpu.capability == oldest };
        let (usable, others): (Vec<_>, Vec<_>) = self.gpus.into_iter().partition(fits);
        let Some(Gpu { name, capability, .. }) = others.first().filter(|_| usable.is_empty()) else {
            return if usable.is_empty() { Err(no_gpu("")) } else { Ok(usable) };
        };
        let [its, needed] = [*capability, oldest].map(|n| format!("{}.{}", n / 10, n % 10));
        let remedy = match *capability < OLDEST_CAPABILITY {
            true => "use a newer GPU, or --device cpu",
            false => "build rigline-cuda with CUDA_COMPUTE_CAP=80, or use --device cpu",
        };
        Err(Error::usage(format!("the {name} has compute capability {its}, and this build is for {needed}"), remedy))
    }
}

fn no_gpu(detail: &str) -> Error {
    Error::usage(format!("CUDA finds no GPU{detail}"), "check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu")
}

#[cfg(feature = "cuda")]
mod backend {
    use candle_core::{
        Device,
        cuda::{
            WrapErr,
            cudarc::driver::{
                CudaContext, DriverError,
                result::device,
                sys::{self, CUdevice_attribute as Attribute},
            },
        },
    };
    use rigline_base::error::Result;

    use super::{Gpu, Inventory, OLDEST_CAPABILITY, no_gpu};

    pub fn inventory() -> Result<Inventory> {
        let built_for = option_env!("CUDA_COMPUTE_CAP").and_then(|n| n.parse().ok()).unwrap_or(OLDEST_CAPABILITY);
        let take = || -> Result<_, DriverError> {
            let gpus = (0..CudaContext::device_count()?).map(describe).collect::<Result<_, _>>()?;
            Ok(Inventory { gpus, driver: driver_version()?, toolkit: sys::CUDA_VERSION, built_for })
        };
        take().map_err(|error| no_gpu(&format!(" ({:?})", error.0)))
    }

    #[allow(unsafe_code)]
    fn driver_version() -> Result<u32, DriverError> {
        let mut version = 0;
        // SAFETY: it writes one integer.
        unsafe { sys::cuDriverGetVersion(&raw mut version) }.result()?;
        Ok(version as u32)
    }

    #[allow(unsafe_code)]
    fn describe(index: i32) -> Result<Gpu, DriverError> {
        let handle = device::get(index)?;
        // SAFETY: the handle comes from `device::get`.
        let get = |attribute| unsafe { device::get_attribute(handle, attribute) };
        let major = get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?;
        let minor = get(Attribute::CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
        Ok(Gpu { index: index as usize, name: device::get_name(handle)?, capability: (10 * major + minor) as u32 })
    }

    /// With a stream of its own: candle's default is one for each thread, which do not wait for each other.
    #[allow(unsafe_code)]
    pub fn open(index: usize) -> candle_core::Result<Device> {
        let device = Device::new_cuda_with_stream(index)?;
        // SAFETY: events order work between streams, and candle gives all of this device's work to the one stream.
        unsafe { device.as_cuda_device()?.disable_event_tracking() };
        // Training calls CUDA from rayon's threads, and cudarc does not bind the context before every call.
        let stream = device.as_cuda_device()?.cuda_stream();
        rayon::broadcast(|_| stream.context().bind_to_thread()).into_iter().collect::<Result<(), _>>().w()?;
        Ok(device)
    }

    pub fn free_bytes(device: &Device) -> Option<usize> {
        Some(device.as_cuda_device().ok()?.cuda_stream().context().mem_get_info().ok()?.0)
    }
}

#[cfg(not(feature = "cuda"))]
mod backend {
    use candle_core::Device;

    pub use crate::device::companion::inventory;

    pub fn open(index: usize) -> candle_core::Result<Device> {
        Device::new_cuda(index)
    }

    pub fn free_bytes(_: &Device) -> Option<usize> {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn usable(capabilities: &[u32], driver: u32, built_for: u32) -> Result<Vec<usize>, String> {
        let gpu = |(index, &capability)| Gpu { index, name: "X1".into(), capability };
        let gpus = capabilities.iter().enumerate().map(gpu).collect();
        let usable = Inventory { gpus, driver, toolkit: 13000, built_for }.usable();
        usable.map(|gpus| gpus.iter().map(|gpu| gpu.index).collect()).map_err(|error| error.cause)
    }

    #[test]
    fn only_gpus_that_can_run_the_kernels_are_used() {
        assert_eq!(usable(&[75, 80, 90, 120], 13020, 80), Ok(vec![1, 2, 3]));
        assert_eq!(usable(&[80, 90, 120], 13000, 90), Ok(vec![1]));
        let cause = |capabilities, driver| usable(capabilities, driver, 75).unwrap_err();
        assert_eq!(cause(&[75], 13000), "the X1 has compute capability 7.5, and this build is for 8.0");
        assert_eq!(cause(&[90], 12040), "NVIDIA's driver supports CUDA 12.4, and rigline's kernels need 13.0");
        assert_eq!(cause(&[], 13000), "CUDA finds no GPU");
    }
}
