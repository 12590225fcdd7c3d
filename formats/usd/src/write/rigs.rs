//! Which nodes go into which skeleton, and how their meshes are bound.
//!
//! No prim can lie between two joints or hang from one, so every node there becomes a joint too. A skeleton has one
//! bind pose, so a joint that two skins bind differently gains an *alias*: a child in its place, with the other pose.

use std::collections::{BTreeSet, HashMap};

use glam::{DAffine3, DMat3, DVec3};
use rigline_scene::{Limit, Notes, Result, Scene, Skin, Transform};

use super::tree::was;

pub struct Rigs {
    pub list: Vec<Rig>,
    /// For each node in a skeleton, the rig and the joint.
    pub slots: Vec<Option<(usize, usize)>>,
    /// For each node whose mesh joints move.
    pub bindings: Vec<Option<Binding>>,
}

/// All the joints that hang from one prim.
pub struct Rig {
    /// The node of that prim.
    pub anchor: Option<usize>,
    /// Parents first.
    pub joints: Vec<Joint>,
    /// The scale that all the joints' bind matrices share, or else 1.
    pub bind_scale: f64,
}

#[derive(Clone, Copy)]
pub struct Joint {
    pub node: usize,
    pub parent: Option<usize>,
    pub is_alias: bool,
    /// Whether a skin gave it its bind matrix.
    pub is_bound: bool,
    pub bind: DAffine3,
}

#[derive(Clone)]
pub struct Binding {
    pub rig: usize,
    /// No joint is here twice.
    pub joints: Vec<usize>,
    /// For each joint of the skin, its place in `joints`.
    pub places: Vec<u32>,
    pub mesh_bind: DAffine3,
    /// The last of `joints` stands for the mesh's node, and moves the vertices that have no influences.
    pub has_own_joint: bool,
}

/// Whether a node's mesh has vertices that its skin moves, and whether it has some that it does not.
fn vertex_kinds(scene: &Scene, node: usize) -> (bool, bool) {
    let node = &scene.nodes[node];
    let surfaces = || node.mesh.iter().flat_map(|&mesh| &scene.meshes[mesh].surfaces);
    let any_skinned = node.skin.is_some() && surfaces().any(|surface| surface.influences.most() > 0);
    let any_loose = surfaces().any(|surface| {
        let is_loose =
            |&vertex: &u32| surface.influences.is_empty() || surface.influences.of(vertex as usize).is_empty();
        !any_skinned || surface.corners.iter().any(is_loose)
    });
    (any_skinned, any_loose)
}

impl Rigs {
    pub fn new(scene: &Scene, notes: &mut Notes) -> Result<Self> {
        let kinds: Vec<_> = (0..scene.nodes.len()).map(|node| vertex_kinds(scene, node)).collect();
        let is_member = members(scene, &kinds)?;
        let mut rigs = Self { list: Vec::new(), slots: vec![None; kinds.len()], bindings: vec![None; kinds.len()] };
        let mut by_anchor = HashMap::new();
        for &node in scene.order().iter().filter(|&&node| is_member[node]) {
            let anchor = scene.nodes[node].parent;
            let above = anchor.and_then(|parent| rigs.slots[parent]);
            let rig = above.map_or_else(|| *by_anchor.entry(anchor).or_insert_with(|| rigs.add(anchor)), |slot| slot.0);
            let joints = &mut rigs.list[rig].joints;
            rigs.slots[node] = Some((rig, joints.len()));
            let parent = above.map(|(_, joint)| joint);
            joints.push(Joint { node, parent, is_alias: false, is_bound: false, bind: DAffine3::IDENTITY });
            if !scene.nodes[node].is_joint {
                notes.add(
                    "nodes between or below joints become joints, as USD has no other place",
                    &scene.nodes[node].name,
                );
            }
        }
        // Only a skeleton can weight blend shapes, though it need have no joints.
        if rigs.list.is_empty() && scene.meshes.iter().any(|mesh| !mesh.shapes.is_empty()) {
            rigs.add(scene.nodes.iter().position(|node| was(node, "Skeleton")));
        }

        let skins: Vec<_> = scene.skins.iter().map(|skin| rigs.bind_skin(scene, skin, notes)).collect();
        let world = scene.world(&scene.rest_pose());
        rigs.list.iter_mut().for_each(|rig| rig.complete_bind_pose(scene, &world));
        for (node, &(any_skinned, any_loose)) in kinds.iter().enumerate() {
            let skinned = scene.nodes[node].skin.filter(|_| any_skinned).and_then(|skin| skins[skin].clone());
            rigs.bindings[node] = match rigs.slots[node].filter(|_| any_loose) {
                Some((rig, joint)) => Some(rigs.list[rig].bind_own_joint(rig, joint, skinned)),
                None => skinned,
            };
        }
        Ok(rigs)
    }

    fn add(&mut self, anchor: Option<usize>) -> usize {
        self.list.push(Rig { anchor, joints: Vec::new(), bind_scale: 1.0 });
        self.list.len() - 1
    }

    fn bind_skin(&mut self, scene: &Scene, skin: &Skin, notes: &mut Notes) -> Option<Binding> {
        let slots: Vec<(usize, usize)> = skin.joints.iter().filter_map(|&node| self.slots[node]).collect();
        let index = slots.first()?.0;
        let rig = &mut self.list[index];
        let bind = |(&(_, joint), unbind): (&(usize, usize), &DAffine3)| {
            // Rounding can give a flat matrix an inverse of finite numbers that mean nothing.
            let undoes = |bind: &DAffine3| {
                bind.is_finite() && (bind.matrix3 * unbind.matrix3).abs_diff_eq(DMat3::IDENTITY, 1e-3)
            };
            let bind = Some(unbind.inverse()).filter(undoes).unwrap_or_else(|| {
                notes.add(
                    "a bind matrix with no inverse becomes the identity",
                    &scene.nodes[rig.joints[joint].node].name,
                );
                DAffine3::IDENTITY
            });
            (joint, bind)
        };
        let binds: Vec<_> = slots.iter().zip(&skin.inverse_binds).map(bind).collect();
        let reach = binds.iter().map(|(_, bind)| bind.translation.length()).fold(1e-3, f64::max);
        let shift = rig.shift(&binds, reach);

        let (mut joints, mut places, mut by_joint) = (Vec::new(), Vec::new(), HashMap::new());
        for (mut joint, bind) in binds {
            let known = &mut rig.joints[joint];
            if !known.is_bound {
                (known.is_bound, known.bind) = (true, shift * bind);
            } else if !is_same(known.bind, shift * bind, reach) {
                notes.add(
                    "a joint with several bind poses gains a helper for each other",
                    &scene.nodes[known.node].name,
                );
                joint = rig.add_alias(joint, shift * bind);
            }
            places.push(*by_joint.entry(joint).or_insert_with(|| {
                joints.push(joint);
                joints.len() as u32 - 1
            }));
        }
        Some(Binding { rig: index, joints, places, mesh_bind: shift * skin.mesh_bind, has_own_joint: false })
    }
}

impl Rig {
    /// What takes a skin's bind pose to the rig's. glTF folds each mesh's own bind matrix into those of its joints.
    fn shift(&self, binds: &[(usize, DAffine3)], reach: f64) -> DAffine3 {
        let known = || binds.iter().filter(|(joint, _)| self.joints[*joint].is_bound);
        let fit = |shift: &DAffine3| known().filter(|(j, b)| is_same(self.joints[*j].bind, *shift * *b, reach)).count();
        let by_first = known().next().map(|(joint, bind)| self.joints[*joint].bind * bind.inverse());
        by_first.into_iter().chain([DAffine3::IDENTITY]).max_by_key(fit).unwrap_or_default()
    }

    fn add_alias(&mut self, joint: usize, bind: DAffine3) -> usize {
        self.joints.push(Joint { parent: Some(joint), is_alias: true, is_bound: true, bind, ..self.joints[joint] });
        self.joints.len() - 1
    }

    /// A joint that no skin has stands to its parent as it does at rest. Its scale is the rig's, which has an inverse.
    fn complete_bind_pose(&mut self, scene: &Scene, world: &[DAffine3]) {
        let scale_of = |matrix: DAffine3| Transform::from_matrix(matrix).scale;
        let scales: Vec<DVec3> = self.joints.iter().filter(|j| j.is_bound).map(|j| scale_of(j.bind)).collect();
        let usual = scales.first().copied().or(self.joints.first().map(|joint| scale_of(world[joint.node])));
        let usual = usual.map_or(1.0, |scale| scale.y);
        let is_shared = scales.iter().all(|scale| scale.abs_diff_eq(DVec3::splat(usual), usual * 1e-3));
        if is_shared && usual > 1e-9 && (usual - 1.0).abs() > 1e-4 {
            self.bind_scale = usual;
        }
        for index in 0..self.joints.len() {
            let Joint { node, parent, is_bound: false, .. } = self.joints[index] else { continue };
            let place = parent.map_or(world[node], |parent| self.joints[parent].bind * scene.nodes[node].rest.matrix());
            let scale = DVec3::splat(self.bind_scale);
            self.joints[index].bind = Transform { scale, ..Transform::from_matrix(place) }.matrix();
        }
    }

    fn bind_own_joint(&mut self, rig: usize, joint: usize, skinned: Option<Binding>) -> Binding {
        let Some(mut binding) = skinned else {
            let mesh_bind = self.joints[joint].bind;
            return Binding { rig, joints: vec![joint], places: Vec::new(), mesh_bind, has_own_joint: true };
        };
        binding.joints.push(self.add_alias(joint, binding.mesh_bind));
        Binding { has_own_joint: true, ..binding }
    }
}

/// To within the rounding of single precision. `reach` is the size of the skeleton.
fn is_same(a: DAffine3, b: DAffine3, reach: f64) -> bool {
    let size = a.matrix3.x_axis.length().max(a.matrix3.y_axis.length()).max(a.matrix3.z_axis.length());
    a.matrix3.abs_diff_eq(b.matrix3, 2e-5 * size) && a.translation.abs_diff_eq(b.translation, 2e-5 * reach)
}

/// Whether each node goes into a skeleton. The nodes that move one mesh must all be in the same.
fn members(scene: &Scene, vertex_kinds: &[(bool, bool)]) -> Result<Vec<bool>> {
    let mut depths = vec![0; scene.nodes.len()];
    for &node in scene.order() {
        depths[node] = scene.nodes[node].parent.map_or(1, |parent| depths[parent] + 1);
    }
    Limit::USD_DEPTH.check(depths.iter().max().map_or(0.0, |&depth| depth.into()), "its hierarchy has")?;
    let mut groups: Vec<Vec<usize>> = scene.skins.iter().map(|skin| skin.joints.clone()).collect();
    for (index, node) in scene.nodes.iter().enumerate().filter(|(index, _)| vertex_kinds[*index] == (true, true)) {
        node.skin.into_iter().for_each(|skin| groups[skin].push(index));
    }
    let mut is_member: Vec<bool> = scene.nodes.iter().map(|node| node.is_joint).collect();
    for group in groups {
        group.iter().for_each(|&node| is_member[node] = true);
        // The deepest parent climbs until all have met, and each node that it leaves joins the skeleton.
        let parent = |node: usize| (depths[node] - 1, scene.nodes[node].parent);
        let mut parents: BTreeSet<_> = group.into_iter().map(parent).collect();
        while parents.len() > 1
            && let Some((_, Some(node))) = parents.pop_last()
        {
            is_member[node] = true;
            parents.insert(parent(node));
        }
    }
    for &node in scene.order() {
        is_member[node] |= scene.nodes[node].parent.is_some_and(|parent| is_member[parent]);
    }
    Ok(is_member)
}
