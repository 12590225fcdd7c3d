//! Lays out bodies, sentences and motions as the rows that the network takes.

use std::{f32::consts::TAU, sync::Arc};

use rigline_nn::graph::{Owners, Pattern, Rows};

use super::{
    body::Description,
    features::{CHANNELS, Features, PATCH, PATH, Span},
    text::WORD_WIDTH,
};

pub const TOKEN: usize = PATCH * CHANNELS;
/// Numbers for where a token is in time and which of its samples are given, and for where a word is in its sentence.
pub const TOKEN_FACTS: usize = 12 + 2 * PATCH;
pub const WORD_FACTS: usize = 8;
/// Patches and words attend to each other by how far apart they are, up to this far.
pub const REACH: isize = 7;
pub const LAGS: usize = 2 * REACH as usize + 1;

/// One motion in a batch.
#[derive(Clone, Copy)]
pub struct Slot {
    pub span: Span,
    /// Indices into the batch's bodies and sentences.
    pub body: usize,
    pub sentence: usize,
}

/// What is known of a motion before it is made.
#[derive(Clone)]
pub struct Given {
    /// `[samples, limbs]`.
    pub poses: Vec<bool>,
    pub path: bool,
}

/// Sets of rows, each one after the last: the limbs of each body, or the words of each sentence.
pub struct Sets {
    pub rows: Vec<Rows>,
    /// From a row for each set to that set.
    pub pooling: Arc<Pattern>,
}

/// The rows of some motions: patch by patch, with a row for each limb.
pub struct Tokens {
    pub motions: Sets,
    /// For each token, its motion and its limb's row among the bodies.
    pub owners: Owners,
    pub limbs: Owners,
    pub across_limbs: Arc<Pattern>,
    pub across_time: Arc<Pattern>,
}

impl Sets {
    pub fn of(sizes: impl Iterator<Item = usize>) -> Self {
        let (mut rows, mut pooling, mut first) = (Vec::new(), Pattern::default(), 0);
        for (index, size) in sizes.enumerate() {
            pooling.add(Rows::run(index, 1), Rows::run(first, size), |_, _| 0);
            rows.push(Rows::run(first, size));
            first += size;
        }
        Self { rows, pooling: Arc::new(pooling) }
    }

    /// From each set's rows to one another, by their order.
    pub fn within(&self) -> Arc<Pattern> {
        let mut pattern = Pattern::default();
        self.rows.iter().for_each(|&rows| pattern.add(rows, rows, |query, key| lag(query, key, None)));
        Arc::new(pattern)
    }
}

impl Tokens {
    pub fn of(slots: &[Slot], bodies: &[Description], has_graph_bias: bool) -> Self {
        let limb_rows = Sets::of(bodies.iter().map(|body| body.limbs)).rows;
        let motions = Sets::of(slots.iter().map(|slot| slot.span.patches() * bodies[slot.body].limbs));
        let (mut owners, mut limbs, mut across_limbs, mut across_time) =
            <(Vec<_>, Vec<_>, Pattern, Pattern)>::default();
        for (index, (slot, rows)) in slots.iter().zip(&motions.rows).enumerate() {
            let (body, patches) = (&bodies[slot.body], slot.span.patches());
            for patch in 0..patches {
                let rows = Rows::run(rows.first + patch * body.limbs, body.limbs);
                across_limbs.add(rows, rows, |a, b| body.relations[a * body.limbs + b] * u8::from(has_graph_bias));
                limbs.extend(limb_rows[slot.body].iter());
            }
            for limb in 0..body.limbs {
                let rows = Rows { first: rows.first + limb, step: body.limbs, count: patches };
                across_time.add(rows, rows, |query, key| lag(query, key, slot.span.is_cycle.then_some(patches)));
            }
            owners.resize(limbs.len(), index);
        }
        let (across_limbs, across_time) = (Arc::new(across_limbs), Arc::new(across_time));
        Self { motions, owners: owners.into(), limbs: limbs.into(), across_limbs, across_time }
    }
}

impl Given {
    pub fn nothing(span: Span, limbs: usize) -> Self {
        Self { poses: vec![false; span.samples() * limbs], path: false }
    }

    /// Copies what is given from `known`, which is laid out as `values` is.
    pub fn impose(&self, known: &Features, values: &mut [f32]) {
        let rows = values.chunks_exact_mut(CHANNELS).zip(known.values.chunks_exact(CHANNELS));
        for ((values, known), &is_given) in rows.zip(&self.poses) {
            let channels = if is_given { 0 } else { PATH.start }..if self.path { CHANNELS } else { PATH.start };
            values[channels.clone()].copy_from_slice(&known[channels]);
        }
    }

    /// Adds `[tokens, TOKEN_FACTS]` to `facts`.
    pub fn describe(&self, span: Span, facts: &mut Vec<f32>) {
        let (patches, limbs) = (span.patches(), self.poses.len() / span.samples());
        for patch in 0..patches {
            let share = (patch as f32 + 0.5) / patches as f32;
            let waves = [1.0, 2.0, 3.0, 5.0].map(|turns| <[f32; 2]>::from((TAU * turns * share).sin_cos()));
            let ends = [share, 1.0 - share].map(|share| [2.0 * share - 1.0, 2.0 * (-share * span.seconds).exp()]);
            for limb in 0..limbs {
                facts.extend(waves.as_flattened().iter().chain(ends.as_flattened()));
                let samples = (patch * PATCH..).take(PATCH);
                facts.extend(samples.flat_map(|at| [self.poses[at * limbs + limb], self.path].map(f32::from)));
            }
        }
    }
}

/// Adds `[samples, limbs, CHANNELS]` to `tokens`, as `[patches, limbs, TOKEN]`.
pub fn push_tokens(tokens: &mut Vec<f32>, values: &[f32], limbs: usize) {
    for patch in values.as_chunks::<CHANNELS>().0.chunks_exact(PATCH * limbs) {
        (0..limbs).flat_map(|limb| patch[limb..].iter().step_by(limbs)).for_each(|row| tokens.extend_from_slice(row));
    }
}

/// The other way.
pub fn samples_of(tokens: &[f32], limbs: usize) -> Vec<f32> {
    let mut values = Vec::with_capacity(tokens.len());
    for patch in tokens.as_chunks::<CHANNELS>().0.chunks_exact(PATCH * limbs) {
        (0..PATCH).flat_map(|at| patch[at..].iter().step_by(PATCH)).for_each(|row| values.extend_from_slice(row));
    }
    values
}

/// `[words, WORD_WIDTH + WORD_FACTS]` for sentences of `[words, WORD_WIDTH]`. Each gets a blank word before its first.
pub fn word_rows(sentences: &[Vec<f32>]) -> (Vec<f32>, Sets) {
    let mut rows = Vec::new();
    for sentence in sentences {
        let words = [&[0.0; WORD_WIDTH]].into_iter().chain(sentence.as_chunks().0);
        for (at, word) in words.enumerate() {
            let (share, at) = (at as f32 / (sentence.len() / WORD_WIDTH + 1) as f32, at as f32);
            let [(a, b), (c, d)] = [0.5, 1.0].map(|turns| (TAU * turns * share).sin_cos());
            let facts: [f32; WORD_FACTS] = [f32::from(at == 0.0), (-at / 3.0).exp(), at / 16.0, share, a, b, c, d];
            rows.extend(word.iter().copied().chain(facts.map(|fact| 2.0 * fact)));
        }
    }
    (rows, Sets::of(sentences.iter().map(|sentence| sentence.len() / WORD_WIDTH + 1)))
}

/// The class of a pair by its order. In a cycle of `period` patches, the short way round counts.
fn lag(query: usize, key: usize, period: Option<usize>) -> u8 {
    let lag = key as isize - query as isize;
    let lag =
        period.map_or(lag, |period| (lag + period as isize / 2).rem_euclid(period as isize) - period as isize / 2);
    (lag.clamp(-REACH, REACH) + REACH) as u8
}
