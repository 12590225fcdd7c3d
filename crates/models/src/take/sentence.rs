//! A prompt as the rules for hands, jaws and objects read it. They look for words, whatever the model makes of them.

use rigline_anim::anatomy::Side;

use crate::starter::text::{Stem, mentions, stem, words};

const NEGATIONS: [&str; 5] = ["not", "never", "without", "cannot", "no"];
const JOINERS: [&str; 4] = ["and", "while", "but", "as"];
/// Words that a side is that of, where it is no direction.
const SIDED: &str = "hand arm fist finger index thumb palm hook jab cross punch uppercut";
/// Bounds the work on a pasted page.
const MOST_WORDS: usize = 200;

/// Some words that say one thing, without those that are denied.
#[derive(Default, Clone)]
pub struct Phrase {
    pub words: Vec<String>,
    stems: Vec<Stem>,
}

/// What is done in turn, each as the phrases that say it.
pub fn steps(prompt: &str) -> Vec<Vec<Phrase>> {
    let all: Vec<String> = prompt
        .split([',', ';', '.', '!'])
        .flat_map(|clause| [words(clause), vec!["and".into()]])
        .flatten()
        .take(MOST_WORDS)
        .collect();
    let phrase = |words: &[String]| Phrase::new(words.iter().take_while(|word| !NEGATIONS.contains(&word.as_str())));
    let step = |words: &[String]| {
        let phrases = words.split(|word| JOINERS.contains(&word.as_str())).map(phrase);
        Some(phrases.filter(|phrase| !phrase.words.is_empty()).collect::<Vec<_>>()).filter(|step| !step.is_empty())
    };
    all.split(|word| word == "then").filter_map(step).collect()
}

impl Phrase {
    fn new<'a>(words: impl Iterator<Item = &'a String>) -> Self {
        let words: Vec<String> = words.cloned().collect();
        // Its stem would be that of a box.
        let stems = words.iter().map(|word| stem(if word == "boxing" { "punch" } else { word })).collect();
        Self { words, stems }
    }

    /// All of a prompt.
    pub fn whole(prompt: &str) -> Self {
        Self::new(steps(prompt).iter().flatten().flat_map(|phrase| &phrase.words))
    }

    /// Whether it has any form of one of the `listed` words, which stand apart by spaces.
    pub fn has(&self, listed: &str) -> bool {
        mentions(&self.stems, listed)
    }

    /// Where the first such word is.
    pub fn find(&self, listed: &str) -> Option<usize> {
        let listed: Vec<Stem> = listed.split_whitespace().map(stem).collect();
        self.stems.iter().position(|stem| listed.contains(stem))
    }

    /// The hand that it names: as in "his left fist" or "with the right", and not as in "points to the left".
    pub fn side(&self) -> Option<Side> {
        let side = |(at, word): (usize, &String)| {
            let is_with = self.words[at.saturating_sub(2)..at].iter().any(|word| word == "with");
            let is_hand = is_with || mentions(&self.stems[at + 1..self.stems.len().min(at + 2)], SIDED);
            [("left", Side::Left), ("right", Side::Right)].into_iter().find(|(name, _)| word == name && is_hand)
        };
        self.words.iter().enumerate().find_map(side).map(|(_, side)| side)
    }
}
