//! A body while joints are taken out of it, down to those that the model sees.

use glam::DVec3;
use rigline_anim::anatomy::Tree;

#[derive(Debug, Clone)]
pub struct Joint {
    pub name: String,
    pub label: String,
    pub rest: DVec3,
    pub is_skinned: bool,
    pub twin: Option<usize>,
}

/// A joint keeps its index when others go.
pub struct Outline {
    pub joints: Vec<Joint>,
    /// In the rig's order, unless a subset has set another. The root is first.
    pub alive: Vec<usize>,
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
}

impl Outline {
    pub fn new(joints: Vec<Joint>, tree: &Tree) -> Self {
        let children = (0..tree.len()).map(|joint| tree.children(joint).to_vec()).collect();
        Self { joints, alive: (0..tree.len()).collect(), parents: tree.parents().to_vec(), children }
    }

    pub fn parent(&self, joint: usize) -> Option<usize> {
        self.parents[joint]
    }

    pub fn children(&self, joint: usize) -> &[usize] {
        &self.children[joint]
    }

    /// From its parent. The root has none.
    pub fn bone(&self, joint: usize) -> DVec3 {
        self.parents[joint].map_or(DVec3::ZERO, |parent| self.joints[joint].rest - self.joints[parent].rest)
    }

    /// Its children then hang from its parent. The root can go only if it has one child.
    pub fn remove(&mut self, joint: usize) {
        let (parent, orphans) = (self.parents[joint].take(), std::mem::take(&mut self.children[joint]));
        orphans.iter().for_each(|&orphan| self.parents[orphan] = parent);
        if let Some(parent) = parent {
            self.children[parent].retain(|&child| child != joint);
            self.children[parent].extend(orphans);
        }
        self.alive.retain(|&other| other != joint);
    }

    /// The model's tree, and which joint each of its entries is: breadth first, larger limbs and then shorter bones
    /// before others.
    pub fn arrange(&self) -> (Tree, Vec<usize>) {
        let (tree, joints) = Tree::below(self.alive[0], &self.parents);
        let mut sizes = vec![0; self.joints.len()];
        joints.iter().zip(tree.sizes()).for_each(|(&joint, size)| sizes[joint] = size);
        let longest = joints.iter().map(|&joint| self.bone(joint).length()).fold(0.0, f64::max);
        let rank = |&joint: &usize| {
            // Mirrored bones tie, and rounding must not choose between them.
            let length = (self.bone(joint).length() / longest * 1e9).round() as u64;
            (std::cmp::Reverse(sizes[joint]), length, self.alive.iter().position(|&other| other == joint))
        };
        let mut ranked = self.alive.clone();
        ranked[1..].sort_by_cached_key(rank);
        let parent = |&joint: &usize| ranked.iter().position(|&other| Some(other) == self.parents[joint]);
        let (tree, order) = Tree::below(0, &ranked.iter().map(parent).collect::<Vec<_>>());
        (tree, order.into_iter().map(|index| ranked[index]).collect())
    }
}
