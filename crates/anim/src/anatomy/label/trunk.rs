//! Hips, spine, neck, head, tail and face.

use super::{Labeller, limbs::Branch};
use crate::anatomy::{LimbKind, Role, Side, lexicon::Word};

pub struct Trunk {
    pub hips: usize,
    pub head: Option<usize>,
    /// The head is above the hips rather than before them.
    pub is_upright: bool,
}

impl Labeller<'_> {
    pub fn label_trunk(&mut self, branches: &[Branch]) -> Trunk {
        let front = self.front_end();
        let rear_legs = self.rear_legs(branches);
        let hips = self.find_hips(front, &rear_legs);
        let path = self.path(hips, front);
        // Where on the path the largest limbs besides the rear legs hang.
        let others = branches.iter().filter(|branch| !rear_legs.contains(&branch.top));
        let forks = others.filter_map(|branch| Some((branch, path.iter().rposition(|&j| self.holds(j, branch.top))?)));
        let chest = forks.max_by(|a, b| a.0.weight().total_cmp(&b.0.weight())).map(|(_, place)| place);
        let head = self.find_head(&path, chest);

        let back = &path[..head.unwrap_or(path.len())];
        let named_neck = back.iter().position(|&joint| self.says(joint, &[Word::Neck]));
        let unnamed_last = back.len().checked_sub(1).filter(|&last| last > 0 && !self.name(back[last]).is_telling());
        let neck = named_neck.or(chest.map(|chest| chest + 1)).or(unnamed_last).unwrap_or(back.len()).min(back.len());
        let head = head.map(|place| path[place]);
        self.roles[hips] = Role::Hips;
        for above in self.tree.lineage(hips).skip(1).collect::<Vec<_>>() {
            self.roles[above] = Role::Root;
        }
        self.assign(back[..neck].iter().copied(), Role::Spine);
        self.assign(back[neck..].iter().copied(), Role::Neck);
        self.assign(head, Role::Head);
        for leg in rear_legs {
            let between = self.path(hips, leg).into_iter().filter(|&joint| self.sides[joint] == Side::Middle);
            self.assign(between.collect::<Vec<_>>(), Role::Pelvis(Side::Middle));
        }
        self.label_tail(hips, head);
        let rise = (self.at(head.unwrap_or(front)) - self.at(hips)).normalize_or_zero().y;
        Trunk { hips, head, is_upright: !self.has_geometry() || rise > 0.75 }
    }

    fn holds(&self, top: usize, joint: usize) -> bool {
        self.tree.is_under(joint, top)
    }

    fn middle_bones(&self) -> impl Iterator<Item = usize> {
        self.all().filter(|&joint| self.sides[joint] == Side::Middle && self.is_bone(joint))
    }

    /// The head, or else the joint on the midline that is farthest up and forward.
    fn front_end(&self) -> usize {
        if let Some(head) = self.middle_bones().find(|&joint| self.says(joint, &[Word::Head])) {
            return head;
        }
        let neck = self.middle_bones().find(|&joint| self.says(joint, &[Word::Neck])).unwrap_or(0);
        let reach = |&joint: &usize| match self.has_geometry() {
            true => self.far_end(joint).y + self.far_end(joint).z,
            false => self.tree.depth(joint) as f64,
        };
        let ends = self.middle_bones().filter(|&joint| self.holds(neck, joint) && !self.says(joint, &[Word::Tail]));
        let best = ends.max_by(|a, b| reach(a).total_cmp(&reach(b))).unwrap_or(0);
        // A muzzle may point down.
        let onward = |&joint: &usize| match self.tree.children(joint) {
            &[only] if self.is_bone(only) && self.at(only).z > self.at(joint).z => Some(only),
            _ => None,
        };
        std::iter::successors(Some(best), onward).last().unwrap_or(best)
    }

    /// Where the rear legs and the way to the head part.
    fn find_hips(&self, front: usize, rear_legs: &[usize]) -> usize {
        if rear_legs.is_empty() {
            let named = self.tree.lineage(front).filter(|&joint| self.says(joint, &[Word::Hips])).last();
            return named.unwrap_or(0);
        }
        let fork = self.tree.lineage(front).find(|&joint| rear_legs.iter().all(|&leg| self.holds(joint, leg)));
        let fork = fork.unwrap_or(0);
        // 3ds Max can hang the thighs from the first spine joint.
        let named = self.tree.parent(fork).filter(|&parent| self.says(parent, &[Word::Hips]));
        named.filter(|_| self.says(fork, &[Word::Spine])).unwrap_or(fork)
    }

    /// The head's place on the path from the hips. Unnamed, it is where the face branches off, or else the last bone.
    fn find_head(&self, path: &[usize], chest: Option<usize>) -> Option<usize> {
        let last = path.len().checked_sub(1)?;
        if self.says(path[last], &[Word::Head]) {
            return Some(last);
        }
        let first = chest.map_or(last.saturating_sub(1), |chest| chest + 1);
        if let Some(face) = (first..last).find(|&place| self.tree.children(path[place]).len() > 1) {
            return Some(face);
        }
        let bone = |place: usize| self.at(path[place]).distance(self.at(path[place - 1]));
        let shape = self.shape(path[last]);
        let is_bare_leaf = self.tree.is_leaf(path[last]) && shape.tip.is_none() && shape.deforms.is_none();
        let is_crown = is_bare_leaf && last >= first + 2 && bone(last) > 1.5 * bone(last - 1);
        (last >= first && !self.says(path[last], &[Word::Neck])).then_some(last - usize::from(is_crown))
    }

    fn label_tail(&mut self, hips: usize, head: Option<usize>) {
        let is_free = |&joint: &usize| self.roles[joint] == Role::Other && head.is_none_or(|h| !self.holds(h, joint));
        let free: Vec<usize> = self.middle_bones().filter(is_free).collect();
        let named = free.iter().filter(|&&joint| self.says(joint, &[Word::Tail]));
        let behind = |&&joint: &&usize| self.heights[joint] == 1 && self.far_end(joint).z < self.at(hips).z - 0.12;
        let end = named.max_by_key(|&&joint| self.tree.depth(joint));
        let end = end.or_else(|| free.iter().filter(behind).max_by_key(|&&joint| self.tree.depth(joint)));
        if let Some(&end) = end {
            let tail = self.tree.lineage(end).take_while(|&joint| !self.roles[joint].is_part());
            self.assign(tail.collect::<Vec<_>>(), Role::Tail);
        }
    }

    pub fn label_face(&mut self, trunk: &Trunk) {
        let Some(head) = trunk.head else { return };
        let face = self.below(head);
        let named = |rig: &Self, word: Word, side: Side| {
            let fits = |&&joint: &&usize| rig.sides[joint] == side && rig.says(joint, &[word]) && rig.is_bone(joint);
            face.iter().filter(fits).copied().filter(|&joint| !rig.says(joint, &[Word::Upper])).collect::<Vec<_>>()
        };
        // A person's ears and chin are part of a facial rig, and an animal's are its own joints.
        let has_arms = self.roles.iter().any(|role| role.limb().is_some_and(|limb| limb.kind == LimbKind::Arm));
        let is_animal = !(has_arms && trunk.is_upright);
        let chin = named(self, Word::Chin, Side::Middle).into_iter().filter(|_| is_animal);
        self.assign(named(self, Word::Jaw, Side::Middle).into_iter().chain(chin).take(1), Role::Jaw);
        for side in [Side::Left, Side::Right] {
            self.assign(named(self, Word::Eye, side).into_iter().take(1), Role::Eye(side));
            self.assign(named(self, Word::Ear, side).into_iter().filter(|_| is_animal), Role::Ear(side));
        }
    }
}
