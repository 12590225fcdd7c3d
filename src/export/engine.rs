//! What each engine's manual asks of the files that it imports.

use std::f64::consts::FRAC_PI_2;

use glam::DQuat;
use rigline_anim::{
    anatomy::Anatomy,
    edit::fit_whole_frames,
    motion::{Intent, Playback, Repair, add_root_joint, repair, resample, root_joint},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Channel, Clip, Notes, RawScene, Scene};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::edits::with_clips;
use crate::asset::{FileType, SpaceChoice, Unit, Up};

/// In body sizes. A first joint that rests lower than this is a root already, as a prop's is.
const ON_THE_FLOOR: f64 = 0.05;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    Unreal,
    Unity,
    Godot,
    Web,
}

impl Engine {
    /// Godot loops a clip whose name ends so.
    pub const LOOP_SUFFIX: &str = "-loop";

    pub fn file_type(self) -> FileType {
        match self {
            Self::Unreal | Self::Unity => FileType::Fbx,
            Self::Godot | Self::Web => FileType::Glb,
        }
    }

    /// Whether it takes the meshes in one file, and each clip in another.
    pub(super) fn splits(self) -> bool {
        matches!(self, Self::Unreal | Self::Unity)
    }

    /// The engine's own, so that its importer has nothing to convert.
    pub(super) fn space(self) -> SpaceChoice {
        let (metres, up) = if self == Self::Unreal { (0.01, Up::Z) } else { (1.0, Up::Y) };
        SpaceChoice { unit: Some(Unit(metres)), up: Some(up) }
    }

    pub(super) fn check(self, to: FileType) -> Result<()> {
        if to == self.file_type() || (self, to) == (Self::Godot, FileType::Gltf) {
            return Ok(());
        }
        let (name, extension) = (format!("{self:?}").to_lowercase(), self.file_type().extension());
        let cause = format!("the preset for {name} does not write .{} files", to.extension());
        Err(Error::usage(cause, format!("write .{extension}, or do without the preset")))
    }

    /// `fps` is the rate at which the clips are about to be keyed again, if any. No joint moves in the world.
    pub(super) fn prepare(
        self,
        mut scene: Scene,
        anatomy: Option<&Anatomy>,
        fps: Option<f64>,
        notes: &mut Notes,
    ) -> Result<Scene> {
        // A browser plays by the clock, and has no use for a root.
        let is_game_engine = self != Self::Web;
        if let Some(anatomy) = anatomy.filter(|_| is_game_engine) {
            let nodes = scene.nodes.len();
            scene = with_root_motion(scene, anatomy, notes)?;
            // Z-up turns each top node, and Unreal wants the root that we have added to have no rotation.
            if let Some(added) = scene.nodes.get(nodes).filter(|root| root.parent.is_none() && self == Self::Unreal) {
                let (name, mut raw) = (added.name.clone(), scene.into_raw());
                raw.rotate_axes(|node| (node.name == name).then(|| DQuat::from_rotation_x(-FRAC_PI_2)));
                scene = Scene::new(raw, notes)?;
            }
        }
        let is_top = |&node: &usize| {
            scene.nodes[node].is_joint && scene.ancestors(node).all(|above| !scene.nodes[above].is_joint)
        };
        if let Some(second) = (0..scene.nodes.len()).filter(is_top).nth(1).filter(|_| self == Self::Unreal) {
            notes.add("it has several root joints, and Unreal takes one for a mesh", &scene.nodes[second].name);
        }
        with_clips(scene, &mut Notes::default(), |clip| {
            clip.start = 0.0;
            if (is_game_engine || fps.is_some()) && end_on_a_frame(clip, fps) {
                notes.add("clips are stretched by up to half a frame, to end on a whole one", &clip.name);
            }
            let name = clip.name.to_lowercase();
            let says_so = ["loop", "cycle"].iter().any(|word| name.starts_with(word) || name.ends_with(word));
            if self == Self::Godot && Intent::of(clip).is_loop && !says_so {
                clip.name += Self::LOOP_SUFFIX;
            }
        })
    }
}

/// Says whether that changed its speed.
fn end_on_a_frame(clip: &mut Clip, fps: Option<f64>) -> bool {
    let (own, rate) = (clip.frame_rate, fps.unwrap_or(clip.rate()));
    clip.frame_rate = Some(rate);
    let is_stretched = fit_whole_frames(clip);
    match fps {
        Some(_) => clip.frame_rate = own,
        None if is_stretched => resample(clip, rate),
        None => {}
    }
    is_stretched
}

/// Gives the body a root joint if it has none, and that joint the travel of each clip that leaves it behind.
fn with_root_motion(scene: Scene, anatomy: &Anatomy, notes: &mut Notes) -> Result<Scene> {
    let (hips, root) = (&anatomy.points[0], root_joint(&scene, anatomy));
    if root.is_none() && (!scene.nodes[hips.node].is_joint || anatomy.legs.is_empty() && hips.rest.y < ON_THE_FLOOR) {
        return Ok(scene);
    }
    let above: Vec<usize> = scene.ancestors(hips.node).collect();
    let has_root_motion = |clip: &Clip| {
        clip.tracks.iter().filter(|track| above.contains(&track.node)).any(|track| match &track.channel {
            Channel::Translation(curve) => curve.values.iter().any(|value| value.distance(curve.values[0]) > 1e-5),
            _ => false,
        })
    };
    let mut clips = scene.clips.clone();
    for clip in clips.iter_mut().filter(|clip| !has_root_motion(clip) && !Intent::of(clip).is_additive) {
        if Playback::new(&scene, anatomy, clip).contacts.travels {
            repair(&scene, anatomy, clip, &[Repair::ExtractRootMotion])?;
            notes.add("the travel of the hips moves to the root joint", &clip.name);
        }
    }
    let scene = if root.is_some() { scene } else { add_root_joint(&scene, anatomy, &mut clips, notes)? };
    Ok(Scene::new(RawScene { clips, ..scene.into_raw() }, notes)?)
}
