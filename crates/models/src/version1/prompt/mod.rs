//! Finds the motions that a sentence asks for.
//!
//! `words` splits the prompt, `lexicon` gives each word a vector, `tagger` says what each word does in its sentence,
//! and `sentence` gathers the words into a [`Reading`]. `file` reads the weights.

mod file;
mod lexicon;
mod reading;
mod sentence;
mod tagger;
mod words;

pub use reading::{Manner, Reading, Wish};

use rigline_base::error::Result;

use self::{file::ModelFile, lexicon::Lexicon, sentence::Sentence, tagger::Tagger, words::Word};

/// Bounds the work on a pasted page. A reading of a longer prompt lists [`UNREAD`] as ignored.
const MOST_WORDS: usize = 200;
const UNREAD: &str = "all after the first 200 words";

pub struct PromptReader {
    actions: Vec<String>,
    /// The words that clip names run together.
    name_parts: Vec<String>,
    lexicon: Lexicon,
    tagger: Tagger,
}

impl PromptReader {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let file = ModelFile::open(bytes)?;
        let list = |name| file.text(name).map(|text| text.lines().map(str::to_owned).collect::<Vec<_>>());
        let (actions, lexicon) = (list("actions")?, Lexicon::load(&file)?);
        let tagger = Tagger::load(&file, lexicon.width(), actions.len())?;
        Ok(Self { actions, name_parts: list("name_parts")?, lexicon, tagger })
    }

    /// Reads a sentence, or a clip's name.
    pub fn read(&self, prompt: &str) -> Reading {
        let mut words = words::split(prompt).into_iter().flat_map(|word| self.parts_of(word));
        let read: Vec<_> = words.by_ref().take(MOST_WORDS).collect();
        let vectors: Vec<_> = read.iter().map(|word| self.lexicon.vector(&word.spelling)).collect();
        let mut reading = Sentence { text: prompt, words: read, tags: self.tagger.tag(&vectors) }.read(&self.actions);
        reading.ignored.extend(words.next().map(|_| UNREAD.to_owned()));
        reading
    }

    fn parts_of(&self, word: Word) -> Vec<Word> {
        let parts = (!self.lexicon.has(&word.spelling)).then(|| word.unjoin(&self.name_parts));
        parts.flatten().unwrap_or_else(|| vec![word])
    }
}
