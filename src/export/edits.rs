//! The changes to a scene on its way out, and what each costs.

use std::num::NonZeroUsize;

use rigline_anim::motion::{drift, reduce_keys, resample};
use rigline_base::error::Result;
use rigline_scene::{Clip, Notes, Scene};
use serde::{Deserialize, Serialize};

use super::{
    Engine, ExportOptions,
    meshes::{limit_influences, remove_meshes},
};

/// three.js reads no more than this for each vertex.
const WEB_INFLUENCES: usize = 4;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Cost {
    /// The flag, without its dashes.
    pub option: String,
    /// The farthest that it moves a node or vertex, on any frame of the clips as they were.
    pub mm: f64,
    /// How many keys or influences there were, and are.
    pub before: usize,
    pub after: usize,
}

impl ExportOptions {
    /// The meshes are removed last, so that the costs are measured on them too.
    pub(super) fn edit(&self, mut scene: Scene, notes: &mut Notes) -> Result<(Scene, Vec<Cost>)> {
        let mut costs = Vec::new();
        let mut record = |option: &str, count: fn(&Scene) -> usize, scene: &mut Scene, edited: Scene, metres: f64| {
            let mm = (metres * 1e3).min(f64::MAX);
            costs.push(Cost { option: option.into(), mm, before: count(scene), after: count(&edited) });
            *scene = edited;
        };
        let is_crowded =
            scene.meshes.iter().flat_map(|mesh| &mesh.surfaces).any(|it| it.influences.most() > WEB_INFLUENCES);
        let of_engine = (self.engine == Some(Engine::Web) && is_crowded).then_some(WEB_INFLUENCES);
        if let Some(most) = self.max_influences.map(NonZeroUsize::get).or(of_engine) {
            let mut raw = scene.clone().into_raw();
            let cut = limit_influences(&mut raw, most);
            notes.add_count(format!("vertices are cut to their {most} strongest influences"), cut);
            let edited = Scene::new(raw, notes)?;
            let metres = if cut > 0 { worst_drift(&scene, &edited) } else { 0.0 };
            record("max-influences", count_influences, &mut scene, edited, metres);
        }
        if let Some(rate) = self.fps {
            // Checked at the new rate first, as that may ask for too many frames.
            let at_rate = with_clips(scene.clone(), notes, |clip| clip.frame_rate = Some(rate))?;
            let edited = with_clips(at_rate, notes, |clip| resample(clip, rate))?;
            let metres = worst_drift(&scene, &edited);
            record("fps", count_keys, &mut scene, edited, metres);
        }
        if let Some(mm) = self.reduce_keys {
            let mut metres = 0.0;
            let edited = with_clips(scene.clone(), notes, |clip| {
                let (reduced, drift) = reduce_keys(&scene, clip, mm / 1e3);
                (*clip, metres) = (reduced, drift.max(metres));
            })?;
            record("reduce-keys", count_keys, &mut scene, edited, metres);
        }
        // A preset removes them from each file, with their nodes.
        if self.animation_only && self.engine.is_none() {
            let mut raw = scene.into_raw();
            remove_meshes(&mut raw, |_| false, notes);
            scene = Scene::new(raw, notes)?;
        }
        Ok((scene, costs))
    }
}

pub(super) fn with_clips(scene: Scene, notes: &mut Notes, edit: impl FnMut(&mut Clip)) -> Result<Scene> {
    let mut raw = scene.into_raw();
    raw.clips.iter_mut().for_each(edit);
    Ok(Scene::new(raw, notes)?)
}

fn worst_drift(before: &Scene, after: &Scene) -> f64 {
    let clips = before.clips.iter().zip(&after.clips).map(|(a, b)| (Some(a), Some(b))).chain([(None, None)]);
    clips.flat_map(|(a, b)| drift([(before, a), (after, b)])).fold(0.0, f64::max)
}

fn count_keys(scene: &Scene) -> usize {
    scene.clips.iter().flat_map(|clip| &clip.tracks).map(|track| track.channel.times().len()).sum()
}

fn count_influences(scene: &Scene) -> usize {
    scene.meshes.iter().flat_map(|mesh| &mesh.surfaces).flat_map(|s| s.influences.iter()).map(<[_]>::len).sum()
}
