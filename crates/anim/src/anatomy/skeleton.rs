//! Which of a scene's nodes are the rig.

use rigline_scene::{Channel, Clip, Curve, KeyValue, Scene, Skeleton};

use super::{
    Overrides,
    lexicon::{Name, Word},
};

/// Fewer joints than this are a prop's or a camera's.
const FEWEST_JOINTS: usize = 8;

/// The skeleton that the user names, or else the first of the largest.
pub fn chosen(scene: &Scene, overrides: &Overrides) -> Option<Skeleton> {
    let is_named = |skeleton: &Skeleton| skeleton.joints.iter().any(|joint| Some(joint.node) == overrides.skeleton);
    scene.skeletons().into_iter().rev().max_by_key(|skeleton| (is_named(skeleton), skeleton.joints.len()))
}

/// A joint of the largest skeleton that `clip` moves, if the scene has several bodies.
pub fn moved_skeleton(scene: &Scene, clip: &Clip) -> Option<usize> {
    let mut is_moved = vec![false; scene.nodes.len()];
    clip.tracks.iter().filter(|track| changes(&track.channel)).for_each(|track| is_moved[track.node] = true);
    let mut bodies = scene.skeletons();
    bodies.retain(|skeleton| skeleton.joints.len() >= FEWEST_JOINTS);
    let moved = bodies.iter().filter(|skeleton| skeleton.joints.iter().any(|joint| is_moved[joint.node]));
    Some(moved.rev().max_by_key(|skeleton| skeleton.joints.len()).filter(|_| bodies.len() > 1)?.joints[0].node)
}

fn changes(channel: &Channel) -> bool {
    fn varies<T: KeyValue>(curve: &Curve<T>) -> bool {
        curve.values.iter().any(|value| *value != curve.values[0])
    }
    match channel {
        Channel::Translation(curve) => varies(curve),
        Channel::Rotation(curve) => varies(curve),
        _ => false,
    }
}

/// The nodes of the rig, parents first: a skeleton or, failing that, a hierarchy of meshes or of animated nodes.
pub fn members(scene: &Scene, overrides: &Overrides) -> Vec<usize> {
    if let Some(skeleton) = chosen(scene, overrides) {
        return with_unskinned_limbs(scene, &skeleton);
    }
    let meshes = hierarchy(scene, scene.nodes.iter().map(|node| usize::from(node.mesh.is_some())).collect(), 2);
    if !meshes.is_empty() {
        return meshes;
    }
    // glTF marks joints only by a skin, which a file of animation alone may lack.
    let mut is_rotated = vec![0; scene.nodes.len()];
    let tracks = scene.clips.iter().flat_map(|clip| &clip.tracks);
    tracks.filter(|track| matches!(track.channel, Channel::Rotation(_))).for_each(|track| is_rotated[track.node] = 1);
    if is_rotated.iter().sum::<usize>() == 0 {
        return Vec::new();
    }
    let is_empty = |node: usize| scene.nodes[node].mesh.is_none() && scene.nodes[node].camera.is_none();
    let empties =
        hierarchy(scene, (0..scene.nodes.len()).map(|node| usize::from(is_empty(node))).collect(), FEWEST_JOINTS);
    if empties.iter().any(|&node| is_rotated[node] > 0) { empties } else { Vec::new() }
}

/// The tree with the most nodes that count, if it has at least `fewest`. `counts` has 1 for each such node.
fn hierarchy(scene: &Scene, mut counts: Vec<usize>, fewest: usize) -> Vec<usize> {
    for &node in scene.order().iter().rev() {
        scene.nodes[node].parent.into_iter().for_each(|parent| counts[parent] += counts[node]);
    }
    // Of the nodes with the most below them, the last is the deepest: those above it only group.
    let top = scene.order().iter().copied().max_by_key(|&node| counts[node]).filter(|&top| counts[top] >= fewest);
    let mut is_part = vec![false; scene.nodes.len()];
    for &node in scene.order() {
        is_part[node] = counts[node] > 0 && (Some(node) == top || scene.nodes[node].parent.is_some_and(|p| is_part[p]));
    }
    scene.order().iter().copied().filter(|&node| is_part[node]).collect()
}

/// A garment's skin may list only the joints that move it, which leaves the other limbs as plain nodes.
fn with_unskinned_limbs(scene: &Scene, skeleton: &Skeleton) -> Vec<usize> {
    let mut is_member = vec![false; scene.nodes.len()];
    skeleton.joints.iter().for_each(|joint| is_member[joint.node] = true);
    let (mut is_added, mut leads_to_joint) = (vec![false; scene.nodes.len()], is_member.clone());
    for &node in scene.order().iter().rev() {
        scene.nodes[node].parent.into_iter().for_each(|parent| leads_to_joint[parent] |= leads_to_joint[node]);
    }
    for &index in scene.order() {
        let node = &scene.nodes[index];
        let Some(parent) = node.parent.filter(|&parent| is_member[parent] && !leads_to_joint[index]) else { continue };
        // A lone node is a socket or the end of a bone, whatever it is called.
        let is_chain = is_added[parent] || !scene.children(index).is_empty();
        is_added[index] = node.mesh.is_none() && is_chain && part_named(&Name::read(&node.name)).is_some();
        is_member[index] = is_added[index];
    }
    scene.order().iter().copied().filter(|&node| is_member[node]).collect()
}

/// The main part of a body that a name stands for.
pub fn part_named(name: &Name) -> Option<Word> {
    use Word::*;
    let parts = [Thumb, Index, Ring, Pinky, Finger, Toe, Foot, Ankle, Leg, Hand, Arm, Shoulder, Girdle, Head, Neck];
    parts.into_iter().find(|&part| name.has(part)).filter(|_| !name.has_any(&[Control, Twist, Extra, End]))
}
