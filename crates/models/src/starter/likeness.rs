//! How near two texts are in meaning.

use rigline_base::error::{Error, Result};
use rigline_nn::graph::Graph;

use super::{
    Starter,
    network::MEANING,
    text::{MOST_WORDS, Stem, WORD_WIDTH, mentions},
};

/// The texts that are encoded at once.
const BATCH: usize = 256;
/// An action counts for this many other words.
const ACTION_WEIGHT: f32 = 2.0;
const FILLERS: &str = "is who that with and or of to in on at it he she they his her their person someone very";
/// The share of the sentence encoder in a likeness. It knows that a stroll is a walk and that left is not right, but
/// only the words' own vectors know a rifle from a pistol.
const ENCODER_SHARE: f32 = 0.35;

impl Starter {
    /// Of each of `texts` to `sentence`: 1 for the same words, and about 0 for none that are related.
    pub fn likeness(&self, sentence: &str, texts: &[&str]) -> Result<Vec<f32>> {
        let read = |text: &str| self.lexicon.read(text).into_iter().take(MOST_WORDS).collect::<Vec<_>>();
        let mut asked = read(sentence);
        asked.retain(|word| !mentions(std::slice::from_ref(word), FILLERS));
        if asked.is_empty() {
            return Err(Error::usage(
                "there is no word to look for",
                "say what the clip shows, as in \"a tired walk\"",
            ));
        }
        let weight = |word: &Stem| if self.vocabulary.is_action(word) { ACTION_WEIGHT } else { 1.0 };
        let weighed: Vec<_> = asked.iter().map(|word| (self.lexicon.vector(word), weight(word))).collect();
        let (meaning, total) = (self.meanings(&[self.lexicon.vectors(&asked)])?, asked.iter().map(weight).sum::<f32>());

        let mut all = Vec::with_capacity(texts.len());
        for texts in texts.chunks(BATCH) {
            let texts: Vec<Vec<f32>> = texts.iter().map(|text| self.lexicon.vectors(&read(text))).collect();
            for (words, other) in texts.iter().zip(self.meanings(&texts)?.chunks_exact(MEANING)) {
                let nearest =
                    |word: &[f32]| words.chunks_exact(WORD_WIDTH).map(|w| cosine(word, w)).fold(0.0, f32::max);
                let by_words = weighed.iter().map(|(word, weight)| weight * nearest(word)).sum::<f32>() / total;
                all.push(by_words + ENCODER_SHARE * (cosine(&meaning, other) - by_words));
            }
        }
        Ok(all)
    }

    fn meanings(&self, sentences: &[Vec<f32>]) -> Result<Vec<f32>> {
        let mut graph = Graph::new(&self.weights);
        let text = self.network.read(&mut graph, sentences);
        let meanings = self.network.meaning_of_sentences(&mut graph, &text);
        let [meanings] = self.engine.evaluate(&graph, [meanings])?;
        Ok(meanings)
    }
}

/// Both have a root mean square of 1.
pub(super) fn cosine(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum::<f32>() / a.len() as f32
}
