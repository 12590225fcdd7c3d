//! Which way a rig faces: a vote on the ends of the axes that mirror it.
//!
//! The voters are *cues* in the [`skeleton`], the [`mesh`] and the asset's own [`clips`]. Each is from −1 (it faces the
//! other way) to 1, and is weighted by how often it is right. Part `roles` of `scripts/benchmark.sh` scores them.

mod clips;
mod mesh;
mod skeleton;
#[cfg(test)]
mod tests;

use std::f64::consts::FRAC_PI_2;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{Clip, Scene};
use serde::{Deserialize, Serialize};

use super::{Leg, Side, bounds, centre, limbs, size, sketch::Sketch, symmetry};

/// A mirror plane that misses by this many body sizes is as good as perfect.
const CLOSE_MIRROR: f64 = 0.003;
/// The vote against an axis for each factor of e by which it mirrors the rig worse than the other does.
const ASYMMETRY: f64 = 3.0;
/// The vote against an axis that mirrors the rig only because it is flat, if the other axis pairs its legs.
const FLATNESS: f64 = 3.0;
/// The votes of the file's format, for the Z axis and for its positive end. Each reader turns the front that its format
/// or file states to +Z, and most rigs that do not face that way face −Z.
const FORMAT_AXIS: f64 = 2.0;
const FORMAT_END: f64 = 0.8;
/// A direction that the rig itself backs by less than this is a guess.
const CLEAR: f64 = 1.3;
/// The clips are not played if the rest pose backs a direction by this much.
const CERTAIN: f64 = 4.0;

/// A horizontal axis of the scene, as a user names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema, clap::ValueEnum)]
pub enum Facing {
    #[value(name = "+z", alias = "z")]
    #[serde(rename = "+z", alias = "z", alias = "+Z", alias = "Z")]
    PlusZ,
    #[value(name = "-z")]
    #[serde(rename = "-z", alias = "-Z")]
    MinusZ,
    #[value(name = "+x", alias = "x")]
    #[serde(rename = "+x", alias = "x", alias = "+X", alias = "X")]
    PlusX,
    #[value(name = "-x")]
    #[serde(rename = "-x", alias = "-X")]
    MinusX,
}

impl Facing {
    pub fn vector(self) -> DVec3 {
        [DVec3::Z, DVec3::NEG_Z, DVec3::X, DVec3::NEG_X][self as usize]
    }
}

/// The direction, and whether it is a guess.
pub fn find(scene: &Scene, clips: &[Clip], sketch: &Sketch) -> (DVec3, bool) {
    let mut axes = axes(sketch);
    let views: Vec<View> = axes.iter().map(|axis| View::new(scene, sketch, axis)).collect();
    for (axis, (view, other)) in axes.iter_mut().zip(views.iter().zip(views.iter().rev())) {
        if other.legs.len() >= 2 && view.points.iter().all(|&point| Side::of(point) == Side::Middle) {
            axis.handicap += FLATNESS;
        }
    }
    let mut cues: Vec<f64> = views.iter().map(|view| skeleton::vote(view) + mesh::vote(view)).collect();
    if cues.iter().zip(&axes).all(|(cues, axis)| cues.abs() - axis.handicap < CERTAIN) {
        cues.iter_mut().zip(&views).for_each(|(cues, view)| *cues += clips::vote(view, clips));
    }
    let ends = |(axis, cues): (&Axis, f64)| {
        [1.0, -1.0].map(|sign| (DQuat::from_rotation_y(axis.yaw) * DVec3::Z * sign, cues * sign - axis.handicap))
    };
    let mut votes: Vec<(DVec3, f64)> = axes.iter().zip(cues).flat_map(ends).collect();
    let total = |&(direction, vote): &(DVec3, f64)| vote + FORMAT_AXIS * direction.z.abs() + FORMAT_END * direction.z;
    votes.sort_by(|a, b| total(b).total_cmp(&total(a)));
    // The format may settle a close vote, but it cannot make one clear.
    let ((direction, vote), rival) = (votes[0], votes[1..].iter().map(|&(_, vote)| vote).fold(f64::MIN, f64::max));
    (direction, (vote - rival) / 2.0 + FORMAT_END * direction.z.min(0.0) < CLEAR)
}

/// `+z`, or the angle from there.
pub fn name(forward: DVec3) -> String {
    match forward.x.atan2(forward.z).to_degrees().round() as i32 {
        0 => "+z".into(),
        90 => "+x".into(),
        -90 => "-x".into(),
        180 | -180 => "-z".into(),
        degrees => format!("{degrees}°"),
    }
}

/// A line that the rig may face along.
struct Axis {
    yaw: f64,
    /// The X of the mirror plane, in body sizes, with the axis turned to Z.
    plane: f64,
    /// The vote against it for mirroring the rig badly.
    handicap: f64,
}

/// Z and X, unless the rig is plainly symmetrical about another.
fn axes(sketch: &Sketch) -> Vec<Axis> {
    let positions = sketch.positions();
    let size = size(positions.iter().copied());
    // The mirror plane's normal is a principal axis of the points, so those are the only odd angles worth trying.
    let principal = principal_yaw(&positions);
    let [z, x, odd, other_odd] = [0.0, FRAC_PI_2, principal, principal + FRAC_PI_2].map(|yaw| {
        let turned: Vec<DVec3> = positions.iter().map(|&point| DQuat::from_rotation_y(-yaw) * point / size).collect();
        let (plane, miss) = symmetry::mirror_plane(&turned, &sketch.tree);
        (Axis { yaw, plane, handicap: 0.0 }, miss + CLOSE_MIRROR)
    });
    let odd = if odd.1 <= other_odd.1 { odd } else { other_odd };
    if 7.0 * odd.1 < z.1.min(3.0 * x.1) {
        return vec![odd.0];
    }
    let best = z.1.min(x.1);
    [z, x].map(|(axis, miss)| Axis { handicap: ASYMMETRY * (miss / best).ln(), ..axis }).into()
}

fn principal_yaw(points: &[DVec3]) -> f64 {
    let centre = centre(points);
    let moments = points.iter().map(|&point| point - centre).map(|p| DVec3::new(p.x * p.x, p.x * p.z, p.z * p.z));
    let [xx, xz, zz] = moments.sum::<DVec3>().to_array();
    (2.0 * xz).atan2(zz - xx) / 2.0
}

/// The rig in the body space that it would have if it faced along one axis.
struct View<'a> {
    scene: &'a Scene,
    sketch: &'a Sketch,
    to_body: DAffine3,
    /// One for each of the sketch's marks.
    points: Vec<DVec3>,
    legs: Vec<Leg>,
    /// From its rear to its front.
    length: f64,
    /// 1 for a body that lies along the axis, as an animal's does, and 0 for one that stands across it.
    level: f64,
}

impl<'a> View<'a> {
    fn new(scene: &'a Scene, sketch: &'a Sketch, &Axis { yaw, plane, .. }: &Axis) -> Self {
        let positions = sketch.positions();
        let scale = DAffine3::from_scale(DVec3::splat(size(positions.iter().copied()).recip()));
        let turn = scale * DAffine3::from_rotation_y(-yaw);
        let (low, high) = bounds(positions.iter().map(|&point| turn.transform_point3(point)));
        let to_body = DAffine3::from_translation(-DVec3::new(plane, low.y, low.z.midpoint(high.z))) * turn;
        let points: Vec<DVec3> = positions.iter().map(|&point| to_body.transform_point3(point)).collect();
        let (legs, length) = (limbs::legs(&points, &sketch.tree), high.z - low.z);
        Self { scene, sketch, to_body, points, legs, length, level: (length / 0.25 - 1.0).clamp(0.0, 1.0) }
    }

    /// The points of a leg, from its end up to its hip.
    fn chain(&self, leg: &Leg) -> impl Iterator<Item = usize> {
        self.sketch.tree.lineage(leg.foot).take_while(|&point| point >= leg.hip)
    }

    /// For each point, whether it is in a leg.
    fn in_legs(&self) -> Vec<bool> {
        let mut in_legs = vec![false; self.points.len()];
        self.legs.iter().for_each(|leg| in_legs[leg.hip] = true);
        self.sketch.tree.edges().for_each(|(point, parent)| in_legs[point] |= in_legs[parent]);
        in_legs
    }
}

/// A measure as a cue, which is at its strongest once the measure reaches `plain`.
fn cue(measure: f64, plain: f64) -> f64 {
    if measure.is_finite() { (measure / plain).clamp(-1.0, 1.0) } else { 0.0 }
}

fn weigh<const N: usize>(cues: [(f64, f64); N]) -> f64 {
    cues.into_iter().map(|(weight, cue)| weight * cue).sum()
}
