//! `rigline-cuda`, the same program built with CUDA.
//!
//! It cannot start without NVIDIA's libraries, so it lies beside `rigline`, which gives it the work for a GPU.

use std::{env, path::PathBuf};

const NAME: &str = "rigline-cuda";

/// The hidden subcommand that prints the program's version on one line, and its `Result<Inventory>` as JSON on the next.
pub const SUBCOMMAND: &str = "gpus";

/// Where it is, if it is installed and this build needs it.
pub fn path() -> Option<PathBuf> {
    let path = env::current_exe().ok()?.with_file_name(format!("{NAME}{}", env::consts::EXE_SUFFIX));
    (!cfg!(feature = "cuda") && path.is_file()).then_some(path)
}

/// What [`SUBCOMMAND`] prints.
pub fn answer() -> String {
    // A copy of the plain build under the companion's name must not ask itself.
    let inventory = if cfg!(feature = "cuda") { super::cuda::inventory() } else { Err(missing()) };
    format!("{}\n{}", env!("CARGO_PKG_VERSION"), serde_json::to_string(&inventory).unwrap_or_default())
}

fn missing() -> rigline_base::error::Error {
    let cause = format!("this rigline has no CUDA, and no {NAME} with CUDA lies beside it");
    rigline_base::error::Error::usage(cause, format!("install {NAME} in the same folder, or use --device cpu"))
}

#[cfg(not(feature = "cuda"))]
pub fn inventory() -> rigline_base::error::Result<super::cuda::Inventory> {
    use rigline_base::error::Error;

    let does_not_start = |why: &str| {
        let remedy = "install NVIDIA's driver and CUDA 13's libraries, or use --device cpu";
        Error::usage(format!("{NAME} does not start: {why}"), remedy)
    };
    let output = std::process::Command::new(path().ok_or_else(missing)?).arg(SUBCOMMAND).output();
    let output = output.map_err(|error| does_not_start(&error.to_string()))?;
    let [answer, complaint] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    match answer.split_once('\n') {
        Some((env!("CARGO_PKG_VERSION"), json)) => {
            serde_json::from_str(json).map_err(|error| does_not_start(&error.to_string()))?
        }
        Some((version, _)) => Err(Error::usage(
            format!("{NAME} is version {version}, and rigline is {}", env!("CARGO_PKG_VERSION")),
            "install both from the same release, or use --device cpu",
        )),
        None => Err(does_not_start(complaint.lines().next().unwrap_or(&output.status.to_string()))),
    }
}
