//! The T-pose in which an actor is calibrated, and with which raw capture often starts.

use glam::DVec3;
use rigline_scene::{Clip, Scene};

use super::quantile;
use crate::anatomy::Anatomy;

/// How far below the horizontal the arms of a T-pose may hang, and those of an A-pose, in degrees.
const T_POSE: f64 = 20.0;
const A_POSE: f64 = 55.0;

/// The hands have stirred, and have left the pose, when they are this far from it in arm lengths.
const STIRRED: f64 = 0.15;
const LEFT: f64 = 0.3;

/// A pose that lasts this many seconds is held on purpose. One that is over sooner may have been spliced on.
const HELD: f64 = 0.3;

/// How many frames at the start of `clip` are a calibration pose and the way out of it. 0 if it has none.
///
/// A T-pose counts if both arms leave it for good, and a T-pose or an A-pose if the clip snaps out of it.
pub fn calibration_frames(scene: &Scene, anatomy: &Anatomy, clip: &Clip) -> usize {
    let locate = |time: f64| anatomy.locate(&scene.world(&scene.pose(clip, time)));
    let first = locate(0.0);
    let Some(arms) = Arms::find(anatomy, &first).filter(|arms| arms.are_spread(&first, A_POSE)) else { return 0 };
    let frames: Vec<Vec<DVec3>> = clip.frame_times().iter().map(|&time| locate(time)).collect();
    arms.lead_in(&frames, clip.rate()).unwrap_or(0)
}

/// The two chains of points that reach farthest apart on the first frame.
struct Arms<'a> {
    anatomy: &'a Anatomy,
    chest: usize,
    /// Each from the shoulder to the fingertip.
    chains: [Vec<usize>; 2],
}

impl<'a> Arms<'a> {
    fn find(anatomy: &'a Anatomy, points: &[DVec3]) -> Option<Self> {
        let apart = |a: usize, b: usize| (points[a] - points[b]).with_y(0.0).length();
        let farthest = |from: usize| (0..points.len()).max_by(|&a, &b| apart(a, from).total_cmp(&apart(b, from)));
        let one = farthest(0)?;
        let tips = [one, farthest(one)?];
        let chest = anatomy.tree.lineage(tips[0]).find(|&point| anatomy.tree.is_under(tips[1], point))?;
        let chains = tips.map(|tip| {
            let mut chain: Vec<usize> = anatomy.tree.lineage(tip).take_while(|&point| point != chest).collect();
            // A clavicle slopes whatever the arm does.
            let shoulder = chain.iter().position(|&point| apart(point, chest) < 0.35 * apart(tip, chest));
            chain.truncate(shoulder.map_or(chain.len(), |shoulder| shoulder + 1));
            chain.reverse();
            chain
        });
        chains.iter().all(|chain| chain.len() > 1).then_some(Self { anatomy, chest, chains })
    }

    /// From each shoulder to its fingertip.
    fn reaches(&self, points: &[DVec3]) -> [DVec3; 2] {
        self.chains.each_ref().map(|chain| points[chain[chain.len() - 1]] - points[chain[0]])
    }

    /// Whether the body stands straight, with straight arms out to its sides that hang by at most `degrees`.
    fn are_spread(&self, points: &[DVec3], degrees: f64) -> bool {
        let [one, other] = &self.anatomy.legs[..] else { return false };
        let reaches = self.reaches(points);
        let is_straight = |(chain, reach): (&Vec<usize>, DVec3)| {
            let stray = |&point: &usize| (points[point] - points[chain[0]]).reject_from(reach).length();
            chain.iter().all(|point| stray(point) < 0.17 * reach.length())
        };
        let droops = reaches.map(|reach| -reach.normalize_or_zero().y.asin().to_degrees());
        let [out, other_out] = reaches.map(|reach| reach.with_y(0.0).normalize_or_zero());
        let feet = [points[one.foot], points[other.foot]];
        let height = points[self.chest] - feet[0].midpoint(feet[1]);
        let stride = (feet[0] - feet[1]).reject_from(out - other_out);
        self.chains.iter().zip(reaches).all(is_straight)
            && droops.iter().all(|droop| (-T_POSE..degrees).contains(droop))
            && (droops[0] - droops[1]).abs() < 15.0
            && out.dot(other_out) < -0.8
            && height.normalize_or_zero().y > 0.95
            && height.y > 0.85 * self.anatomy.points[self.chest].rest.distance(self.anatomy.points[one.foot].rest)
            && stride.length() < 0.12 * height.y
    }

    /// The first frame of the motion proper, given that frame 0 has the arms spread.
    fn lead_in(&self, frames: &[Vec<DVec3>], rate: f64) -> Option<usize> {
        let reaches: Vec<[DVec3; 2]> = frames.iter().map(|points| self.reaches(points)).collect();
        let gaps = |a: usize, b: usize| [0, 1].map(|s| reaches[a][s].distance(reaches[b][s]) / reaches[0][s].length());
        let gap = |a: usize, b: usize| gaps(a, b).iter().sum::<f64>() / 2.0;
        let steps: Vec<f64> = (1..frames.len()).map(|frame| gap(frame - 1, frame)).collect();
        let stirs = (0..frames.len()).find(|&frame| gap(0, frame) > STIRRED)?;
        let leaves = (stirs..frames.len()).find(|&frame| gap(0, frame) > LEFT)?;

        // The way out ends where the hands stop moving away, or have slowed to the pace of what follows.
        let usual = quantile(steps[leaves..].iter().copied(), 0.75);
        let mut peak = steps[..leaves].iter().copied().fold(0.0, f64::max);
        let end = (leaves..steps.len().saturating_sub(1)).find(|&frame| {
            peak = peak.max(steps[frame]);
            let has_settled = steps[frame] <= usual.max(0.1 * peak) || steps[frame + 1] >= steps[frame];
            gap(0, frame + 1) <= gap(0, frame) || steps[frame] < 0.5 * peak && has_settled
        })?;

        let motion = &frames[end..];
        let moves = |points: &Vec<DVec3>| points.iter().zip(&motion[0]).any(|(a, b)| a.distance(*b) > 2e-3);
        if motion.len() * 5 < frames.len() || !motion.iter().any(moves) {
            return None;
        }
        let pace = steps[end..].iter().take((rate / 2.0).ceil() as usize).copied().fold(0.0, f64::max);
        let snaps = end as f64 / rate < HELD && peak > 4.0 * pace && peak * rate > 8.0;
        // Jumping jacks and wingbeats pass through a T-pose again and again, and never stay in it.
        let is_once = stirs as f64 / rate >= HELD || !motion.iter().any(|points| self.are_spread(points, T_POSE));
        let both_leave = gaps(0, end).iter().all(|&gap| gap > LEFT);
        (snaps || self.are_spread(&frames[0], T_POSE) && both_leave && is_once).then_some(end)
    }
}

#[cfg(test)]
mod tests {
    use glam::DQuat;
    use rigline_scene::{Channel, Curve, Track};

    use super::*;

    /// The frames found in two seconds of swinging arms, which hang as far as `lowered` says of each moment, from 0 to 1.
    fn found(arms: &[&str], lowered: impl Fn(f64) -> f64) -> usize {
        let scene = rigline_testing::biped();
        let mut clip = Clip { duration: 2.0, frame_rate: Some(60.0), ..Clip::default() };
        for name in arms {
            let sign = if name.ends_with('l') { -1.0 } else { 1.0 };
            let key = |&time: &f64| {
                let swing = DQuat::from_rotation_x(0.4 * sign * (6.0 * time).sin() * lowered(time));
                swing * DQuat::from_rotation_z(1.3 * sign * lowered(time))
            };
            let curve = Curve::linear(clip.frame_times(), clip.frame_times().iter().map(key).collect());
            let node = scene.nodes.iter().position(|node| node.name == *name).unwrap();
            clip.tracks.push(Track::new(node, Channel::Rotation(curve)));
        }
        calibration_frames(&scene, &Anatomy::of(&scene, None).unwrap(), &clip)
    }

    fn eased(from: f64, to: f64) -> impl Fn(f64) -> f64 {
        move |time| {
            let share = ((time - from) / (to - from)).clamp(0.0, 1.0);
            share * share * (3.0 - 2.0 * share)
        }
    }

    const BOTH: &[&str] = &["arm_l", "arm_r"];

    #[test]
    fn a_t_pose_is_found_however_the_clip_leaves_it() {
        assert_eq!(found(BOTH, |time| time.ceil().min(1.0)), 1);
        assert_eq!(found(BOTH, |time| f64::from(u8::from(time > 0.49))), 30);
        assert!((10..=13).contains(&found(BOTH, eased(0.0, 0.2))));
        assert!((54..=62).contains(&found(BOTH, eased(0.5, 1.0))));
    }

    #[test]
    fn an_a_pose_is_found_only_if_the_clip_snaps_out_of_it() {
        assert_eq!(found(BOTH, |time| 0.55 + 0.45 * time.ceil().min(1.0)), 1);
        assert_eq!(found(BOTH, |time| 0.55 + 0.45 * eased(0.0, 0.5)(time)), 0);
    }

    #[test]
    fn motion_that_starts_with_its_arms_out_is_no_calibration() {
        assert_eq!(found(BOTH, |_| 1.0), 0, "it never has them out");
        assert_eq!(found(BOTH, |_| 0.0), 0, "it is a T-pose and nothing else");
        assert_eq!(found(BOTH, |time| (6.0 * time).sin()), 0, "it flaps");
        assert_eq!(found(BOTH, eased(0.0, 2.0)), 0, "it is all about lowering them");
        assert_eq!(found(&["arm_l"], eased(0.0, 0.5)), 0, "one arm stays out");
    }
}
