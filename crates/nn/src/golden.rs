//! Finds the vectors of the reference implementation, which are under `RIGLINE_GOLDEN`. It is for tests only.
#![allow(clippy::unwrap_used, clippy::print_stderr)]

use std::{
    env, fs,
    path::{Path, PathBuf},
};

use candle_core::Device;

use super::device::DeviceChoice;

/// Every file in `network/` with this extension.
pub fn files(extension: &str) -> Vec<PathBuf> {
    find("network", |path| path.extension().is_some_and(|found| found == extension))
}

/// What passes `test` in a folder of the vectors. Something must, or the test would pass unseen.
pub fn find(folder: &str, test: impl Fn(&Path) -> bool) -> Vec<PathBuf> {
    let folder = Path::new(&env::var_os("RIGLINE_GOLDEN").unwrap_or_default()).join(folder);
    let paths = fs::read_dir(&folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let mut paths: Vec<_> = paths.filter(|path| test(path)).collect();
    paths.sort();
    assert!(!paths.is_empty(), "{} has none of the vectors that this test needs", folder.display());
    paths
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

pub fn largest_difference(a: &candle_core::Tensor, b: &candle_core::Tensor) -> f32 {
    let differences: Vec<f32> = (a - b).unwrap().flatten_all().unwrap().to_vec1().unwrap();
    differences.into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap()
}
