//! Rests the body on whatever the source rests on, when that is more than its feet.
//!
//! Legs set the height of a body that stands. One that kneels, lies, rolls or stands on its hands is raised and tilted
//! as a whole, by least squares, so that the same parts touch the floor and none goes through it.

use glam::{DMat3, DQuat, DVec3};

use super::{floors::Touch, rig::RetargetRig};
use crate::motion::{
    BodyPose, blur,
    collision::{LimbShape, Patch},
    fade,
};

// Weights, beside 1 for a part that touches.
const BURIAL: f64 = 20.0;
const STAY_LEVEL: f64 = 0.01;
const STAY_PUT: f64 = 0.02;
/// In radians.
const MOST_TILT: f64 = 0.45;
/// In body sizes. A part that stays much farther than this from the floor cannot reach it, and stops pulling.
const HOPELESS: f64 = 0.04;

/// A part that both bodies have.
struct Part<'a> {
    touch: Touch<'a>,
    patch: &'a Patch,
    kind: Kind<'a>,
}

enum Kind<'a> {
    /// The trunk, the head or a knee, which cannot give way.
    Rigid,
    Elbow,
    /// With the source's arm.
    Hand(&'a LimbShape),
}

/// A place of the target that should rise by `gap`.
#[derive(Clone, Copy)]
struct Pull {
    /// How far it rises for each unit of a move, which is a tilt about X, a rise, and a tilt about Z.
    slope: DVec3,
    gap: f64,
    weight: f64,
}

impl Pull {
    fn new(pose: &BodyPose, place: DVec3, gap: f64, weight: f64) -> Self {
        let lever = place - pose.positions[0];
        Self { slope: DVec3::new(-lever.z, 1.0, lever.x), gap, weight }
    }

    fn gap_after(&self, moved: DVec3) -> f64 {
        self.gap - self.slope.dot(moved)
    }
}

pub fn settle(
    rigs: [&RetargetRig; 2],
    floors: [f64; 2],
    scale: f64,
    played: &[BodyPose],
    poses: &mut [BodyPose],
    rate: f64,
) {
    let support = Support { rigs, floors, scale, parts: parts(rigs) };
    // A tilt changes which vertices are lowest, so the height is found again after it.
    for (most_tilt, seconds) in [(MOST_TILT, 0.06), (0.0, 0.02)] {
        let fit = |(played, pose)| support.fit(played, pose, most_tilt);
        let moves = blur(&played.iter().zip(&*poses).map(fit).collect::<Vec<_>>(), seconds * rate);
        for (pose, moved) in poses.iter_mut().zip(moves).filter(|(_, moved)| *moved != DVec3::ZERO) {
            rigs[1].move_body(pose, DQuat::from_scaled_axis(moved.with_y(0.0)), DVec3::Y * moved.y);
        }
    }
}

fn parts<'a>([source, target]: [&'a RetargetRig; 2]) -> Vec<Part<'a>> {
    let part = |from: &'a Patch, patch: &'a Patch, kind| Part { touch: Touch::new(source, from), patch, kind };
    let core = source.shape.core.iter().zip(&target.shape.core);
    let mut parts: Vec<Part> = core.map(|(from, to)| part(from, to, Kind::Rigid)).collect();
    let pair = |to: &'a LimbShape| Some((source.shape.limb(to.limb)?, to));
    parts.extend(target.shape.legs().filter_map(pair).map(|(from, to)| part(&from.middle, &to.middle, Kind::Rigid)));
    for (from, to) in target.shape.arms().filter_map(pair) {
        parts.extend([part(&from.middle, &to.middle, Kind::Elbow), part(&from.end, &to.end, Kind::Hand(from))]);
    }
    parts
}

struct Support<'a> {
    rigs: [&'a RetargetRig<'a>; 2],
    floors: [f64; 2],
    scale: f64,
    parts: Vec<Part<'a>>,
}

impl Support<'_> {
    /// The move that rests one pose best.
    fn fit(&self, played: &BodyPose, pose: &BodyPose, most_tilt: f64) -> DVec3 {
        let (mut pulls, mut limits) = (Vec::new(), Vec::new());
        for Part { touch, patch, kind } in &self.parts {
            let Some(place) = patch.lowest(pose) else { continue };
            let ((nearness, wanted), height) = (touch.at(played, self.floors[0]), place.y - self.floors[1]);
            let weight = match kind {
                Kind::Rigid => nearness,
                Kind::Elbow => 0.3 * nearness,
                Kind::Hand(arm) => nearness * arm.chain.bearing(played),
            };
            pulls.push(Pull::new(pose, place, (wanted * self.scale - height) * weight, weight));
            limits.extend(matches!(kind, Kind::Rigid).then_some(Pull::new(pose, place, -height, BURIAL)));
        }
        let burials = limits.iter().map(|limit| 1.0 - fade(limit.gap, 0.0, 0.03));
        let need = pulls.iter().map(|pull| pull.weight).chain(burials).fold(0.0, f64::max);
        pulls.extend(self.feet(played, pose, need));

        let solve = |pulls| solve(pulls, limits.clone(), STAY_LEVEL / need.max(1e-6), most_tilt);
        (0..3).fold(solve(pulls.clone()), |moved, _| {
            let hope = |pull: &Pull| (1.0 + (pull.gap_after(moved) / HOPELESS).powi(2)).recip();
            solve(pulls.iter().map(|pull| Pull { weight: pull.weight * hope(pull), ..*pull }).collect())
        })
    }

    /// A leg with a knee finds the floor by itself, and counts only as far as there is `need` to move the body.
    fn feet(&self, played: &BodyPose, pose: &BodyPose, need: f64) -> impl Iterator<Item = Pull> {
        let [source, target] = self.rigs.map(|rig| &rig.shape);
        target.legs().filter_map(move |leg| {
            let (place, wanted) =
                (leg.end.lowest(pose)?, source.limb(leg.limb)?.end.lowest(played)?.y - self.floors[0]);
            let (weight, height) = (fade(wanted, 0.01, 0.05), place.y - self.floors[1]);
            let share = if leg.chain.hinge.is_none() && target.is_skinned { 1.0 } else { need };
            Some(Pull::new(pose, place, (wanted.max(0.0) * self.scale - height) * weight * share, weight))
        })
    }
}

/// The move that best meets `pulls`, and those of `limits` that it would otherwise leave under the floor.
fn solve(mut pulls: Vec<Pull>, mut limits: Vec<Pull>, stay_level: f64, most_tilt: f64) -> DVec3 {
    loop {
        let (mut matrix, mut sum) = (DMat3::from_diagonal(DVec3::new(stay_level, STAY_PUT, stay_level)), DVec3::ZERO);
        for &Pull { slope, gap, weight } in &pulls {
            matrix += DMat3::from_cols(slope * slope.x, slope * slope.y, slope * slope.z) * weight;
            sum += slope * gap * weight;
        }
        let tilt = (matrix.inverse() * sum).with_y(0.0);
        let tilt = tilt.normalize_or_zero() * tilt.length().min(most_tilt);
        // The rise that suits the tilt that is left.
        let moved = tilt.with_y((sum.y - (matrix * tilt).y) / matrix.y_axis.y);
        let depth = |limit: usize| limits[limit].gap_after(moved);
        match (0..limits.len()).max_by(|&a, &b| depth(a).total_cmp(&depth(b))).filter(|&limit| depth(limit) > 0.0) {
            Some(deepest) => pulls.push(limits.swap_remove(deepest)),
            None => return moved,
        }
    }
}
