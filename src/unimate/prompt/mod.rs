//! Finds the action that a sentence asks for. `models/text` holds the recipe of the model.
//!
//! `words` splits the prompt, `lexicon` gives each word a vector, and `tagger` says what each word does in its
//! sentence. `file` reads their weights.

mod file;
mod lexicon;
#[allow(dead_code)]
mod reading;
mod tagger;
#[cfg(test)]
mod tests;
mod words;

#[allow(unused_imports)]
pub use reading::{Manner, Reading, Wish};

use self::{
    file::ModelFile,
    lexicon::Lexicon,
    tagger::{Tag, Tagger},
};
use crate::error::Result;

/// Bounds the work on a pasted page. A reading of a longer prompt lists [`UNREAD`] as ignored.
const MOST_WORDS: usize = 200;
const UNREAD: &str = "…";
const SURE: f32 = 0.5;
/// A verb that looks like the lead-in to another ("walks up to the table") scores low, but words that name no action
/// score far lower. Chosen on the development set.
const PLAUSIBLE: f32 = 0.05;

pub struct PromptReader {
    actions: Vec<String>,
    lexicon: Lexicon,
    tagger: Tagger,
}

impl PromptReader {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let actions: Vec<_> = file.text("actions")?.lines().map(str::to_owned).collect();
        let lexicon = Lexicon::load(&file)?;
        let tagger = Tagger::load(&file, lexicon.width(), actions.len())?;
        Ok(Self { actions, lexicon, tagger })
    }

    /// The first action in `prompt` that the model knows.
    pub fn read(&self, prompt: &str) -> Reading {
        let mut words = words::split(prompt);
        let is_cut = words.len() > MOST_WORDS;
        words.truncate(MOST_WORDS);
        let vectors: Vec<_> = words.iter().map(|word| self.lexicon.vector(&words::spelling(word))).collect();
        let tags = self.tagger.tag(&vectors);
        let Some(action) = main_action(&tags) else { return Reading::default() };

        let asks_more = |tag: &Tag| tag.is_manner || (tag.certainty > SURE && tag.action != Some(action));
        let named = words.iter().zip(&tags).find(|(_, tag)| tag.action == Some(action) && tag.certainty > PLAUSIBLE);
        let named = named.map_or("", |(word, _)| word).to_owned();
        let mut ignored = Vec::new();
        for (word, tag) in words.into_iter().zip(&tags) {
            if asks_more(tag) && word != words::PAUSE && !ignored.iter().any(|seen| seen == word) {
                ignored.push(word.to_owned());
            }
        }
        ignored.extend(is_cut.then(|| UNREAD.to_owned()));
        Reading {
            wishes: vec![Wish { action: self.actions[action].clone(), words: named, manners: Vec::new() }],
            ignored,
        }
    }
}

/// The first known action that a word surely names, or failing that the likeliest.
fn main_action(tags: &[Tag]) -> Option<usize> {
    tags.iter().filter(|tag| tag.certainty > SURE).find_map(|tag| tag.action).or_else(|| {
        let likeliest = tags.iter().max_by(|a, b| a.certainty.total_cmp(&b.certainty))?;
        likeliest.action.filter(|_| likeliest.certainty > PLAUSIBLE)
    })
}
