//! Finds in a production rig what the model needs of it: the pose to start from, the joints and their labels.

use glam::DVec3;
use rigline_anim::{
    anatomy::{Anatomy, Character, Role, Side, bounds},
    motion::{BodyPose, poses_of_clip},
};
use rigline_base::error::Result;
use rigline_scene::{Clip, Notes, Scene};

use super::{
    Puppet, labels,
    outline::{Joint, Outline},
    prune::prune,
    reduce,
};
use crate::unimate::files::Card;

/// The smallest rig of the released training data.
const FEWEST_JOINTS: usize = 5;
/// Pruning looks at no more poses of a clip than this.
const MOST_POSES: usize = 200;

impl<'a> Puppet<'a> {
    /// At most `most` joints of a body. `family` is that of the statistics, whose skeleton `mixamo` also chooses.
    pub fn new(scene: &'a Scene, anatomy: &'a Anatomy, most: usize, family: &str) -> Result<Self> {
        let character = Character::of(scene, &anatomy.overrides)?;
        let reference = reference(&character, anatomy);
        let mut outline = Outline::new(joints(&character, anatomy, &reference), &anatomy.tree);
        // With no skin to go by, every joint may matter.
        if anatomy.points.iter().any(|point| point.deforms) && !anatomy.points.iter().all(|point| point.deforms) {
            let poses = |clip: &Clip| {
                let times = clip.frame_times();
                let times: Vec<f64> = times.iter().copied().step_by(times.len().div_ceil(MOST_POSES)).collect();
                poses_of_clip(scene, anatomy, clip, &times).iter().map(|pose| pose.since(&reference)).collect()
            };
            prune(&mut outline, &scene.clips.iter().map(poses).collect::<Vec<_>>());
        }
        let before = outline.alive.clone();
        if family == "mixamo" {
            reduce::to_mixamo(&mut outline);
        }
        reduce::to_at_most(&mut outline, most);
        let is_dropped = |point: &usize| !outline.alive.contains(point) && anatomy.points[*point].tip.is_none();
        let dropped = before.into_iter().filter(is_dropped).map(|point| anatomy.points[point].node).collect();
        Ok(Self { dropped, ..Self::of_outline(scene, anatomy, reference, &outline)? })
    }

    /// How the rig differs from those that the model was trained on.
    pub fn notes(&self, card: &Card) -> Notes {
        let (mut notes, tree, deepest) = (Notes::default(), &self.skeleton.tree, card.config.deepest());
        let name = |node: usize| self.scene.nodes[node].name.as_str();
        for &node in &self.dropped {
            notes.add(
                format!("the model takes {} of the rig's joints, and the others do not bend", tree.len()),
                name(node),
            );
        }
        for joint in (0..tree.len()).filter(|&joint| tree.depth(joint) > deepest) {
            notes.add(format!("the model was trained on no joint over {deepest} deep"), name(self.node(joint)));
        }
        if tree.len() < FEWEST_JOINTS {
            notes.add(
                format!("the model sees only {} joints, and is meant for {FEWEST_JOINTS} or more", tree.len()),
                "",
            );
        }
        notes
    }
}

fn joints(character: &Character, anatomy: &Anatomy, reference: &BodyPose) -> Vec<Joint> {
    let (overrides, mut joints) = (&anatomy.overrides, Vec::<Joint>::new());
    for (index, point) in anatomy.points.iter().enumerate() {
        let name = &character.scene.nodes[point.node].name;
        let role = character.joints.iter().find(|part| part.node == point.node).map(|part| part.role);
        // A role that the user gives beats the name.
        let telling = if overrides.roles.contains_key(&point.node) { "" } else { name.as_str() };
        let own = || labels::of_joint(telling, role, Side::of(point.rest));
        let label = match (anatomy.tree.parent(index), overrides.unimate.labels.get(&point.node)) {
            (Some(parent), _) if point.tip.is_some() => labels::of_end(&joints[parent].label),
            (_, Some(given)) => given.clone(),
            _ if overrides.unimate.exact_labels => labels::exact(name),
            (Some(parent), _) if role == Some(Role::End) => labels::of_end(&joints[parent].label),
            _ => own(),
        };
        let (rest, is_skinned, twin) = (reference.positions[index], point.deforms, point.twin);
        joints.push(Joint { name: name.clone(), label, rest, is_skinned, twin });
    }
    joints
}

/// The bind pose, stood where the rest pose stands, since a file may have been saved in mid-stride. A bind pose of
/// another size or bearing is not trusted, and the rest pose serves.
fn reference(character: &Character, anatomy: &Anatomy) -> BodyPose {
    let rest_world = character.scene.world(&character.scene.rest_pose());
    let [rest, mut bound] = [&rest_world, &character.world].map(|world| BodyPose::of(anatomy, &rest_world, world));
    let length = |pose: &BodyPose, a: usize, b: usize| pose.positions[a].distance(pose.positions[b]);
    let mut bones = anatomy.tree.edges().filter(|&(point, _)| !anatomy.points[point].is_detached);
    let is_same_body = bones.all(|(a, b)| (length(&rest, a, b) - length(&bound, a, b)).abs() < 1e-3);
    let is_same_way = character.anatomy.forward().dot(anatomy.forward()) > 0.99 && (bound.turns[0] * DVec3::Y).y > 0.7;
    if !is_same_body || !is_same_way {
        return rest;
    }
    let shift = (rest.positions[0] - bound.positions[0]).with_y(-bounds(bound.positions.iter().copied()).0.y);
    bound.shift(shift);
    bound
}
