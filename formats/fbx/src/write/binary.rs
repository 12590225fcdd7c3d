//! Records as the bytes of binary FBX 7.4.

use miniz_oxide::deflate::core::{
    CompressorOxide, TDEFLFlush, TDEFLStatus, compress_to_output, create_comp_flags_from_zip_params,
};
use rigline_scene::{Error, Result};

use super::record::{Record, Value};

/// Autodesk's reader checks the file's ID and footer against its creation time. These three agree.
pub const CREATION_TIME: &str = "1970-01-01 10:00:00:000";
pub const FILE_ID: [u8; 16] = 0x28b3_2aeb_b624_ccc2_bfc8_b02a_a92b_fcf1_u128.to_be_bytes();
const FOOTER_ID: [u8; 16] = 0xfabc_ab09_d0c8_d466_b176_fb83_1cf7_267e_u128.to_be_bytes();

const MAGIC: &[u8] = b"Kaydara FBX Binary  \0\x1a\0";
const END_MAGIC: [u8; 16] = 0xf85a_8c6a_def5_d97e_ece9_0ce3_758f_290b_u128.to_be_bytes();
const VERSION: [u8; 4] = 7400_u32.to_le_bytes();
/// A record's header of zeros, which ends a list of records.
const END: [u8; 13] = [0; 13];
/// A shorter array gains too little for the time that a new stream takes.
const LEAST_DEFLATED_BYTES: usize = 256;

/// Each record is freed once it is written.
pub fn encode(records: Vec<Record>) -> Result<Vec<u8>> {
    // The fastest level, with zlib's header. Higher ones gain little on floats.
    let compressor = Box::new(CompressorOxide::new(create_comp_flags_from_zip_params(1, 15, 0)));
    let mut writer = Writer { bytes: [MAGIC, &VERSION].concat(), compressor };
    records.into_iter().for_each(|record| writer.record(record));
    let mut bytes = writer.bytes;
    bytes.extend(END.iter().chain(&FOOTER_ID));
    bytes.resize(bytes.len().next_multiple_of(16) + 4, 0);
    bytes.extend(VERSION.iter().chain(&[0; 120]).chain(&END_MAGIC));
    match u32::try_from(bytes.len()) {
        Ok(_) => Ok(bytes),
        Err(_) => Err(Error::new("it would pass the 4 GB that FBX 7.4 can hold", "write one file a clip, or use USD")),
    }
}

struct Writer {
    bytes: Vec<u8>,
    compressor: Box<CompressorOxide>,
}

impl Writer {
    fn record(&mut self, record: Record) {
        let (header, count) = (self.bytes.len(), record.values().len());
        self.bytes.extend_from_slice(&[0; 12]);
        self.bytes.push(record.name.len() as u8);
        self.bytes.extend_from_slice(record.name.as_bytes());
        let start = self.bytes.len();
        record.values().iter().for_each(|value| self.value(value));
        let length = self.bytes.len() - start;
        if count == 0 || !record.children.is_empty() {
            record.children.into_iter().for_each(|child| self.record(child));
            self.bytes.extend_from_slice(&END);
        }
        let words = [self.bytes.len(), count, length].map(word);
        self.bytes[header..header + 12].copy_from_slice(words.as_flattened());
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Int(number) => self.put(b'I', &[&number.to_le_bytes()]),
            Value::Long(number) => self.put(b'L', &[&number.to_le_bytes()]),
            Value::Double(number) => self.put(b'D', &[&number.to_le_bytes()]),
            Value::Text(text) => self.put(b'S', &[&word(text.len()), text.as_bytes()]),
            Value::Bytes(bytes) => self.put(b'R', &[&word(bytes.len()), bytes]),
            Value::Bools(flags) => self.array(b'b', flags, |flag| [u8::from(flag)]),
            Value::Ints(numbers) => self.array(b'i', numbers, i32::to_le_bytes),
            Value::Longs(numbers) => self.array(b'l', numbers, i64::to_le_bytes),
            Value::Floats(numbers) => self.array(b'f', numbers, f32::to_le_bytes),
            Value::Doubles(numbers) => self.array(b'd', numbers, f64::to_le_bytes),
        }
    }

    fn put(&mut self, kind: u8, parts: &[&[u8]]) {
        self.bytes.push(kind);
        parts.iter().for_each(|part| self.bytes.extend_from_slice(part));
    }

    fn array<T: Copy, const N: usize>(&mut self, kind: u8, numbers: &[T], to_bytes: impl Fn(T) -> [u8; N]) {
        let plain = numbers.iter().map(|&number| to_bytes(number)).collect::<Vec<_>>().into_flattened();
        let deflated = (plain.len() >= LEAST_DEFLATED_BYTES).then(|| self.deflate(&plain)).flatten();
        let stored = deflated.as_ref().unwrap_or(&plain);
        self.put(kind, &[&word(numbers.len()), &word(deflated.is_some().into()), &word(stored.len()), stored]);
    }

    /// `None` if that makes it no smaller.
    fn deflate(&mut self, plain: &[u8]) -> Option<Vec<u8>> {
        let mut deflated = Vec::new();
        self.compressor.reset();
        let (status, _) = compress_to_output(&mut self.compressor, plain, TDEFLFlush::Finish, |more| {
            deflated.extend_from_slice(more);
            true
        });
        (status == TDEFLStatus::Done && deflated.len() < plain.len()).then_some(deflated)
    }
}

/// A number that does not fit makes the whole file too large, which [`encode`] refuses.
fn word(number: usize) -> [u8; 4] {
    (number as u32).to_le_bytes()
}

#[cfg(test)]
mod tests {
    use std::io::Cursor;

    use fbxcel::{
        low::FbxVersion,
        writer::v7400::binary::{FbxFooter, Writer},
    };

    use super::*;

    #[test]
    fn another_library_writes_the_same_bytes() {
        let mut other = Writer::new(Cursor::new(Vec::new()), FbxVersion::V7_4).unwrap();
        other.new_node("Parent").unwrap().append_string_direct("text").unwrap();
        other.new_node("Array").unwrap().append_arr_i32_from_iter(None, [1, 2, 3]).unwrap();
        other.close_node().unwrap();
        other.new_node("Empty").unwrap();
        (0..2).for_each(|_| other.close_node().unwrap());
        let theirs = other.finalize(&FbxFooter { unknown1: Some(&FOOTER_ID), ..FbxFooter::default() }).unwrap();
        let ours = Record::new("Parent").value("text").field("Array", vec![1, 2, 3]).child(Record::new("Empty"));
        assert_eq!(encode(vec![ours]).unwrap(), theirs.into_inner());
    }

    #[test]
    fn a_long_array_is_deflated() {
        assert!(encode(vec![Record::new("Array").value(vec![0.5_f64; 10_000])]).unwrap().len() < 1000);
    }
}
