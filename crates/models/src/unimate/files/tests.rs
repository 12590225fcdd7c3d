//! Each file of a model's folder, damaged.

use std::io::{Cursor, Write};

use candle_core::{DType, Device};
use rigline_testing::mutation::{assert_survives, assert_tensors_survive};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use super::*;

/// `{"w": a tensor of 2 by 3}`, as PyTorch pickles it.
const STATE: &[u8] = b"\x80\x02}q\x00(X\x01\0\0\0wctorch._utils\n_rebuild_tensor_v2\nq\x01\
    ((\x8c\x07storagectorch\nFloatStorage\n\x8c\x010\x8c\x03cpuK\x06tQK\x00K\x02K\x03\x86K\x03K\x01\x86tRu.";

fn checkpoint(pickle: &[u8]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in [("a/data.pkl", pickle), ("a/byteorder", b"little"), ("a/data/0", &[0; 24])] {
        archive.start_file(name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// A pickled NumPy array of `data`, whose type is said to be little-endian doubles.
fn array(data: &[u8]) -> Vec<u8> {
    let head = b"cnumpy\nndarray\n)R(K\x01)cnumpy\ndtype\n\x8c\x02f8\x85R(K\x03\x8c\x01<tb\x89";
    [head, data, b"tb"].concat()
}

fn statistics_file() -> Vec<u8> {
    let row = array(&[b"C\x60", &1f64.to_le_bytes().repeat(12)[..]].concat());
    // The other three rows come from the memo.
    let others = b"\x94\x8c\x08std_rooth\x00\x8c\x0amean_localh\x00\x8c\x09std_localh\x00usa";
    let families = [b"]}\x8c\x06mixamo}(\x8c\x09mean_root", &row[..], others].concat();
    [b"\x93NUMPY\x01\x00\x02\x00{}\x80\x04", &array(&families)[..], b"."].concat()
}

#[test]
fn a_damaged_checkpoint_is_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("checkpoint.pt");
    let read = |bytes: &[u8]| {
        fs::write(&file, bytes).unwrap();
        Weights::of_checkpoint(&file, true)?.get("w", (2, 3).into(), &Device::Cpu)
    };
    assert_survives(&checkpoint(STATE), read);
    // The archive's checksums would stop a damaged pickle from being parsed.
    assert_survives(STATE, |pickle| read(&checkpoint(pickle)));
}

#[test]
fn damaged_statistics_are_read_or_refused() {
    assert_survives(&statistics_file(), npy::families);
}

#[test]
fn a_damaged_trained_folder_is_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let card = Card {
        config: Config::RELEASED,
        name: "tiny".into(),
        licence: "MIT".into(),
        guidance: 3.0,
        most_joints: 20,
        statistics: npy::families(&statistics_file()).unwrap(),
    };
    let weights = BTreeMap::from([("w".to_owned(), Tensor::ones((2, 3), DType::F32, &Device::Cpu).unwrap())]);
    let sound = |name: &str| {
        Folder::write(folder.path(), &card, weights.iter()).unwrap();
        fs::read(folder.path().join(name)).unwrap()
    };
    let read = |name: &str, bytes: &[u8]| {
        fs::write(folder.path().join(name), bytes).unwrap();
        let Folder { card, weights, .. } = Folder::open(folder.path())?;
        card.family(None).and(weights.get("w", (2, 3).into(), &Device::Cpu))
    };
    assert_survives(&sound(CONFIG), |bytes| read(CONFIG, bytes));
    assert_tensors_survive(&sound(TRAINED_WEIGHTS), |bytes| read(TRAINED_WEIGHTS, bytes));
}
