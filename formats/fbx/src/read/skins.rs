//! Skins and bind poses.

use std::collections::{BTreeMap, HashMap};

use glam::DAffine3;
use rigline_scene::{Influence, Notes, RawScene, Skin, Skinning, Surface};

use super::{NodeIndex, matrix, properties};

/// A mesh's deformer, and the skin that it became.
pub struct Binding<'a> {
    pub skin: usize,
    deformer: &'a ufbx::SkinDeformer,
    /// For each cluster, its place among the skin's joints.
    joints: Vec<Option<u32>>,
}

pub fn read<'a>(
    mesh: &'a ufbx::Mesh,
    index: &NodeIndex,
    scene: &mut RawScene,
    notes: &mut Notes,
) -> Option<Binding<'a>> {
    let mut deformers = mesh.skin_deformers.into_iter().filter(|deformer| !deformer.clusters.is_empty());
    let deformer = deformers.next()?;
    if deformers.next().is_some() {
        notes.add("only the first of a mesh's skins is read", &mesh.element.name);
    }
    // Every cluster states where the mesh was bound. Should they disagree, the inverse binds make up the difference.
    let first = &deformer.clusters[0];
    let mesh_bind = matrix(&first.bind_to_world) * matrix(&first.mesh_node_to_bone);
    let mesh_bind = if mesh_bind.inverse().is_finite() { mesh_bind } else { DAffine3::IDENTITY };
    let is_linear = deformer.vertices.iter().all(|vertex| vertex.dq_weight <= 0.0);
    let mut skin = Skin {
        name: deformer.element.name.to_string(),
        mesh_bind,
        skinning: if is_linear { Skinning::Linear } else { Skinning::DualQuaternion },
        properties: properties::read(&deformer.element.props),
        ..Skin::default()
    };
    let mut places = HashMap::new();
    let place = |cluster: &ufbx::SkinCluster| {
        let node = index.of(cluster.bone_node.as_deref()?)?;
        Some(*places.entry(node).or_insert_with(|| {
            skin.joints.push(node);
            skin.inverse_binds.push(matrix(&cluster.mesh_node_to_bone) * mesh_bind.inverse());
            skin.joints.len() as u32 - 1
        }))
    };
    let joints: Vec<Option<u32>> = deformer.clusters.into_iter().map(place).collect();
    if skin.joints.is_empty() {
        return None;
    }
    scene.skins.push(skin);
    Some(Binding { skin: scene.skins.len() - 1, deformer, joints })
}

impl Binding<'_> {
    pub fn weigh(&self, vertex_count: usize, surface: &mut Surface) {
        let vertices = || (0..vertex_count).map(|index| self.deformer.vertices.get(index));
        let mut influences: Vec<Influence> = Vec::new();
        for vertex in vertices() {
            let (first, count) = vertex.map_or((0, 0), |v| (v.weight_begin as usize, v.num_weights as usize));
            for weight in self.deformer.weights.iter().skip(first).take(count) {
                let joint = self.joints.get(weight.cluster_index as usize).copied().flatten();
                influences.extend(joint.map(|joint| Influence { joint, weight: weight.weight as f32 }));
            }
            merge_repeats(&mut influences);
            surface.influences.push(influences.drain(..));
        }
        let shares = || vertices().map(|vertex| vertex.map_or(0.0, |vertex| vertex.dq_weight.clamp(0.0, 1.0) as f32));
        if shares().any(|share| share > 0.0) && shares().any(|share| share < 1.0) {
            surface.dual_quaternion_share = shares().collect();
        }
    }
}

/// Two clusters may name one joint, and one cluster may list a vertex twice.
fn merge_repeats(influences: &mut Vec<Influence>) {
    influences.sort_by_key(|influence| influence.joint);
    influences.dedup_by(|later, earlier| {
        let repeats = later.joint == earlier.joint;
        earlier.weight += if repeats { later.weight } else { 0.0 };
        repeats
    });
}

/// A skeleton with no mesh may still state a bind pose, which becomes a skin that no node uses.
pub fn read_lone_bind_pose(file: &ufbx::Scene, index: &NodeIndex, scene: &mut RawScene) {
    if !scene.skins.is_empty() {
        return;
    }
    let poses = file.poses.into_iter().filter(|pose| pose.is_bind_pose).flat_map(|pose| &pose.bone_poses);
    let binds: BTreeMap<usize, DAffine3> = poses
        .filter_map(|pose| Some((index.of(&pose.bone_node)?, matrix(&pose.bone_to_world).inverse())))
        .filter(|(node, unbind)| scene.nodes[*node].is_joint && unbind.is_finite())
        .collect();
    if !binds.is_empty() {
        let (joints, inverse_binds) = binds.into_iter().unzip();
        scene.skins.push(Skin { joints, inverse_binds, ..Skin::default() });
    }
}
