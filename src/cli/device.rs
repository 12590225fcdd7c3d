//! The flag of every command that runs a network.

use std::fmt::Display;

use rigline_base::error::Result;
use rigline_nn::device::DeviceChoice;

use super::print;

#[derive(clap::Args)]
pub struct DeviceArgs {
    /// Where the network runs: auto, cpu, cuda or cuda:N, and perhaps :f32 or :bf16 after it [default: auto]
    #[arg(long)]
    pub device: Option<DeviceChoice>,
}

impl DeviceArgs {
    /// A GPU that is not there is refused before any work.
    pub fn choice(&self) -> Result<DeviceChoice> {
        let choice = self.device.unwrap_or_default();
        choice.each_gpu().map(|_| choice)
    }

    /// Says what was chosen, unless nobody asked and this build has only the CPU.
    pub fn say(&self, device: impl Display) {
        if self.device.is_some() || cfg!(feature = "cuda") {
            print::message(format!("device: {device}"));
        }
    }
}
