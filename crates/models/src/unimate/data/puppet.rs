//! A rig as the model moves it. The rig itself is never changed.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, bounds},
    motion::{BodyPose, clip_of_poses, poses_of_clip},
};
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Scene};

use super::{
    FRAME_RATE, Frame, Skeleton,
    features::{self, Placement},
    heading::Heading,
    outline::Outline,
};

pub struct Puppet<'a> {
    pub skeleton: Skeleton,
    pub labels: Vec<String>,
    /// Where the rig stands at rest.
    pub placement: Placement,
    pub(super) scene: &'a Scene,
    pub(super) anatomy: &'a Anatomy,
    /// The pose of the whole body that the skeleton has at rest.
    pub(super) reference: BodyPose,
    /// The anatomy's point for each of the skeleton's joints.
    pub(super) points: Vec<usize>,
    /// From body space to the skeleton's.
    pub(super) scale: f64,
    pub(super) heading: Option<Heading>,
    /// The nodes that had to go for the skeleton to fit the model.
    pub(super) dropped: Vec<usize>,
}

impl<'a> Puppet<'a> {
    pub(super) fn of_outline(
        scene: &'a Scene,
        anatomy: &'a Anatomy,
        reference: BodyPose,
        outline: &Outline,
    ) -> Result<Self> {
        let (tree, points) = outline.arrange();
        let (mut reach, mut diameter) = (vec![0f64; tree.len()], 0f64);
        for (joint, parent) in tree.edges().rev() {
            let through = reach[joint] + outline.bone(points[joint]).length();
            (diameter, reach[parent]) = (diameter.max(reach[parent] + through), reach[parent].max(through));
        }
        if !(1e-8..f64::MAX).contains(&diameter) {
            return Err(Error::new("its bones have no length", "export it with joints that lie apart"));
        }
        let scale = 2.0 / diameter;
        let rest = |&point: &usize| outline.joints[point].rest * scale;
        let origin = rest(&points[0]).with_y(bounds(points.iter().map(rest)).0.y);
        let mut offsets: Vec<DVec3> = points.iter().map(|&point| outline.bone(point) * scale).collect();
        offsets[0] = rest(&points[0]) - origin;

        let joints = || outline.alive.iter().map(|&point| &outline.joints[point]);
        let (names, labels): (Vec<&str>, Vec<&str>) = joints().map(|j| (j.name.as_str(), j.label.as_str())).unzip();
        let slot = |index: usize| points.iter().position(|&point| point == outline.alive[index]).unwrap_or(0);
        Ok(Self {
            heading: Heading::pick(&names, &labels).map(|found| Heading { joints: found.joints.map(slot), ..found }),
            labels: points.iter().map(|&point| outline.joints[point].label.clone()).collect(),
            skeleton: Skeleton { tree, offsets },
            placement: Placement { yaw: 0.0, origin },
            dropped: Vec::new(),
            scene,
            anatomy,
            reference,
            points,
            scale,
        })
    }

    /// The node that a joint of the skeleton is, or is the end of.
    pub fn node(&self, joint: usize) -> usize {
        self.anatomy.points[self.points[joint]].node
    }

    /// The skeleton in a clip's first `count` frames at the model's rate. Past its end, the clip holds still.
    pub fn poses(&self, clip: &Clip, count: usize) -> Vec<BodyPose> {
        let times: Vec<f64> = (0..count).map(|frame| (frame as f64 / FRAME_RATE).min(clip.duration)).collect();
        let reduced = |pose: &BodyPose| {
            let pose = pose.since(&self.reference);
            let turns = self.points.iter().map(|&point| pose.turns[point]).collect();
            self.skeleton.pose(pose.positions[self.points[0]] * self.scale, turns)
        };
        poses_of_clip(self.scene, self.anatomy, clip, &times).iter().map(reduced).collect()
    }

    /// The features of one or more of [`Self::poses`], and where they were.
    pub fn encode(&self, poses: &[BodyPose]) -> (Vec<Frame>, Placement) {
        // The anatomy says which way the rig faces at rest, so the two joints only have to say how far it turns.
        let at_rest = self.heading.and_then(|heading| Some((heading, heading.yaw(&self.skeleton.rest())?)));
        let yaws = poses.iter().scan(0.0, |last, pose| {
            *last = at_rest.and_then(|(heading, rest)| Some(heading.yaw(&pose.positions)? - rest)).unwrap_or(*last);
            Some(*last)
        });
        features::encode(&self.skeleton, poses, &yaws.collect::<Vec<_>>())
    }

    /// A key for each frame, on the rig.
    pub fn clip(&self, frames: &[Frame], placement: &Placement) -> Clip {
        let poses = features::decode(&self.skeleton, frames);
        let poses: Vec<BodyPose> = poses.into_iter().map(|pose| self.whole(&placement.undo(pose))).collect();
        // Pruning may have left joints above the skeleton's root. They stay at rest, as in the paper's code.
        let mut anatomy = self.anatomy.clone();
        anatomy.points[self.points[0]].is_detached = true;
        clip_of_poses(self.scene, &anatomy, &poses, FRAME_RATE)
    }

    /// The poses of a [`Self::clip`]. A take moves only the body's first joint, so here the joints above the
    /// skeleton's root go where it goes.
    pub fn body_poses(&self, clip: &Clip) -> Vec<BodyPose> {
        let (root, rest) = (self.points[0], &self.reference);
        let mut poses = poses_of_clip(self.scene, self.anatomy, clip, &clip.frame_times());
        for pose in &mut poses {
            let (rotation, origin) = (pose.turns[root] * rest.turns[root].inverse(), pose.positions[root]);
            for point in (0..pose.turns.len()).filter(|&point| !self.anatomy.tree.is_under(point, root)) {
                pose.turns[point] = rotation * rest.turns[point];
                pose.positions[point] = origin + rotation * (rest.positions[point] - rest.positions[root]);
            }
        }
        poses
    }

    /// A pose of the whole body, in which what the skeleton lacks follows its parent.
    fn whole(&self, pose: &BodyPose) -> BodyPose {
        let (rest, mut slots) = (&self.reference.positions, vec![None; self.anatomy.points.len()]);
        self.points.iter().enumerate().for_each(|(joint, &point)| slots[point] = Some(joint));
        let (mut turns, mut positions) = (Vec::<DQuat>::new(), Vec::<DVec3>::new());
        for (point, slot) in slots.into_iter().enumerate() {
            let follow =
                |parent: usize| (turns[parent], positions[parent] + turns[parent] * (rest[point] - rest[parent]));
            let (turn, position) = match slot {
                Some(joint) => (pose.turns[joint], pose.positions[joint] / self.scale),
                None => self.anatomy.tree.parent(point).map_or((DQuat::IDENTITY, rest[point]), follow),
            };
            turns.push(turn);
            positions.push(position);
        }
        BodyPose {
            turns: turns.into_iter().zip(&self.reference.turns).map(|(turn, &from)| turn * from).collect(),
            positions,
        }
    }
}
