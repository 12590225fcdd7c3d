//! `dataset_stats.npy`: a NumPy header, and then a pickled dictionary of each family's statistics.

use std::collections::BTreeMap;

use rigline_base::error::Result;

use super::{
    damaged,
    pickle::{Item, Pickle},
};
use crate::unimate::data::{Row, Statistics};

const GLOBALS: [&str; 4] =
    ["numpy._core.multiarray._reconstruct", "numpy.core.multiarray._reconstruct", "numpy.ndarray", "numpy.dtype"];

pub fn families(bytes: &[u8]) -> Result<BTreeMap<String, Statistics>> {
    let pickle = Pickle::parse(body(bytes).ok_or_else(|| damaged("it is cut short, or is no NumPy file"))?, &GLOBALS)?;
    let entries = pickle.root().state().and_then(|array| array.at(4)?.at(0)?.entries());
    let family = |(name, item): (&str, Item)| {
        let statistics = statistics(item).ok_or_else(|| damaged(format!("`{name}` is not four rows of 12 numbers")))?;
        Ok((name.to_owned(), statistics))
    };
    entries.ok_or_else(|| damaged("it holds no dictionary of statistics"))?.into_iter().map(family).collect()
}

fn body(bytes: &[u8]) -> Option<&[u8]> {
    match *bytes.strip_prefix(b"\x93NUMPY")? {
        [1, _, a, b, ref rest @ ..] => rest.get(usize::from(u16::from_le_bytes([a, b]))..),
        [_, _, a, b, c, d, ref rest @ ..] => rest.get(u32::from_le_bytes([a, b, c, d]) as usize..),
        _ => None,
    }
}

fn statistics(family: Item) -> Option<Statistics> {
    let [mean_root, std_root, mean_local, std_local] =
        ["mean_root", "std_root", "mean_local", "std_local"].map(|key| row(family.get(key)?));
    Some(Statistics { mean_root: mean_root?, std_root: std_root?, mean_local: mean_local?, std_local: std_local? })
}

fn row(array: Item) -> Option<Row> {
    let (dtype, bytes) = (array.state()?.at(2)?, array.state()?.at(4)?.bytes()?);
    let numbers: Vec<f64> = match (dtype.state()?.at(1)?.text()?, dtype.arguments()?.at(0)?.text()?) {
        ("<", "f8") => bytes.as_chunks().0.iter().map(|&number| f64::from_le_bytes(number)).collect(),
        ("<", "f4") => super::weights::floats(bytes).into_iter().map(f64::from).collect(),
        _ => return None,
    };
    numbers.try_into().ok()
}
