//! What a skeleton is: which joints make up the body, which way it faces, and where its floor, sides and feet are.
//!
//! An [`Anatomy`] is read from the rest pose, and names only break ties, since many rigs have meaningless ones. A
//! [`Character`] adds a [`Role`] for each joint. Both take a user's [`Overrides`] too.

mod body;
mod character;
mod conventions;
mod facing;
mod findings;
mod hull;
mod label;
pub(crate) mod lexicon;
mod limbs;
mod names;
mod nearby;
mod overrides;
pub(crate) mod reference;
mod rest_skin;
mod role;
#[cfg(test)]
mod scores;
mod skeleton;
mod sketch;
mod skinned;
mod symmetry;
#[cfg(test)]
mod tests;
mod tree;

use glam::{DAffine3, DVec3};
use rigline_scene::{Clip, Notes, Scene};

pub use character::Character;
pub use conventions::Convention;
pub use facing::Facing;
pub use findings::Findings;
pub use hull::Hull;
pub(crate) use lexicon::Name;
pub use limbs::Leg;
pub use names::{JointNames, bare, nearest, words};
pub use overrides::Overrides;
pub use reference::{bind_stretches, is_skinned};
pub use rest_skin::{RestSkin, Vertex};
pub use role::{Finger, Limb, LimbKind, Role, Segment};
pub use skeleton::moved_skeleton;
pub use symmetry::{MIRROR, Side};
pub use tree::Tree;

use rigline_base::error::Result;

/// The body of a scene's largest skeleton.
///
/// *Body space* has Y up from the body's lowest point, Z forward, X from its mirror plane to its left, and the longest
/// side of its bounding box as the unit.
#[derive(Debug, Clone)]
pub struct Anatomy {
    /// Parents first. Point 0 is the root of the body, never a control on the floor.
    pub points: Vec<Point>,
    /// How the points hang together as skin, whatever the node tree says: an IK foot hangs from its leg.
    pub tree: Tree,
    /// The joints that are not part of the body.
    pub controls: Vec<Control>,
    /// From the rear forward, left before right.
    pub legs: Vec<Leg>,
    /// From the world to body space.
    pub to_body: DAffine3,
    /// Nobody has said which way it faces, and its body hardly does.
    pub is_facing_doubtful: bool,
    /// The world height that the body stands on: that of its lowest vertex, or of its lowest point if it has no mesh.
    pub floor: f64,
    /// What the user has said of it.
    pub overrides: Overrides,
}

/// A joint of the body, or the far end of a bone that has no joint there.
#[derive(Debug, Clone)]
pub struct Point {
    pub node: usize,
    /// For the end of a bone, where it is in its node's space.
    pub tip: Option<DVec3>,
    /// In body space.
    pub rest: DVec3,
    /// The same point on the other side.
    pub twin: Option<usize>,
    /// Its node is not below that of its parent point, so it has to be carried along by translation.
    pub is_detached: bool,
    /// It shares out the roll of a bone and never bends.
    pub is_twist: bool,
    /// Its node moves vertices.
    pub deforms: bool,
}

/// A floor root, an IK target, a pole or any other joint that is no part of the skin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Control {
    pub node: usize,
    /// For an IK target, the point that it sits on.
    pub follows: Option<usize>,
}

impl Anatomy {
    /// `forward` is a horizontal direction in the world; without it, the facing is worked out.
    pub fn of(scene: &Scene, forward: Option<DVec3>) -> Result<Self> {
        Self::find(scene, &scene.clips, forward, &Overrides::default())
    }

    pub fn with(scene: &Scene, overrides: &Overrides) -> Result<Self> {
        Self::with_clips(scene, &scene.clips, overrides)
    }

    /// For a scene whose `clips` are kept apart from it. They help to tell which way it faces.
    fn with_clips(scene: &Scene, clips: &[Clip], overrides: &Overrides) -> Result<Self> {
        Self::find(scene, clips, overrides.forward.map(Facing::vector), overrides)
    }

    fn find(scene: &Scene, clips: &[Clip], forward: Option<DVec3>, overrides: &Overrides) -> Result<Self> {
        let sketch = sketch::Sketch::of(scene, overrides)?;
        let (forward, is_facing_doubtful) =
            forward.map_or_else(|| facing::find(scene, clips, &sketch), |stated| (stated, false));
        let mut anatomy = body::assemble(scene, &sketch, forward);
        overrides.correct(&mut anatomy);
        Ok(Self { is_facing_doubtful, overrides: overrides.clone(), ..anatomy })
    }

    /// The point that is this node's origin.
    pub fn point_of(&self, node: usize) -> Option<usize> {
        self.points.iter().position(|point| point.node == node && point.tip.is_none())
    }

    /// The world direction that the body faces.
    pub fn forward(&self) -> DVec3 {
        self.to_body.matrix3.row(2).normalize()
    }

    /// What a user who generates motion for this body should be told.
    pub fn notes(&self, scene: &Scene) -> Notes {
        let mut notes = Notes::default();
        self.note_facing("rig", &mut notes);
        self.note_other_skeletons(scene, &mut notes);
        notes
    }

    /// A wrong guess makes a body walk backwards, which no check can tell.
    pub fn note_facing(&self, rig: &str, notes: &mut Notes) {
        if self.is_facing_doubtful {
            let guess = facing::name(self.forward());
            notes.add(format!("the {rig} is guessed to face {guess}; state `forward` in its .anatomy.yaml file"), "");
        }
    }

    pub fn note_other_skeletons(&self, scene: &Scene, notes: &mut Notes) {
        let root = self.points[0].node;
        for skeleton in scene.skeletons() {
            let is_skinned = skeleton.joints.iter().any(|joint| joint.bind.is_some());
            if is_skinned && skeleton.joints.len() > 1 && skeleton.joints.iter().all(|joint| joint.node != root) {
                notes.add(
                    "only the largest skeleton moves, and others stay at rest",
                    &scene.nodes[skeleton.joints[0].node].name,
                );
            }
        }
    }

    /// Where each point is in body space, given the world matrices of a pose.
    pub fn locate(&self, world: &[DAffine3]) -> Vec<DVec3> {
        let locate = |point: &Point| world[point.node].transform_point3(point.tip.unwrap_or_default());
        self.points.iter().map(|point| self.to_body.transform_point3(locate(point))).collect()
    }
}

/// A generated clip follows what was guessed of its rig when it was made, so it would only confirm the guess.
pub(crate) fn is_generated(clip: &Clip) -> bool {
    clip.properties.values().any(|group| group.get("model_hash").is_some())
}

/// The lowest and the highest corner of the box around some points.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> (DVec3, DVec3) {
    points.into_iter().fold((DVec3::MAX, DVec3::MIN), |(low, high), point| (low.min(point), high.max(point)))
}

/// The longest side of the box around some points.
pub fn size(points: impl IntoIterator<Item = DVec3>) -> f64 {
    let (low, high) = bounds(points);
    (high - low).max_element()
}

pub fn lowest(points: &[DVec3]) -> f64 {
    points.iter().map(|point| point.y).fold(f64::MAX, f64::min)
}

pub fn centre(points: &[DVec3]) -> DVec3 {
    points.iter().sum::<DVec3>() / points.len() as f64
}

/// 0 if there are none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    sum / f64::max(count, 1.0)
}
