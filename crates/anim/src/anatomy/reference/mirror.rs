//! A skeleton's left and right, found from what no pose changes: its names, its tree and its bone lengths.

use glam::{DAffine3, DVec3};

use super::posing::{Posing, nearest_axis};
use crate::anatomy::{Character, Side, lexicon::Name};

/// Joints are node indices.
pub struct Mirror {
    /// The joints, parents first.
    pub joints: Vec<usize>,
    /// For each node, the nearest joints below it.
    pub children: Vec<Vec<usize>>,
    /// For each node, where its bone ends in its own axes if no joint is there.
    pub tips: Vec<Option<DVec3>>,
    /// For each node, the same joint on the other side. One on the midline is its own.
    twins: Vec<Option<usize>>,
    /// The twins at the tops of limbs, which keep their places on the trunk. Each is left then right if `is_named`.
    anchors: Vec<[usize; 2]>,
    pub is_named: bool,
    /// The length of the longest path through the skeleton, which is its size in any pose.
    pub size: f64,
}

impl Mirror {
    /// `None` for a skeleton with no pair of limbs. `slides` says which nodes a clip translates.
    pub fn of(character: &Character, slides: &[bool]) -> Option<Self> {
        let (scene, is_joint) = (character.scene, character.membership());
        let joints: Vec<usize> = scene.order().iter().copied().filter(|&node| is_joint[node]).collect();
        let parent = |node: usize| scene.ancestors(node).find(|&above| is_joint[above]);
        let count = scene.nodes.len();
        // The entry after the last node holds the roots.
        let (mut children, mut tips, mut names) = (vec![Vec::new(); count + 1], vec![None; count], vec![None; count]);
        joints.iter().for_each(|&node| children[parent(node).unwrap_or(count)].push(node));
        character.anatomy.points.iter().for_each(|point| tips[point.node] = tips[point.node].or(point.tip));
        character.joints.iter().for_each(|joint| names[joint.node] = Some(&joint.name));

        let apart = |a: usize, b: usize| character.position(a).distance(character.position(b));
        let (mut lengths, mut depths, mut size) = (vec![0.0; count], vec![0.0f64; count], 0.0f64);
        for &node in joints.iter().rev() {
            let tip = tips[node].map_or(0.0, |tip| character.world[node].transform_vector3(tip).length());
            (lengths[node], depths[node]) = (lengths[node] + tip, depths[node].max(tip));
            if let Some(parent) = parent(node) {
                // The hips slide as far from the root as the body travels.
                let is_carried = slides[node] && (children[node].len() > 1 || parent == joints[0]);
                let bone = if is_carried { 0.0 } else { apart(node, parent) };
                size = size.max(depths[parent] + bone + depths[node]);
                lengths[parent] += lengths[node] + bone;
                depths[parent] = depths[parent].max(bone + depths[node]);
            }
        }
        let side = |node: usize| names[node].map_or(Side::Middle, |name: &Name| name.side);
        let key = |node: usize| names[node].map(|name| (&name.stem, &name.number));
        let stem = |node: usize| key(node).map(|key| key.0);
        let mismatch = |a: usize, b: usize| (lengths[a] - lengths[b]).abs();

        let (mut twins, mut anchors) = (vec![None; count], Vec::new());
        // Twins, and whether they are still at one place on the midline.
        let mut pending = vec![(count, count, true)];
        while let Some((a, b, is_central)) = pending.pop() {
            for &one in &children[a] {
                let could_mirror = |&other: &usize| {
                    let is_alike = match side(one) {
                        Side::Middle => lengths[one] > 0.05 * size && mismatch(one, other) < 0.01 * lengths[one],
                        _ => stem(one) == stem(other),
                    };
                    other != one
                        && twins[other].is_none()
                        && side(other) == side(one).opposite()
                        && (a != b || is_alike)
                };
                let unlikeness =
                    |&other: &usize| (stem(one) != stem(other), key(one) != key(other), mismatch(one, other));
                let candidates = children[b].iter().copied().filter(could_mirror);
                let best = candidates.min_by(|x, y| unlikeness(x).partial_cmp(&unlikeness(y)).unwrap_or(x.cmp(y)));
                match best {
                    _ if twins[one].is_some() => {}
                    Some(other) => {
                        (twins[one], twins[other]) = (Some(other), Some(one));
                        let are_apart = apart(one, other) > 0.02 * size;
                        if is_central && are_apart && !(slides[one] && a == joints[0]) && a != count {
                            anchors.push(if side(one) == Side::Right { [other, one] } else { [one, other] });
                        }
                        pending.push((one, other, is_central && !are_apart));
                    }
                    None if a == b && side(one) == Side::Middle => {
                        twins[one] = Some(one);
                        pending.push((one, one, true));
                    }
                    None => {}
                }
            }
        }
        // The face and loose feet say little of which way the trunk faces.
        let weight = |&[a, b]: &[usize; 2]| if slides[a] { 0.2 * lengths[a] } else { lengths[a] + apart(a, b) };
        anchors.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
        let heaviest = *anchors.first()?;
        anchors.retain(|anchor| weight(anchor) > 0.3 * weight(&heaviest));
        let is_named = side(heaviest[0]) != Side::Middle;
        let across = |[left, right]: [usize; 2]| character.position(left) - character.position(right);
        anchors.iter_mut().filter(|a| !is_named && across(**a).dot(across(heaviest)) < 0.0).for_each(|a| a.reverse());
        Some(Self { joints, children, tips, twins, anchors, is_named, size })
    }

    pub fn is_on_midline(&self, node: usize) -> bool {
        self.twins[node] == Some(node)
    }

    /// The joints of each limb, and of anything else that leaves the midline.
    pub fn limbs(&self) -> Vec<Vec<usize>> {
        let forks = self.joints.iter().filter(|&&node| self.is_on_midline(node));
        let tops = forks.flat_map(|&fork| &self.children[fork]).filter(|&&node| !self.is_on_midline(node));
        let limb = |&top: &usize| {
            let (mut joints, mut next) = (vec![top], 0);
            while let Some(&joint) = joints.get(next) {
                joints.extend(&self.children[joint]);
                next += 1;
            }
            joints
        };
        tops.map(limb).collect()
    }

    /// The direction from the body's right to its left.
    pub fn across(&self, world: &[DAffine3]) -> DVec3 {
        let spans = self.anchors.iter().map(|&[left, right]| world[left].translation - world[right].translation);
        spans.map(DVec3::normalize_or_zero).sum::<DVec3>().normalize_or(DVec3::X)
    }

    /// The far ends of a joint's bones, each with the joint that is there, or with none for a tip.
    pub fn ends(&self, node: usize, world: &[DAffine3]) -> Vec<(Option<usize>, DVec3)> {
        let tip = self.tips[node].map(|tip| (None, world[node].transform_point3(tip)));
        self.children[node].iter().map(|&child| (Some(child), world[child].translation)).chain(tip).collect()
    }

    /// The largest angle, in degrees, between a long bone of a limb and the mirror image of its twin.
    pub fn crookedness(&self, world: &[DAffine3], slides: &[bool]) -> f64 {
        let across = self.across(world);
        let mut angles = vec![0.0];
        for &node in self.joints.iter().filter(|&&node| !self.is_on_midline(node)) {
            let Some(twin) = self.twins[node] else { continue };
            for (end, place) in self.ends(node, world) {
                let (bone, other) = (place - world[node].translation, self.twin_end(twin, end, world));
                let counts = bone.length() > 0.06 * self.size && end.is_none_or(|end| !slides[end]);
                let other = other.filter(|_| counts).map(|other| (other - world[twin].translation).reflect(across));
                angles.extend(other.map(|other| bone.angle_between(other).to_degrees()));
            }
        }
        angles.into_iter().fold(0.0, f64::max)
    }

    /// Where the twin of one of a joint's [ends](Self::ends) is, given the joint's own twin.
    fn twin_end(&self, twin: usize, end: Option<usize>, world: &[DAffine3]) -> Option<DVec3> {
        match end {
            Some(child) => Some(world[self.twins[child]?].translation),
            None => Some(world[twin].transform_point3(self.tips[twin]?)),
        }
    }

    /// Brings each joint halfway to the mirror image of its twin, in a plane through the joint `centre`.
    pub fn symmetrise(&self, pose: &mut Posing, centre: usize, is_movable: impl Fn(usize) -> bool, slides: &[bool]) {
        let before = pose.world.clone();
        let left = nearest_axis(self.across(&before).with_y(0.0));
        let plane = before[centre].translation;
        let halfway = |own: DVec3, twin: DVec3| own.midpoint(plane + (twin - plane).reflect(left));
        for &node in self.joints.iter().filter(|&&node| is_movable(node)) {
            let Some(twin) = self.twins[node] else { continue };
            let goal = halfway(before[node].translation, before[twin].translation);
            if slides[node] {
                pose.move_to(node, goal);
            }
            // The sum of its bones, and the span between those that are twins, as they are and as they should be.
            let (mut along, mut across) = ([DVec3::ZERO; 2], [DVec3::ZERO; 2]);
            for ((end, now), (_, was)) in self.ends(node, &pose.world).into_iter().zip(self.ends(node, &before)) {
                let Some(other) = self.twin_end(twin, end, &before) else { continue };
                let bones = [now - pose.position(node), halfway(was, other) - goal];
                if end.is_none_or(|end| !slides[end]) {
                    let side =
                        if node == twin { Side::of(DVec3::X * bones[1].dot(left) / self.size).sign() } else { 0.0 };
                    along = [along[0] + bones[0], along[1] + bones[1]];
                    across = [across[0] + bones[0] * side, across[1] + bones[1] * side];
                }
            }
            let is_clear = |pair: [DVec3; 2]| pair[0].length().min(pair[1].length()) > 0.01 * self.size;
            match (is_clear(across), is_clear(along)) {
                (true, true) => pose.aim(node, across, along),
                (true, false) => pose.swing(node, across[0], across[1]),
                (false, true) => pose.swing(node, along[0], along[1]),
                (false, false) => {}
            }
        }
    }
}
