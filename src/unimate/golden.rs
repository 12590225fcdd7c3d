//! Finds the vectors of the reference implementation, which are under `RIGLINE_GOLDEN`.

use std::{
    env, fs,
    io::{self, Write},
    path::{Path, PathBuf},
};

use candle_core::Device;

use super::device::DeviceChoice;

/// Every file in `network/` with this extension.
pub fn files(extension: &str) -> Vec<PathBuf> {
    find("network", |path| path.extension().is_some_and(|found| found == extension))
}

/// What passes `test` in a folder of the vectors. If nothing does, it says that the test is skipped.
pub fn find(folder: &str, test: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let folder = env::var_os("RIGLINE_GOLDEN").map_or("../shared/unimate/golden".into(), PathBuf::from).join(folder);
    let paths = fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| test(path)).collect();
    paths.sort();
    if paths.is_empty() {
        skip(&format!("no golden vectors in {}", folder.display()));
    }
    paths
}

pub fn skip(reason: &str) {
    // The test harness would hide what `eprintln!` says in a test that passes.
    let test = std::thread::current().name().unwrap_or_default().to_owned();
    writeln!(io::stderr(), "skipped {test}: {reason}").unwrap();
}

pub fn assert_within(file: &Path, what: &str, difference: f64, tolerance: f64) {
    eprintln!("{}: {what} within {difference:.1e}", file.display());
    assert!(difference <= tolerance, "the tolerance is {tolerance:.0e}");
}

/// The goldens are for f32, on the CPU unless `RIGLINE_GOLDEN_DEVICE` names a GPU.
pub fn device() -> Device {
    let choice = env::var("RIGLINE_GOLDEN_DEVICE").map_or(DeviceChoice::CPU, |name| name.parse().unwrap());
    choice.open().unwrap().device
}
