//! Rewrites the strings of a binary file as UTF-8. Older exporters save them in the system's encoding, such as
//! Shift-JIS, and ufbx would replace their letters.

use std::collections::HashMap;

use rigline_scene::decode_text;

use super::load::HEADER_SIZE;

/// No encoding uses this byte within a letter.
const SEPARATOR: u8 = 0x1e;
/// A longer string is embedded data, and no name or path.
const LONGEST_TEXT: usize = 4096;
const DEEPEST_RECORD: usize = 32;

/// The file with every string in UTF-8, or `None` if its records or its encoding cannot be followed.
pub fn to_utf8(file: &[u8]) -> Option<Vec<u8>> {
    let mut legacy = Vec::new();
    rewrite(file, &mut |string| {
        legacy.extend((string.len() <= LONGEST_TEXT && str::from_utf8(string).is_err()).then_some(string));
        string.to_vec()
    })?;
    // One name is too short to tell its encoding, so all are decoded together.
    let joined = legacy.join(&SEPARATOR);
    let text = decode_text(&joined).ok()?;
    let texts: Vec<&str> = text.split(char::from(SEPARATOR)).collect();
    let decoded: HashMap<&[u8], &str> = (texts.len() == legacy.len()).then(|| legacy.into_iter().zip(texts))?.collect();
    rewrite(file, &mut |string| decoded.get(string).map_or(string, |text| text.as_bytes()).to_vec())
}

fn rewrite<'a>(file: &'a [u8], change: &mut dyn FnMut(&'a [u8]) -> Vec<u8>) -> Option<Vec<u8>> {
    let mut copy = Rewriter { file, at: HEADER_SIZE - 4, width: 4, out: file.get(..HEADER_SIZE)?.to_vec(), change };
    copy.width = if copy.number(4)? >= 7500 { 8 } else { 4 };
    while copy.record(0)? {}
    Some([&copy.out, file.get(copy.at..)?].concat())
}

struct Rewriter<'a, 'b> {
    file: &'a [u8],
    at: usize,
    /// Of the numbers in a record's header, in bytes.
    width: usize,
    out: Vec<u8>,
    change: &'b mut dyn FnMut(&'a [u8]) -> Vec<u8>,
}

impl<'a> Rewriter<'a, '_> {
    /// Copies a record and those in it. It is `false` for the empty record that ends a list.
    fn record(&mut self, depth: usize) -> Option<bool> {
        let (header, width) = (self.out.len(), self.width);
        let (end, count, _) = (self.number(width)?, self.number(width)?, self.number(width)?);
        self.out.resize(header + 3 * width, 0);
        let name = usize::from(self.copy(1)?[0]);
        self.copy(name)?;
        if end == 0 {
            return Some(false);
        }
        let start = self.out.len();
        (0..count).try_for_each(|_| self.property())?;
        let length = self.out.len() - start;
        while self.at < end && depth < DEEPEST_RECORD {
            self.record(depth + 1)?;
        }
        for (index, number) in [self.out.len(), count, length].into_iter().enumerate() {
            self.out[header + index * width..][..width].copy_from_slice(&(number as u64).to_le_bytes()[..width]);
        }
        (self.at == end).then_some(true)
    }

    fn property(&mut self) -> Option<()> {
        let size = match self.copy(1)?[0] {
            b'B' | b'C' | b'Z' => 1,
            b'Y' => 2,
            b'I' | b'F' => 4,
            b'L' | b'D' => 8,
            b'S' => {
                let length = self.number(4)?;
                let string = self.take(length)?;
                let string = (self.change)(string);
                self.out.extend(u32::try_from(string.len()).ok()?.to_le_bytes().into_iter().chain(string));
                0
            }
            b'R' => little_endian(self.copy(4)?),
            // An array has its count, its encoding and its size in bytes.
            _ => little_endian(&self.copy(12)?[8..]),
        };
        self.copy(size).map(drop)
    }

    fn take(&mut self, size: usize) -> Option<&'a [u8]> {
        let bytes = self.file.get(self.at..)?.get(..size)?;
        self.at += size;
        Some(bytes)
    }

    fn copy(&mut self, size: usize) -> Option<&'a [u8]> {
        self.take(size).inspect(|bytes| self.out.extend_from_slice(bytes))
    }

    fn number(&mut self, width: usize) -> Option<usize> {
        self.take(width).map(little_endian)
    }
}

fn little_endian(bytes: &[u8]) -> usize {
    bytes.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte))
}
