//! How each bone of the target gets its rotation from the source.

use glam::{DQuat, DVec3};

use super::{
    limbs::{LimbPair, is_upright},
    rig::{RetargetRig, Rigs},
};
use crate::{
    anatomy::{Finger, LimbKind, Role, Segment, Side},
    motion::{BodyPose, swing},
};

/// Legs that rest farther apart than this angle, in radians, were spread with their feet, as in CMU's captures.
const SPLAYED: f64 = 0.3;

/// In body sizes. A shorter tail or neck has no direction but the one that its rigger happened to give it.
const STUB: f64 = 0.08;

#[derive(Debug, Clone)]
pub struct Drive {
    /// The source's points that it stands for.
    pub chain: Vec<usize>,
    /// It rotates as a mix of these two do.
    between: [usize; 2],
    share: f64,
    fit: Fit,
    /// Takes the target's reference pose to the source's.
    alignment: DQuat,
    /// The bone's own direction at rest, and two points of the source whose line it keeps to.
    aim: Option<(DVec3, [usize; 2])>,
}

/// How a bone's reference pose is lined up with the source's.
#[derive(Debug, Clone, Copy)]
enum Fit {
    AsParent,
    Given(DQuat),
    /// The source's direction and the target's, and perhaps a second pair that settles the roll.
    Along([DVec3; 2], Option<[DVec3; 2]>),
}

impl Drive {
    fn mix(chain: &[usize], between: [usize; 2], share: f64) -> Self {
        Self { chain: chain.to_vec(), between, share, fit: Fit::AsParent, alignment: DQuat::IDENTITY, aim: None }
    }

    fn copy(from: usize) -> Self {
        Self::mix(&[from], [from; 2], 0.0)
    }

    pub fn rotation(&self, source: &BodyPose) -> DQuat {
        let [a, b] = self.between.map(|point| source.turns[point]);
        let turn = (if self.share == 0.0 { a } else { a.slerp(b, self.share) }) * self.alignment;
        let aimed =
            |(own, [top, end]): (DVec3, [usize; 2])| swing(turn * own, source.positions[end] - source.positions[top]);
        self.aim.map_or(turn, |aim| aimed(aim) * turn)
    }
}

struct Plan<'a> {
    rigs: &'a Rigs<'a>,
    drives: Vec<Option<Drive>>,
}

/// A drive for each of the target's points that has a counterpart.
pub fn plan(rigs: &Rigs, limbs: &[LimbPair]) -> Vec<Option<Drive>> {
    let target = rigs.both[1];
    let mut plan = Plan { rigs, drives: vec![None; target.anatomy.points.len()] };
    for link in &rigs.map.links {
        let [from, to] = rigs.points_of([&link.source, &link.target]);
        match link.role {
            Role::Root | Role::Spine | Role::Neck => {}
            Role::Limb(_, segment) if Segment::LONG.contains(&segment) || link.role.is_twist() => {}
            // A foot may have several toes, side by side.
            Role::Limb(_, Segment::Toe) if from.len() != to.len() => plan.spread(&from[..from.len().min(1)], &to, None),
            _ => plan.spread(&from, &to, None),
        }
    }
    plan.trunk();
    plan.tail();
    plan.neck();
    limbs.iter().for_each(|limb| plan.limb(limb));

    let mut alignments = vec![DQuat::IDENTITY; plan.drives.len()];
    for (point, parent) in target.anatomy.tree.edges() {
        alignments[point] = alignments[parent];
        if let Some(drive) = &mut plan.drives[point] {
            drive.alignment = drive.fit.after(alignments[parent]);
            alignments[point] = drive.alignment;
        }
    }
    plan.drives
}

impl Fit {
    /// Each bone adds the least swing to its parent's, so that an elbow stays a hinge.
    fn after(self, parent: DQuat) -> DQuat {
        match self {
            Self::AsParent => parent,
            Self::Given(alignment) => alignment,
            Self::Along([wanted, own], across) => {
                let (swung, axis) = (swing(parent * own, wanted) * parent, wanted.normalize_or_zero());
                let flat = |v: DVec3| v.reject_from_normalized(axis);
                across.map_or(swung, |[wanted, own]| swing(flat(swung * own), flat(wanted)) * swung)
            }
        }
    }
}

impl Plan<'_> {
    /// Shares the rotations of one chain out over another of any length. With `base`, the point that the source's chain
    /// starts from, the bend builds up from there and the two last bones turn alike.
    fn spread(&mut self, from: &[usize], to: &[usize], base: Option<usize>) {
        if from.len() == to.len() {
            return from.iter().zip(to).for_each(|(&from, &to)| self.drives[to] = Some(Drive::copy(from)));
        }
        let reach = if base.is_some() { 1.0 } else { 0.5 };
        let knots = from.iter().copied().zip(stations(self.rigs.both[0], from, reach));
        let knots: Vec<(usize, f64)> = base.map(|base| (base, 0.0)).into_iter().chain(knots).collect();
        for (&point, station) in to.iter().zip(stations(self.rigs.both[1], to, reach)).filter(|_| !from.is_empty()) {
            let next = knots.partition_point(|knot| knot.1 < station);
            let (a, b) = (knots[next.saturating_sub(1)], knots[next.min(knots.len() - 1)]);
            let share = if b.1 > a.1 { (station - a.1) / (b.1 - a.1) } else { 0.0 };
            self.drives[point] = Some(Drive::mix(from, [a.0, b.0], share));
        }
    }

    fn trunk(&mut self) {
        let Some([hips, own_hips]) = self.rigs.pair(Role::Hips) else { return };
        // Whatever skin is above the hips moves with them.
        let target = self.rigs.both[1];
        let above = target.anatomy.tree.lineage(own_hips).skip(1).filter(|_| !target.is_grounded[own_hips]);
        above.for_each(|point| self.drives[point] = Some(Drive::copy(hips)));

        let ([spine, own_spine], [neck, own_neck]) = (self.rigs.points(Role::Spine), self.rigs.points(Role::Neck));
        self.spread(&spine, &own_spine, Some(hips));
        let chest = spine.last().copied().unwrap_or(hips);
        match self.rigs.pair(Role::Head).filter(|_| neck.is_empty()) {
            // A neck that the source lacks bends half as far as the head.
            Some([head, _]) => {
                own_neck.iter().for_each(|&p| self.drives[p] = Some(Drive::mix(&[], [chest, head], 0.5)))
            }
            None => self.spread(&neck, &own_neck, Some(chest)),
        }
    }

    /// Lays each bone of the tail along the stretch of the source's that is as far from the base.
    fn tail(&mut self) {
        let chains = self.rigs.points(Role::Tail);
        let [from, to] = [0, 1].map(|side| {
            let (rig, chain) = (self.rigs.both[side], &chains[side]);
            let tip = chain.last().and_then(|&last| rig.bone_end(last));
            let is_chain = chain.windows(2).all(|bone| rig.anatomy.tree.is_under(bone[1], bone[0]));
            Line::new(chain.iter().copied().chain(tip).filter(|_| is_chain).map(|point| rig.rest(point)).collect())
        });
        // A tail of one joint often moves the rump too.
        if from.length().min(to.length()) < STUB || chains.iter().any(|chain| chain.len() < 2) {
            return;
        }
        for (bone, &point) in chains[1].iter().enumerate().take(to.places.len() - 1) {
            let [start, end] = [bone, bone + 1].map(|joint| from.at(to.distances[joint] / to.length()));
            self.fit(point, Fit::Along([end - start, to.places[bone + 1] - to.places[bone]], None));
        }
    }

    /// Swings an animal's neck as a whole to the source's direction. Its head still looks the way that it did.
    fn neck(&mut self) {
        let (Some([base, own_base]), Some([head, own_head])) = (self.rigs.pair(Role::Neck), self.rigs.pair(Role::Head))
        else {
            return;
        };
        let necks = self.directions([[base, head], [own_base, own_head]]);
        if necks.iter().all(|neck| neck.length() > STUB) && !(is_upright(self.rigs, 0) && is_upright(self.rigs, 1)) {
            self.fit(own_base, Fit::Along(necks, None));
            self.fit(own_head, Fit::Given(DQuat::IDENTITY));
        }
    }

    fn limb(&mut self, pair: &LimbPair) {
        let ([source, _], [from, to]) = (self.rigs.both, &pair.chains);
        // The last joint of a bone has all its roll, unless the target's own twist joints are to add that.
        let has_twists = !self.rigs.points(pair.role(Segment::LowerTwist))[1].is_empty();
        let leader = |bone: usize| {
            let [top, end] = from.span(bone);
            let last = source.anatomy.tree.parent(end).filter(|&last| source.anatomy.tree.is_under(last, top));
            last.filter(|_| end != top && !(bone == 1 && has_twists)).unwrap_or(top)
        };
        self.spread(&(0..from.bones.len()).map(leader).collect::<Vec<_>>(), &to.bones, None);
        let twists =
            [Segment::UpperTwist, Segment::LowerTwist].map(|twist| self.rigs.points(pair.role(twist))[0].clone());
        self.drives[to.bones[0]]
            .iter_mut()
            .for_each(|drive| drive.chain.extend(from.bones.iter().chain(twists.iter().flatten())));
        if pair.limb.kind == LimbKind::Arm {
            self.wrist([from.end, to.end]);
        }
        if !pair.is_aligned {
            return;
        }
        for bone in 0..to.bones.len() {
            let span = if from.bones.len() == to.bones.len() { from.span(bone) } else { [from.bones[0], from.end] };
            let directions = self.directions([span, to.span(bone)]);
            if let Some(drive) = &mut self.drives[to.bones[bone]] {
                (drive.fit, drive.aim) = (Fit::Along(directions, None), Some((directions[1], span)));
            }
        }
        if pair.limb.kind == LimbKind::Arm {
            self.hand(pair.limb.side, [from.end, to.end]);
        } else if pair.limb.kind.is_leg() {
            let [spread, own_spread] = self.directions([from, to].map(|chain| [chain.bones[0], chain.end])).map(splay);
            self.fit(to.end, Fit::Given(DQuat::from_rotation_z(spread - own_spread)));
        }
    }

    /// Some rigs share the wrist between two joints, of which the second does the bending.
    fn wrist(&mut self, hands: [usize; 2]) {
        let [Some(palm), own_palm] = [0, 1].map(|side| self.rigs.both[side].palm(hands[side])) else { return };
        // A metacarpal of the target that went with it would bend twice.
        let followers =
            self.drives.iter_mut().filter(|drive| drive.as_ref().is_some_and(|drive| drive.chain == [palm]));
        followers.for_each(|drive| *drive = None);
        self.drives[own_palm.unwrap_or(hands[1])] = Some(Drive::mix(&[hands[0], palm], [palm; 2], 0.0));
    }

    /// Lines up the palms by their knuckles, and then the fingers.
    fn hand(&mut self, side: Side, hands: [usize; 2]) {
        let knuckle = |finger| self.rigs.pair(Role::Finger(side, finger, 1));
        let from_hand = |[a, b]: [usize; 2]| self.directions([[hands[0], a], [hands[1], b]]);
        let outer = knuckle(Finger::Index).zip(knuckle(Finger::Pinky)).filter(|(index, pinky)| index[0] != pinky[0]);
        let Some((index, pinky)) = outer else { return };
        let along = [0, 1].map(|side| from_hand(index)[side] + from_hand(pinky)[side]);
        let across = self.directions([[pinky[0], index[0]], [pinky[1], index[1]]]);
        let bones = Finger::ALL[1..].iter().flat_map(|&finger| [1, 2].map(|joint| (finger, joint)));
        let fits = bones.filter_map(|(finger, joint)| {
            let (top, end) = (
                self.rigs.pair(Role::Finger(side, finger, joint))?,
                self.rigs.pair(Role::Finger(side, finger, joint + 1))?,
            );
            Some((top[1], Fit::Along(self.directions([[top[0], end[0]], [top[1], end[1]]]), None)))
        });
        let fits: Vec<(usize, Fit)> = fits.chain([(hands[1], Fit::Along(along, Some(across)))]).collect();
        fits.into_iter().for_each(|(point, fit)| self.fit(point, fit));
    }

    fn fit(&mut self, point: usize, fit: Fit) {
        self.drives[point].iter_mut().for_each(|drive| drive.fit = fit);
    }

    /// From the first point to the second at rest, in the source and in the target.
    fn directions(&self, spans: [[usize; 2]; 2]) -> [DVec3; 2] {
        [0, 1].map(|side| self.rigs.both[side].rest(spans[side][1]) - self.rigs.both[side].rest(spans[side][0]))
    }
}

/// Places joined by straight lines.
struct Line {
    places: Vec<DVec3>,
    /// Of each place from the first, along the line.
    distances: Vec<f64>,
}

impl Line {
    fn new(places: Vec<DVec3>) -> Self {
        let mut distances = vec![0.0];
        places.windows(2).for_each(|bone| distances.push(distances[distances.len() - 1] + bone[0].distance(bone[1])));
        Self { places, distances }
    }

    fn length(&self) -> f64 {
        self.distances[self.distances.len() - 1]
    }

    /// The place at `share` of its length, which is not 0.
    fn at(&self, share: f64) -> DVec3 {
        let distance = share * self.length();
        let end = self.distances.partition_point(|&known| known < distance).clamp(1, self.places.len() - 1);
        let [from, to] = [self.distances[end - 1], self.distances[end]];
        self.places[end - 1].lerp(self.places[end], (distance - from) / (to - from).max(1e-12))
    }
}

/// How far a leg has been swung out together with its foot. A foot under a leg that is nearly upright is flat.
fn splay(leg: DVec3) -> f64 {
    Some(leg.x.atan2(-leg.y)).filter(|angle| angle.abs() > SPLAYED).unwrap_or(0.0)
}

/// How far along a chain, from 0 to 1, is the place at `reach` of the length of each bone.
fn stations(rig: &RetargetRig, chain: &[usize], reach: f64) -> Vec<f64> {
    let bones: Vec<f64> = chain.windows(2).map(|bone| rig.rest(bone[0]).distance(rig.rest(bone[1]))).collect();
    let mean = (bones.iter().sum::<f64>() / bones.len().max(1) as f64).max(1e-6);
    // Each has a part of the mean, so that a bone of no length still counts. The last is taken to be average.
    let lengths: Vec<f64> = bones.iter().chain([&mean]).map(|length| length + 0.25 * mean).collect();
    let total: f64 = lengths.iter().sum();
    let mut start = 0.0;
    let station = |length: &f64| {
        start += length;
        (start - (1.0 - reach) * length) / total
    };
    lengths.iter().map(station).collect()
}
