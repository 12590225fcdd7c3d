//! The words that a model has learnt, and so what it can be asked for.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Lexicon, Stem, WORD_WIDTH};

/// `vocabulary.json` of a model's folder. Each stem comes with how often it is seen in a million samples.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Vocabulary {
    pub version: u32,
    /// Those that name a motion.
    pub actions: BTreeMap<String, u32>,
    pub others: BTreeMap<String, u32>,
}

impl Vocabulary {
    pub fn has(&self, stem: &str) -> bool {
        self.is_action(stem) || self.others.contains_key(stem)
    }

    pub fn is_action(&self, stem: &str) -> bool {
        self.actions.contains_key(stem)
    }

    /// The commonest first.
    pub fn common_actions(&self) -> Vec<&str> {
        let mut actions: Vec<&str> = self.actions.keys().map(String::as_str).collect();
        actions.sort_by_key(|&action| std::cmp::Reverse(self.actions[action]));
        actions
    }

    /// The learnt word whose meaning is nearest, and the cosine between the two.
    pub fn nearest(&self, stem: &str, lexicon: &Lexicon) -> Option<(Stem, f32)> {
        let known = self.actions.keys().chain(self.others.keys()).map(String::as_str);
        by_likeness(&[stem.into()], known, lexicon).first().map(|&(word, likeness)| (word.into(), likeness))
    }
}

/// Each of `known` with its cosine to the nearest of `stems`, the nearest first.
pub fn by_likeness<'a>(stems: &[Stem], known: impl Iterator<Item = &'a str>, lexicon: &Lexicon) -> Vec<(&'a str, f32)> {
    let vectors = lexicon.vectors(stems);
    let likeness = |word: &str| {
        let own = lexicon.vector(word);
        let dots = vectors.chunks_exact(WORD_WIDTH).map(|other| own.iter().zip(other).map(|(a, b)| a * b).sum());
        dots.fold(0.0, f32::max) / WORD_WIDTH as f32
    };
    let mut ranked: Vec<(&str, f32)> = known.map(|word| (word, likeness(word))).collect();
    ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
    ranked
}
