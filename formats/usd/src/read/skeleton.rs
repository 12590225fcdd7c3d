//! Skeletons: their joints become nodes, at rest; their bind pose goes to the skins.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DVec3};
use rigline_scene::{Error, Node, Result, Skin};

use super::{Reader, properties::Dial, xform::Local};
use crate::stage::Prim;

pub struct Rig {
    /// Of the skeleton's prim.
    pub path: String,
    pub joints: Vec<Joint>,
    pub by_path: HashMap<String, usize>,
    /// From the space of the file's bind matrices to the world.
    pub bind_space: DAffine3,
}

pub struct Joint {
    pub node: usize,
    /// In the world.
    pub bind: Option<DAffine3>,
    /// The node is another joint's.
    pub is_alias: bool,
    /// Its bind matrix is more than a stand-in.
    is_bound: bool,
}

impl Reader<'_> {
    pub fn read_skeleton(&mut self, prim: &Prim) -> Result<()> {
        let record = &self.records[prim.index];
        let paths = prim.texts("joints");
        let by_path: HashMap<String, usize> = paths.iter().cloned().zip(0..).collect();
        let matrices = |name| Some(prim.value(name)?.matrices().collect::<Vec<_>>()).filter(|m| m.len() == paths.len());
        let (binds, rests) = (matrices("bindTransforms"), matrices("restTransforms"));
        if rests.is_none() && !paths.is_empty() {
            self.notes.add("a skeleton has no rest pose for its joints, so its bind pose is used", prim.name());
        }
        let bind_space = DAffine3::from_scale(DVec3::splat(record.bind_scale.unwrap_or(1.0)));
        let mut joints = Vec::<Joint>::new();
        for (index, path) in paths.iter().enumerate() {
            let parent = path.rmatch_indices('/').find_map(|(end, _)| by_path.get(&path[..end]).copied());
            if parent.is_some_and(|parent| parent > index) {
                return Err(Error::invalid(format!("in `{}`, joint `{path}` comes before its parent", prim.path)));
            }
            let about = record.joints.get(path).cloned().unwrap_or_default();
            let bind = binds.as_ref().map(|binds| bind_space * binds[index]);
            if let Some(parent) = parent.filter(|_| about.alias) {
                joints.push(Joint { node: joints[parent].node, bind, is_alias: true, is_bound: false });
                continue;
            }
            let from_bind = || Some(parent.and_then(|p| joints[p].bind).unwrap_or_default().inverse() * bind?);
            let local = Local::Matrix(rests.as_ref().map(|rests| rests[index]).or_else(from_bind).unwrap_or_default());
            let name = about.name.unwrap_or_else(|| path.rsplit('/').next().unwrap_or(path).to_owned());
            if local.is_sheared() {
                self.notes.add("shear in a joint's rest transform is dropped", &name);
            }
            let parent = parent.map(|parent| joints[parent].node).or(self.holders[prim.index]);
            let (rest, is_joint, properties) = (local.transform(), !about.plain, about.properties);
            let node = self.push_node(Node { name, parent, rest, is_joint, properties, ..Node::default() });
            joints.push(Joint { node, bind, is_alias: false, is_bound: record.unbound.binary_search(&index).is_err() });
        }
        self.dials.extend(record.curves.iter().filter_map(|(attribute, curve)| {
            let node = joints[*by_path.get(curve.joint.as_ref()?)?].node;
            let (path, attribute, name) = (prim.path.clone(), attribute.clone(), curve.name.clone());
            Some(Dial { path, attribute, node, name, component: curve.component })
        }));
        self.rig_of_prim.insert(prim.index, self.rigs.len());
        self.rigs.push(Rig { path: prim.path.clone(), joints, by_path, bind_space });
        Ok(())
    }

    /// Adds a skin with no mesh for the joints of a skeleton whose bind pose is not otherwise known.
    pub fn keep_bind_poses(&mut self) {
        let nodes = &self.scene.nodes;
        let mut world = Vec::<DAffine3>::with_capacity(nodes.len());
        for node in nodes {
            world.push(node.parent.map_or(DAffine3::IDENTITY, |parent| world[parent]) * node.rest.matrix());
        }
        let bound: HashSet<usize> = self.scene.skins.iter().flat_map(|skin| skin.joints.iter().copied()).collect();
        for rig in &self.rigs {
            let known = rig.joints.iter().filter(|joint| joint.is_bound);
            let binds: Vec<_> = known.filter_map(|joint| Some((joint.node, joint.bind?))).collect();
            let is_lost = |&(node, bind): &(usize, DAffine3)| {
                !bound.contains(&node) && !bind.abs_diff_eq(world[node], 1e-4 * (1.0 + bind.translation.length()))
            };
            let (joints, inverse_binds): (_, Vec<_>) = binds.iter().map(|(node, bind)| (*node, bind.inverse())).unzip();
            if binds.iter().any(is_lost) && inverse_binds.iter().all(DAffine3::is_finite) {
                self.scene.skins.push(Skin { joints, inverse_binds, ..Skin::default() });
            }
        }
    }
}
