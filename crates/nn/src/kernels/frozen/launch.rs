//! Compiles `kernels.cu` when it is first needed, and launches its kernels on candle's stream.

pub use backend::Kernels;

#[cfg(feature = "cuda")]
mod backend {
    use std::{
        collections::BTreeMap,
        sync::{Arc, Mutex, PoisonError},
    };

    use candle_core::{
        DType, Device, Result, Storage, Tensor, bail,
        cuda::{
            CudaStorageSlice, WrapErr,
            cudarc::{
                driver::{CudaStream, DevicePtr, LaunchConfig, PushKernelArg},
                nvrtc::{CompileOptions, compile_ptx_with_opts},
            },
        },
    };

    use crate::kernels::{
        NORM_EPSILON,
        frozen::gpu::{HIDDEN_KEY, Sizes, WARP},
    };

    /// The compiled source, by the definitions that it was given.
    static COMPILED: Mutex<BTreeMap<String, Arc<str>>> = Mutex::new(BTreeMap::new());

    pub struct Kernels {
        definitions: String,
        ptx: Arc<str>,
        device: Device,
    }

    impl Kernels {
        pub fn load(Sizes { width, head, hidden, dtype }: Sizes, device: &Device) -> Result<Self> {
            let definitions = format!(
                "-DWIDTH={width} -DHEAD={head} -DHIDDEN={hidden} -DBF16={} -DWARP={WARP} -DHIDDEN_KEY={HIDDEN_KEY} \
                 -DEPSILON={NORM_EPSILON:e}f",
                u8::from(dtype == DType::BF16)
            );
            let mut compiled = COMPILED.lock().unwrap_or_else(PoisonError::into_inner);
            if !compiled.contains_key(&definitions) {
                let options = definitions.split(' ').map(String::from).collect();
                let options = CompileOptions { options, ..CompileOptions::default() };
                let ptx = compile_ptx_with_opts(include_str!("kernels.cu"), options).w()?.to_src();
                compiled.insert(definitions.clone(), ptx.into());
            }
            Ok(Self { ptx: compiled[&definitions].clone(), definitions, device: device.clone() })
        }

        /// A kernel takes its inputs, then its output, then its numbers, and runs as so many blocks of one warp.
        #[allow(unsafe_code)]
        pub fn run(
            &self,
            name: &str,
            warps: usize,
            inputs: &[&Tensor],
            numbers: &[usize],
            shape: (usize, usize),
            dtype: DType,
        ) -> Result<Tensor> {
            let device = self.device.as_cuda_device()?;
            let function = device.get_or_load_custom_func(name, &self.definitions, &self.ptx)?;
            let mut tensors = inputs.iter().map(|input| input.contiguous()).collect::<Result<Vec<_>>>()?;
            // SAFETY: every kernel writes all of its output.
            let output = unsafe { Tensor::empty(shape, dtype, &self.device) }?;
            tensors.push(output.clone());
            let stream = device.cuda_stream();
            let addresses = tensors.iter().map(|tensor| address(tensor, &stream)).collect::<Result<Vec<u64>>>()?;
            let numbers = numbers.iter().map(|&number| Ok(i32::try_from(number)?)).collect::<Result<Vec<i32>>>()?;

            let mut launch = function.builder();
            for address in &addresses {
                launch.arg(address);
            }
            for number in &numbers {
                launch.arg(number);
            }
            let grid_dim = (u32::try_from(warps)?, 1, 1);
            // SAFETY: the arguments are those of `kernels.cu`, whose sizes `FrozenBlock::forward` has checked. A tensor
            // is freed in the order of this same stream, so not before the kernel has ended.
            unsafe { launch.launch(LaunchConfig { grid_dim, block_dim: (WARP as u32, 1, 1), shared_mem_bytes: 0 }) }
                .w()?;
            Ok(output)
        }
    }

    fn address(tensor: &Tensor, stream: &CudaStream) -> Result<u64> {
        let (storage, layout) = tensor.storage_and_layout();
        let Storage::Cuda(storage) = &*storage else { bail!("a kernel needs tensors on the GPU") };
        let start = match &storage.slice {
            CudaStorageSlice::F32(slice) => slice.device_ptr(stream).0,
            CudaStorageSlice::BF16(slice) => slice.device_ptr(stream).0,
            CudaStorageSlice::U8(slice) => slice.device_ptr(stream).0,
            _ => bail!("no kernel takes {:?}", tensor.dtype()),
        };
        Ok(start + (layout.start_offset() * tensor.dtype().size_in_bytes()) as u64)
    }
}

#[cfg(not(feature = "cuda"))]
mod backend {
    use candle_core::{DType, Device, Error, Result, Tensor};

    use crate::kernels::frozen::gpu::Sizes;

    pub struct Kernels;

    impl Kernels {
        pub fn load(_: Sizes, _: &Device) -> Result<Self> {
            Err(Error::NotCompiledWithCudaSupport)
        }

        pub fn run(
            &self,
            _: &str,
            _: usize,
            _: &[&Tensor],
            _: &[usize],
            _: (usize, usize),
            _: DType,
        ) -> Result<Tensor> {
            Err(Error::NotCompiledWithCudaSupport)
        }
    }
}
