//! The hub's checksums: SHA-256 for a large file, and Git's SHA-1 for a small one.

use std::{
    fmt,
    fs::File,
    io::{self, BufRead, BufReader},
    path::Path,
};

use rigline_base::error::{Error, Result};
use sha1::Sha1;
use sha2::{Digest, Sha256};

const GIT_DIGITS: usize = 40;
const SHA256_DIGITS: usize = 64;

/// Nothing but hexadecimal digits, so it is safe as a file's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Checksum(String);

pub fn is_commit(text: &str) -> bool {
    text.len() == GIT_DIGITS && Checksum::parse(text).is_some()
}

impl Checksum {
    pub fn parse(text: &str) -> Option<Self> {
        let is_hex = text.bytes().all(|digit| digit.is_ascii_hexdigit());
        (is_hex && [GIT_DIGITS, SHA256_DIGITS].contains(&text.len())).then(|| Self(text.to_ascii_lowercase()))
    }

    /// Whether the two are of one kind, so that a file cannot have both.
    pub fn contradicts(&self, other: &Self) -> bool {
        self.0.len() == other.0.len() && self != other
    }

    /// `progress` is told the bytes read so far, and the file's size.
    pub fn matches(&self, path: &Path, progress: &dyn Fn(u64, u64)) -> Result<bool> {
        let digest = self.digest(path, progress).map_err(|error| Error::io("read it", path, &error))?;
        Ok(digest.iter().map(|byte| format!("{byte:02x}")).collect::<String>() == self.0)
    }

    fn digest(&self, path: &Path, progress: &dyn Fn(u64, u64)) -> io::Result<Vec<u8>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if self.0.len() == GIT_DIGITS {
            hash(Sha1::new_with_prefix(format!("blob {size}\0")), file, |done| progress(done, size))
        } else {
            hash(Sha256::new(), file, |done| progress(done, size))
        }
    }
}

fn hash(mut hasher: impl Digest, file: File, progress: impl Fn(u64)) -> io::Result<Vec<u8>> {
    let (mut reader, mut done) = (BufReader::with_capacity(1 << 20, file), 0);
    while let count @ 1.. = reader.fill_buf()?.len() {
        hasher.update(reader.buffer());
        reader.consume(count);
        done += count as u64;
        progress(done);
    }
    Ok(hasher.finalize().to_vec())
}

impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
