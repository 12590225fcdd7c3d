//! The authors' changes to a skeleton, which teach the network that one motion has many rigs.

use glam::{DMat3, DVec3};
use rand::{Rng, seq::index::sample_weighted};
use rand_distr::{StandardNormal, UnitSphere};
use rigline_anim::anatomy::Tree;

use crate::unimate::{
    data::{
        Frame, Skeleton,
        features::{self, POSITION, VELOCITY},
    },
    text::Vector,
};

/// A clip on a skeleton that may be changed.
#[derive(Clone)]
pub struct Motion {
    pub skeleton: Skeleton,
    pub names: Vec<Vector>,
    pub frames: Vec<Frame>,
}

impl Motion {
    /// Makes one of four changes, or none, with equal odds.
    pub fn vary(&mut self, rng: &mut impl Rng) {
        let tree = self.skeleton.tree.clone();
        let with_children =
            |count: usize| (1..tree.len()).filter(|&j| tree.children(j).len() == count).collect::<Vec<_>>();
        match rng.random_range(0..5) {
            0 => {
                let joint = rng.random_range(1..tree.len());
                let radius = rng.sample_iter(StandardNormal).map(|x: f64| 0.5 * x.abs()).find(|&radius| radius <= 1.0);
                let point = DVec3::from_array(rng.sample(UnitSphere)) * radius.unwrap_or(0.0);
                self.insert(joint, rng.random_range(0.3..0.7), point);
                // The authors leave a copy of the parent's rotation here, which then applies twice.
                let unturned = features::row(DVec3::ZERO, DMat3::IDENTITY, DVec3::ZERO);
                self.frames.iter_mut().for_each(|frame| frame[joint + 1] = unturned);
            }
            1 => {
                let leaves = with_children(0);
                let count = (leaves.len() as f64 * rng.random_range(0.05..0.15)).round().min(3.0);
                self.short_bones(&leaves, count as usize, rng).into_iter().for_each(|leaf| self.remove(leaf));
            }
            2 => {
                let links = with_children(1);
                let count = (links.len() as f64 * rng.random_range(0.1..0.3)).max(1.0);
                self.short_bones(&links, count as usize, rng).into_iter().for_each(|link| self.remove(link));
            }
            3 => self.stretch(|_| rng.random_range(0.9..1.1)),
            _ => return,
        }
        self.redo_positions();
        self.redo_velocities();
    }

    /// Puts a joint on the bone that leads to `joint`, at `share` of its length and off it by `point`.
    pub(super) fn insert(&mut self, joint: usize, share: f64, point: DVec3) {
        let (bone, parent) = (self.skeleton.offsets[joint], self.skeleton.tree.parent(joint).unwrap_or(0));
        let along = bone.normalize_or_zero();
        let across = along.cross(if along.y.abs() > 0.9 { DVec3::X } else { DVec3::Y }).normalize_or_zero();
        let offset =
            share * bone + bone.length() * (DMat3::from_cols(along, across / 2.0, along.cross(across) / 2.0) * point);
        self.skeleton.offsets.splice(joint..=joint, [offset, bone - offset]);
        self.names
            .insert(joint, self.names[parent].iter().zip(&self.names[joint]).map(|(a, b)| (a + b) / 2.0).collect());
        for frame in &mut self.frames {
            frame.insert(joint, frame[joint]);
            frame[joint][VELOCITY..].fill(0.0);
        }
        let shifted = |parent: &Option<usize>| parent.map(|parent| parent + usize::from(parent >= joint));
        let mut parents: Vec<_> = self.skeleton.tree.parents().iter().map(shifted).collect();
        parents.insert(joint + 1, Some(joint));
        self.set_parents(parents);
    }

    /// Takes out a leaf, or a joint whose one child then spans both bones.
    pub(super) fn remove(&mut self, joint: usize) {
        let mut parents = self.skeleton.tree.parents().to_vec();
        if let Some(&child) = self.skeleton.tree.children(joint).first() {
            parents[child] = parents[joint];
            self.skeleton.offsets[child] = self.skeleton.offsets[child] + self.skeleton.offsets[joint];
            for frame in &mut self.frames {
                let removed = frame[joint];
                frame[child][..VELOCITY].copy_from_slice(&removed[..VELOCITY]);
            }
        }
        parents.remove(joint);
        self.skeleton.offsets.remove(joint);
        self.names.remove(joint);
        self.frames.iter_mut().for_each(|frame| _ = frame.remove(joint));
        self.set_parents(parents.into_iter().map(|parent| parent.map(|parent| parent - usize::from(parent > joint))));
    }

    pub(super) fn stretch(&mut self, mut factor: impl FnMut(usize) -> f64) {
        self.skeleton.offsets.iter_mut().enumerate().skip(1).for_each(|(joint, offset)| *offset *= factor(joint));
    }

    pub(super) fn redo_positions(&mut self) {
        let poses = features::decode(&self.skeleton, &self.frames);
        for (frame, pose) in self.frames.iter_mut().zip(poses) {
            let (facing, ground) = (features::rotation(&frame[0]), pose.positions[0].with_y(0.0));
            for (row, &position) in frame.iter_mut().zip(&pose.positions).skip(1) {
                (facing * (position - ground)).write_to_slice(&mut row[POSITION..]);
            }
        }
    }

    /// The last frame has no next one, and takes the velocities of the one before.
    fn redo_velocities(&mut self) {
        let poses = features::decode(&self.skeleton, &self.frames);
        for frame in 0..poses.len() {
            let next = (frame + 1).min(poses.len() - 1);
            let (facing, from, to) =
                (features::rotation(&self.frames[next][0]), &poses[next.saturating_sub(1)], &poses[next]);
            for (joint, row) in self.frames[frame].iter_mut().enumerate().skip(1) {
                (facing * (to.positions[joint] - from.positions[joint])).write_to_slice(&mut row[VELOCITY..]);
            }
        }
    }

    /// Draws from `joints`, favouring those with short bones. The highest comes first, so they can be removed in turn.
    fn short_bones(&self, joints: &[usize], count: usize, rng: &mut impl Rng) -> Vec<usize> {
        let weight = |index: usize| self.skeleton.offsets[joints[index]].length().max(1e-8).sqrt().recip();
        let drawn = sample_weighted(rng, joints.len(), weight, count.min(joints.len()));
        let mut drawn: Vec<usize> = drawn.into_iter().flatten().map(|index| joints[index]).collect();
        drawn.sort_by(|a, b| b.cmp(a));
        drawn
    }

    fn set_parents(&mut self, parents: impl IntoIterator<Item = Option<usize>>) {
        self.skeleton.tree = Tree::default();
        parents.into_iter().for_each(|parent| _ = self.skeleton.tree.push(parent));
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn an_added_joint_changes_no_other_and_velocities_follow_the_new_skeleton() {
        let (tree, _) = Tree::below(0, &[None, Some(0), Some(0), Some(1), Some(2), Some(3)]);
        let skeleton = Skeleton { tree, offsets: (0..6).map(|j| DVec3::new(0.1 * f64::from(j), 0.3, 0.1)).collect() };
        let pose = |frame: usize| {
            let turns = (1..7).map(|joint| DQuat::from_rotation_z(0.1 * (frame * joint) as f64));
            skeleton.pose(DVec3::Z * frame as f64, turns.collect())
        };
        let (frames, _) = features::encode(&skeleton, &[0, 1, 2, 3].map(pose), &[0.0, 0.2, 0.4, 0.6]);
        let before = features::decode(&skeleton, &frames);
        let mut sizes = std::collections::BTreeSet::new();
        for seed in 0..40 {
            let mut motion = Motion { skeleton: skeleton.clone(), names: vec![vec![0.0]; 6], frames: frames.clone() };
            motion.vary(&mut ChaCha8Rng::seed_from_u64(seed));
            let after = features::decode(&motion.skeleton, &motion.frames);
            sizes.insert(motion.names.len());
            let is_there = |old: &DVec3| after[2].positions.iter().any(|new| new.distance(*old) < 1e-9);
            assert!(motion.names.len() < 7 || before[2].positions.iter().all(is_there));
            let (again, _) = features::encode(&motion.skeleton, &after, &[0.0, 0.2, 0.4]);
            for (ours, expected) in motion.frames[1].iter().zip(&again[1]) {
                assert!(features::vector(ours, VELOCITY).distance(features::vector(expected, VELOCITY)) < 1e-9);
            }
        }
        assert_eq!(Vec::from_iter(sizes), [5, 6, 7]);
    }
}
