//! What every other part stands on: the one [`error::Error`], readers of the YAML and CSV that users write, users' text
//! made safe to show, environment variables, and files that appear whole or not at all.

#[cfg(feature = "candle")]
pub mod candle;
pub mod environment;
pub mod error;
pub mod output;
pub mod sheet;
pub mod text;
mod user_cache;
pub mod yaml;

pub use user_cache::user_cache;
