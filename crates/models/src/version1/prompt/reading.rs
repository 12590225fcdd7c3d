//! What a prompt asks for.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Reading {
    /// The motions, in the order in which they happen. None, if the prompt names no known action or negates it.
    pub wishes: Vec<Wish>,
    /// The words that ask for something else, as written: another manner, a count, a simultaneous or unknown action.
    pub ignored: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Wish {
    /// One of the corpus's actions, such as `get_up`.
    pub action: String,
    /// The words that name it, as written.
    pub words: String,
    /// Sorted, and each once, with the words that ask for it.
    pub manners: Vec<(Manner, String)>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Manner {
    Slow,
    Fast,
    Backward,
    Sideways,
    Left,
    Right,
    High,
    Low,
}

impl Manner {
    pub const ALL: [Self; 8] =
        [Self::Slow, Self::Fast, Self::Backward, Self::Sideways, Self::Left, Self::Right, Self::High, Self::Low];

    /// The one that a wish never has together with this.
    pub fn opposite(self) -> Self {
        match self {
            Self::Slow => Self::Fast,
            Self::Fast => Self::Slow,
            Self::Backward => Self::Sideways,
            Self::Sideways => Self::Backward,
            Self::Left => Self::Right,
            Self::Right => Self::Left,
            Self::High => Self::Low,
            Self::Low => Self::High,
        }
    }
}
