//! What can be measured of a person on each frame. Directions are as the person sees them, and speeds are by the second.

use glam::{Quat, Vec3};

use super::{RATE, Track};
use crate::starter::{
    body::{Kind, Proxy, bones_of},
    features::{blurred, headings},
};

#[derive(Clone, Default)]
pub struct Frame {
    /// In radians to the left, and how fast that changes.
    pub heading: f32,
    pub spin: f32,
    /// In body sizes.
    pub velocity: Vec3,
    /// Heights, as shares of those when standing.
    pub hips: f32,
    pub neck: f32,
    /// From the hips to the neck, and the ways that the chest and the face look.
    pub trunk: Vec3,
    pub chest: Vec3,
    pub gaze: Vec3,
    /// In body sizes.
    pub between_hands: f32,
    pub between_feet: Vec3,
    /// The left, then the right.
    pub halves: [Half; 2],
}

/// One side of the body. Its X points outward.
#[derive(Clone, Copy, Default)]
pub struct Half {
    /// 1 on the left, and -1 on the right.
    pub side: f32,
    /// From the shoulder, in arms.
    pub hand: Vec3,
    pub hand_velocity: Vec3,
    /// How often the hand changes its way from side to side, within half a second of now.
    pub wags: usize,
    /// In body sizes.
    pub hand_height: f32,
    pub hand_to_face: f32,
    pub hand_to_crown: f32,
    /// From the shoulder, in arms.
    pub elbow: Vec3,
    /// From the hip, in legs.
    pub knee: Vec3,
    pub foot: Vec3,
    pub foot_speed: f32,
    /// Above the floor, in body sizes: the lowest part of the foot, its heel, and the knee.
    pub sole: f32,
    pub heel: f32,
    pub knee_height: f32,
    /// For how many seconds in all the foot is off the floor this time.
    pub aloft: f32,
}

impl Frame {
    pub fn speed(&self) -> f32 {
        self.velocity.with_y(0.0).length()
    }

    pub fn is_upright(&self) -> bool {
        self.trunk.y > 0.9 && self.hips > 0.88
    }

    /// It stands, with its arms down.
    pub fn is_neutral(&self) -> bool {
        self.is_upright() && self.halves.iter().all(|half| half.hand.y < -0.6)
    }

    /// The height of the lower foot.
    pub fn flight(&self) -> f32 {
        self.halves[0].sole.min(self.halves[1].sole)
    }
}

pub fn of(track: &Track, proxy: &Proxy) -> Vec<Frame> {
    let (standing, headings) = (proxy.points(&proxy.reference()), headings(&track.poses, 1.0 / RATE));
    let places = blurred(track.poses.iter().map(|pose| pose.root).collect(), 1.0 / RATE);
    let limb = |kind, side: f32| proxy.limb(kind, side as i8).map_or(1, |limb| bones_of(limb).start);
    let mut frames = Vec::new();
    for (at, pose) in track.poses.iter().enumerate() {
        let (points, back, from) = (proxy.points(pose), Quat::from_rotation_y(-headings[at]), at.min(places.len() - 2));
        let face = points[3] + pose.rotations[4] * Vec3::new(0.0, 0.02, 0.08);
        let half = |side: f32| {
            let (arm, leg) = (limb(Kind::Arm, side), limb(Kind::Leg, side));
            let from_top = |top: usize, joint: usize| {
                let length = proxy.bones[top + 1].length + proxy.bones[top + 2].length;
                back * (points[top + joint] - points[top]) * Vec3::new(side, 1.0, 1.0) / length.max(1e-3)
            };
            let lift = |point: usize| points[point].y - standing[point].y;
            Half {
                side,
                hand: from_top(arm, 2),
                hand_height: points[arm + 3].y,
                hand_to_face: points[arm + 3].distance(face),
                hand_to_crown: points[arm + 3].distance(points[4]),
                elbow: from_top(arm, 1),
                knee: from_top(leg, 1),
                foot: from_top(leg, 2),
                sole: lift(leg + 2).min(lift(leg + 3)),
                heel: lift(leg + 2),
                knee_height: points[leg + 1].y,
                ..Half::default()
            }
        };
        let apart = |kind, joint: usize| back * (points[limb(kind, 1.0) + joint] - points[limb(kind, -1.0) + joint]);
        frames.push(Frame {
            heading: headings[at],
            spin: (headings[from + 1] - headings[from]) * RATE,
            velocity: back * (places[from + 1] - places[from]) * RATE,
            hips: points[0].y / standing[0].y,
            neck: points[2].y / standing[2].y,
            trunk: back * (pose.rotations[1] * Vec3::Y + pose.rotations[2] * Vec3::Y).normalize_or_zero(),
            chest: pose.rotations[0].inverse() * pose.rotations[2] * Vec3::Z,
            gaze: back * pose.rotations[4] * Vec3::Z,
            between_hands: apart(Kind::Arm, 3).length(),
            between_feet: apart(Kind::Leg, 2),
            halves: [1.0, -1.0].map(half),
        });
    }
    (0..2).for_each(|half| add_speeds(&mut frames, half));
    frames
}

fn add_speeds(frames: &mut [Frame], half: usize) {
    let (mut way, mut wags) = (0.0, Vec::new());
    for at in 0..frames.len() {
        let [before, after] = [at.saturating_sub(1), (at + 1).min(frames.len() - 1)].map(|at| frames[at].halves[half]);
        let own = &mut frames[at].halves[half];
        own.hand_velocity = (after.hand - before.hand) * RATE / 2.0;
        own.foot_speed = after.foot.distance(before.foot) * RATE / 2.0;
        if own.hand_velocity.x.abs() > 0.7 && own.hand_velocity.x.signum() != way && own.hand.y > -0.2 {
            way = own.hand_velocity.x.signum();
            wags.push(at);
        }
    }
    for run in frames.chunk_by_mut(|a, b| a.halves[half].sole.min(b.halves[half].sole) > 0.03) {
        let seconds = run.len() as f32 / RATE;
        run.iter_mut().for_each(|frame| frame.halves[half].aloft = seconds);
    }
    for wag in wags {
        frames.iter_mut().take(wag + 15).skip(wag.saturating_sub(15)).for_each(|frame| frame.halves[half].wags += 1);
    }
}

/// Whether the hips and the chest stay as they start.
pub fn only_gestures(track: &Track) -> bool {
    let first = &track.poses[0];
    track
        .poses
        .iter()
        .all(|pose| pose.root.distance(first.root) < 0.06 && pose.rotations[2].angle_between(first.rotations[2]) < 0.3)
}
