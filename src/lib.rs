//! The `rigline` program. Its commands are its public interface; `docs/architecture.md` maps the modules.

mod asset;
mod cli;
mod convert;
mod error;
mod motion;
mod unimate;
mod worker;

pub use cli::main;
