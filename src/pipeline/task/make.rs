//! The second step: makes a take.

use std::{cell::RefCell, path::PathBuf};

use rigline_scene::{Clip, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::Input;
use crate::{
    anatomy::Anatomy,
    asset::Warning,
    error::{Error, Result},
    pipeline::{
        Digest,
        clip_file::ClipFile,
        store::{Progress, Shelf, Step, Store},
    },
    unimate::{Provenance, Request, starter::Model},
    worker::any_path,
};

thread_local! {
    /// It stays loaded from one task to the next.
    static MODEL: RefCell<Option<Model>> = const { RefCell::new(None) };
}

/// For one take.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Order {
    pub step: Step,
    pub clip: String,
    pub making: Making,
    /// See [`Decision::attempt`](crate::pipeline::decision::Decision::attempt).
    pub attempt: Digest,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub enum Making {
    Generate {
        request: Request,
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
    pub seconds: f64,
    pub provenance: Option<Provenance>,
    pub warnings: Vec<Warning>,
}

/// An order that fails does so alone.
pub fn run(store: &Store, input: &Input, orders: &[Order]) -> Result<()> {
    // Another process may have been quicker.
    let orders: Vec<&Order> = orders.iter().filter(|order| order.progress(store).done().is_none()).collect();
    if orders.is_empty() {
        return Ok(());
    }
    let scene = input.load()?.scene;
    for order in orders {
        let mut notes = Notes::default();
        match order.make(&scene, &mut notes) {
            Ok((clip, provenance)) => {
                let id = store.keep(Shelf::Takes, &ClipFile::of(&scene, &clip))?;
                let take = Take { id, seconds: clip.duration, provenance, warnings: Warning::list(&notes) };
                store.finish(&order.step, &take)?;
            }
            Err(error) => store.fail(&order.step, &error.in_file(&input.file))?,
        }
    }
    Ok(())
}

impl Order {
    pub fn progress(&self, store: &Store) -> Progress<Take> {
        let loss = |take: &Take| (!store.file(Shelf::Takes, take.id).exists()).then_some("its take was removed");
        store.progress(&self.step, store.last(self.step.id), loss)
    }

    pub fn seed(&self) -> Option<u64> {
        if let Making::Generate { request, .. } = &self.making { Some(request.seed) } else { None }
    }

    fn make(&self, scene: &Scene, notes: &mut Notes) -> Result<(Clip, Option<Provenance>)> {
        match &self.making {
            Making::Generate { request, model } => {
                let anatomy = Anatomy::of(scene, None)?;
                notes.append(anatomy.notes(scene));
                let is_wanted = |model: &Model| Digest::of(model.hash()) == self.step.key.model;
                let model = MODEL.take().filter(is_wanted).map_or_else(|| Model::open(model.as_deref()), Ok)?;
                if !is_wanted(&model) {
                    return Err(Error::new("the model changed during the run", "run again"));
                }
                let generated = model.generate(scene, &anatomy, request);
                MODEL.set(Some(model));
                generated.map(|generated| (generated.clip, Some(generated.provenance)))
            }
            Making::Keep(clip) => Ok((scene.clips[*clip].clone(), None)),
            Making::Retarget { .. } => Err(Error::new("this rigline cannot retarget", "remove the job")),
        }
    }
}
