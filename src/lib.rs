//! The `rigline` program. Its commands are its public interface; `docs/architecture.md` maps the modules.

mod asset;
mod cli;
mod error;
mod unimate;
mod worker;

pub use cli::main;
