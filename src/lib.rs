//! The `rigline` program. Its commands are its public interface; `docs/architecture.md` maps the modules.

mod anatomy;
mod asset;
mod check;
mod cli;
mod convert;
mod error;
mod motion;
#[cfg(test)]
mod mutation;
mod pipeline;
mod plot;
mod retarget;
mod review;
mod sheet;
mod text;
mod unimate;
mod worker;
mod yaml;

pub use cli::main;
