//! The errors of a network, in words for a user.

use crate::error::Error;

impl From<candle_core::Error> for Error {
    fn from(error: candle_core::Error) -> Self {
        if is_out_of_memory(&error) {
            return Self::new("the GPU has too little free memory", "end other work on it, or use --device cpu");
        }
        let message = error.to_string();
        let cause = format!("the network failed: {}", message.lines().next().unwrap_or_default());
        Self::new(cause, "check that the model's files are whole and belong together")
    }
}

/// candle wraps the driver's and cuBLAS's errors in several ways, but always prints their names.
pub fn is_out_of_memory(error: &candle_core::Error) -> bool {
    let message = error.to_string();
    ["CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED"].iter().any(|name| message.contains(name))
}
