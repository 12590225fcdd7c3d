//! Puts captions into other words.

use std::collections::{HashMap, HashSet};

use rand::{Rng, seq::IndexedRandom};

use crate::starter::text::{Lexicon, MOST_WORDS, Stem, stem};

/// How often a phrase that has other wordings gets one, a caption gets a subject, and a word of a long one is lost.
const REWORDED: f64 = 0.3;
const WITH_SUBJECT: f64 = 0.45;
const LOST: f64 = 0.04;
const MIRRORED: [[&str; 2]; 2] = [["left", "right"], ["clockwis", "counterclockwis"]];

type Phrase = Vec<Stem>;

pub struct Wordings {
    /// Phrases that mean the same.
    lines: Vec<Vec<Phrase>>,
    /// By its first word, each phrase that may be replaced, and its line.
    triggers: HashMap<Stem, Vec<(Phrase, usize)>>,
    subjects: Vec<Stem>,
}

impl Wordings {
    pub fn embedded(lexicon: &Lexicon) -> Self {
        let (mut lines, mut triggers) = (Vec::new(), HashMap::<Stem, Vec<_>>::new());
        let phrases = |list: &str| list.split(',').map(|phrase| lexicon.read(phrase)).collect::<Vec<_>>();
        for (usual, others) in listed(rigline_weights::WORDINGS).filter_map(|line| line.split_once('=')) {
            for phrase in phrases(usual) {
                triggers.entry(phrase[0].clone()).or_default().push((phrase, lines.len()));
            }
            lines.push([phrases(usual), phrases(others)].concat());
        }
        Self { lines, triggers, subjects: subjects().map(stem).collect() }
    }

    pub fn reword(&self, caption: &[Stem], rng: &mut impl Rng) -> Vec<Stem> {
        let subject = self.subjects.choose(rng).filter(|_| rng.random_bool(WITH_SUBJECT));
        let (mut words, mut rest): (Phrase, _) = (subject.into_iter().cloned().collect(), caption);
        while let Some(word) = rest.first() {
            let found: Vec<_> =
                self.triggers.get(word).into_iter().flatten().filter(|(p, _)| rest.starts_with(p)).collect();
            let (mut phrase, mut length) = (&rest[..1], 1);
            if let Some((found, line)) = found.choose(rng).filter(|_| rng.random_bool(REWORDED)) {
                (phrase, length) = (self.lines[*line].choose(rng).unwrap_or(found), found.len());
            }
            if caption.len() < 8 || !rng.random_bool(LOST) {
                words.extend_from_slice(phrase);
            }
            rest = &rest[length..];
        }
        words.truncate(MOST_WORDS);
        words
    }

    /// The words that name a motion.
    pub fn actions(&self) -> HashSet<Stem> {
        listed(rigline_weights::ACTIONS).flat_map(str::split_whitespace).map(stem).collect()
    }

    /// Adds the words that rewording brings in to `counts`, which say how often each is in a caption.
    pub fn spread<'a>(&'a self, counts: &mut HashMap<&'a str, f64>) {
        let count = |word: &Stem| counts.get(&**word).copied().unwrap_or(0.0);
        let mut brought = Vec::new();
        for (phrase, line) in self.triggers.values().flatten() {
            let each = phrase.iter().map(count).fold(f64::MAX, f64::min) * REWORDED / self.lines[*line].len() as f64;
            brought
                .extend(self.lines[*line].iter().flatten().map(|word| (&**word, each.ceil())).filter(|_| each > 0.0));
        }
        // As a subject, "fish" teaches no fishing.
        let actions = self.actions();
        let subjects = self.subjects.iter().filter(|word| !actions.contains(*word)).map(|word| (&**word, 1e3));
        for (word, count) in brought.into_iter().chain(subjects) {
            *counts.entry(word).or_default() += count;
        }
    }
}

/// The caption of the mirror image.
pub fn mirrored(caption: &[Stem]) -> Vec<Stem> {
    let opposite =
        |word: &Stem| MIRRORED.iter().find_map(|pair| Some(pair[1 - pair.iter().position(|w| *w == &**word)?]));
    caption.iter().map(|word| opposite(word).map_or_else(|| word.clone(), Stem::from)).collect()
}

/// Whether a word, as it is written, only says who moves.
pub fn is_subject(word: &str) -> bool {
    subjects().any(|subject| subject == word)
}

fn subjects() -> impl Iterator<Item = &'static str> {
    listed(rigline_weights::SUBJECTS).flat_map(str::split_whitespace)
}

fn listed(file: &str) -> impl Iterator<Item = &str> {
    file.lines().filter(|line| !line.starts_with('#'))
}
