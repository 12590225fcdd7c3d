//! The clip work of a technical animator: trimming, looping, mirroring, retiming, joining, blending and events.
//!
//! [`Edits`] names the operations, for the command line and for `pipeline.yaml` alike, and an [`Editor`] makes them on
//! the clips of one scene. A track that an operation need not change keeps its keys.

#[macro_use]
mod tracks;

mod additive;
mod blend;
mod cycle;
mod events;
mod footsteps;
mod join;
mod likeness;
mod looping;
mod mirror;
mod options;
mod placement;
mod planting;
mod seam;
#[cfg(test)]
mod tests;
mod time;

use std::cell::OnceCell;

pub use events::{Event, events_of, set_events};
pub use footsteps::{add_footsteps, ground_speed};
pub use options::{Blend, Edits, FrameRange, Marker};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Notes, Scene};
pub use time::{fit_whole_frames, trim_start};

use self::mirror::Mirror;
use crate::anatomy::{Anatomy, Character, JointNames, Overrides, Role, nearest};

/// Edits clips that were made for one scene. Operations that name another clip mean one of the scene's own.
pub struct Editor<'a> {
    scene: &'a Scene,
    overrides: &'a Overrides,
    // Both are worked out on first use, as a prop can be trimmed and retimed with no body.
    anatomy: OnceCell<Result<Anatomy>>,
    mirror: OnceCell<Mirror>,
}

impl<'a> Editor<'a> {
    pub fn new(scene: &'a Scene, overrides: &'a Overrides) -> Self {
        Self { scene, overrides, anatomy: OnceCell::new(), mirror: OnceCell::new() }
    }

    /// Makes the edits, and says in a few words each what only the result shows, such as where a cycle was found.
    pub fn edit(&self, clip: &mut Clip, edits: &Edits, notes: &mut Notes) -> Result<Vec<String>> {
        edits.select(clip)?;
        let name = clip.name.clone();
        self.shape(clip, edits, notes).map_err(|error| in_clip(&name, error))
    }

    pub fn anatomy(&self) -> Result<&Anatomy> {
        self.anatomy.get_or_init(|| Anatomy::with(self.scene, self.overrides)).as_ref().map_err(Error::clone)
    }

    fn shape(&self, clip: &mut Clip, edits: &Edits, notes: &mut Notes) -> Result<Vec<String>> {
        let (scene, mut found) = (self.scene, Vec::new());
        let mut has_footsteps = footsteps::has_footsteps(clip);
        if let Some(next) = &edits.join {
            let next = self.clip(next)?;
            has_footsteps |= footsteps::has_footsteps(next);
            found.push(join::join(scene, self.anatomy().ok(), clip, next));
        }
        if let Some(Blend { with, weight, joints }) = &edits.blend {
            let other = self.clip(with)?;
            *clip = match &joints[..] {
                [] => blend::in_phase(scene, self.anatomy().ok(), [clip, other], *weight),
                _ => blend::by_part(scene, self.anatomy().ok(), [clip, other], *weight, &self.parts(joints)?),
            };
        }
        if edits.find_loop {
            found.push(looping::find_loop(scene, self.anatomy()?, clip)?);
        }
        if edits.mirror {
            self.mirror.get_or_init(|| Mirror::of(scene, self.overrides)).apply(scene, clip, notes)?;
        }
        if edits.reverse {
            time::reverse(clip);
        }
        if let Some(speed) = edits.speed {
            time::stretch(clip, speed.recip());
        }
        if edits.recentre {
            placement::recentre(scene, self.anatomy()?, clip);
        }
        // These move the moments at which the feet land.
        if has_footsteps && (edits.join.is_some() || edits.blend.is_some() || edits.find_loop || edits.reverse) {
            footsteps::remove_footsteps(clip);
            self.anatomy().into_iter().for_each(|anatomy| add_footsteps(scene, anatomy, clip));
        }
        if let Some(reference) = &edits.additive {
            let reference = self.reference(reference, clip)?;
            additive::subtract(scene, clip, &reference);
        }
        Ok(found)
    }

    fn clip(&self, name: &str) -> Result<&'a Clip> {
        let clips = &self.scene.clips;
        let exact = clips.iter().find(|clip| clip.name == name);
        exact.or_else(|| clips.iter().find(|clip| clip.name.to_lowercase() == name.to_lowercase())).ok_or_else(|| {
            let nearest = nearest(name, clips.iter().map(|clip| clip.name.as_str()));
            let remedy = nearest.map_or("name an asset that has it".into(), |near| format!("did you mean `{near}`?"));
            Error::new(format!("the asset has no clip `{name}`"), remedy)
        })
    }

    /// A clip, one frame of a clip as `CLIP:FRAME`, or a frame of the `edited` clip by its number alone.
    fn reference(&self, text: &str, edited: &Clip) -> Result<Clip> {
        let whole = self.clip(text);
        let (name, frame) = text.rsplit_once(':').unwrap_or(("", text));
        let Some(frame) = frame.parse().ok().filter(|_| whole.is_err()) else { return whole.cloned() };
        let mut pose = if name.is_empty() { edited } else { self.clip(name)? }.clone();
        time::trim(&mut pose, FrameRange { first: frame, last: Some(frame) })?;
        Ok(pose)
    }

    /// For each node, whether it is one of these joints or hangs from one. A role such as `spine` names its joints.
    fn parts(&self, joints: &[String]) -> Result<Vec<bool>> {
        let (scene, names) = (self.scene, JointNames::of(self.scene));
        let by_role = |name: &str| {
            let role: Role = name.parse().ok()?;
            Character::of(scene, self.overrides).ok()?.roles().remove(&role)
        };
        let mut is_part = vec![false; scene.nodes.len()];
        for name in joints {
            let nodes =
                names.node(name, "the rig").map(|node| vec![node]).or_else(|error| by_role(name).ok_or(error))?;
            nodes.into_iter().for_each(|node| is_part[node] = true);
        }
        for &node in scene.order() {
            is_part[node] |= scene.nodes[node].parent.is_some_and(|parent| is_part[parent]);
        }
        Ok(is_part)
    }
}

impl Edits {
    /// Makes the edits that count the frames of the source, which need no rig: the markers and the trim.
    pub fn select(&self, clip: &mut Clip) -> Result<()> {
        let marked = events::add_markers(clip, &self.markers);
        let trimmed = marked.and_then(|()| self.trim.map_or(Ok(()), |range| time::trim(clip, range)));
        trimmed.map_err(|error| in_clip(&clip.name, error))
    }

    /// What is left to do after [`Self::select`].
    pub fn after_selection(&self) -> Self {
        Self { markers: Vec::new(), trim: None, ..self.clone() }
    }
}

fn in_clip(name: &str, error: Error) -> Error {
    let clip = if name.is_empty() { "its clip".into() } else { format!("clip `{name}`") };
    Error { cause: format!("{clip}: {}", error.cause), ..error }
}
