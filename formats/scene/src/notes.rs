//! Counted warnings: what a step dropped, changed or repaired.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt,
};

use crate::{Setting, TextureSlot};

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

/// Something about how a scene looks or moves that an export must either keep or warn about.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    Normals,
    Uvs,
    VertexColours,
    /// Which vertex colours multiply a material.
    Tint,
    /// A material's factor and texture for one slot. [`TextureSlot::Opacity`] includes the alpha mode.
    Slot(TextureSlot),
    DoubleSided,
    Setting(Setting),
    /// A light's kind, colour, cone and range.
    Light,
    BetweenFrames,
}

/// Notes, merged by message.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    by_message: BTreeMap<String, Note>,
    changed: BTreeSet<Aspect>,
}

impl Notes {
    /// One occurrence, on the element called `name` (which may be empty).
    pub fn add(&mut self, message: impl Into<String>, name: &str) {
        self.merge(Note { message: message.into(), count: 1, first: (!name.is_empty()).then(|| name.to_owned()) });
    }

    /// As [`Notes::add`], for a change to an aspect. The verification then expects that aspect to differ.
    pub fn add_change(&mut self, aspect: Aspect, message: impl Into<String>, name: &str) {
        self.changed.insert(aspect);
        self.add(message, name);
    }

    pub fn warns_of(&self, aspect: Aspect) -> bool {
        self.changed.contains(&aspect)
    }

    /// `count` occurrences. None is no note.
    pub fn add_count(&mut self, message: impl Into<String>, count: usize) {
        if count > 0 {
            self.merge(Note { message: message.into(), count, first: None });
        }
    }

    pub fn append(&mut self, other: Notes) {
        self.changed.extend(other.changed);
        other.by_message.into_values().for_each(|note| self.merge(note));
    }

    pub fn iter(&self) -> impl Iterator<Item = &Note> {
        self.by_message.values()
    }

    pub fn is_empty(&self) -> bool {
        self.by_message.is_empty()
    }

    /// Whether some note's message has `text` in it.
    pub fn mention(&self, text: &str) -> bool {
        self.by_message.keys().any(|message| message.contains(text))
    }

    fn merge(&mut self, note: Note) {
        let count = note.count;
        self.by_message.entry(note.message.clone()).and_modify(|known| known.count += count).or_insert(note);
    }
}
