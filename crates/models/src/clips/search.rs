//! Finds clips by what their names and captions mean.

use std::{collections::BTreeMap, path::Path};

use rigline_base::error::Result;

use super::{Clips, Entry};
use crate::starter::Starter;

/// A text with less likeness is about something else.
const LEAST_LIKENESS: f32 = 0.4;

pub struct Match<'a> {
    pub file: &'a Path,
    pub clip: &'a str,
    /// The name or caption that is nearest to what was asked.
    pub text: String,
    /// 1 for the same words.
    pub likeness: f32,
}

impl Clips {
    /// The best first.
    pub fn search(&self, model: &Starter, sentence: &str) -> Result<Vec<Match<'_>>> {
        let texts: Vec<Vec<String>> = self.entries.iter().map(Entry::texts).collect();
        let mut distinct: Vec<&str> = texts.iter().flatten().map(String::as_str).collect();
        distinct.sort_unstable();
        distinct.dedup();
        let likeness: BTreeMap<&str, f32> =
            distinct.iter().copied().zip(model.likeness(sentence, &distinct)?).collect();
        let mut matches = Vec::new();
        for (entry, texts) in self.entries.iter().zip(&texts) {
            let best = texts.iter().map(|text| (text, likeness[text.as_str()])).max_by(|a, b| a.1.total_cmp(&b.1));
            if let Some((text, likeness)) = best.filter(|(_, likeness)| *likeness >= LEAST_LIKENESS) {
                matches.push(Match { file: &entry.file, clip: &entry.animation, text: text.clone(), likeness });
            }
        }
        matches.sort_by(|a, b| b.likeness.total_cmp(&a.likeness));
        Ok(matches)
    }
}

impl Entry {
    /// A file's name often says who moves, and its clip's name how.
    fn texts(&self) -> Vec<String> {
        let named = format!("{} {}", self.file.file_stem().unwrap_or_default().display(), self.animation);
        let of_spans = self.spans.iter().flat_map(|span| &span.captions).map(|caption| &caption.text);
        [named].into_iter().chain(self.captions.iter().chain(of_spans).cloned()).collect()
    }
}
