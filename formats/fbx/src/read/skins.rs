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
    let is_linear = dual_quaternion_shares(deformer, mesh.num_vertices).iter().all(|&share| share <= 0.0);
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
        // Clusters list their vertices. A counting sort turns that round.
        let mut ends = vec![0; vertex_count];
        self.each_weight(vertex_count, |vertex, _| ends[vertex] += 1);
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut all = vec![Influence { joint: 0, weight: 0.0 }; total];
        self.each_weight(vertex_count, |vertex, influence| {
            all[ends[vertex]] = influence;
            ends[vertex] += 1;
        });
        let (mut start, mut influences) = (0, Vec::new());
        for end in ends {
            influences.extend_from_slice(&all[std::mem::replace(&mut start, end)..end]);
            merge_repeats(&mut influences);
            surface.influences.push(influences.drain(..));
        }
        let shares = dual_quaternion_shares(self.deformer, vertex_count);
        if shares.iter().any(|&share| share > 0.0) && shares.iter().any(|&share| share < 1.0) {
            surface.dual_quaternion_share = shares;
        }
    }

    fn each_weight(&self, vertex_count: usize, mut visit: impl FnMut(usize, Influence)) {
        for (cluster, joint) in self.deformer.clusters.iter().zip(&self.joints) {
            let Some(joint) = *joint else { continue };
            for (&vertex, &weight) in cluster.vertices.iter().zip(cluster.weights.iter()) {
                if (vertex as usize) < vertex_count {
                    visit(vertex as usize, Influence { joint, weight: weight as f32 });
                }
            }
        }
    }
}

/// One for each vertex.
fn dual_quaternion_shares(deformer: &ufbx::SkinDeformer, vertex_count: usize) -> Vec<f32> {
    let is_dual = deformer.skinning_method == ufbx::SkinningMethod::DualQuaternion;
    let mut shares = vec![f32::from(is_dual); vertex_count];
    for (&vertex, &share) in deformer.dq_vertices.iter().zip(deformer.dq_weights.iter()) {
        shares.get_mut(vertex as usize).into_iter().for_each(|slot| *slot = share.clamp(0.0, 1.0) as f32);
    }
    shares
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
