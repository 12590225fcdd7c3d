//! The columns of the motion table.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Position,
    Rotation,
    Scale,
}

/// A joint's remainder is its list of these, so that it is written back with the same.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Column {
    pub kind: Kind,
    /// 0 to 2 for X to Z.
    pub axis: usize,
}

impl Column {
    pub fn parse(word: &str) -> Option<Self> {
        let word = word.to_ascii_lowercase();
        let (axis, kind) = word.split_at_checked(1)?;
        let kind = match kind {
            "position" | "translation" => Kind::Position,
            "rotation" => Kind::Rotation,
            "scale" => Kind::Scale,
            _ => return None,
        };
        Some(Self { kind, axis: "xyz".find(axis)? })
    }
}

impl fmt::Display for Column {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", ["X", "Y", "Z"][self.axis], ["position", "rotation", "scale"][self.kind as usize])
    }
}
