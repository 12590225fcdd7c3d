//! Turns clips into examples, and decides how often each is drawn.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rigline_anim::{
    anatomy::Anatomy,
    motion::{poses_of_clip, quantile},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Notes, Scene};

use super::{
    cut::{self, Cut, Take},
    recipe::Recipe,
    turning,
};
use crate::{
    clips::{Clips, Entry, MOST_SECONDS, Split},
    prompt::Manner,
    starter::{Action, BUDGET, Beat, FRAME_RATE, Figure, Label, Trait},
};

/// How many points fewer than the budget each reduction of a rig has. Variety here is what carries over to new rigs.
const SHORTFALLS: [usize; 12] = [8, 6, 4, 4, 2, 2, 0, 0, 0, 0, 0, 0];
/// How often a variant is drawn, beside a plain clip.
const VARIANT: f64 = 0.12;

pub struct Example {
    pub cut: Cut,
    pub rig: usize,
    pub action: usize,
    pub label: Label,
    /// It reaches higher than most of its action.
    pub is_high: bool,
    pub weight: f64,
    pub family: String,
    pub category: String,
}

#[derive(Default)]
pub struct Corpus {
    pub actions: Vec<Action>,
    pub anatomies: Vec<Anatomy>,
    /// Several reductions of each rig.
    pub figures: Vec<Vec<Figure>>,
    pub examples: Vec<Example>,
    /// Clips that were left out.
    pub notes: Notes,
    /// Rigs that could not be used.
    pub errors: Vec<Error>,
}

impl Corpus {
    /// Takes only the recipe's actions.
    pub fn load(clips: &Clips, split: Split, recipe: &Recipe) -> Self {
        let mut corpus = Self { actions: recipe.config().actions, ..Self::default() };
        let rigs = clips.each_rig(split, &mut corpus.errors, |scene, anatomy, entries| {
            read_rig(scene, anatomy, entries, recipe, &corpus.actions)
        });

        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
        for (anatomy, examples, notes) in rigs {
            let (rig, mut luck) = (corpus.figures.len(), |_| (0.3 * rng.sample::<f64, _>(StandardNormal)).exp());
            corpus.examples.extend(examples.into_iter().map(|example| Example { rig, ..example }));
            corpus.figures.push(SHORTFALLS.map(|fewer| Figure::reduce(&anatomy, BUDGET - fewer, &mut luck)).into());
            corpus.anatomies.push(anatomy);
            corpus.notes.append(notes);
        }
        corpus.balance();
        corpus.rank_heights();
        corpus
    }

    /// The actions of which there is no plain example.
    pub fn lacking(&self) -> Vec<usize> {
        let is_lacking = |&action: &usize| self.examples.iter().all(|example| example.label != Label::of(action));
        (0..self.actions.len()).filter(is_lacking).collect()
    }

    /// Damps large families and common body plans, and favours rigs with enough points to be like real ones.
    fn balance(&mut self) {
        let mut counts = BTreeMap::<(Vec<usize>, String), BTreeMap<String, f64>>::new();
        for example in &self.examples {
            let families = counts.entry((example.label.rows(), example.category.clone())).or_default();
            *families.entry(example.family.clone()).or_default() += 1.0;
        }
        for example in &mut self.examples {
            let families = &counts[&(example.label.rows(), example.category.clone())];
            let points = self.figures[example.rig].iter().map(Figure::len).max().unwrap_or(0) as f64;
            example.weight *= points * families[&example.family].powf(-0.6) * (families.len() as f64).powf(-0.4);
        }
    }

    fn rank_heights(&mut self) {
        let rise = |Example { cut, .. }: &Example| {
            let poses = cut.poses.iter().map(|pose| pose.positions.iter().zip(&cut.poses[0].positions));
            poses.flatten().map(|(place, first)| place.y - first.y).fold(0.0, f64::max)
        };
        let usual = |action: usize| {
            quantile(self.examples.iter().filter(|example| example.label == Label::of(action)).map(rise), 0.5)
        };
        let usual: Vec<f64> = (0..self.actions.len()).map(usual).collect();
        self.examples.iter_mut().for_each(|example| example.is_high = rise(example) > usual[example.action]);
    }
}

impl Example {
    pub fn plain(cut: Cut, rig: usize, label: Label) -> Self {
        let (action, family, category) = (label.action.unwrap_or_default(), String::new(), String::new());
        Self { cut, rig, action, label, is_high: false, weight: 1.0, family, category }
    }
}

fn read_rig(
    scene: &Scene,
    anatomy: Anatomy,
    entries: &[&Entry],
    recipe: &Recipe,
    actions: &[Action],
) -> Result<(Anatomy, Vec<Example>, Notes)> {
    let (mut examples, mut notes) = (Vec::new(), Notes::default());
    for entry in entries {
        let name = entry.captions.last().unwrap_or(&entry.animation);
        let Some(index) = actions.iter().position(|action| action.name == entry.action) else {
            notes.add("clips are left out, as their captions name no action of the model's", name);
            continue;
        };
        let (action, clip) = (&actions[index], entry.clip(scene)?);
        let frames = 0..=(clip.duration.min(MOST_SECONDS) * FRAME_RATE).round() as u32;
        let times: Vec<f64> = frames.map(|frame| f64::from(frame) / FRAME_RATE).collect();
        let is_afloat = action.is(Trait::Airborne) || entry.category == "marine";
        let take = Take::of(poses_of_clip(scene, &anatomy, clip, &times), entry, is_afloat);
        let example = |cut: Cut, label: Label, share: f64| Example {
            weight: recipe.actions[label.action.unwrap_or(index)].weight
                * share
                * if label.is_variant { VARIANT } else { 1.0 },
            family: entry.family.clone(),
            category: entry.category.clone(),
            ..Example::plain(cut, 0, label)
        };
        let cuts = cut::phrases(&anatomy, &take, action);
        if cuts.is_empty() {
            notes.add("clips are left out, as no whole cycle or action was found in them", name);
        }
        for cut in cuts {
            let label = label_of(entry, &anatomy, recipe, index, cut.is_odd);
            let is_walk = action.name == "walk" && label == Label::of(index) && !take.is_captured;
            if let Some(turn) = actions.iter().position(|action| action.is(Trait::Turning)).filter(|_| is_walk) {
                examples.push(example(turning::bend(&cut), Label::of(turn), 0.25));
            }
            examples.push(example(cut, label, 1.0));
        }
    }
    Ok((anatomy, examples, notes))
}

fn label_of(entry: &Entry, anatomy: &Anatomy, recipe: &Recipe, index: usize, is_odd: bool) -> Label {
    let (action, is_said) = (&recipe.actions[index], |words: &str| entry.caption().contains(words));
    // With no legs, hopping is the plain way to walk.
    let is_variant = action.variants.iter().any(|words| is_said(words))
        && !(action.cycle == Some(Beat::Steps) && anatomy.legs.is_empty());
    let said = [(Manner::Backward, "backward"), (Manner::Slow, "slowly")].into_iter().filter(|(_, word)| is_said(word));
    let shown: Vec<Manner> = said.map(|(manner, _)| manner).chain(entry.manners.iter().copied()).collect();
    // A sideways step has no phase to line it up by, and a side is settled by mirroring.
    let is_aside =
        action.cycle.is_some() && shown.iter().any(|m| matches!(m, Manner::Sideways | Manner::Left | Manner::Right));
    let manners = action.manners.iter().filter(|m| shown.contains(m) && !matches!(m, Manner::Left | Manner::Right));
    Label { action: Some(index), is_variant: is_variant || is_odd || is_aside, manners: manners.copied().collect() }
}
