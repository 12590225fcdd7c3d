//! A vector for each English word, distilled from a larger text encoder by `models/starter/distil.py`.

use std::collections::HashMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rigline_base::error::{Error, Result};
use rigline_nn::version::refuse_newer;
use safetensors::SafeTensors;

use super::{Stem, spelt_out, stem, words};
use crate::starter::Config;

pub const WORD_WIDTH: usize = 192;
/// No longer word is taken for a misspelling, or for two that ran together.
const LONGEST: usize = 24;

pub struct Lexicon {
    /// The commonest first.
    spellings: Vec<String>,
    rows: HashMap<Stem, usize>,
    /// Signed bytes, `[words, WORD_WIDTH]`.
    vectors: Vec<u8>,
}

impl Lexicon {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Error::new("it is not a starter model's lexicon", "use the file that came with the model");
        let (_, header) = SafeTensors::read_metadata(bytes).map_err(|_| damaged())?;
        let version = header.metadata().as_ref().and_then(|entries| entries.get("version")?.parse().ok());
        refuse_newer(version, Config::VERSION)?;
        let file = SafeTensors::deserialize(bytes).map_err(|_| damaged())?;
        let [spellings, vectors] = ["words", "vectors"].map(|name| file.tensor(name).map_err(|_| damaged()));
        let spellings: Vec<String> = String::from_utf8_lossy(spellings?.data()).lines().map(str::to_owned).collect();
        let vectors = vectors?.data().to_vec();
        if vectors.len() != spellings.len() * WORD_WIDTH {
            return Err(damaged());
        }
        let rows = spellings.iter().enumerate().rev().map(|(row, word)| (stem(word), row)).collect();
        Ok(Self { spellings, rows, vectors })
    }

    /// The stems of a text.
    pub fn read(&self, text: &str) -> Vec<Stem> {
        words(text).iter().flat_map(|word| self.stems_of(word)).collect()
    }

    /// A word that is not listed may be a listed one that is misspelt, or two that ran together.
    pub fn stems_of(&self, word: &str) -> Vec<Stem> {
        if self.row(word).is_some() || !word.is_ascii() || !(4..=LONGEST).contains(&word.len()) {
            return vec![stem(word)];
        }
        let halves = (2..word.len() - 1).filter_map(|at| {
            let halves = <[&str; 2]>::from(word.split_at(at)).map(spelt_out);
            let is_whole = halves.iter().all(|half| half.len() > 2 || *half == "up");
            Some((self.row(halves[0])?.max(self.row(halves[1])?), halves.map(stem).to_vec())).filter(|_| is_whole)
        });
        let mended = slips(word).filter_map(|word| Some((self.row(&word)?, vec![stem(&word)])));
        halves.chain(mended).min().map_or_else(|| vec![stem(word)], |(_, stems)| stems)
    }

    pub fn spelling<'a>(&'a self, stem: &'a str) -> &'a str {
        self.rows.get(stem).map_or(stem, |&row| &self.spellings[row])
    }

    /// With a root mean square of 1. A word that is not listed gets one of its own, so that it can still be taught.
    pub fn vector(&self, stem: &str) -> [f32; WORD_WIDTH] {
        let vector: [f32; WORD_WIDTH] = match self.rows.get(stem) {
            Some(row) => std::array::from_fn(|at| f32::from(self.vectors[row * WORD_WIDTH + at].cast_signed())),
            None => {
                ChaCha8Rng::from_seed(blake3::hash(stem.as_bytes()).into()).random::<[i8; WORD_WIDTH]>().map(f32::from)
            }
        };
        let size = (vector.iter().map(|x| x * x).sum::<f32>() / WORD_WIDTH as f32).sqrt().max(1.0);
        vector.map(|x| x / size)
    }

    /// `[words, WORD_WIDTH]`.
    pub fn vectors(&self, stems: &[Stem]) -> Vec<f32> {
        stems.iter().flat_map(|stem| self.vector(stem)).collect()
    }

    fn row(&self, word: &str) -> Option<usize> {
        self.rows.get(&stem(word)).copied()
    }
}

/// The words that one slip of the finger would turn into this one. The first letter is taken to be right.
fn slips(word: &str) -> impl Iterator<Item = String> {
    (1..=word.len()).map(|at| word.split_at(at)).flat_map(|(head, tail)| {
        let (next, rest) = tail.split_at(tail.len().min(1));
        let (after, far) = rest.split_at(rest.len().min(1));
        let letters =
            ('a'..='z').flat_map(move |letter| [format!("{head}{letter}{tail}"), format!("{head}{letter}{rest}")]);
        letters.chain([format!("{head}{rest}"), format!("{head}{after}{next}{far}")])
    })
}
