//! Prompts and joint labels as vectors of `google/flan-t5-base`. Each is kept in the user's cache once it is made.

#[cfg(test)]
mod golden;
mod t5;

use std::{
    collections::{BTreeSet, HashMap},
    fs,
    path::{Path, PathBuf},
};

use rigline_base::{
    error::{Error, Result},
    output,
};
use rigline_hub as hub;
use t5::T5;
use tokenizers::Tokenizer;

use super::{files::floats, network::TEXT_WIDTH};

/// What T5 was trained on.
const MOST_TOKENS: usize = 512;
/// Texts that go through the encoder together.
const BATCH: usize = 256;
/// Its number changes with the format of its files.
const CACHE: &str = "text-vectors-1";

pub type Vector = Vec<f64>;

pub struct TextEncoder {
    folder: PathBuf,
    cache: Option<PathBuf>,
}

impl TextEncoder {
    /// The one in the Hugging Face cache.
    pub fn installed() -> Result<Self> {
        let folder = hub::locate("flan-t5-base")?;
        // The folder of a download is named by its revision.
        let revision = blake3::hash(folder.as_os_str().as_encoded_bytes()).to_hex();
        Ok(Self { cache: rigline_base::user_cache().map(|cache| cache.join(CACHE).join(&revision[..16])), folder })
    }

    /// The mean state of each text's tokens. A blank text has zeros.
    pub fn vectors<'a>(&self, texts: impl IntoIterator<Item = &'a str>) -> Result<HashMap<&'a str, Vector>> {
        let (mut vectors, mut missing) = (HashMap::new(), Vec::new());
        for text in texts.into_iter().collect::<BTreeSet<_>>() {
            match if text.trim().is_empty() { Some(vec![0.0; TEXT_WIDTH]) } else { self.recall(text) } {
                Some(vector) => _ = vectors.insert(text, vector),
                None => missing.push(text),
            }
        }
        if !missing.is_empty() {
            let tokens = tokenise(&self.folder, &missing)?;
            let mut t5 = T5::open(&self.folder)?;
            for (texts, tokens) in missing.chunks(BATCH).zip(tokens.chunks(BATCH)) {
                let made = pooled(&mut t5, tokens).map_err(|error| error.in_file(&self.folder.join(t5::WEIGHTS)))?;
                texts.iter().zip(&made).for_each(|(text, vector)| self.remember(text, vector));
                vectors.extend(texts.iter().copied().zip(made));
            }
        }
        Ok(vectors.into_iter().map(|(text, vector)| (text, vector.into_iter().map(f64::from).collect())).collect())
    }

    fn file_of(&self, text: &str) -> Option<PathBuf> {
        Some(self.cache.as_ref()?.join(&blake3::hash(text.as_bytes()).to_hex()[..32]))
    }

    /// A file is a vector and its hash. One that is damaged is made again.
    fn recall(&self, text: &str) -> Option<Vec<f32>> {
        let bytes = fs::read(self.file_of(text)?).ok()?;
        let (numbers, hash) = bytes.split_at_checked(4 * TEXT_WIDTH)?;
        (blake3::hash(numbers) == *hash).then(|| floats(numbers))
    }

    /// A machine with no cache, or a full one, does without.
    fn remember(&self, text: &str, vector: &[f32]) {
        let mut bytes: Vec<u8> = vector.iter().flat_map(|number| number.to_le_bytes()).collect();
        bytes.extend(*blake3::hash(&bytes).as_bytes());
        _ = self.file_of(text).map(|file| output::write_atomic(&file, &bytes));
    }
}

fn pooled(t5: &mut T5, tokens: &[Vec<u32>]) -> Result<Vec<Vec<f32>>> {
    let vectors = t5.states(tokens)?.into_iter().map(|states| states.mean(0)?.to_vec1());
    let vectors = vectors.collect::<candle_core::Result<Vec<Vec<f32>>>>()?;
    if !vectors.iter().all(|vector| vector.len() == TEXT_WIDTH && vector.iter().all(|number| number.is_finite())) {
        return Err(Error::new("it is damaged, or is not flan-t5-base", "download it again"));
    }
    Ok(vectors)
}

fn tokenise(folder: &Path, texts: &[&str]) -> Result<Vec<Vec<u32>>> {
    let path = folder.join("tokenizer.json");
    let failed = |error| Error::new(format!("the tokenizer failed: {error}"), "download it again").in_file(&path);
    let mut tokenizer = Tokenizer::from_file(&path).map_err(failed)?;
    tokenizer.with_padding(None).with_truncation(None).map_err(failed)?;
    let tokens = |text: &&str| {
        // Trailing white space would be a token of its own.
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        let tokens = tokenizer.encode(text.as_str(), true).map_err(failed)?.get_ids().to_vec();
        if tokens.len() > MOST_TOKENS {
            let start: String = text.chars().take(40).collect();
            let cause = format!("\"{start}…\" has {} tokens, and the limit is {MOST_TOKENS}", tokens.len());
            return Err(Error::usage(cause, "describe one motion in a short sentence"));
        }
        Ok(tokens)
    };
    texts.iter().map(tokens).collect()
}
