//! The tree of records that an FBX file is, and its bytes.

use std::{io::Cursor, sync::Arc};

use fbxcel::{
    low::FbxVersion,
    writer::v7400::binary::{self, FbxFooter, Writer},
};
use glam::{DAffine3, DMat4};
use rigline_scene::{Error, Result};

/// Autodesk's reader checks the file's ID and footer against its creation time. These three agree.
pub const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

/// Of a record, of the mark that ends one, and at most of a value.
const HEADER_BYTES: usize = 13;
/// The file's own header and footer.
const MOST_FRAME_BYTES: usize = 256;

pub struct Record {
    pub name: &'static str,
    values: Vec<Value>,
    children: Vec<Record>,
}

pub enum Value {
    Int(i32),
    Long(i64),
    Double(f64),
    Text(String),
    Bytes(Arc<[u8]>),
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
value_from!(Vec<i32> => Ints, Arc<[i64]> => Longs, Vec<f32> => Floats, Vec<f64> => Doubles);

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

    /// A buffer of this size never has to move, which for a large file would take as much memory again.
    fn most_bytes(&self) -> usize {
        let content = |value: &Value| match value {
            Value::Int(_) | Value::Long(_) | Value::Double(_) => 0,
            Value::Text(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::Ints(numbers) => size_of_val(&numbers[..]),
            Value::Longs(numbers) => size_of_val(&numbers[..]),
            Value::Floats(numbers) => size_of_val(&numbers[..]),
            Value::Doubles(numbers) => size_of_val(&numbers[..]),
        };
        let values: usize = self.values.iter().map(|value| HEADER_BYTES + content(value)).sum();
        2 * HEADER_BYTES + self.name.len() + values + self.children.iter().map(Self::most_bytes).sum::<usize>()
    }

    /// Arrays are not deflated, which would take longer than all the rest of an export.
    fn write(self, writer: &mut Writer<Cursor<Vec<u8>>>) -> binary::Result<()> {
        let mut values = writer.new_node(self.name)?;
        for value in &self.values {
            match value {
                Value::Int(number) => values.append_i32(*number),
                Value::Long(number) => values.append_i64(*number),
                Value::Double(number) => values.append_f64(*number),
                Value::Text(text) => values.append_string_direct(text),
                Value::Bytes(bytes) => values.append_binary_direct(bytes),
                Value::Ints(numbers) => values.append_arr_i32_from_iter(None, numbers.iter().copied()),
                Value::Longs(numbers) => values.append_arr_i64_from_iter(None, numbers.iter().copied()),
                Value::Floats(numbers) => values.append_arr_f32_from_iter(None, numbers.iter().copied()),
                Value::Doubles(numbers) => values.append_arr_f64_from_iter(None, numbers.iter().copied()),
            }?;
        }
        self.children.into_iter().try_for_each(|child| child.write(writer))?;
        writer.close_node()
    }
}

/// Each record is freed once it is written.
pub fn encode(records: Vec<Record>) -> Result<Vec<u8>> {
    let size = records.iter().map(Record::most_bytes).sum::<usize>() + MOST_FRAME_BYTES;
    let write = || {
        let mut writer = Writer::new(Cursor::new(Vec::with_capacity(size)), FbxVersion::V7_4)?;
        records.into_iter().try_for_each(|record| record.write(&mut writer))?;
        writer.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() })
    };
    // Writing to memory can fail only on a size that does not fit in 32 bits.
    let too_large = |_| Error::new("it would pass the 4 GB that FBX 7.4 can hold", "write one file a clip, or use USD");
    write().map(Cursor::into_inner).map_err(too_large)
}
