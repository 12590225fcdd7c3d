//! The second step: makes a take, repairs it and checks it.

use std::{
    cell::RefCell,
    collections::HashMap,
    path::{Path, PathBuf},
    slice,
};

use rigline_anim::{
    anatomy::{Anatomy, Character, Overrides},
    check::{Finding, check_clip},
    motion::{Repair, Repaired, repair},
};
use rigline_base::error::{Error, Result};
use rigline_models::{Actor, GenerateOptions, GeneratedTake, MotionModel, Provenance, make_takes, source as models};
use rigline_nn::device::DeviceChoice;
use rigline_scene::{Clip, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::Input;
use crate::{
    asset::{self, Warning},
    pipeline::{
        Digest,
        clip_file::ClipFile,
        rig::Rig,
        store::{Key, Progress, Shelf, Step, Store},
    },
    retarget::{RestFiles, RetargetOptions, SourceScene},
    worker::any_path,
};

thread_local! {
    // Both stay loaded from one task to the next, as an asset with many clips takes many tasks.
    static MODEL: RefCell<Option<(Box<dyn MotionModel>, DeviceChoice)>> = const { RefCell::new(None) };
    static BODY: RefCell<Option<Body>> = const { RefCell::new(None) };
}

/// For one take.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub step: Step,
    pub clip: String,
    pub making: Making,
    pub repairs: Vec<Repair>,
    /// See [`Decision::attempt`](crate::pipeline::Decision::attempt).
    pub attempt: Digest,
    /// See [`Decision::source_files`](crate::pipeline::Decision::source_files).
    pub source_files: Option<Digest>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Making {
    Generate {
        request: GenerateOptions,
        #[serde(with = "any_path::optional")]
        model: Option<PathBuf>,
    },
    /// One of the asset's own clips.
    Keep(usize),
    Retarget {
        source: Input,
        clip: usize,
        #[serde(with = "any_path::optional")]
        map: Option<PathBuf>,
    },
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Take {
    /// The digest of its [`ClipFile`].
    pub id: Digest,
    /// The asset's nodes, as they were read.
    rig: Digest,
    pub seconds: f64,
    pub provenance: Option<Provenance>,
    /// How a generated take compares with others of its prompt. Lower is better.
    pub fault: f64,
    pub repairs: Vec<Repaired>,
    pub findings: Vec<Finding>,
    pub warnings: Vec<Warning>,
}

/// The asset that takes are made for.
struct Body {
    input: Input,
    scene: Scene,
    rig: Digest,
    overrides: Overrides,
    /// A prop has none, and may still have clips.
    anatomy: Result<Anatomy>,
    /// The asset that the last order took its clip from.
    source: Option<(Digest, Scene)>,
    /// Takes that were generated in one batch with an earlier order's.
    ahead: HashMap<Step, GeneratedTake>,
}

/// An order that fails does so alone.
pub fn run(store: &Store, input: &Input, orders: &[Order], device: DeviceChoice) -> Result<()> {
    // Another process may have been quicker.
    let orders: Vec<&Order> = orders.iter().filter(|order| order.progress(store).done().is_none()).collect();
    if orders.is_empty() {
        return Ok(());
    }
    let warm = BODY.take().filter(|body| Digest::of(&body.input) == Digest::of(input));
    let mut body = warm.map_or_else(|| Body::load(input, store), Ok)?;
    for (index, order) in orders.iter().enumerate() {
        match body.make(order, &orders[index + 1..], device, store) {
            Ok(take) => store.finish(&order.step, &take)?,
            Err(error) => store.fail(&order.step, &error.in_file(&input.file))?,
        }
    }
    BODY.set(Some(body));
    Ok(())
}

impl Take {
    /// How many of its findings are.
    pub fn errors(&self) -> usize {
        self.findings.iter().filter(|finding| finding.is_error()).count()
    }
}

impl Order {
    pub fn progress(&self, store: &Store) -> Progress<Take> {
        let loss = |take: &Take| (!store.file(Shelf::Takes, take.id).exists()).then_some("its take was removed");
        store.progress(&self.step, store.last(self.step.id), loss)
    }

    /// The take that another version of rigline, or its starter model, made for this order, if it fits the `rig`.
    pub fn inherited(&self, store: &Store, rig: Option<Digest>) -> Option<Take> {
        let (last, now) = (store.last::<Take>(self.step.id).ok()??, self.step.key);
        let is_upgrade = last.key.tool != now.tool || matches!(self.making, Making::Generate { model: None, .. });
        let is_same_order = Key { tool: now.tool, model: now.model, ..last.key } == now;
        let (take, file) = (&last.result, store.file(Shelf::Takes, last.result.id));
        let fits = |rig| ClipFile::read(&file, take.id).ok()?.rig.find_in(&Rig::kept(store, rig).ok()?).ok();
        let is_usable = || file.exists() && rig.is_none_or(|rig| rig == take.rig || fits(rig).is_some());
        (is_upgrade && is_same_order && is_usable()).then_some(last.result)
    }

    fn is_another_seed_of(&self, other: &Self) -> bool {
        let (Making::Generate { request, .. }, Making::Generate { request: theirs, .. }) =
            (&self.making, &other.making)
        else {
            return false;
        };
        self.clip == other.clip && GenerateOptions { seed: theirs.seed, ..request.clone() } == *theirs
    }

    pub fn seed(&self) -> Option<u64> {
        if let Making::Generate { request, .. } = &self.making { Some(request.seed) } else { None }
    }
}

impl Body {
    fn load(input: &Input, store: &Store) -> Result<Self> {
        let scene = input.load()?.scene;
        let overrides = asset::overrides(&input.file, &scene)?;
        Ok(Self {
            input: input.clone(),
            rig: Rig::of(&scene).keep(store)?,
            anatomy: Anatomy::with(&scene, &overrides),
            scene,
            overrides,
            source: None,
            ahead: HashMap::new(),
        })
    }

    fn make(&mut self, order: &Order, later: &[&Order], device: DeviceChoice, store: &Store) -> Result<Take> {
        let (mut notes, mut checked) = (Notes::default(), None);
        let (mut clip, provenance, fault) = match &order.making {
            Making::Generate { request, model } => {
                let ahead = self.ahead.remove(&order.step);
                let take = ahead.map_or_else(|| self.generate(order, later, request, model.as_deref(), device), Ok)?;
                (notes, checked) = (take.notes, order.repairs.is_empty().then_some(take.findings));
                (take.clip, Some(take.provenance), take.penalty)
            }
            Making::Keep(clip) => (self.scene.clips[*clip].clone(), None, 0.0),
            Making::Retarget { source, clip, map } => {
                (self.retarget(source, *clip, map.as_deref(), &mut notes)?, None, 0.0)
            }
        };
        // Checks and repairs go by the name too, as in `walk_loop`.
        clip.name.clone_from(&order.clip);
        let repairs = match &self.anatomy {
            Ok(anatomy) => repair(&self.scene, anatomy, &mut clip, &order.repairs)?,
            Err(_) => {
                notes.add_count("repairs are left out, as the asset has no skeleton", order.repairs.len());
                Vec::new()
            }
        };
        let findings =
            checked.unwrap_or_else(|| check_clip(&self.scene, self.anatomy.as_ref().ok(), &clip, &self.input.checks));
        let id = store.keep(Shelf::Takes, &ClipFile::of(&self.scene, &clip))?;
        let (rig, seconds, warnings) = (self.rig, clip.duration, Warning::list(&notes));
        Ok(Take { id, rig, seconds, provenance, fault, repairs, findings, warnings })
    }

    fn generate(
        &mut self,
        order: &Order,
        later: &[&Order],
        request: &GenerateOptions,
        folder: Option<&Path>,
        device: DeviceChoice,
    ) -> Result<GeneratedTake> {
        let anatomy = self.anatomy.as_ref().map_err(Error::clone)?;
        let is_wanted = |model: &dyn MotionModel| Digest::of(model.card().hash) == order.step.key.model;
        let warm = MODEL.take().filter(|(model, on)| is_wanted(&**model) && *on == device);
        let model = warm.map_or_else(|| models::open(folder, device), |(model, _)| Ok(model))?;
        if !is_wanted(&*model) {
            return Err(Error::new("the model changed during the run", "run again"));
        }
        // A GPU makes the other seeds of this clip at little cost. On a CPU they would only keep this one waiting.
        let joins = |other: &&&Order| device.is_cuda() && other.is_another_seed_of(order);
        let batch: Vec<&Order> = [&order].into_iter().chain(later.iter().filter(joins)).copied().collect();
        let seeds: Vec<u64> = batch.iter().filter_map(|order| order.seed()).collect();
        let actor = Actor { scene: &self.scene, anatomy, checks: &self.input.checks };
        let takes = make_takes(&*model, actor, request, &seeds, &order.clip, &|_, _| {});
        MODEL.set(Some((model, device)));
        for (order, take) in batch.iter().zip(takes?) {
            self.ahead.insert(order.step, take);
        }
        self.ahead.remove(&order.step).ok_or_else(|| Error::new("the model drew nothing", "check its files"))
    }

    fn retarget(&mut self, from: &Input, clip: usize, map: Option<&Path>, notes: &mut Notes) -> Result<Clip> {
        let loaded = match self.source.take().filter(|(input, _)| *input == Digest::of(from)) {
            Some(loaded) => loaded,
            None => (Digest::of(from), from.load()?.scene),
        };
        let (_, scene) = &*self.source.insert(loaded);
        let target = Character::of(&self.scene, &self.overrides)?.unposed()?;
        let options = RetargetOptions { map: map.map(Path::to_owned), ..RetargetOptions::default() };
        let source = SourceScene { scene, file: &from.file, load: &from.load, options: &options };
        let mut moved = source.retarget(slice::from_ref(&scene.clips[clip]), &target, &mut RestFiles::default())?;
        notes.append(moved.notes);
        Ok(moved.clips.remove(0))
    }
}
