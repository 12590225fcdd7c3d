//! The tree of records that an FBX file is.

use std::sync::Arc;

use glam::{DAffine3, DMat4};

pub struct Record {
    pub name: &'static str,
    values: Vec<Value>,
    pub children: Vec<Record>,
}

pub enum Value {
    Int(i32),
    Long(i64),
    Double(f64),
    Text(String),
    Bytes(Arc<[u8]>),
    Bools(Vec<bool>),
    Ints(Vec<i32>),
    Longs(Arc<[i64]>),
    Floats(Vec<f32>),
    Doubles(Vec<f64>),
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),*) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from!(i32 => Int, i64 => Long, f64 => Double, &str => Text, String => Text, Arc<[u8]> => Bytes);
value_from!(Vec<bool> => Bools, Vec<i32> => Ints, Arc<[i64]> => Longs, Vec<f32> => Floats, Vec<f64> => Doubles);

impl From<DAffine3> for Value {
    fn from(matrix: DAffine3) -> Self {
        Self::Doubles(DMat4::from(matrix).to_cols_array().to_vec())
    }
}

impl Record {
    pub fn new(name: &'static str) -> Self {
        Self { name, values: Vec::new(), children: Vec::new() }
    }

    pub fn value(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn values(&self) -> &[Value] {
        &self.values
    }

    /// Adds a child with one value.
    pub fn field(self, name: &'static str, value: impl Into<Value>) -> Self {
        self.child(Self::new(name).value(value))
    }

    pub fn child(mut self, child: impl Into<Self>) -> Self {
        self.children.push(child.into());
        self
    }

    pub fn children(mut self, children: impl IntoIterator<Item = Self>) -> Self {
        self.children.extend(children);
        self
    }
}
