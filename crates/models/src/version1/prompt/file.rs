//! The text model's file: safetensors, with matrices stored as a byte a number and a scale a row.

use rigline_base::error::{Error, Result};
use rigline_nn::version::refuse_newer;
use safetensors::{Dtype, SafeTensors, tensor::TensorView};

const VERSION_KEY: &str = "rigline_text_version";
const VERSION: u32 = 1;

pub fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::new(format!("the text model is damaged: {cause}"), "restore the file, or reinstall rigline")
}

pub struct ModelFile<'a>(SafeTensors<'a>);

impl<'a> ModelFile<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(damaged)?;
        let version = header.metadata().as_ref().and_then(|entries| entries.get(VERSION_KEY)?.parse().ok());
        refuse_newer(version, VERSION)?;
        version.ok_or_else(|| damaged("it has no format version"))?;
        SafeTensors::deserialize(bytes).map(Self).map_err(damaged)
    }

    fn tensor(&self, name: &str, dtype: Dtype) -> Result<TensorView<'a>> {
        let tensor = self.0.tensor(name).ok().filter(|tensor| tensor.dtype() == dtype);
        tensor.ok_or_else(|| damaged(format!("`{name}` is missing or of the wrong type")))
    }

    pub fn text(&self, name: &str) -> Result<&'a str> {
        str::from_utf8(self.tensor(name, Dtype::U8)?.data()).map_err(|_| damaged(format!("`{name}` is not text")))
    }

    /// `count` row numbers of `table`.
    pub fn rows(&self, name: &str, count: usize, table: &Matrix) -> Result<Vec<u16>> {
        let (pairs, _) = self.tensor(name, Dtype::U16)?.data().as_chunks();
        let rows: Vec<_> = pairs.iter().copied().map(u16::from_le_bytes).collect();
        let fits = rows.len() == count && rows.iter().all(|&row| usize::from(row) < table.rows());
        fits.then_some(rows).ok_or_else(|| misfit(name))
    }

    pub fn floats(&self, name: &str, count: usize) -> Result<Vec<f32>> {
        let (quads, _) = self.tensor(name, Dtype::F32)?.data().as_chunks();
        let values: Vec<_> = quads.iter().copied().map(f32::from_le_bytes).collect();
        let fits = values.len() == count && values.iter().all(|value| value.is_finite());
        fits.then_some(values).ok_or_else(|| misfit(name))
    }

    pub fn matrix(&self, name: &str) -> Result<Matrix> {
        let tensor = self.tensor(name, Dtype::I8)?;
        let &[rows @ (1..), columns @ (1..)] = tensor.shape() else { return Err(misfit(name)) };
        Ok(Matrix { columns, levels: tensor.data().to_vec(), scales: self.floats(&format!("{name}.scale"), rows)? })
    }
}

pub fn misfit(name: &str) -> Error {
    damaged(format!("`{name}` does not fit the rest"))
}

pub struct Matrix {
    columns: usize,
    /// Signed bytes, row by row.
    levels: Vec<u8>,
    scales: Vec<f32>,
}

impl Matrix {
    pub fn rows(&self) -> usize {
        self.scales.len()
    }

    pub fn columns(&self) -> usize {
        self.columns
    }

    pub fn row(&self, row: usize) -> impl Iterator<Item = f32> {
        let scale = self.scales[row];
        self.levels[row * self.columns..][..self.columns]
            .iter()
            .map(move |level| f32::from(level.cast_signed()) * scale)
    }
}
