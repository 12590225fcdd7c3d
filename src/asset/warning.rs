//! Notes as they appear in reports.

use std::fmt;

use rigline_scene::{Note, Notes};
use serde::{Deserialize, Serialize};

/// A [`Note`] that can be sent and stored.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Warning {
    pub message: String,
    pub count: usize,
    /// The name of the first element concerned.
    pub first: Option<String>,
}

impl Warning {
    pub fn list(notes: &Notes) -> Vec<Self> {
        notes.iter().cloned().map(|Note { message, count, first }| Self { message, count, first }).collect()
    }
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, count, first } = self.clone();
        Note { message, count, first }.fmt(f)
    }
}
