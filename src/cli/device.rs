//! The flag of every command that runs a network.

use std::{env, fmt::Display, io, process::Command};

use rigline_base::error::{Error, Result};
use rigline_nn::device::{self, DeviceChoice, companion};

use super::print;

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// Where the network runs: auto, cpu, cuda or cuda:N. Add :f32 or :bf16 to choose the precision [default: auto]
    #[arg(long)]
    pub device: Option<DeviceChoice>,
}

impl DeviceArgs {
    /// A GPU that is not there is refused before any work.
    pub fn choice(&self) -> Result<DeviceChoice> {
        let choice = self.device.unwrap_or_default();
        if choice.is_cuda() { choice.each_gpu().map(|_| choice) } else { Ok(choice) }
    }

    /// Says what was chosen, unless nobody asked and there is only the CPU to choose.
    pub fn say(&self, device: impl Display) {
        if self.device.is_some() || device::is_cuda_installed() {
            print::message(format!("device: {device}"));
        }
    }
}

/// For commands that run a network in their own process. If `choice` means a GPU and this build has no CUDA,
/// `rigline-cuda` runs the whole command instead, and this does not return.
pub fn hand_over(choice: DeviceChoice) -> Result<()> {
    let Some(program) = choice.companion() else { return Ok(()) };
    let error = become_command(Command::new(&program).args(env::args_os().skip(1)));
    Err(Error::usage(format!("it does not start: {error}"), "install it again, or use --device cpu").in_file(&program))
}

#[cfg(unix)]
fn become_command(command: &mut Command) -> io::Error {
    std::os::unix::process::CommandExt::exec(command)
}

#[cfg(not(unix))]
fn become_command(command: &mut Command) -> io::Error {
    match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    }
}

/// The hidden `rigline gpus`.
pub fn list_gpus() -> super::Outcome {
    companion::answer().lines().for_each(print::line);
    super::Outcome::AllWell
}
