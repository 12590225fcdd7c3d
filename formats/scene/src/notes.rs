//! Counted warnings: what a step dropped, changed or repaired.

use std::{collections::BTreeMap, fmt};

/// One kind of loss, however often it happened.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Note {
    /// The same for every occurrence, such as "cameras are dropped: BVH has none".
    pub message: String,
    pub count: usize,
    /// The name of the first element concerned, if it has one.
    pub first: Option<String>,
}

impl fmt::Display for Note {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let message = &self.message;
        match (self.count, &self.first) {
            (1, None) => f.write_str(message),
            (1, Some(first)) => write!(f, "{message} (`{first}`)"),
            (count, None) => write!(f, "{message} ({count})"),
            (count, Some(first)) => write!(f, "{message} (`{first}` and {} more)", count - 1),
        }
    }
}

/// Notes, merged by message.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes(BTreeMap<String, Note>);

impl Notes {
    /// One occurrence, on the element called `name` (which may be empty).
    pub fn add(&mut self, message: impl Into<String>, name: &str) {
        self.merge(Note { message: message.into(), count: 1, first: (!name.is_empty()).then(|| name.to_owned()) });
    }

    /// `count` occurrences. None is no note.
    pub fn add_count(&mut self, message: impl Into<String>, count: usize) {
        if count > 0 {
            self.merge(Note { message: message.into(), count, first: None });
        }
    }

    pub fn append(&mut self, other: Notes) {
        other.0.into_values().for_each(|note| self.merge(note));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.0.values()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether some note's message has `text` in it.
    pub fn mention(&self, text: &str) -> bool {
        self.0.keys().any(|message| message.contains(text))
    }

    fn merge(&mut self, note: Note) {
        let count = note.count;
        self.0.entry(note.message.clone()).and_modify(|known| known.count += count).or_insert(note);
    }
}
