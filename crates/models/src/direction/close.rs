//! Closes what the network leaves between its motion and the direction, and says what is still missed.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::Anatomy,
    motion::{BodyPose, blur, fade},
};

use super::{Direction, frame_of};
use crate::FRAME_RATE;

/// The frames on each side of a key over which its miss is spread.
const SPREAD: usize = 18;
/// What counts as met: shares of the body's height for a path and a reach, and degrees for a pose and a look.
const PATH_MISS: f64 = 0.05;
const REACH_MISS: f64 = 0.01;
const POSE_MISS: f64 = 1.0;
const LOOK_MISS: f64 = 15.0;
/// In radians. A body that has turned further than this carries a key pose round with it.
const TURNED: f64 = 0.8;

impl Direction<'_> {
    /// Turns poses that play in place along the route, and returns the step from each to the next.
    pub fn lay_on_route(&self, poses: &mut [BodyPose]) -> Option<Vec<DVec3>> {
        let (route, start) = (self.route.as_ref()?, self.anatomy.points[0].rest.with_y(0.0));
        let sway = |pose: &BodyPose| pose.positions[0].with_y(0.0) - start;
        let (placements, drifts) =
            (route.placements(poses.len()), blur(&poses.iter().map(sway).collect::<Vec<_>>(), 0.3 * FRAME_RATE));
        for ((pose, placement), drift) in poses.iter_mut().zip(&placements).zip(drifts) {
            pose.shift(-drift);
            placement.turn(self.anatomy, pose);
        }
        // On a low body the sway of a stride is enough to miss a point.
        for point in &route.points {
            let distance = |frame: &usize| (start + placements[*frame].offset).distance(*point);
            let key = (0..poses.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))?;
            let miss = sway(&poses[key]);
            spread(key, poses.len(), &[]).for_each(|(frame, share)| poses[frame].shift(-miss * share));
        }
        let steps = placements.array_windows().map(|[from, to]| to.offset - from.offset);
        Some(steps.clone().chain(steps.rev().take(1)).collect())
    }

    /// For poses that play in place.
    pub fn hold_key_poses(&self, poses: &mut [BodyPose]) {
        let keys = self.key_frames(poses.len());
        for (key, wanted) in self.key_poses(poses) {
            ease_into(self.anatomy, poses, (key, &wanted), &keys, |_, _| {});
        }
    }

    /// For poses that are where they will be in the clip.
    pub fn reach_and_look(&self, poses: &mut [BodyPose], is_loop: bool) {
        let (count, mut fixed) = (poses.len(), self.key_frames(poses.len()));
        if let Some(look) = &self.look {
            for (frame, pose) in poses.iter_mut().enumerate() {
                look.turn(self.anatomy, pose, free_share(frame, &fixed));
            }
        }
        fixed.extend([0, count - 1].into_iter().filter(|_| is_loop));
        fixed.extend(self.goals.iter().map(|goal| frame_of(goal.asked.when, count)));
        // Goals at one time share the trunk, and so upset each other a little less in each round.
        for goal in self.goals.iter().cycle().take(self.goals.len() * if self.goals.len() > 1 { 6 } else { 1 }) {
            let key = frame_of(goal.asked.when, count);
            let wanted = goal.reacher.reaching(self.anatomy, &poses[key], goal.place);
            ease_into(self.anatomy, poses, (key, &wanted), &fixed, |pose, before| {
                goal.reacher.hold_feet(self.anatomy, pose, before)
            });
        }
    }

    /// What a finished clip's poses miss, in words.
    pub fn misses(&self, poses: &[BodyPose]) -> Vec<String> {
        let (mut misses, metres) = (Vec::new(), |distance: f64| distance * self.size);
        for (number, point) in self.route.iter().flat_map(|route| &route.points).enumerate() {
            let passes = poses.array_windows().map(|pair: &[BodyPose; 2]| {
                let [from, to] = pair.each_ref().map(|pose| pose.positions[0].with_y(0.0));
                from.move_towards(to, (*point - from).dot((to - from).normalize_or_zero()).max(0.0)).distance(*point)
            });
            let miss = passes.fold(f64::MAX, f64::min);
            misses.extend(
                (miss > PATH_MISS * self.height)
                    .then(|| format!("point {} of the path is missed by {:.3} m", number + 1, metres(miss))),
            );
        }
        for goal in &self.goals {
            let miss = poses[frame_of(goal.asked.when, poses.len())].positions[goal.reacher.point].distance(goal.place);
            misses.extend(
                (miss > REACH_MISS * self.height)
                    .then(|| format!("the reach `{}` is missed by {:.3} m", goal.asked, metres(miss))),
            );
        }
        for (key, wanted) in self.key_poses(poses) {
            let angle = |point: usize| {
                local(self.anatomy, &poses[key], point).angle_between(local(self.anatomy, &wanted, point))
            };
            let miss = (1..wanted.turns.len()).map(angle).fold(0.0, f64::max).to_degrees();
            misses.extend(
                (miss > POSE_MISS)
                    .then(|| format!("the pose at {:.2} s is missed by {miss:.0}°", key as f64 / FRAME_RATE)),
            );
        }
        if let Some(look) = &self.look {
            let keys = self.key_frames(poses.len());
            let free = poses.iter().enumerate().filter(|(frame, _)| free_share(*frame, &keys) == 1.0);
            let miss = free.map(|(_, pose)| look.miss(pose)).fold(0.0, f64::max);
            misses.extend(
                (miss > LOOK_MISS)
                    .then(|| format!("the point to look at is up to {miss:.0}° further round than the head turns")),
            );
        }
        misses
    }

    fn key_frames(&self, count: usize) -> Vec<usize> {
        self.poses.iter().map(|(when, _)| frame_of(*when, count)).collect()
    }

    /// Each key pose with its frame, turned as the body is then.
    fn key_poses(&self, poses: &[BodyPose]) -> Vec<(usize, BodyPose)> {
        let placements = self.route.as_ref().map(|route| route.placements(poses.len()));
        let mut keys = Vec::new();
        for (when, pose) in &self.poses {
            let (key, mut pose) = (frame_of(*when, poses.len()), pose.clone());
            let turn = poses[key].heading() * pose.heading().inverse();
            match &placements {
                Some(placements) => placements[key].turn(self.anatomy, &mut pose),
                None if key > 0 && turn.angle_between(DQuat::IDENTITY) > TURNED => pose.turn(turn),
                None => {}
            }
            keys.push((key, pose));
        }
        keys
    }
}

/// 0 on a key pose, and 1 well away from all of them.
fn free_share(frame: usize, keys: &[usize]) -> f64 {
    keys.iter().map(|&key| 1.0 - fade(frame.abs_diff(key) as f64, 0.0, SPREAD as f64)).fold(1.0, f64::min)
}

/// The frames round a key, each with its share of a change that leaves the other `fixed` frames alone.
fn spread(key: usize, count: usize, fixed: &[usize]) -> impl Iterator<Item = (usize, f64)> {
    let room = |is_later: bool| {
        let others = fixed.iter().filter(|&&other| other != key && (other > key) == is_later);
        others.map(|other| other.abs_diff(key)).fold(SPREAD, usize::min)
    };
    let (before, after) = (room(false), room(true));
    (key.saturating_sub(before)..count.min(key + after)).map(move |frame| {
        (frame, fade(frame.abs_diff(key) as f64, 0.0, if frame < key { before } else { after } as f64))
    })
}

/// Makes one frame the wanted pose, and its neighbours partly so. `mend` gets each new pose, and the one that it was.
fn ease_into(
    anatomy: &Anatomy,
    poses: &mut [BodyPose],
    (key, wanted): (usize, &BodyPose),
    fixed: &[usize],
    mend: impl Fn(&mut BodyPose, &BodyPose),
) {
    let points = 0..wanted.turns.len();
    let misses: Vec<DQuat> = points
        .clone()
        .map(|point| local(anatomy, wanted, point) * local(anatomy, &poses[key], point).inverse())
        .collect();
    let shift = wanted.positions[0] - poses[key].positions[0];
    for (frame, share) in spread(key, poses.len(), fixed) {
        let mut turns: Vec<DQuat> = Vec::with_capacity(points.len());
        for point in points.clone() {
            let above = anatomy.tree.parent(point).map_or(DQuat::IDENTITY, |parent| turns[parent]);
            turns.push(
                (above * DQuat::IDENTITY.slerp(misses[point], share) * local(anatomy, &poses[frame], point))
                    .normalize(),
            );
        }
        let mut pose = BodyPose::of_turns(anatomy, poses[frame].positions[0] + shift * share, turns);
        mend(&mut pose, &poses[frame]);
        poses[frame] = pose;
    }
}

/// How far a joint has turned against its parent.
fn local(anatomy: &Anatomy, pose: &BodyPose, point: usize) -> DQuat {
    anatomy.tree.parent(point).map_or(DQuat::IDENTITY, |parent| pose.turns[parent]).inverse() * pose.turns[point]
}
