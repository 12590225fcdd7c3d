//! The files that rigline writes for its users, other than assets.

use std::{fs::File, io::Read, path::Path};

use rigline_base::{
    error::{Error, Result},
    output::write_atomic,
};

use super::{Objection, holds};
use crate::digest::Digest;

/// Every mark lies within these, and a joint map is shorter.
const HEAD_BYTES: u64 = 1 << 20;
const CHECKSUM: &str = "# rigline replaces this file only while it has this checksum: ";

/// A kind of file. rigline replaces one that it wrote as the same kind.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Document {
    Baseline,
    ClipList,
    JunitReport,
    WebReport,
    Preview,
    ManPage,
    /// It is there to be edited, so it is replaced only while it is not.
    JointMap,
    /// A configuration, a sample rig or a trained model, which is the user's from the start.
    HandedOver,
}

impl Document {
    /// What a preview says of itself, in a comment.
    pub const PREVIEW_MARK: &str = "rigline preview";

    /// Fails if the file would be refused, so that a command can find out before its work.
    pub fn check(self, path: &Path, overwrite: bool) -> Result<()> {
        if overwrite || !path.is_file() {
            return Ok(());
        }
        let mut head = Vec::new();
        let read = File::open(path).and_then(|file| file.take(HEAD_BYTES).read_to_end(&mut head));
        read.map_err(|error| Error::io("read it", path, &error))?;
        // An empty file, as from `mktemp`, has nothing to lose.
        if head.is_empty() {
            return Ok(());
        }
        self.objection(&String::from_utf8_lossy(&head)).map_or(Ok(()), |objection| Err(objection.to(path)))
    }

    pub fn write(self, path: &Path, bytes: &[u8], overwrite: bool) -> Result<()> {
        self.check(path, overwrite || holds(path, bytes))?;
        if self == Self::JointMap {
            let text = String::from_utf8_lossy(bytes);
            return write_atomic(path, format!("{text}{CHECKSUM}{}\n", checksum(&text)).as_bytes());
        }
        write_atomic(path, bytes)
    }

    fn objection(self, head: &str) -> Option<Objection> {
        // A formatter may have changed the layout, and an editor may have saved it as UTF-16.
        let dense = |text: &str| text.replace(|c: char| c.is_whitespace() || c == '\0', "");
        let (kind, marks): (_, &[&str]) = match self {
            Self::Baseline => ("a baseline", &[r#""version": 1"#, r#""findings": ["#]),
            Self::ClipList => ("a list of clips", &[r#""generator": "rigline""#, r#""clips": ["#]),
            Self::JunitReport => ("a JUnit report", &[r#"<testsuites name="rigline"#]),
            Self::WebReport => ("a web report", &[r#"<meta name="generator" content="rigline">"#]),
            Self::Preview => ("a preview", &[Self::PREVIEW_MARK]),
            Self::ManPage => ("a man page", &[".TH rigline"]),
            Self::JointMap => return objection_to_map(head),
            Self::HandedOver => return Some(Objection::IsThere),
        };
        let head = dense(head);
        (!marks.iter().all(|mark| head.contains(&dense(mark)))).then_some(Objection::IsNot(kind))
    }
}

fn objection_to_map(text: &str) -> Option<Objection> {
    match text.rsplit_once(CHECKSUM) {
        Some((map, sum)) if sum.trim_end() == checksum(map) => None,
        Some(_) => Some(Objection::Edited),
        None => Some(Objection::IsThere),
    }
}

/// A checkout may change the line ends.
fn checksum(text: &str) -> String {
    Digest::of(&text.lines().collect::<Vec<_>>()).short()
}
