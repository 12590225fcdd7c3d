//! The content of an accessor, packed tightly.

use crate::json::Object;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Component {
    I8 = 5120,
    U8 = 5121,
    I16 = 5122,
    U16 = 5123,
    U32 = 5125,
    F32 = 5126,
}

impl Component {
    pub fn from_code(code: usize) -> Option<Self> {
        [Self::I8, Self::U8, Self::I16, Self::U16, Self::U32, Self::F32].into_iter().find(|c| *c as usize == code)
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    /// The stored number that stands for 1 in a normalised accessor.
    fn unit(self) -> f32 {
        match self {
            Self::I8 => 127.0,
            Self::U8 => 255.0,
            Self::I16 => 32767.0,
            Self::U16 => 65535.0,
            Self::U32 => u32::MAX as f32,
            Self::F32 => 1.0,
        }
    }
}

/// Each accessor type, with its rows and columns.
const SHAPES: [(&str, usize, usize); 7] =
    [("SCALAR", 1, 1), ("VEC2", 2, 1), ("VEC3", 3, 1), ("VEC4", 4, 1), ("MAT2", 2, 2), ("MAT3", 3, 3), ("MAT4", 4, 4)];

/// How one element is stored.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Layout {
    pub component: Component,
    pub normalised: bool,
    /// An index into `SHAPES`.
    shape: usize,
}

impl Layout {
    pub fn named(name: &str, component: Component, normalised: bool) -> Option<Self> {
        Some(Self { component, normalised, shape: SHAPES.iter().position(|shape| shape.0 == name)? })
    }

    /// A scalar, a vector, or for 16 a matrix.
    pub fn plain(component: Component, width: usize) -> Self {
        let shape = SHAPES.iter().position(|(_, rows, columns)| rows * columns == width).unwrap_or(0);
        Self { component, normalised: false, shape }
    }

    pub fn name(self) -> &'static str {
        SHAPES[self.shape].0
    }

    /// In components.
    pub fn width(self) -> usize {
        SHAPES[self.shape].1 * SHAPES[self.shape].2
    }

    /// In bytes. A matrix's columns are padded to four.
    pub fn size(self) -> usize {
        let (_, rows, columns) = SHAPES[self.shape];
        let column = rows * self.component.size();
        if columns == 1 { column } else { column.next_multiple_of(4) * columns }
    }

    /// Turns stored numbers into those that they stand for.
    pub fn dequantise(self, numbers: &mut [f32]) {
        if self.normalised && self.component != Component::F32 {
            numbers.iter_mut().for_each(|number| *number = (*number / self.component.unit()).max(-1.0));
        }
    }
}

/// The names, extras and extensions of an accessor and of its buffer view.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Label {
    pub accessor: Object,
    pub view: Object,
}

#[derive(Debug, Clone)]
pub struct Array {
    pub layout: Layout,
    pub bytes: Vec<u8>,
    pub label: Option<Box<Label>>,
}

impl Array {
    pub fn from_floats(width: usize, numbers: &[f32]) -> Self {
        let bytes = numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened();
        Self { layout: Layout::plain(Component::F32, width), bytes, label: None }
    }

    /// `component` is unsigned, and large enough.
    pub fn from_integers(component: Component, width: usize, numbers: &[u32]) -> Self {
        let bytes = match component.size() {
            1 => numbers.iter().map(|&number| number as u8).collect(),
            2 => numbers.iter().map(|&number| (number as u16).to_le_bytes()).collect::<Vec<_>>().into_flattened(),
            _ => numbers.iter().map(|number| number.to_le_bytes()).collect::<Vec<_>>().into_flattened(),
        };
        Self { layout: Layout::plain(component, width), bytes, label: None }
    }

    pub fn labelled(self, label: Option<&Label>) -> Self {
        Self { label: label.cloned().map(Box::new), ..self }
    }

    pub fn count(&self) -> usize {
        self.bytes.len() / self.layout.size()
    }

    pub fn floats(&self) -> Vec<f32> {
        let mut numbers = match self.layout.component {
            Component::I8 => self.map(|bytes| f32::from(i8::from_le_bytes(bytes))),
            Component::U8 => self.map(|bytes| f32::from(u8::from_le_bytes(bytes))),
            Component::I16 => self.map(|bytes| f32::from(i16::from_le_bytes(bytes))),
            Component::U16 => self.map(|bytes| f32::from(u16::from_le_bytes(bytes))),
            Component::U32 => self.map(|bytes| u32::from_le_bytes(bytes) as f32),
            Component::F32 => self.map(f32::from_le_bytes),
        };
        self.layout.dequantise(&mut numbers);
        numbers
    }

    pub fn integers(&self) -> Vec<u32> {
        match self.layout.component {
            Component::I8 | Component::U8 => self.map(|bytes| u32::from(u8::from_le_bytes(bytes))),
            Component::I16 | Component::U16 => self.map(|bytes| u32::from(u16::from_le_bytes(bytes))),
            Component::U32 => self.map(u32::from_le_bytes),
            Component::F32 => self.map(|bytes| f32::from_le_bytes(bytes) as u32),
        }
    }

    /// `None` unless each element has `N` components.
    pub fn vectors<const N: usize, T: From<[f32; N]>>(&self) -> Option<Vec<T>> {
        (self.layout.width() == N).then(|| self.floats().as_chunks().0.iter().copied().map(T::from).collect())
    }

    /// The same numbers, without quantisation.
    pub fn into_floats(self) -> Self {
        let floats = Self::from_floats(self.layout.width(), &self.floats());
        Self { label: self.label, ..floats }
    }

    /// The given elements, or `None` if one does not exist.
    pub fn select(&self, rows: &[u32]) -> Option<Self> {
        let size = self.layout.size();
        let mut bytes = Vec::with_capacity(rows.len() * size);
        for &row in rows {
            bytes.extend_from_slice(self.bytes.get(row as usize * size..)?.get(..size)?);
        }
        Some(Self { layout: self.layout, bytes, label: self.label.clone() })
    }

    fn map<const N: usize, T>(&self, convert: impl Fn([u8; N]) -> T) -> Vec<T> {
        self.bytes.as_chunks().0.iter().copied().map(convert).collect()
    }
}
