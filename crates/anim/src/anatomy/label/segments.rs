//! The joints of one limb.

use super::{Labeller, trunk::Trunk};
use crate::anatomy::{Limb, LimbKind, Role, Segment, Side, lexicon::Word};

pub const DIGITS: [Word; 5] = [Word::Finger, Word::Thumb, Word::Index, Word::Ring, Word::Pinky];

/// As shares of the hip's height, an ankle is lower than the first and a hock higher than the second.
const ANKLE: f64 = 0.22;
const HOCK: f64 = 0.27;

impl Labeller<'_> {
    pub fn label_limb(&mut self, top: usize, limb: Limb, trunk: &Trunk) {
        let line = self.main_line(top);
        // Several palm bones side by side belong to the fingers, and none of them is the hand.
        let is_palm = |joint: usize| self.says(joint, &[Word::Palm]);
        let siblings = |joint: usize| self.tree.parent(joint).map_or(&[][..], |parent| self.tree.children(parent));
        let is_one_of_palms =
            |joint: usize| is_palm(joint) && siblings(joint).iter().any(|&s| s != joint && is_palm(s));
        let is_digit =
            |joint: usize| limb.kind == LimbKind::Arm && (self.says(joint, &DIGITS) || is_one_of_palms(joint));
        let bones = line.iter().copied().filter(|&joint| self.is_bone(joint) && !self.is_twist(joint));
        let bones: Vec<usize> = bones.take_while(|&joint| !is_digit(joint)).collect();
        let girdle = self.girdle_length(&bones);
        // Many an animal's "foot" starts at its hock, high off the floor.
        let is_hock = |end: usize| {
            let is_high = self.shape(bones[end]).stands && self.at(bones[end]).y > HOCK * self.at(bones[girdle]).y;
            is_high && limb.kind > LimbKind::Leg && end == girdle + 2
        };
        let end = self.find_extremity(&bones, girdle, limb).map(|end| end + usize::from(is_hock(end)));
        let end = end.filter(|&end| end < bones.len());
        let long = self.long_bones(&bones[..end.unwrap_or(bones.len())], end.map(|end| bones[end]), limb, trunk);
        let Some(&upper) = long.first() else { return };

        let role = |segment| Role::Limb(limb, segment);
        let is_rear = matches!(limb.kind, LimbKind::Leg | LimbKind::Hind);
        let girdle_role = if is_rear { Role::Pelvis(limb.side) } else { role(Segment::Girdle) };
        self.assign(bones.first().copied().filter(|&first| first != upper), girdle_role);
        long.iter().zip(Segment::LONG).for_each(|(&joint, segment)| self.assign([joint], role(segment)));
        self.assign(end.map(|end| bones[end]), role(Segment::Extremity));
        for (&bone, twist) in long.iter().zip([Segment::UpperTwist, Segment::LowerTwist]) {
            let twists = self.twists_of(bone, &line, end.is_some());
            self.assign(twists, role(twist));
        }
        match end {
            Some(end) if limb.kind.is_leg() => self.assign(self.toes(&bones[end..]), role(Segment::Toe)),
            _ if limb.kind == LimbKind::Arm => self.label_fingers(long[long.len() - 1], end.map(|e| bones[e]), limb),
            _ => {}
        }
        if is_rear {
            // Rigify's pelvis bones stand beside the legs.
            let beside = self.tree.children(trunk.hips).iter().copied();
            let pelvis = beside.filter(|&joint| self.sides[joint] == limb.side && self.says(joint, &[Word::Hips]));
            self.assign(pelvis.filter(|&joint| self.tree.is_leaf(joint)).collect::<Vec<_>>(), girdle_role);
        }
    }

    /// From `top` through the hand or foot to a leaf.
    fn main_line(&self, top: usize) -> Vec<usize> {
        let mut leads = vec![false; self.joints.len()];
        for joint in self.below(top).into_iter().rev() {
            let is_end = self.says(joint, &[Word::Hand, Word::Foot, Word::Ankle]) && self.is_bone(joint);
            leads[joint] = is_end && !self.is_twist(joint) || self.tree.children(joint).iter().any(|&c| leads[c]);
        }
        let next = |&joint: &usize| {
            let onward = self.tree.children(joint).iter().copied().filter(|&child| self.heights[child] > 0);
            onward.max_by_key(|&child| (leads[child], self.shape(child).stands, self.heights[child]))
        };
        std::iter::successors(Some(top), next).collect()
    }

    fn is_twist(&self, joint: usize) -> bool {
        let name = self.name(joint);
        // `forearm.001` and `lowerarm02` carry on the bone that they are named after.
        let repeats = self.tree.parent(joint).is_some_and(|parent| self.name(parent).stem == name.stem);
        name.has(Word::Twist)
            || repeats && name.has_any(&[Word::UpperBone, Word::LowerBone])
            || self.shape(joint).halves_a_bone && !name.is_telling()
    }

    /// How many of the first bones are a clavicle or a pelvis, as far as can be told from the top.
    fn girdle_length(&self, bones: &[usize]) -> usize {
        let is_girdle = |place: usize| {
            let (joint, next) = (bones[place], bones[place + 1]);
            // Whatever comes before a thigh is the pelvis, unless it is named as a part of the limb too.
            let is_nameless = bones.len() == 2 || !self.says(joint, &[Word::Leg, Word::Arm, Word::Wing]);
            if self.says(joint, &[Word::Girdle]) || self.says(next, &[Word::UpperBone]) && is_nameless {
                return true;
            }
            if self.says(joint, &[Word::UpperBone]) || self.says(next, &[Word::LowerBone]) {
                return false;
            }
            if self.says(joint, &[Word::Shoulder, Word::Hips]) {
                return !self.says(next, &[Word::Hand, Word::Foot]);
            }
            let bone = self.at(next) - self.at(joint);
            let longest = bones[place + 1..].windows(2).map(|pair| self.at(pair[0]).distance(self.at(pair[1])));
            let longest = longest.fold(self.far_end(next).distance(self.at(next)), f64::max);
            let is_inner = bone.length() < 0.75 * longest || Side::of(self.at(joint)) == Side::Middle;
            place == 0 && bones.len() > 2 && is_inner && bone.x.abs() > 0.6 * bone.length()
        };
        (0..bones.len().saturating_sub(1)).take_while(|&place| is_girdle(place)).count()
    }

    /// The place of the hand or foot among the bones.
    fn find_extremity(&self, bones: &[usize], girdle: usize, limb: Limb) -> Option<usize> {
        let lower = bones.iter().position(|&joint| self.says(joint, &[Word::LowerBone]));
        let places = || lower.unwrap_or(girdle) + 1..bones.len();
        let says = |place: usize, words: &[Word]| bones.get(place).is_some_and(|&joint| self.says(joint, words));
        if let Some(named) = places().find(|&place| says(place, &[Word::Hand, Word::Palm, Word::Ankle, Word::Foot])) {
            let has_more = limb.kind != LimbKind::Leg || named + 2 < bones.len();
            let is_hock = says(named, &[Word::Ankle]) && says(named + 1, &[Word::Foot]) && has_more;
            return Some(named + usize::from(is_hock && limb.kind.is_leg()));
        }
        let places = places().filter(|&place| place >= girdle + 2);
        let forks = |&place: &usize| self.tree.children(bones[place]).iter().filter(|&&c| self.heights[c] > 1).count();
        let hip_height = self.at(*bones.get(girdle)?).y;
        let is_low = |&place: &usize| self.at(bones[place]).y < ANKLE * hip_height;
        match limb.kind.is_leg() {
            true if self.shape(bones[girdle]).stands => places.clone().find(is_low).or(places.take(2).last()),
            true => places.take(2).last(),
            false => places.clone().find(|place| forks(place) > 1).or(places.min()),
        }
    }

    /// Of the bones before the hand or foot, the upper, the lower and perhaps the cannon.
    fn long_bones(&self, bones: &[usize], end: Option<usize>, limb: Limb, trunk: &Trunk) -> Vec<usize> {
        let girdle = self.girdle_length(&[bones, end.as_slice()].concat()).min(bones.len().saturating_sub(1));
        let rest = &bones[girdle..];
        let most = if limb.kind.is_leg() { 3 } else { 2 };
        let is_nameless = rest.iter().all(|&joint| !self.name(joint).is_telling());
        // A leg with a cannon bone is bent like a Z, so a straight one has a twist joint instead.
        let has_spare = |end: usize| rest.len() > most || rest.len() == 3 && self.is_straight(&[rest, &[end]].concat());
        match end {
            Some(end) if is_nameless && trunk.is_upright && self.has_geometry() && has_spare(end) => {
                self.halves(rest, end)
            }
            Some(_) => rest[rest.len().saturating_sub(most)..].to_vec(),
            None => rest.iter().copied().take(most).collect(),
        }
    }

    fn is_straight(&self, joints: &[usize]) -> bool {
        let length: f64 = joints.windows(2).map(|bone| self.at(bone[0]).distance(self.at(bone[1]))).sum();
        self.at(joints[0]).distance(self.at(joints[joints.len() - 1])) > 0.97 * length
    }

    /// The shoulder and elbow among unnamed joints: they start two bones that are long and about equal.
    fn halves(&self, bones: &[usize], end: usize) -> Vec<usize> {
        let bones = &bones[bones.len().saturating_sub(12)..];
        let merit = |&[top, hinge]: &[usize; 2]| {
            let [upper, lower] = [top, end].map(|joint| self.at(joint).distance(self.at(hinge)).max(1e-9));
            (upper + lower).ln() - 1.5 * (upper / lower).ln().abs()
        };
        let pairs =
            bones.iter().enumerate().flat_map(|(place, &top)| bones[place + 1..].iter().map(move |&h| [top, h]));
        pairs.max_by(|a, b| merit(a).total_cmp(&merit(b))).map(Vec::from).unwrap_or_default()
    }

    /// The twist joints that hang from a long bone, or lie on the way from it to the next.
    fn twists_of(&self, bone: usize, line: &[usize], has_end: bool) -> Vec<usize> {
        let (mut twists, mut open) = (Vec::new(), self.tree.children(bone).to_vec());
        while let Some(joint) = open.pop() {
            let is_between = has_end && line.contains(&joint) && self.roles[joint] == Role::Other;
            if !self.roles[joint].is_part() && (self.is_twist(joint) || is_between) {
                twists.push(joint);
                open.extend(self.tree.children(joint));
            }
        }
        twists
    }

    /// `bones` start at the foot.
    fn toes(&self, bones: &[usize]) -> Vec<usize> {
        let is_toe = |joint: usize| joint != bones[0] && self.says(joint, &[Word::Toe]);
        let is_first = |&joint: &usize| is_toe(joint) && !self.tree.parent(joint).is_some_and(is_toe);
        let named: Vec<usize> = self.below(bones[0]).into_iter().filter(is_first).collect();
        if named.is_empty() { bones.get(1).copied().into_iter().collect() } else { named }
    }
}
