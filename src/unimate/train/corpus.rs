//! Reads a corpus into examples, and decides how often each is drawn.

use std::{collections::BTreeMap, fs, path::Path};

use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    cut::{self, Cut, Take},
    recipe::Recipe,
    turning,
};
use crate::{
    anatomy::Anatomy,
    asset::{self, LoadOptions},
    error::{Error, Result},
    motion::{poses_of_clip, quantile},
    unimate::{
        prompt::Manner,
        starter::{Action, BUDGET, Beat, FRAME_RATE, Figure, Label, Trait},
    },
};

/// How many points fewer than the budget each reduction of a rig has. Variety here is what carries over to new rigs.
const SHORTFALLS: [usize; 12] = [8, 6, 4, 4, 2, 2, 0, 0, 0, 0, 0, 0];

/// A line of `clips.jsonl`.
#[derive(Debug, Deserialize)]
struct Entry {
    file: String,
    animation: String,
    family: String,
    category: String,
    action: String,
    loops: bool,
    captions: Vec<String>,
    split: String,
    /// Only motion capture has one.
    description: Option<String>,
}

pub struct Example {
    pub cut: Cut,
    pub rig: usize,
    pub action: usize,
    pub label: Label,
    /// It reaches higher than most of its action.
    pub is_high: bool,
    pub weight: f64,
    family: String,
    pub category: String,
}

pub struct Corpus {
    pub actions: Vec<Action>,
    /// Several reductions of each rig.
    pub figures: Vec<Vec<Figure>>,
    pub examples: Vec<Example>,
    /// Rigs that could not be used.
    pub errors: Vec<Error>,
}

impl Corpus {
    /// Takes the `train` split, and only the recipe's actions.
    pub fn load(folder: &Path, recipe: &Recipe) -> Result<Self> {
        let index = folder.join("clips.jsonl");
        let mut by_file = BTreeMap::<String, Vec<Entry>>::new();
        for entry in read_index::<Entry>(&index)?.into_iter().filter(|entry| entry.split == "train") {
            by_file.entry(entry.file.clone()).or_default().push(entry);
        }
        let actions = recipe.config().actions;
        let rigs: Vec<_> =
            by_file.par_iter().map(|(file, entries)| read_rig(&folder.join(file), entries, recipe, &actions)).collect();

        let mut corpus = Self { actions, figures: Vec::new(), examples: Vec::new(), errors: Vec::new() };
        let mut rng = ChaCha8Rng::seed_from_u64(recipe.seed);
        for rig in rigs {
            let Ok((anatomy, examples)) = rig.map_err(|error| corpus.errors.push(error)) else { continue };
            let mut luck = |_| (0.3 * rng.sample::<f64, _>(StandardNormal)).exp();
            corpus
                .examples
                .extend(examples.into_iter().map(|example| Example { rig: corpus.figures.len(), ..example }));
            corpus.figures.push(SHORTFALLS.map(|fewer| Figure::reduce(&anatomy, BUDGET - fewer, &mut luck)).into());
        }
        // A model would claim to know such an action, and answer it with arbitrary motion.
        let is_untaught = |action: &usize| corpus.examples.iter().all(|e| e.label != Label::of(*action));
        if let Some(action) = (0..recipe.actions.len().max(1)).find(is_untaught) {
            let name = recipe.actions.get(action).map_or("any action", |action| &action.name);
            let cause = format!("the `train` split has no usable clip of `{name}`");
            let lacking = Error::new(cause, "add clips of it, or take it out of the recipe").in_file(&index);
            return Err(if corpus.figures.is_empty() { corpus.errors.pop().unwrap_or(lacking) } else { lacking });
        }
        corpus.balance();
        corpus.rank_heights();
        Ok(corpus)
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

pub fn read_index<T: DeserializeOwned>(path: &Path) -> Result<Vec<T>> {
    let bytes = fs::read(path).map_err(|error| Error::io("read it", path, &error))?;
    let parse = |(index, line): (usize, &str)| {
        serde_json::from_str(line).map_err(|error| {
            Error::new(format!("line {} is not a clip: {error}", index + 1), "correct or remove that line")
                .in_file(path)
        })
    };
    rigline_scene::decode_text(&bytes)
        .lines()
        .enumerate()
        .filter(|(_, line)| !line.trim().is_empty())
        .map(parse)
        .collect()
}

fn read_rig(path: &Path, entries: &[Entry], recipe: &Recipe, actions: &[Action]) -> Result<(Anatomy, Vec<Example>)> {
    let scene = asset::load(path, &LoadOptions::default())?.scene;
    let anatomy = Anatomy::of(&scene, Some(DVec3::Z)).map_err(|error| error.in_file(path))?;
    let mut examples = Vec::new();
    for entry in entries {
        let Some(index) = recipe.actions.iter().position(|action| action.name == entry.action) else { continue };
        let (action, how) = (&actions[index], &recipe.actions[index]);
        let Some(clip) = scene.clips.iter().find(|clip| clip.name == entry.animation) else {
            let cause = format!("it has no clip named `{}`", entry.animation);
            return Err(Error::new(cause, "correct `clips.jsonl`").in_file(path));
        };
        let times: Vec<f64> =
            (0..=(clip.duration * FRAME_RATE).round() as u32).map(|f| f64::from(f) / FRAME_RATE).collect();
        let take = Take {
            frames: poses_of_clip(&scene, &anatomy, clip, &times),
            loops: entry.loops,
            is_captured: entry.description.is_some(),
            is_afloat: action.is(Trait::Airborne) || entry.category == "marine",
        };
        let is_said = |words: &str| entry.captions.first().is_some_and(|caption| caption.contains(words));
        // With no legs, hopping is the plain way to walk.
        let is_variant = how.variants.iter().any(|words| is_said(words))
            && !(action.cycle == Some(Beat::Steps) && anatomy.legs.is_empty());
        let manners = [(Manner::Backward, "backward"), (Manner::Slow, "slowly")].into_iter();
        let manners: Vec<Manner> =
            manners.filter(|(m, words)| action.manners.contains(m) && is_said(words)).map(|m| m.0).collect();
        let example = |cut: Cut, label: Label, weight: f64| Example {
            weight: weight * if label.is_variant { 0.12 } else { 1.0 },
            action: label.action.unwrap_or_default(),
            family: entry.family.clone(),
            category: entry.category.clone(),
            is_high: false,
            rig: 0,
            label,
            cut,
        };
        for cut in cut::phrases(&anatomy, &take, action) {
            let label = Label { is_variant: is_variant || cut.is_odd, manners: manners.clone(), ..Label::of(index) };
            let is_walk = action.name == "walk" && label == Label::of(index) && !take.is_captured;
            if let Some(turn) = actions.iter().position(|action| action.is(Trait::Turning)).filter(|_| is_walk) {
                examples.push(example(turning::bend(&cut), Label::of(turn), 0.25 * recipe.actions[turn].weight));
            }
            examples.push(example(cut, label, how.weight));
        }
    }
    Ok((anatomy, examples))
}
