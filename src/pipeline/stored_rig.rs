//! The nodes that a clip was made for, and whether an asset still has them.

use std::collections::HashMap;

use glam::{DAffine3, DVec3};
use rigline_anim::anatomy;
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Scene};
use serde::{Deserialize, Serialize};

use super::{
    Digest,
    store::{Store, StoreFolder},
    version::VERSION,
};
use crate::asset::DEFAULT_TOLERANCE;

/// Parents come first.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredRig(pub Vec<StoredNode>);

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct StoredNode {
    pub name: String,
    /// Which of its parent's children of this name it is.
    #[serde(default, skip_serializing_if = "is_zero")]
    twin: usize,
    parent: Option<usize>,
    is_joint: bool,
    /// The world matrix, by columns.
    rest: [f64; 12],
    /// The blend shapes of its mesh.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub shapes: Vec<String>,
}

#[derive(Serialize, Deserialize)]
struct RigFile {
    version: u64,
    rig: StoredRig,
}

impl StoredRig {
    /// Gives its name in the store.
    pub fn keep(self, store: &Store) -> Result<Digest> {
        store.keep(StoreFolder::Rigs, &RigFile { version: VERSION, rig: self })
    }

    pub fn kept(store: &Store, name: Digest) -> Result<Self> {
        let lost = Error::new("this file is missing or damaged", "remove the folder .rigline/results, and run again");
        let file: Option<RigFile> = store.read(StoreFolder::Rigs, name)?;
        file.map(|file| file.rig).ok_or_else(|| lost.in_file(&store.file(StoreFolder::Rigs, name)))
    }

    /// Every node, as [`Scene::order`] lists them.
    pub fn of(scene: &Scene) -> Self {
        Self::of_nodes(scene, &vec![true; scene.nodes.len()]).0
    }

    /// The joints, what the clip moves, and the nodes above those. Also gives each node's place among them.
    pub fn for_clip(scene: &Scene, clip: &Clip) -> (Self, Vec<usize>) {
        let mut is_needed: Vec<bool> = scene.nodes.iter().map(|node| node.is_joint).collect();
        clip.tracks.iter().for_each(|track| is_needed[track.node] = true);
        for &node in scene.order().iter().rev() {
            if let Some(parent) = scene.nodes[node].parent {
                is_needed[parent] |= is_needed[node];
            }
        }
        Self::of_nodes(scene, &is_needed)
    }

    fn of_nodes(scene: &Scene, is_needed: &[bool]) -> (Self, Vec<usize>) {
        let world = scene.world(&scene.rest_pose());
        let (mut bones, mut places, mut twins) = (Vec::new(), vec![0; scene.nodes.len()], HashMap::new());
        for &index in scene.order() {
            let node = &scene.nodes[index];
            let twin = *twins.entry((node.parent, &node.name)).and_modify(|seen| *seen += 1).or_insert(0);
            if is_needed[index] {
                places[index] = bones.len();
                let shapes = node.mesh.iter().flat_map(|mesh| &scene.meshes[*mesh].shapes);
                bones.push(StoredNode {
                    name: node.name.clone(),
                    twin,
                    parent: node.parent.map(|parent| places[parent]),
                    is_joint: node.is_joint,
                    rest: world[index].to_cols_array(),
                    shapes: shapes.map(|shape| shape.name.clone()).collect(),
                });
            }
        }
        (Self(bones), places)
    }

    /// Each bone's place in `current`, or else how the skeleton has changed beyond the tolerance of an export.
    pub fn find_in(&self, current: &Self) -> Result<Vec<usize>, String> {
        let by_path: HashMap<Digest, usize> = current.paths().into_iter().zip(0..).collect();
        let size = anatomy::size(self.0.iter().map(|bone| bone.matrix().translation));
        let mut places = Vec::new();
        let mut is_matched = vec![false; current.0.len()];
        for (bone, path) in self.0.iter().zip(self.paths()) {
            let place = *by_path.get(&path).ok_or_else(|| format!("`{}` is gone or has another parent", bone.name))?;
            if !rests_alike(bone.matrix(), current.0[place].matrix(), size) {
                return Err(format!("`{}` has another rest pose", bone.name));
            }
            places.push(place);
            is_matched[place] = true;
        }
        match current.0.iter().zip(is_matched).find(|(bone, is_matched)| bone.is_joint && !is_matched) {
            Some((bone, _)) => Err(format!("`{}` is a new joint", bone.name)),
            None => Ok(places),
        }
    }

    /// Names a bone by its line of ancestors, whatever order a file lists them in.
    pub fn paths(&self) -> Vec<Digest> {
        let mut paths: Vec<Digest> = Vec::new();
        for bone in &self.0 {
            paths.push(Digest::of(&(bone.parent.and_then(|parent| paths.get(parent)), &bone.name, bone.twin)));
        }
        paths
    }
}

impl StoredNode {
    fn matrix(&self) -> DAffine3 {
        DAffine3::from_cols_array(&self.rest)
    }
}

fn rests_alike(a: DAffine3, b: DAffine3, size: f64) -> bool {
    // A micrometre at least, for a rig that is a single point.
    let is_near = |a: DVec3, b: DVec3, length: f64| a.distance(b) <= (DEFAULT_TOLERANCE * length).max(1e-6);
    let is_turned_alike = |axis| is_near(a.matrix3.col(axis), b.matrix3.col(axis), a.matrix3.col(axis).length());
    is_near(a.translation, b.translation, size) && (0..3).all(is_turned_alike)
}

fn is_zero(number: &usize) -> bool {
    *number == 0
}
