//! Numbers in fewer bits, in the forms that meshopt's filters undo.

use meshoptimizer_rs::{Limits, Workspace, codec};
use rigline_scene::Result;

use super::refused;
use crate::array::{Array, Component, Layout};

/// The exponential filter has 24 bits for a mantissa, with its sign.
const MOST_MANTISSA: f64 = 8e6;

/// An accessor's elements as they go into the compressor, each a multiple of four bytes long.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Packed {
    /// As a reader gets them.
    pub layout: Layout,
    pub filter: Option<&'static str>,
    pub bytes: Vec<u8>,
}

impl Packed {
    pub fn exact(array: &Array) -> Self {
        let size = array.layout.size();
        let padding = &[0; 3][..size.next_multiple_of(4) - size];
        let bytes = array.bytes.chunks(size).flat_map(|element| element.iter().chain(padding)).copied().collect();
        Self { layout: array.layout, filter: None, bytes }
    }

    /// Floats that are whole multiples of a power of two, the largest that is within `step`.
    pub fn on_grid(width: usize, numbers: &[f32], step: f64) -> Self {
        let largest = numbers.iter().fold(0.0, |most: f32, number| most.max(number.abs()));
        let exponent = step.log2().floor().max((f64::from(largest) / MOST_MANTISSA).log2().ceil()).clamp(-100.0, 100.0);
        let unit = exponent.exp2();
        let word = |&number: &f32| (exponent as i32) << 24 | (f64::from(number) / unit).round() as i32 & 0xff_ffff;
        let bytes = numbers.iter().map(word).flat_map(i32::to_le_bytes).collect();
        Self { layout: Layout::plain(Component::F32, width), filter: Some("EXPONENTIAL"), bytes }
    }

    /// Normals or tangents, within a degree.
    pub fn directions(width: usize, numbers: &[f32]) -> Result<Self> {
        let four = |vector: &[f32]| [vector[0], vector[1], vector[2], vector.get(3).copied().unwrap_or(0.0)];
        let vectors: Vec<f32> = numbers.chunks(width).flat_map(four).collect();
        let bytes = codec::encode_filter_oct(vectors.len() / 4, 4, 8, &vectors, &mut workspace()).map_err(refused)?;
        Ok(Self { layout: normalised(Component::I8, width), filter: Some("OCTAHEDRAL"), bytes })
    }

    /// Quaternions, each within about `radians`.
    pub fn rotations(numbers: &[f32], radians: f64) -> Result<Self> {
        let bits = (2.45 / radians).log2().ceil().clamp(4.0, 16.0) as u32;
        let bytes =
            codec::encode_filter_quat(numbers.len() / 4, 8, bits, numbers, &mut workspace()).map_err(refused)?;
        Ok(Self { layout: normalised(Component::I16, 4), filter: Some("QUATERNION"), bytes })
    }

    /// Whole numbers of which the type's largest stands for 1.
    pub fn shares(component: Component, width: usize, numbers: &[u32]) -> Self {
        Self::exact(&Array { layout: normalised(component, width), ..Array::from_integers(component, width, numbers) })
    }

    pub fn stride(&self) -> usize {
        self.layout.size().next_multiple_of(4)
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.stride()
    }

    pub fn element(&self, row: usize) -> &[u8] {
        &self.bytes[row * self.stride()..][..self.stride()]
    }

    pub fn select(&self, rows: &[u32]) -> Self {
        Self { bytes: rows.iter().flat_map(|&row| self.element(row as usize)).copied().collect(), ..*self }
    }

    /// The least and the greatest of each component, for floats.
    pub fn bounds(&self) -> [Vec<f32>; 2] {
        let float = |&bytes: &[u8; 4]| match (self.filter, i32::from_le_bytes(bytes)) {
            (None, _) => f32::from_le_bytes(bytes),
            (_, word) => (word << 8 >> 8) as f32 * ((word >> 24) as f32).exp2(),
        };
        let (numbers, width): (Vec<f32>, _) =
            (self.bytes.as_chunks().0.iter().map(float).collect(), self.layout.width());
        let along = |axis: usize| numbers.iter().skip(axis).step_by(width).copied();
        [f32::min, f32::max].map(|pick| (0..width).filter_map(|axis| along(axis).reduce(pick)).collect())
    }
}

pub fn workspace() -> Workspace {
    Workspace::new(Limits::default())
}

fn normalised(component: Component, width: usize) -> Layout {
    let mut layout = Layout::plain(component, width);
    layout.normalised = true;
    layout
}
