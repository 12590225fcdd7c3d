//! PyTorch's checkpoints: a zip archive of one pickle and the numbers of each tensor.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, BufReader, Read},
    path::Path,
};

use rigline_base::error::{Error, Result};
use zip::ZipArchive;

use super::{
    damaged,
    pickle::{Item, Pickle},
    weights::floats,
};

const GLOBALS: [&str; 3] = ["collections.OrderedDict", "torch.FloatStorage", "torch._utils._rebuild_tensor_v2"];
/// The released checkpoint's is 0.2 MB.
const LARGEST_PICKLE: u64 = 16 << 20;
/// Each block repeats the one SignNet under this name. The averaged weights have it once.
const ALIAS: &str = ".s_attn.rope.";

pub struct Checkpoint {
    archive: ZipArchive<BufReader<File>>,
    stem: String,
    tensors: BTreeMap<String, Stored>,
}

struct Stored {
    member: String,
    /// In numbers.
    offset: usize,
    shape: Vec<usize>,
}

impl Checkpoint {
    /// Reads what the file holds and where, but no weights. With `averaged`, they are the moving average if it has one.
    pub fn open(path: &Path, averaged: bool) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::io("read it", path, &error))?;
        let archive = ZipArchive::new(BufReader::new(file))
            .map_err(|_| damaged("it is cut short, or is no PyTorch checkpoint"))?;
        let stem = archive.file_names().flatten().find_map(|name| name.strip_suffix("/data.pkl").map(String::from));
        let stem = stem.ok_or_else(|| damaged("it is a zip archive, but no PyTorch checkpoint"))?;
        let mut checkpoint = Self { archive, stem, tensors: BTreeMap::new() };
        if checkpoint.member("byteorder", 16).is_ok_and(|order| order != b"little") {
            return Err(Error::new("its numbers are big-endian", "save it again on a little-endian machine"));
        }
        let pickle = Pickle::parse(&checkpoint.member("data.pkl", LARGEST_PICKLE)?, &GLOBALS)?;
        checkpoint.tensors = tensors(pickle.root(), averaged)?;
        Ok(checkpoint)
    }

    pub fn shapes(&self) -> BTreeMap<String, Vec<usize>> {
        self.tensors.iter().map(|(name, stored)| (name.clone(), stored.shape.clone())).collect()
    }

    /// The checksum that the archive has for each tensor in use.
    pub fn fingerprint(&mut self) -> Result<Vec<u8>> {
        let mut sums = Vec::new();
        for stored in self.tensors.values() {
            let member = self.archive.by_name(&format!("{}/{}", self.stem, stored.member));
            sums.extend(member.map_err(|error| unreadable(&stored.member, &error.into()))?.crc32().to_le_bytes());
        }
        Ok(sums)
    }

    /// `name` is one of [`Self::shapes`].
    pub fn read(&mut self, name: &str) -> Result<Vec<f32>> {
        let Stored { member, offset, shape } = &self.tensors[name];
        let start = offset.saturating_mul(4);
        let end = shape.iter().fold(4, |size: usize, &length| size.saturating_mul(length)).saturating_add(start);
        // Its checksum is tested only at its end.
        let bytes = self.member(&member.clone(), u64::MAX)?;
        bytes.get(start..end).map(floats).ok_or_else(|| damaged(format!("`{name}` has too few numbers")))
    }

    fn member(&mut self, name: &str, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let member = self.archive.by_name(&format!("{}/{name}", self.stem)).map_err(io::Error::from);
        member.and_then(|member| member.take(limit).read_to_end(&mut bytes)).map_err(|e| unreadable(name, &e))?;
        Ok(bytes)
    }
}

fn unreadable(member: &str, error: &io::Error) -> Error {
    damaged(format!("its part `{member}` is damaged: {error}"))
}

/// The averaged weights have no names, and come in the order of the named ones.
fn tensors(root: Item, averaged: bool) -> Result<BTreeMap<String, Stored>> {
    let named = root.get("model_state_dict").unwrap_or(root).entries().unwrap_or_default();
    let (names, mut items): (Vec<&str>, Vec<Item>) =
        named.into_iter().filter(|(name, _)| !name.contains(ALIAS)).unzip();
    if let Some(average) = root.get("ema_state_dict").filter(|_| averaged) {
        items = average.get("shadow_params").and_then(Item::list).unwrap_or_default();
    }
    if items.len() != names.len() || names.is_empty() {
        return Err(damaged(format!("it has {} averaged tensors for {} named ones", items.len(), names.len())));
    }
    let entry = |(name, item): (&str, Item)| {
        let stored = stored(item).ok_or_else(|| damaged(format!("`{name}` is not a plain tensor")))?;
        Ok((name.to_owned(), stored))
    };
    names.into_iter().zip(items).map(entry).collect()
}

fn stored(tensor: Item) -> Option<Stored> {
    let arguments = tensor.arguments()?;
    let counts = |position| arguments.at(position)?.list()?.into_iter().map(Item::count).collect::<Option<Vec<_>>>();
    let (shape, strides) = (counts(2)?, counts(3)?);
    let is_contiguous = |size: usize, (&length, &stride): (&usize, &usize)| {
        (length == 1 || stride == size).then(|| size.saturating_mul(length))
    };
    shape.iter().zip(&strides).rev().try_fold(1, is_contiguous)?;
    let member = format!("data/{}", arguments.at(0)?.at(2)?.text()?);
    Some(Stored { member, offset: arguments.at(1)?.count()?, shape })
}
