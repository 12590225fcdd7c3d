//! Says what each word does in its sentence, with two bidirectional GRU layers. `models/text/network.py` is its twin.

use rigline_base::error::Result;

use super::{
    Manner,
    file::{Matrix, ModelFile, misfit},
};

const LAYERS: usize = 2;
/// Each link, in the order of the scores, with the probability that it needs. A wrong chain is the worst mistake.
const LINKS: [(Link, f32); 4] = [(Link::None, 0.5), (Link::Later, 0.75), (Link::Earlier, 0.75), (Link::During, 0.5)];
const FLAGS: usize = 3;

/// When an action happens, beside the one that is named before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    None,
    Later,
    Earlier,
    During,
}

pub struct Tag {
    /// The action that the word names, if it names any; `None` is one that the model does not know.
    pub action: Option<usize>,
    /// The probability of that. It is near zero for nouns, and for verbs that are negated or only lead into another.
    pub certainty: f32,
    pub link: Link,
    pub manners: Vec<Manner>,
    /// It asks for something that no manner covers.
    pub is_extra: bool,
    /// It is part of the phrase that names an action.
    pub is_naming: bool,
    /// Its manners are for the next action in the sentence, not the last.
    pub looks_ahead: bool,
}

impl Tag {
    /// No action and an unknown one come first, then the known ones, the links, the manners and the flags.
    const fn score_count(actions: usize) -> usize {
        2 + actions + LINKS.len() + Manner::ALL.len() + FLAGS
    }

    fn from_scores(scores: &[f32]) -> Self {
        let (roles, rest) = scores.split_at(2 + scores.len() - Self::score_count(0));
        let (links, rest) = rest.split_at(LINKS.len());
        let (manners, flags) = rest.split_at(Manner::ALL.len());
        let best = (2..roles.len()).fold(1, |best, role| if roles[role] > roles[best] { role } else { best });
        let certainty = probability(roles, best);
        let link = LINKS.iter().enumerate().find(|&(at, (_, least))| certainty * probability(links, at) > *least);
        Self {
            action: best.checked_sub(2),
            certainty,
            link: link.map_or(Link::None, |(_, (link, _))| *link),
            manners: Manner::ALL
                .into_iter()
                .zip(manners)
                .filter(|(_, score)| **score > 0.0)
                .map(|(it, _)| it)
                .collect(),
            is_extra: flags[0] > 0.0,
            is_naming: flags[1] > 0.0,
            looks_ahead: flags[2] > 0.0,
        }
    }
}

fn probability(scores: &[f32], of: usize) -> f32 {
    scores.iter().map(|score| (score - scores[of]).exp()).sum::<f32>().recip()
}

pub struct Tagger {
    /// Forward and backward.
    layers: Vec<[Gru; 2]>,
    hidden: Linear,
    scores: Linear,
}

impl Tagger {
    pub fn load(file: &ModelFile, word_width: usize, actions: usize) -> Result<Self> {
        let (mut layers, mut width) = (Vec::new(), word_width);
        for layer in 0..LAYERS {
            let load = |direction| Gru::load(file, &format!("{direction}{layer}"), width);
            let pair = [load("forward")?, load("backward")?];
            width = pair.iter().map(Gru::width).sum();
            layers.push(pair);
        }
        let hidden = Linear::load(file, "hidden", width + word_width)?;
        let scores = Linear::load(file, "scores", hidden.outputs())?;
        if scores.outputs() != Tag::score_count(actions) {
            return Err(misfit("actions"));
        }
        Ok(Self { layers, hidden, scores })
    }

    pub fn tag(&self, words: &[Vec<f32>]) -> Vec<Tag> {
        let contexts = self.layers.iter().fold(words.to_vec(), |inputs, [forward, backward]| {
            let (before, after) = (forward.states(inputs.iter()), backward.states(inputs.iter().rev()));
            before.into_iter().zip(after.into_iter().rev()).map(|(before, after)| [before, after].concat()).collect()
        });
        let tag = |(context, word): (&Vec<f32>, &Vec<f32>)| {
            let mut hidden = self.hidden.apply(&[&context[..], word].concat());
            hidden.iter_mut().for_each(|value| *value = value.max(0.0));
            Tag::from_scores(&self.scores.apply(&hidden))
        };
        contexts.iter().zip(words).map(tag).collect()
    }
}

/// Both maps give the reset gate, the keep gate and the candidate state, in that order.
struct Gru {
    input: Linear,
    state: Linear,
}

impl Gru {
    fn load(file: &ModelFile, name: &str, inputs: usize) -> Result<Self> {
        let input = Linear::load(file, &format!("{name}.input"), inputs)?;
        let state = Linear::load(file, &format!("{name}.state"), input.outputs() / 3)?;
        if state.outputs() != input.outputs() {
            return Err(misfit(name));
        }
        Ok(Self { input, state })
    }

    fn width(&self) -> usize {
        self.input.outputs() / 3
    }

    fn states<'a>(&self, inputs: impl Iterator<Item = &'a Vec<f32>>) -> Vec<Vec<f32>> {
        let width = self.width();
        let mut state = vec![0.0; width];
        let step = |input: &Vec<f32>| {
            let (new, old) = (self.input.apply(input), self.state.apply(&state));
            let gate = |at: usize| 1.0 / (1.0 + (-new[at] - old[at]).exp());
            for (at, value) in state.iter_mut().enumerate() {
                let (reset, keep) = (gate(at), gate(width + at));
                let candidate = (new[2 * width + at] + reset * old[2 * width + at]).tanh();
                *value = keep * *value + (1.0 - keep) * candidate;
            }
            state.clone()
        };
        inputs.map(step).collect()
    }
}

struct Linear {
    weights: Matrix,
    bias: Vec<f32>,
}

impl Linear {
    fn load(file: &ModelFile, name: &str, inputs: usize) -> Result<Self> {
        let weights = file.matrix(name)?;
        if weights.columns() != inputs {
            return Err(misfit(name));
        }
        Ok(Self { bias: file.floats(&format!("{name}.bias"), weights.rows())?, weights })
    }

    fn outputs(&self) -> usize {
        self.bias.len()
    }

    fn apply(&self, input: &[f32]) -> Vec<f32> {
        let dot = |row| self.weights.row(row).zip(input).map(|(weight, value)| weight * value).sum::<f32>();
        self.bias.iter().enumerate().map(|(row, bias)| bias + dot(row)).collect()
    }
}
