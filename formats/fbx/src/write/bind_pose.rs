//! Bind poses, by the rules of Autodesk's `FbxPose::IsValidBindPose`. Unreal discards a pose that breaks one:
//!
//! - It has every ancestor of each of its nodes, and every joint of each of its meshes.
//! - Its matrices agree with those of the skins' clusters.

use std::collections::{BTreeMap, HashSet};

use glam::DAffine3;
use rigline_scene::{RawScene, Skin};

use super::{
    document::{Document, Id},
    record::Record,
};

/// The world matrix of each of its nodes.
pub type BindPose = BTreeMap<usize, DAffine3>;

/// A joint's world matrix in the bind pose. One that was bound with no size has none to give.
pub fn bound(unbind: DAffine3) -> DAffine3 {
    Some(unbind.inverse()).filter(DAffine3::is_finite).unwrap_or_default()
}

/// One pose of all the skins that agree, with every joint of their skeletons, and then one for each other skin.
pub fn gather(scene: &RawScene) -> Vec<BindPose> {
    let meshes = (0..scene.nodes.len()).filter_map(|node| Some((Some(node), skin_of(scene, node)?)));
    let used: HashSet<usize> = scene.nodes.iter().filter_map(|node| node.mesh.and(node.skin)).collect();
    let lone = scene.skins.iter().enumerate().filter(|(index, skin)| !used.contains(index) && !skin.joints.is_empty());
    let mut poses = Vec::<BindPose>::new();
    for (mesh, skin) in meshes.chain(lone.map(|(_, skin)| (None, skin))) {
        let own: BindPose = matrices(mesh, skin).collect();
        let agrees = |main: &&mut BindPose| {
            own.iter().all(|(node, matrix)| main.get(node).is_none_or(|known| known.abs_diff_eq(*matrix, 1e-9)))
        };
        match poses.first_mut().filter(agrees) {
            Some(main) => main.extend(own),
            None => poses.push(own),
        }
    }
    for (index, pose) in poses.iter_mut().enumerate() {
        let mut wanted: Vec<usize> = pose.keys().copied().collect();
        wanted.extend((0..scene.nodes.len()).filter(|&node| index == 0 && scene.nodes[node].is_joint));
        complete(scene, pose, wanted);
    }
    poses
}

fn skin_of(scene: &RawScene, node: usize) -> Option<&Skin> {
    let node = &scene.nodes[node];
    node.mesh.and(node.skin).map(|skin| &scene.skins[skin])
}

fn matrices(mesh: Option<usize>, skin: &Skin) -> impl Iterator<Item = (usize, DAffine3)> {
    let joints = skin.joints.iter().zip(&skin.inverse_binds).map(|(&joint, &unbind)| (joint, bound(unbind)));
    mesh.map(|mesh| (mesh, skin.mesh_bind)).into_iter().chain(joints)
}

/// Adds the `wanted` nodes and their ancestors. One that no skin binds rests on its parent.
fn complete(scene: &RawScene, pose: &mut BindPose, mut wanted: Vec<usize>) {
    let mut done = HashSet::new();
    while let Some(node) = wanted.pop() {
        let lineage = std::iter::successors(Some(node), |&node| scene.nodes[node].parent);
        let lineage: Vec<usize> = lineage.take_while(|&node| done.insert(node)).collect();
        for node in lineage.into_iter().rev() {
            // An ancestor may be a skinned mesh itself, and then brings its joints.
            if let Some(skin) = skin_of(scene, node).filter(|_| !pose.contains_key(&node)) {
                matrices(Some(node), skin).for_each(|(node, matrix)| _ = pose.entry(node).or_insert(matrix));
                wanted.extend(&skin.joints);
            }
            let above = scene.nodes[node].parent.map_or(DAffine3::IDENTITY, |parent| pose[&parent]);
            pose.entry(node).or_insert(above * scene.nodes[node].rest.matrix());
        }
    }
}

pub fn write(pose: &BindPose, models: &[Option<Id>], document: &mut Document) {
    let entry = |(&node, &matrix): (&usize, &DAffine3)| {
        Some(Record::new("PoseNode").field("Node", models[node]?).field("Matrix", matrix))
    };
    let entries: Vec<Record> = pose.iter().filter_map(entry).collect();
    document.add(("Pose", "Pose", "BindPose"), "BindPose", |pose| {
        pose.field("Type", "BindPose")
            .field("Version", 100)
            .field("NbPoseNodes", entries.len() as i32)
            .children(entries)
    });
}
