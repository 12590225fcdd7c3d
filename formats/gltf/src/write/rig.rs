//! Skins, and the helper nodes that glTF's rules for them call for.

use std::collections::{BTreeSet, HashSet};

use glam::{DAffine3, DMat4};
use rigline_scene::{Format, Joint, Scene, Skin, Skinning};

use super::{
    Put, Writer,
    buffer::Role,
    element,
    weights::{Coverage, coverage},
};
use crate::{
    array::Array,
    json::Object,
    kept,
    vrm::{self, Vrm, VrmKind},
};

/// How a mesh has to be written for one of its nodes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Binding {
    /// Goes into the vertices, as glTF binds meshes in world space.
    pub bake: DAffine3,
    pub has_weights: bool,
    /// The joint that carries the vertices that have none.
    pub fallback: u32,
}

pub struct Rig {
    pub skins: Vec<Object>,
    /// The names of the nodes that follow the scene's own. None has a transform.
    pub helpers: Vec<String>,
    /// Of the scene's nodes and then of the helpers.
    pub parents: Vec<Option<usize>>,
    /// For each of the scene's nodes, its skin if it has one that moves anything.
    pub uses: Vec<Option<(usize, Binding)>>,
    /// For each mesh, how it is written where no skin moves it.
    pub unskinned: Vec<Binding>,
}

/// A skin as it will be written.
#[derive(Default)]
struct Draft<'a> {
    source: Option<&'a Skin>,
    joints: Vec<usize>,
    inverse_binds: Vec<DAffine3>,
    bake: DAffine3,
}

impl Draft<'_> {
    fn push(&mut self, joint: usize, inverse_bind: DAffine3) {
        self.joints.push(joint);
        self.inverse_binds.push(inverse_bind);
    }

    /// What was kept of the skin, if its joints are still those of the source.
    fn unchanged(&self) -> Option<&kept::Skin> {
        self.source?.remainder.get::<kept::Skin>().filter(|kept| kept.joints == self.joints)
    }
}

impl Rig {
    pub fn new(writer: &mut Writer) -> Self {
        let scene = writer.scene;
        let coverages: Vec<_> = scene.meshes.iter().map(coverage).collect();
        let keeps_weights = |coverage| scene.source.format == Some(Format::Gltf) && coverage == &Coverage::All;
        let mut rig = Self {
            skins: Vec::new(),
            helpers: Vec::new(),
            parents: scene.nodes.iter().map(|node| node.parent).collect(),
            uses: vec![None; scene.nodes.len()],
            unskinned: coverages.iter().map(|c| Binding { has_weights: keeps_weights(c), ..<_>::default() }).collect(),
        };
        let (mut drafts, mut places) = (Vec::new(), Vec::new());
        for skin in &scene.skins {
            places.push(drafts.len());
            drafts.extend((!skin.joints.is_empty()).then(|| rig.draft(scene, skin)));
            if skin.skinning == Skinning::DualQuaternion {
                writer.notes.add("dual-quaternion skinning becomes linear: glTF has no other kind", &skin.name);
            }
        }
        let keeps_bone_map = writer.is_intact || Vrm::of(scene).is_some_and(|vrm| vrm.kind == VrmKind::Animation);
        let mapped = if keeps_bone_map { vrm::joints(scene) } else { BTreeSet::new() };
        adopt_loose_joints(scene, &mapped, &mut drafts);
        for (index, node) in scene.nodes.iter().enumerate() {
            let Some((skin, mesh)) = node.skin.zip(node.mesh).filter(|(_, m)| coverages[*m] != Coverage::None) else {
                continue;
            };
            let draft = &mut drafts[places[skin]];
            let mut binding = Binding { bake: draft.bake, has_weights: true, fallback: 0 };
            if coverages[mesh] == Coverage::Some {
                binding.fallback = draft.joints.len() as u32;
                draft.push(rig.add_helper(format!("{}_unweighted", node.name), Some(index)), draft.bake.inverse());
                writer
                    .notes
                    .add("vertices without skin weights are bound to an added joint: glTF needs one", &node.name);
            }
            rig.uses[index] = Some((places[skin], binding));
        }
        rig.join_trees(scene, &drafts);
        rig.skins = drafts.iter().map(|draft| write(writer, draft)).collect();
        rig
    }

    fn add_helper(&mut self, name: String, parent: Option<usize>) -> usize {
        self.helpers.push(name);
        self.parents.push(parent);
        self.parents.len() - 1
    }

    fn draft<'a>(&mut self, scene: &Scene, skin: &'a Skin) -> Draft<'a> {
        let can_bake = skin.mesh_bind.inverse().is_finite();
        let bake = if can_bake { skin.mesh_bind } else { DAffine3::IDENTITY };
        let (mut draft, mut seen) = (Draft { source: Some(skin), bake, ..Draft::default() }, HashSet::new());
        for (&joint, &unbind) in skin.joints.iter().zip(&skin.inverse_binds) {
            // A skin may list a node only once.
            let name = || format!("{}_again", scene.nodes[joint].name);
            let joint = if seen.insert(joint) { joint } else { self.add_helper(name(), Some(joint)) };
            draft.push(joint, if can_bake { unbind } else { unbind * skin.mesh_bind });
        }
        draft
    }

    /// The joints of a skin must have a common root, so trees that share a skin are put under one.
    fn join_trees(&mut self, scene: &Scene, drafts: &[Draft]) {
        let mut tops: Vec<usize> = (0..self.parents.len()).collect();
        for node in scene.order().iter().copied().chain(scene.nodes.len()..self.parents.len()) {
            tops[node] = self.parents[node].map_or(node, |parent| tops[parent]);
        }
        let is_split = |draft: &&Draft| draft.joints.iter().any(|&joint| tops[joint] != tops[draft.joints[0]]);
        let mut root = None;
        // The hierarchy of a glTF source stays as it is, even so.
        for &joint in drafts.iter().filter(|d| d.unchanged().is_none()).filter(is_split).flat_map(|d| &d.joints) {
            let root = *root.get_or_insert_with(|| self.add_helper("SkeletonRoot".to_owned(), None));
            self.parents[tops[joint]] = Some(root);
        }
    }
}

/// Only a skin or a VRM bone map marks a node as a joint. So each joint that has no skin and is not `mapped` joins its
/// skeleton's skin, or a new one.
fn adopt_loose_joints(scene: &Scene, mapped: &BTreeSet<usize>, drafts: &mut Vec<Draft>) {
    let mut hosts = vec![None; scene.nodes.len()];
    for (index, draft) in drafts.iter().enumerate().rev() {
        draft.joints.iter().filter(|&&joint| joint < scene.nodes.len()).for_each(|&joint| hosts[joint] = Some(index));
    }
    let is_loose = |joint: &Joint| hosts[joint.node].is_none() && !mapped.contains(&joint.node);
    for skeleton in scene.skeletons().into_iter().filter(|skeleton| skeleton.joints.iter().any(is_loose)) {
        let host = skeleton.joints.iter().find_map(|joint| hosts[joint.node]).unwrap_or_else(|| {
            drafts.push(Draft::default());
            drafts.len() - 1
        });
        // For each joint, what takes it from its rest pose to its bind pose. A loose joint moves as its parent does.
        let mut moves: Vec<DAffine3> = Vec::with_capacity(skeleton.joints.len());
        for joint in &skeleton.joints {
            let own = joint.bind.map(|bind| bind * joint.rest.inverse()).filter(DAffine3::is_finite);
            let to_bind = own.or(joint.parent.map(|parent| moves[parent])).unwrap_or_default();
            moves.push(to_bind);
            if is_loose(joint) {
                let unbind = Some((to_bind * joint.rest).inverse()).filter(DAffine3::is_finite);
                drafts[host].push(joint.node, unbind.unwrap_or_default());
            }
        }
    }
}

fn write(writer: &mut Writer, draft: &Draft) -> Object {
    let kept = draft.source.and_then(|skin| skin.remainder.get::<kept::Skin>());
    let described = draft.source.map(|skin| element(kept.map(|kept| &kept.json), &skin.name, &skin.properties));
    let mut object = described.unwrap_or_default();
    let numbers: Vec<_> = draft.inverse_binds.iter().flat_map(|&m| DMat4::from(m).as_mat4().to_cols_array()).collect();
    let matrices = Array::from_floats(16, &numbers).labelled(kept.and_then(|kept| kept.label.as_deref()));
    object.put("joints", draft.joints.clone());
    object.put("inverseBindMatrices", writer.buffer.add(matrices, Role::Other));
    let has_nodes = writer.scene.nodes.len() >= writer.kept.counts.nodes;
    object.put_some("skeleton", draft.unchanged().and_then(|kept| kept.skeleton).filter(|_| has_nodes));
    object
}
