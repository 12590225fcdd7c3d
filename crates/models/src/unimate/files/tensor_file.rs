//! A safetensors file that is read a tensor at a time, and is never in memory as a whole.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::Path,
};

use rigline_base::error::{Error, Result};
use safetensors::{Dtype, tensor::Metadata};

use super::{damaged, weights::floats};

const LARGEST_HEADER: u64 = 16 << 20;

pub struct TensorFile {
    file: File,
    header: Vec<u8>,
    metadata: Metadata,
}

impl TensorFile {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::io("read it", path, &error))?;
        let read = |mut file: File| {
            let length = u64::from_le_bytes(bytes_at(&mut file, 0, 8).ok()?.try_into().ok()?);
            let header = bytes_at(&mut file, 8, length.min(LARGEST_HEADER) as usize).ok()?;
            let metadata: Metadata = serde_json::from_slice(&header).ok()?;
            let end = length.checked_add(8)?.checked_add(metadata.data_len() as u64)?;
            (file.metadata().ok()?.len() == end).then_some(Self { file, header, metadata })
        };
        read(file).ok_or_else(|| damaged("it is cut short, or is no safetensors file").in_file(path))
    }

    pub fn header(&self) -> &[u8] {
        &self.header
    }

    pub fn shapes(&self) -> BTreeMap<String, Vec<usize>> {
        self.metadata.tensors().into_iter().map(|(name, info)| (name, info.shape.clone())).collect()
    }

    /// Some of a tensor's numbers, counted row by row.
    pub fn read(&mut self, name: &str, numbers: Range<usize>) -> Result<Vec<f32>> {
        let info = self.metadata.info(name).filter(|info| {
            info.dtype == Dtype::F32 && numbers.end.saturating_mul(4) <= info.data_offsets.1 - info.data_offsets.0
        });
        let info = info.ok_or_else(|| damaged(format!("`{name}` is missing, too small or not of 32-bit floats")))?;
        let start = 8 + self.header.len() + info.data_offsets.0 + 4 * numbers.start;
        let bytes = bytes_at(&mut self.file, start as u64, 4 * numbers.len());
        Ok(floats(&bytes.map_err(|error| damaged(format!("`{name}` cannot be read: {error}")))?))
    }
}

fn bytes_at(file: &mut File, start: u64, count: usize) -> io::Result<Vec<u8>> {
    let mut bytes = vec![0; count];
    file.seek(SeekFrom::Start(start))?;
    file.read_exact(&mut bytes).map(|()| bytes)
}
