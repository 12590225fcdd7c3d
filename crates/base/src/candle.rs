//! The errors of a network, in words for a user.

use crate::error::Error;

/// Names in CUDA's errors, and what to do about each. The first that matches counts.
const GPU_REMEDIES: [(&[&str], &str); 4] = [
    (&["UNSUPPORTED_PTX_VERSION", "INSUFFICIENT_DRIVER", "DRIVER_MISMATCH"], "update NVIDIA's driver"),
    (&["NO_BINARY_FOR_GPU", "INVALID_PTX", "ARCH_MISMATCH"], "build rigline-cuda with CUDA_COMPUTE_CAP=80"),
    (&["NVRTC_ERROR"], "install the whole of CUDA's NVRTC library, with its builtins"),
    (&["CUDA_ERROR", "CUBLAS_STATUS", "CURAND_STATUS"], "check the GPU with nvidia-smi"),
];

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        if is_out_of_memory(&error) {
            return Self::new("the GPU has too little free memory", "end other work on it, or use --device cpu");
        }
        let message = error.to_string();
        let first = message.lines().next().unwrap_or_default();
        match GPU_REMEDIES.iter().find(|(names, _)| names.iter().any(|name| message.contains(name))) {
            Some((_, remedy)) => {
                Self::new(format!("the GPU failed: {first:.300}"), format!("{remedy}, or use --device cpu"))
            }
            None => Self::new(
                format!("the network failed: {first}"),
                "check that the model's files are whole and belong together",
            ),
        }
    }
}

/// candle wraps the driver's and cuBLAS's errors in several ways, but always prints their names.
pub fn is_out_of_memory(error: &candle_core::Error) -> bool {
    let message = error.to_string();
    ["CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED"].iter().any(|name| message.contains(name))
}
