//! Rigs on different bodies. Everything is in each one's body space.
//!
//! Each bone of the target turns as far from its reference pose as the source's does, once the two reference poses
//! are lined up. Then the body is carried along at its own stride, and its feet are held on the ground.

mod drives;
mod feet;
mod limbs;
mod offsets;
mod puppet;
mod travel;
mod twists;

use glam::DQuat;
use rigline_scene::Clip;

use self::{drives::Drive, limbs::LimbPair, offsets::Offsets, puppet::Puppet, travel::Travel, twists::Twist};
use super::{JointMap, keys::Keys};
use crate::{anatomy::Character, motion::BodyPose};

pub struct Transfer<'a> {
    source: Puppet<'a>,
    target: Puppet<'a>,
    /// One for each of the target's points. One without goes along with its parent.
    drives: Vec<Option<Drive>>,
    twists: Vec<Twist>,
    offsets: Offsets,
    legs: Vec<LimbPair>,
    travel: Travel,
}

impl<'a> Transfer<'a> {
    pub fn new(source: &'a Character, target: &'a Character, map: &JointMap) -> Self {
        let (source, target) = (Puppet::new(source), Puppet::new(target));
        let rigs = puppet::Rigs { puppets: [&source, &target], map };
        let limbs = LimbPair::all(&rigs);
        let drives = drives::plan(&rigs, &limbs);
        let twists = limbs.iter().flat_map(|limb| Twist::plan(&rigs, limb, &drives)).collect();
        let legs: Vec<LimbPair> = limbs.into_iter().filter(|pair| pair.limb.kind.is_leg()).collect();
        let travel = Travel::new(&rigs, &legs);
        Self { offsets: Offsets::new(&target, map), source, target, drives, twists, legs, travel }
    }

    /// In metres of the target for each of the source.
    pub fn stride(&self) -> f64 {
        self.travel.scale * self.target.character.size() / self.source.character.size()
    }

    /// Nodes of the source, each with one of the target that follows it.
    pub fn pairs(&self) -> Vec<[usize; 2]> {
        let drives = self.drives.iter().enumerate().filter_map(|(point, drive)| Some((point, drive.as_ref()?)));
        let pairs = drives.flat_map(|(point, drive)| drive.chain.iter().map(move |&from| [from, point]));
        pairs.map(|[from, to]| [self.source.node(from), self.target.node(to)]).collect()
    }

    pub fn clip(&self, clip: &Clip) -> Clip {
        let mut keys = Keys::like(clip);
        let played: Vec<BodyPose> = keys.times.iter().map(|&time| self.source.pose(clip, time)).collect();
        let ground = feet::ground(&self.source, &self.legs, &played);
        let mut poses: Vec<BodyPose> = played.iter().map(|pose| self.follow(pose, ground)).collect();
        let floors = feet::Floors { ground, raised: self.travel.raised, scale: self.travel.scale };
        feet::hold([&self.source, &self.target], &self.legs, floors, &played, &mut poses);
        self.target.key(&poses, &mut keys);
        keys.clip
    }

    /// The target's pose for one of the source's, before its feet are held.
    fn follow(&self, source: &BodyPose, ground: f64) -> BodyPose {
        let mut turns: Vec<Option<DQuat>> =
            self.drives.iter().map(|drive| drive.as_ref().map(|drive| drive.turn(source))).collect();
        self.twists.iter().for_each(|twist| twist.spread(&mut turns));
        self.offsets.add_to(&self.target, &mut turns);
        let mut pose = self.target.hang(&turns);
        self.travel.carry(&self.target, source, ground, &mut pose);
        pose
    }
}
