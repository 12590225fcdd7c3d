//! The fuzzy filter, with the syntax of fzf.

use nucleo_matcher::{
    Matcher, Utf32Str,
    pattern::{Atom, CaseMatching, Normalization, Pattern},
};

/// Above that of any fuzzy match.
const STATE_SCORE: u32 = 1000;

pub struct Filter {
    words: Vec<Atom>,
    matcher: Matcher,
    scratch: Vec<char>,
}

impl Filter {
    pub fn new(text: &str) -> Self {
        let words = Pattern::parse(text, CaseMatching::Ignore, Normalization::Smart).atoms;
        Self { words, matcher: Matcher::default(), scratch: Vec::new() }
    }

    /// Higher is better. Each word must match within one of the names, or be a word of the state.
    pub fn score(&mut self, names: &[&str], state: &str) -> Option<u32> {
        let Self { words, matcher, scratch } = self;
        let of_word = |word: &Atom| {
            let is_state = state.split(' ').any(|part| word.needle_text().chars().eq(part.chars()));
            let mut scores = names.iter().map(|name| word.score(Utf32Str::new(name, scratch), matcher));
            match (word.negative, is_state) {
                (true, _) => (!is_state && scores.all(|score| score.is_some())).then_some(0),
                (false, true) => Some(STATE_SCORE),
                (false, false) => scores.flatten().max().map(u32::from),
            }
        };
        words.iter().map(of_word).sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_word_matches_one_name_or_the_state() {
        let matches = |text| Filter::new(text).score(&["npc/Fox.glb", "walk"], "to review").is_some();
        for text in ["", "fx", "FOX wlk", "review", "^npc/", "!approved", "!run"] {
            assert!(matches(text), "{text}");
        }
        for text in ["foxwalk", "fox run", "trv", "!review", "!fox", "^fox"] {
            assert!(!matches(text), "{text}");
        }
    }
}
