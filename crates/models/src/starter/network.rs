//! The starter's network, in four parts that are trained together.
//!
//! The *encoders* read sentences and bodies. The *denoiser* predicts the clean motion behind a noisy one, with the
//! paper's factorised blocks. The *planner* says how long a sentence's motion is, and of what kind. The *critic* puts
//! sentences and motions into one space, where they are near if they match.

use std::sync::Arc;

use rand::Rng;
use rand_distr::StandardNormal;
use rigline_nn::graph::{
    Graph, Layout, Owners, Pattern, Start, Value,
    layers::{Attention, Linear, Mlp, Modulation, Pool, Stream, SwiGlu},
};

use super::{
    Part, Sizes,
    batch::{Given, LAGS, REACH, Sets, Slot, TOKEN, TOKEN_FACTS, Tokens, WORD_FACTS, push_tokens, word_rows},
    body::{Description, LIMB_FEATURES, RELATIONS},
    features::{CHANNELS, Features, ROOT, Span},
    text::WORD_WIDTH,
};

/// The planner gives the logarithms of an action's seconds and of a cycle's, and the logits that the motion is a cycle
/// and that the body flies or swims.
pub const PLAN: usize = 4;
/// The dimensions of the critic's space.
pub const MEANING: usize = 96;
const MOMENT: usize = 16;
/// Heads start by looking back, ahead and everywhere, in turn.
const BY_LAG: Start = Start::Given(|class, head| {
    let looks = [-1.0, 1.0, 0.0][head % 3];
    -(class as f32 - REACH as f32 - looks).abs().min(4.0) * f32::abs(looks)
});

pub struct Network {
    pub layout: Arc<Layout>,
    without: Vec<Part>,
    word: Mlp,
    text_blocks: Vec<(Attention, SwiGlu)>,
    sentence_pool: Pool,
    limb: Mlp,
    body_pool: Pool,
    denoiser: Denoiser,
    planner: Mlp,
    critic: Critic,
}

struct Denoiser {
    embedder: Embedder,
    moment: Mlp,
    sentence: Mlp,
    /// Every other block first reads the words.
    blocks: Vec<(Option<Attention>, Modulation, Block)>,
    out: Linear,
}

struct Critic {
    embedder: Embedder,
    blocks: Vec<Block>,
    pool: Pool,
    motion: Mlp,
    sentence: Mlp,
}

struct Embedder {
    motion: Linear,
    facts: Mlp,
    limb: Linear,
}

struct Block {
    across_limbs: Attention,
    across_time: Attention,
    feed_forward: SwiGlu,
}

/// What the encoders make of a batch's bodies and sentences.
pub struct Context {
    pub text: Text,
    limbs: Value,
    bodies: Value,
}

pub struct Text {
    words: Value,
    word_rows: Sets,
    sentences: Value,
}

/// Some motions, as [`Tokens`] lays them out.
pub struct Motions<'a> {
    pub tokens: &'a Tokens,
    /// `[tokens, TOKEN]` and `[tokens, TOKEN_FACTS]`.
    pub rows: [Vec<f32>; 2],
}

impl Network {
    pub fn new(sizes: &Sizes) -> Self {
        let (mut all, width) = (Layout::default(), sizes.width);
        let layout = &mut all;
        let text_block = |index: usize| {
            let attention = Attention::new(layout, &format!("text.{index}.attention"), width, LAGS, BY_LAG);
            (attention, SwiGlu::new(layout, &format!("text.{index}.feed_forward"), width))
        };
        Self {
            text_blocks: (0..sizes.layers.div_ceil(3)).map(text_block).collect(),
            word: Mlp::new(layout, "text.word", [WORD_WIDTH + WORD_FACTS, 2 * width, width]),
            sentence_pool: Pool::new(layout, "text.pool", width),
            limb: Mlp::new(layout, "body.limb", [LIMB_FEATURES, 2 * width, width]),
            body_pool: Pool::new(layout, "body.pool", width),
            denoiser: Denoiser::new(layout, sizes),
            planner: Mlp::new(layout, "planner", [width, width, PLAN]),
            critic: Critic::new(layout, sizes),
            without: sizes.without.clone(),
            layout: Arc::new(all),
        }
    }

    pub fn tokens(&self, slots: &[Slot], bodies: &[Description]) -> Tokens {
        Tokens::of(slots, bodies, !self.without.contains(&Part::GraphBias))
    }

    /// Each sentence is `[words, WORD_WIDTH]`. An empty one asks for nothing.
    pub fn read(&self, graph: &mut Graph, sentences: &[Vec<f32>]) -> Text {
        let (words, word_rows) = word_rows(sentences);
        let (words, within) = (graph.input(words, WORD_WIDTH + WORD_FACTS), word_rows.within());
        let mut stream = Stream::plain(self.word.apply(graph, words));
        for (attention, feed_forward) in &self.text_blocks {
            stream.stage(graph, |graph, x| attention.apply(graph, x, x, &within));
            stream.stage(graph, |graph, x| feed_forward.apply(graph, x));
        }
        let words = graph.normalise(stream.value, None);
        let sentences = self.sentence_pool.apply(graph, words, &word_rows.pooling);
        Text { words, word_rows, sentences: graph.normalise(sentences, None) }
    }

    pub fn context(&self, graph: &mut Graph, bodies: &[Description], sentences: &[Vec<f32>]) -> Context {
        let text = self.read(graph, sentences);
        let limbs = graph.input(bodies.iter().flat_map(|body| &body.features).copied().collect(), LIMB_FEATURES);
        let limbs = self.limb.apply(graph, limbs);
        let limbs = graph.normalise(limbs, None);
        let bodies = self.body_pool.apply(graph, limbs, &Sets::of(bodies.iter().map(|body| body.limbs)).pooling);
        Context { text, limbs, bodies }
    }

    /// The clean tokens behind noisy ones. Each slot has its own flow time.
    pub fn denoise(
        &self,
        graph: &mut Graph,
        context: &Context,
        slots: &[Slot],
        times: &[f32],
        noisy: Motions,
    ) -> Value {
        let (Denoiser { embedder, moment, sentence, blocks, out }, tokens) = (&self.denoiser, noisy.tokens);
        let moments =
            graph.input(slots.iter().zip(times).flat_map(|(slot, &time)| moment_of(slot, time)).collect(), MOMENT);
        let sentences = graph.gather(context.text.sentences, &of_slots(slots, |slot| slot.sentence));
        let (moments, sentences) = (moment.apply(graph, moments), sentence.apply(graph, sentences));
        let mut condition = graph.add(moments, sentences);
        if !self.without.contains(&Part::SkeletonConditioner) {
            let bodies = graph.gather(context.bodies, &of_slots(slots, |slot| slot.body));
            condition = graph.add(condition, bodies);
        }
        let condition = graph.silu(condition);

        let mut to_words = Pattern::default();
        for (slot, &rows) in slots.iter().zip(&tokens.motions.rows) {
            to_words.add(rows, context.text.word_rows.rows[slot.sentence], |_, key| u8::from(key > 0));
        }
        let (to_words, mut x) = (Arc::new(to_words), embedder.apply(graph, context, noisy));
        for (reader, modulation, block) in blocks {
            let mut stream = Stream::plain(x);
            if let Some(reader) = reader {
                stream.stage(graph, |graph, x| reader.apply(graph, x, context.text.words, &to_words));
            }
            let stream = modulation.stream(graph, stream.value, condition, &tokens.owners);
            x = block.apply(graph, stream, tokens);
        }
        out.apply(graph, x)
    }

    /// `[slots, PLAN]`. Their spans are not looked at.
    pub fn plan(&self, graph: &mut Graph, context: &Context, slots: &[Slot]) -> Value {
        let sentences = graph.gather(context.text.sentences, &of_slots(slots, |slot| slot.sentence));
        let bodies = graph.gather(context.bodies, &of_slots(slots, |slot| slot.body));
        let both = graph.add(sentences, bodies);
        self.planner.apply(graph, both)
    }

    /// `[sentences, MEANING]`, each row with a root mean square of 1.
    pub fn meaning_of_sentences(&self, graph: &mut Graph, text: &Text) -> Value {
        let meanings = self.critic.sentence.apply(graph, text.sentences);
        graph.normalise(meanings, None)
    }

    /// The same for clean motions.
    pub fn meaning_of_motions(&self, graph: &mut Graph, context: &Context, clean: Motions) -> Value {
        let (Critic { embedder, blocks, pool, motion, .. }, tokens) = (&self.critic, clean.tokens);
        let x = embedder.apply(graph, context, clean);
        let x = blocks.iter().fold(x, |x, block| block.apply(graph, Stream::plain(x), tokens));
        let x = graph.normalise(x, None);
        let pooled = pool.apply(graph, x, &tokens.motions.pooling);
        let meanings = motion.apply(graph, pooled);
        graph.normalise(meanings, None)
    }
}

impl Denoiser {
    fn new(layout: &mut Layout, &Sizes { width, layers, .. }: &Sizes) -> Self {
        let block = |index: usize| {
            let name = format!("denoiser.{index}");
            let reader = index
                .is_multiple_of(2)
                .then(|| Attention::new(layout, &format!("{name}.words"), width, 2, Start::Zero));
            (reader, Modulation::new(layout, &format!("{name}.modulation"), width, 3), Block::new(layout, &name, width))
        };
        Self {
            blocks: (0..layers).map(block).collect(),
            embedder: Embedder::new(layout, "denoiser", width, width),
            moment: Mlp::new(layout, "denoiser.moment", [MOMENT, width, width]),
            sentence: Mlp::new(layout, "denoiser.sentence", [width, 2 * width, width]),
            out: Linear::silent(layout, "denoiser.out", [width, TOKEN]),
        }
    }
}

impl Critic {
    fn new(layout: &mut Layout, sizes: &Sizes) -> Self {
        let width = (sizes.width * 2 / 3).next_multiple_of(32);
        Self {
            embedder: Embedder::new(layout, "critic", sizes.width, width),
            blocks: (0..sizes.layers.div_ceil(3))
                .map(|at| Block::new(layout, &format!("critic.{at}"), width))
                .collect(),
            pool: Pool::new(layout, "critic.pool", width),
            motion: Mlp::new(layout, "critic.meaning", [width, 2 * width, MEANING]),
            sentence: Mlp::new(layout, "critic.sentence", [sizes.width, 2 * width, MEANING]),
        }
    }
}

impl Embedder {
    fn new(layout: &mut Layout, name: &str, limb_width: usize, width: usize) -> Self {
        Self {
            motion: Linear::new(layout, &format!("{name}.motion"), [TOKEN, width]),
            facts: Mlp::new(layout, &format!("{name}.facts"), [TOKEN_FACTS, 64, width]),
            limb: Linear::new(layout, &format!("{name}.limb"), [limb_width, width]),
        }
    }

    fn apply(&self, graph: &mut Graph, context: &Context, Motions { tokens, rows: [values, facts] }: Motions) -> Value {
        let (values, facts) = (graph.input(values, TOKEN), graph.input(facts, TOKEN_FACTS));
        let (values, facts) = (self.motion.apply(graph, values), self.facts.apply(graph, facts));
        let limbs = self.limb.apply(graph, context.limbs);
        let (x, limbs) = (graph.add(values, facts), graph.gather(limbs, &tokens.limbs));
        graph.add(x, limbs)
    }
}

impl Block {
    fn new(layout: &mut Layout, name: &str, width: usize) -> Self {
        Self {
            across_limbs: Attention::new(layout, &format!("{name}.limbs"), width, RELATIONS, Start::Zero),
            across_time: Attention::new(layout, &format!("{name}.time"), width, LAGS, BY_LAG),
            feed_forward: SwiGlu::new(layout, &format!("{name}.feed_forward"), width),
        }
    }

    fn apply(&self, graph: &mut Graph, mut stream: Stream, tokens: &Tokens) -> Value {
        stream.stage(graph, |graph, x| self.across_limbs.apply(graph, x, x, &tokens.across_limbs));
        stream.stage(graph, |graph, x| self.across_time.apply(graph, x, x, &tokens.across_time));
        stream.stage(graph, |graph, x| self.feed_forward.apply(graph, x));
        stream.value
    }
}

/// Standard normal noise, laid out as [`Features`] are. It is 0 in the channels that a limb does not use.
pub fn noise(span: Span, limbs: usize, rng: &mut impl Rng) -> Vec<f32> {
    let mut values = vec![0.0; span.samples() * limbs * CHANNELS];
    for (row, channels) in values.chunks_exact_mut(CHANNELS).enumerate() {
        channels[..if row % limbs == 0 { CHANNELS } else { ROOT.start }].fill_with(|| rng.sample(StandardNormal));
    }
    values
}

/// Adds one motion at a flow time to the rows of [`Motions`], with what is `given` taken from `known`.
pub fn show(rows: &mut [Vec<f32>; 2], mut noisy: Vec<f32>, time: f32, span: Span, given: &Given, known: &Features) {
    let gain = input_gain(time);
    noisy.iter_mut().for_each(|value| *value *= gain);
    given.impose(known, &mut noisy);
    push_tokens(&mut rows[0], &noisy, known.limbs);
    given.describe(span, &mut rows[1]);
}

/// What the denoiser's input is multiplied by at a flow time, so that what can be told of the motion is near unit size.
/// Near pure noise that is little.
fn input_gain(time: f32) -> f32 {
    // The deviation of a token along the directions in which it varies most.
    const SIGNAL: f32 = 5.0;
    2.5 * SIGNAL * time / ((SIGNAL * time).powi(2) + (1.0 - time).powi(2))
}

fn moment_of(&Slot { span, .. }: &Slot, time: f32) -> [f32; MOMENT] {
    let (noise, length) = (((time + 0.01) / (1.01 - time)).ln(), span.seconds.ln());
    let angles = [0.3 * noise, 0.7 * noise, 1.5 * noise, 3.0 * noise, 1.5 * length, 4.0 * length];
    let waves = angles.map(|angle| <[f32; 2]>::from(angle.sin_cos()));
    let plain = [noise / 2.0, length, 10.0 * span.step(), 3.0 * f32::from(span.is_cycle)];
    std::array::from_fn(|at| plain.get(at).copied().unwrap_or_else(|| waves.as_flattened()[at - plain.len()]))
}

fn of_slots(slots: &[Slot], row: fn(&Slot) -> usize) -> Owners {
    slots.iter().map(row).collect()
}
