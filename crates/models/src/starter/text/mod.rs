//! The words of a sentence or of a clip's name.

mod lexicon;
mod vocabulary;

use std::sync::Arc;

pub use lexicon::{Lexicon, WORD_WIDTH};
use rust_stemmers::{Algorithm, Stemmer};
pub use vocabulary::{Vocabulary, by_likeness};

/// A word without its ending, so that `walk`, `walks` and `walking` are one.
pub type Stem = Arc<str>;

/// The network reads no more words at once.
pub const MOST_WORDS: usize = 32;

/// What clip names, and some writers, put for a word. The first are articles and fillers, which stand for nothing.
const SHORT_FORMS: [(&str, &str); 14] = [
    ("a an the s b c d e mixamo com armature anim animation clip layer baselayer skeleton scene default", ""),
    ("fwd fw frwd f", "forward"),
    ("bwd bw bck bkwd", "backward"),
    ("l lt lft", "left"),
    ("r rt rgt", "right"),
    ("atk att", "attack"),
    ("dmg", "damage"),
    ("cw", "clockwise"),
    ("ccw anticlockwise", "counterclockwise"),
    ("lp looping looped", "loop"),
    ("ran", "run"),
    ("sat", "sit"),
    ("perched perches perching", "stand"),
    ("threw", "throw"),
];
pub const COUNTS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
/// Other numbers only tell clips apart.
const ANGLES: [&str; 6] = ["45", "90", "180", "270", "360", "720"];

pub fn stem(word: &str) -> Stem {
    Stemmer::create(Algorithm::English).stem(word).into()
}

/// In lower case, with short forms spelt out.
pub fn words(text: &str) -> Vec<String> {
    let text = text.replace("n't", " not").replace("n’t", " not");
    let mut words: Vec<String> = Vec::new();
    for chunk in text.split_whitespace().map(|chunk| chunk.trim_matches(|letter: char| !letter.is_alphanumeric())) {
        let count = chunk.parse::<usize>().ok().filter(|_| !chunk.starts_with('0')).and_then(|n| COUNTS.get(n - 1));
        for word in rigline_anim::anatomy::words(count.unwrap_or(&chunk)) {
            match words.last_mut() {
                Some(last) if word == "clockwise" && matches!(last.as_str(), "counter" | "anti") => {
                    *last = "counterclockwise".into();
                }
                _ if word.starts_with(char::is_numeric) && !ANGLES.contains(&word.as_str()) => {}
                _ => words.extend(Some(spelt_out(&word).to_owned()).filter(|word| !word.is_empty())),
            }
        }
    }
    words
}

fn spelt_out(word: &str) -> &str {
    SHORT_FORMS.iter().find(|(forms, _)| forms.split(' ').any(|form| form == word)).map_or(word, |(_, whole)| whole)
}

/// Whether any of `stems` is that of one of the `listed` words, which stand apart by spaces.
pub fn mentions(stems: &[Stem], listed: &str) -> bool {
    listed.split_whitespace().any(|word| stems.contains(&stem(word)))
}
