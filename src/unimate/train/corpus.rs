//! Reads a corpus into examples, and decides how often each is drawn.

use std::{collections::BTreeMap, fs, path::Path};

use glam::DVec3;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use rayon::prelude::*;
use serde::Deserialize;

use super::{
    cut::{self, Cut, Take},
    recipe::{Beat, Recipe},
};
use crate::{
    anatomy::Anatomy,
    asset::{self, LoadOptions},
    error::{Error, Result},
    unimate::starter::{BUDGET, Config, FRAME_RATE, Figure},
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
    /// On all the points of the rig's anatomy.
    pub cut: Cut,
    pub rig: usize,
    pub label: u32,
    pub beat: Option<Beat>,
    pub is_biped: bool,
    pub weight: f64,
    family: String,
    category: String,
}

pub struct Corpus {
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
        for entry in read_index(&index)?.into_iter().filter(|entry| entry.split == "train") {
            by_file.entry(entry.file.clone()).or_default().push(entry);
        }
        let rigs: Vec<_> =
            by_file.par_iter().map(|(file, entries)| read_rig(&folder.join(file), entries, recipe)).collect();

        let mut corpus = Self { figures: Vec::new(), examples: Vec::new(), errors: Vec::new() };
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
        let is_untaught = |action: &usize| corpus.examples.iter().all(|e| e.label != Config::label(*action, false));
        if let Some(action) = (0..recipe.actions.len().max(1)).find(is_untaught) {
            let name = recipe.actions.get(action).map_or("any action", |action| &action.name);
            let cause = format!("the `train` split has no usable clip of `{name}`");
            let lacking = Error::new(cause, "add clips of it, or take it out of the recipe").in_file(&index);
            return Err(if corpus.figures.is_empty() { corpus.errors.pop().unwrap_or(lacking) } else { lacking });
        }
        corpus.balance();
        Ok(corpus)
    }

    /// Damps large families and common body plans, and favours rigs with enough points to be like real ones.
    fn balance(&mut self) {
        let mut counts = BTreeMap::<(u32, String), BTreeMap<String, f64>>::new();
        for example in &self.examples {
            let families = counts.entry((example.label, example.category.clone())).or_default();
            *families.entry(example.family.clone()).or_default() += 1.0;
        }
        for example in &mut self.examples {
            let families = &counts[&(example.label, example.category.clone())];
            let points = self.figures[example.rig].iter().map(Figure::len).max().unwrap_or(0) as f64;
            example.weight *= points * families[&example.family].powf(-0.6) * (families.len() as f64).powf(-0.4);
        }
    }
}

fn read_index(path: &Path) -> Result<Vec<Entry>> {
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

fn read_rig(path: &Path, entries: &[Entry], recipe: &Recipe) -> Result<(Anatomy, Vec<Example>)> {
    let scene = asset::load(path, &LoadOptions::default())?.scene;
    let anatomy = Anatomy::of(&scene, Some(DVec3::Z)).map_err(|error| error.in_file(path))?;
    let mut examples = Vec::new();
    for entry in entries {
        let Some(index) = recipe.actions.iter().position(|action| action.name == entry.action) else { continue };
        let action = &recipe.actions[index];
        let Some(clip) = scene.clips.iter().find(|clip| clip.name == entry.animation) else {
            let cause = format!("it has no clip named `{}`", entry.animation);
            return Err(Error::new(cause, "correct `clips.jsonl`").in_file(path));
        };
        let pose = |frame: usize| anatomy.locate(&scene.world(&scene.pose(clip, frame as f64 / FRAME_RATE)));
        let take = Take {
            frames: (0..=(clip.duration * FRAME_RATE).round() as usize).map(pose).collect(),
            loops: entry.loops,
            is_captured: entry.description.is_some(),
            is_afloat: action.airborne || entry.category == "marine",
        };
        let is_said = |words: &String| entry.captions.first().is_some_and(|caption| caption.contains(words));
        // With no legs, hopping is the plain way to walk.
        let is_variant =
            action.variants.iter().any(is_said) && !(action.cycle == Some(Beat::Steps) && anatomy.legs.is_empty());
        examples.extend(cut::phrases(&anatomy, &take, action.cycle).into_iter().map(|cut| {
            let is_variant = is_variant || cut.is_odd;
            Example {
                cut,
                rig: 0,
                label: Config::label(index, is_variant),
                beat: action.cycle,
                is_biped: entry.category == "biped",
                weight: action.weight * if is_variant { 0.12 } else { 1.0 },
                family: entry.family.clone(),
                category: entry.category.clone(),
            }
        }));
    }
    Ok((anatomy, examples))
}
