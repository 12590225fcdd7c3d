//! The `rigline` program. Its commands are its public interface; `docs/architecture.md` maps the modules.

mod asset;
mod check;
mod cli;
mod digest;
mod edit;
mod export;
mod generate;
mod globs;
mod guard;
mod pipeline;
mod render;
mod retarget;
mod review;
mod worker;

pub use cli::main;
