//! Word vectors. A word's vector is its lemma's plus its grammatical form's, so "runs" and "running" share a meaning.

use std::ops::Range;

use rigline_base::error::Result;

use super::file::{Matrix, ModelFile, misfit};

/// A word outside the lexicon is read as the first of these entries whose ending it has.
const STRANGERS: [&str; 5] = ["-ly", "-ing", "-ed", "-s", "-"];

pub struct Lexicon {
    /// Every word, sorted, one a line.
    text: String,
    words: Vec<Range<usize>>,
    lemma_of_word: Vec<u16>,
    form_of_word: Vec<u16>,
    lemmas: Matrix,
    forms: Matrix,
}

impl Lexicon {
    pub fn load(file: &ModelFile) -> Result<Self> {
        let text = file.text("words")?;
        let mut start = 0;
        let ends = text.match_indices('\n').map(|(end, _)| end).chain([text.len()]);
        let words: Vec<_> = ends.map(|end| std::mem::replace(&mut start, end + 1)..end).collect();
        if !words.is_sorted_by_key(|word| &text[word.clone()]) {
            return Err(misfit("words"));
        }
        let (lemmas, forms) = (file.matrix("lemmas")?, file.matrix("forms")?);
        if lemmas.columns() != forms.columns() {
            return Err(misfit("forms"));
        }
        let lemma_of_word = file.rows("words.lemma", words.len(), &lemmas)?;
        let form_of_word = file.rows("words.form", words.len(), &forms)?;
        Ok(Self { text: text.to_owned(), words, lemma_of_word, form_of_word, lemmas, forms })
    }

    pub fn width(&self) -> usize {
        self.lemmas.columns()
    }

    pub fn has(&self, word: &str) -> bool {
        self.find(word).is_some()
    }

    pub fn vector(&self, word: &str) -> Vec<f32> {
        let stand_in = || self.find(STRANGERS.iter().find(|entry| word.ends_with(&entry[1..]))?);
        let Some(entry) = self.find(word).or_else(stand_in) else { return vec![0.0; self.width()] };
        let lemma = self.lemmas.row(self.lemma_of_word[entry].into());
        lemma.zip(self.forms.row(self.form_of_word[entry].into())).map(|(lemma, form)| lemma + form).collect()
    }

    fn find(&self, word: &str) -> Option<usize> {
        self.words.binary_search_by_key(&word, |range| &self.text[range.clone()]).ok()
    }
}
