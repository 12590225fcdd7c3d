//! The joints of a scene, as trees of their own.

use std::collections::HashMap;

use glam::DAffine3;

use crate::Scene;

/// Joints that belong together, parents first. It has several roots where one skin spans several trees.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Skeleton {
    pub joints: Vec<Joint>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Joint {
    pub node: usize,
    /// The nearest joint above, as an index into the skeleton. Other nodes may lie between the two.
    pub parent: Option<usize>,
    /// The world matrix when no clip plays.
    pub rest: DAffine3,
    /// The world matrix at which the first skin that has this joint was bound.
    pub bind: Option<DAffine3>,
}

impl Scene {
    /// In the order of their first joints.
    pub fn skeletons(&self) -> Vec<Skeleton> {
        let rest = self.world(&self.rest_pose());
        let mut above = vec![None; self.nodes.len()];
        for &node in self.order() {
            above[node] = self.nodes[node].parent.and_then(|p| if self.nodes[p].is_joint { Some(p) } else { above[p] });
        }
        let mut groups = Groups((0..self.nodes.len()).collect());
        let joints = || self.order().iter().copied().filter(|&node| self.nodes[node].is_joint);
        joints().filter_map(|joint| Some((joint, above[joint]?))).for_each(|(a, b)| groups.join(a, b));
        let mut binds = vec![None; self.nodes.len()];
        for skin in self.skins.iter().rev() {
            for (&joint, unbind) in skin.joints.iter().zip(&skin.inverse_binds) {
                groups.join(joint, skin.joints[0]);
                binds[joint] = Some(unbind.inverse()).filter(DAffine3::is_finite).or(binds[joint]);
            }
        }

        let (mut skeletons, mut of_group) = (Vec::<Skeleton>::new(), HashMap::new());
        let mut slots = vec![0; self.nodes.len()];
        for node in joints() {
            let index = *of_group.entry(groups.find(node)).or_insert_with(|| {
                skeletons.push(Skeleton::default());
                skeletons.len() - 1
            });
            let joints = &mut skeletons[index].joints;
            slots[node] = joints.len();
            joints.push(Joint { node, parent: above[node].map(|p| slots[p]), rest: rest[node], bind: binds[node] });
        }
        skeletons
    }
}

/// Disjoint sets of nodes: each points to another of its set, and one to itself.
struct Groups(Vec<usize>);

impl Groups {
    fn find(&mut self, mut node: usize) -> usize {
        while self.0[node] != node {
            self.0[node] = self.0[self.0[node]];
            node = self.0[node];
        }
        node
    }

    fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a] = b;
    }
}
