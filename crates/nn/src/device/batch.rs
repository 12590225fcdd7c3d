//! Batches that fit a device's memory.

use candle_core::{Device, Result};
use rigline_base::candle::is_out_of_memory;

use super::cuda;

/// What a batch may take on the CPU, where a larger one is no faster.
const CPU_BYTES: usize = 256 << 20;
/// A GPU is full long before this, and its kernels count elements in 32 bits.
const MOST_BYTES: usize = 8 << 30;

/// How many items to try at once, if each takes so many bytes while it is worked on.
pub fn batch_size(device: &Device, bytes_each: usize) -> usize {
    let budget = cuda::free_bytes(device).map_or(CPU_BYTES, |free| (free / 5 * 4).min(MOST_BYTES));
    (budget / bytes_each.max(1)).max(1)
}

/// How many samples to try at once in training on a GPU, if the CPU would keep so many bytes of each.
pub fn training_batch_size(device: &Device, bytes_each: usize) -> usize {
    // candle's unfused operations keep about three times as much.
    (cuda::free_bytes(device).unwrap_or(0) / (3 * bytes_each).max(1)).max(1)
}

/// Gives `work` the items `size` at a time, with how many are done. When memory runs out, it goes on with half as many.
pub fn in_batches<T, R>(
    items: &[T],
    mut size: usize,
    mut work: impl FnMut(&[T], usize) -> Result<Vec<R>>,
) -> Result<Vec<R>> {
    let (mut results, mut done) = (Vec::with_capacity(items.len()), 0);
    while done < items.len() {
        size = size.clamp(1, items.len() - done);
        match work(&items[done..done + size], done) {
            Err(error) if size > 1 && is_out_of_memory(&error) => size /= 2,
            batch => {
                results.extend(batch?);
                done += size;
            }
        }
    }
    Ok(results)
}

#[cfg(test)]
mod tests {
    use candle_core::Error;

    use super::*;

    const FULL: &str = r#"DriverError(CUDA_ERROR_OUT_OF_MEMORY, "out of memory")"#;

    /// The results, and the size of each batch tried, on a device that fails with more than `room` items.
    fn run(room: usize, failure: &'static str) -> (Result<Vec<usize>>, Vec<usize>) {
        let mut tried = Vec::new();
        let results = in_batches(&[0, 1, 2, 3, 4, 5, 6], 100, |batch, done| {
            assert_eq!(batch[0], done);
            tried.push(batch.len());
            if batch.len() > room { Err(Error::Cuda(failure.into()).bt()) } else { Ok(batch.to_vec()) }
        });
        (results, tried)
    }

    #[test]
    fn a_batch_is_halved_until_it_fits() {
        let (results, tried) = run(3, FULL);
        assert_eq!((results.unwrap(), tried), (vec![0, 1, 2, 3, 4, 5, 6], vec![7, 3, 3, 1]));
    }

    #[test]
    fn too_little_memory_for_one_is_named() {
        let (results, tried) = run(0, FULL);
        assert_eq!(tried, [7, 3, 1]);
        assert_eq!(rigline_base::error::Error::from(results.unwrap_err()).cause, "the GPU has too little free memory");
    }

    #[test]
    #[ignore = "needs a GPU, in RIGLINE_GOLDEN_DEVICE"]
    fn on_a_gpu_work_goes_on_after_its_memory_ran_out() {
        let device = crate::golden::device();
        let items = [cuda::free_bytes(&device).unwrap() / 3; 8];
        let hold = |&bytes: &usize| candle_core::Tensor::zeros(bytes, candle_core::DType::U8, &device);
        let sizes = in_batches(&items, 8, |batch, _| {
            let held = batch.iter().map(hold).collect::<Result<Vec<_>>>()?;
            device.synchronize().map(|()| vec![held.len(); held.len()])
        });
        assert_eq!(sizes.unwrap(), [2; 8]);
        assert!(is_out_of_memory(&hold(&(6 * items[0])).unwrap_err()));
    }

    #[test]
    fn other_failures_are_not_retried() {
        let (results, tried) = run(3, "DriverError(CUDA_ERROR_ILLEGAL_ADDRESS)");
        assert!(results.is_err() && tried == [7]);
    }

    #[test]
    fn a_fault_of_the_gpu_is_not_blamed_on_the_model() {
        let remedy = |failure| rigline_base::error::Error::from(run(0, failure).0.unwrap_err()).remedy;
        assert!(remedy("DriverError(CUDA_ERROR_UNSUPPORTED_PTX_VERSION)").contains("update NVIDIA's driver"));
        assert!(remedy("DriverError(CUDA_ERROR_NO_BINARY_FOR_GPU)").contains("CUDA_COMPUTE_CAP=80"));
        assert!(remedy("CompileError { nvrtc: NvrtcError(NVRTC_ERROR_BUILTIN_OPERATION_FAILURE) }").contains("NVRTC"));
        assert!(remedy("CublasError(CUBLAS_STATUS_EXECUTION_FAILED)").contains("nvidia-smi"));
    }
}
