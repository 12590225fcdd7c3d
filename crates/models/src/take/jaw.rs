//! Opens a jaw that the model leaves shut, in time with the motion of the head.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Character, Role},
    motion::{BodyPose, blur, fade, rotate, rotation_between},
};

use super::{
    hands::peak,
    sentence::{Phrase, steps},
};

const BITES: &str = "bite chomp snap maul";
const CALLS: &str = "roar shout yell scream howl bark hiss growl snarl bellow screech shriek yawn gape";
/// How far the jaw of a person and that of a beast open, in degrees.
const GAPES: [f64; 2] = [20.0, 32.0];
/// In body sizes: the head's rotation counts as the motion of a snout of this length.
const SNOUT: f64 = 0.15;
/// A jaw is shut for the first and the last frame of its action, and free so many frames from them.
const MARGIN: f64 = 7.0;

pub struct Jaw {
    point: usize,
    head: usize,
    gape: f64,
    steps: Vec<Vec<Phrase>>,
}

impl Jaw {
    pub fn new(character: &Character, prompt: &str) -> Option<Self> {
        let anatomy = &character.anatomy;
        let point = anatomy.point_of(character.joints.iter().find(|joint| joint.role == Role::Jaw)?.node)?;
        let is_upright = (anatomy.points[point].rest - anatomy.points[0].rest).normalize_or_zero().y > 0.9;
        let gape = GAPES[usize::from(!is_upright)].to_radians();
        Some(Self { point, head: anatomy.tree.parent(point)?, gape, steps: steps(prompt) })
    }

    pub fn pose(&self, anatomy: &Anatomy, poses: &mut [BodyPose]) {
        for (number, step) in self.steps.iter().enumerate() {
            let [start, end] = [number, number + 1].map(|number| number * poses.len() / self.steps.len());
            let has = |listed: &str| step.iter().any(|phrase| phrase.has(listed));
            let is_call = has(CALLS) || has("open") && has("mouth jaw beak");
            let is_bite = has(BITES) && !has("finger");
            if end - start > 2 && (is_call || is_bite) {
                self.open(anatomy, &mut poses[start..end], is_call);
            }
        }
    }

    /// A call lasts while the head is thrown out. A bite opens on the way there, and shuts as it arrives.
    fn open(&self, anatomy: &Anatomy, poses: &mut [BodyPose], is_call: bool) {
        let opening = |pose: &BodyPose| {
            rotation_between(DQuat::IDENTITY, pose.turns[self.head].inverse() * pose.turns[self.point]).x
        };
        let openings = || poses.iter().map(opening);
        if openings().fold(f64::MIN, f64::max) - openings().fold(f64::MAX, f64::min) > self.gape / 2.0 {
            return;
        }
        let snout = |pose: &BodyPose| pose.positions[self.head] + pose.turns[self.head] * DVec3::Z * SNOUT;
        let path = blur(&poses.iter().map(snout).collect::<Vec<_>>(), 2.0);
        let away = |frame: usize| path[frame].distance(path[0]);
        let last = poses.len() - 1;
        let effort = |frame: usize| {
            if is_call {
                away(frame)
            } else {
                (path[(frame + 2).min(last)] - path[frame]).dot(DVec3::new(0.0, -0.5, 1.0))
            }
        };
        let most = peak((0..=last).map(effort).collect()).1.max(1e-9);
        let share = |frame: usize| {
            let edge = 1.0 - fade(frame.min(last - frame) as f64, 0.0, MARGIN);
            DVec3::X * edge * (1.0 - fade(effort(frame) / most, 0.25, 0.7))
        };
        let shares = blur(&(0..=last).map(share).collect::<Vec<_>>(), 1.5);
        let widest = peak(shares.iter().map(|share| share.x).collect()).1.max(0.2);
        for (pose, share) in poses.iter_mut().zip(shares) {
            let lack = (self.gape - opening(pose)).max(0.0) * share.x / widest;
            rotate(anatomy, pose, self.point, DQuat::from_axis_angle(pose.turns[self.head] * DVec3::X, lack));
        }
    }
}
