//! Which way a rig faces: symmetry gives the axis, and a vote gives the direction along it.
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

use super::{Leg, bounds, centre, limbs, size, sketch::Sketch, symmetry};

/// An unusual axis must mirror the rig several times better than a usual one, and by at least this many body sizes.
const AXIS_MARGIN: f64 = 0.006;
/// The vote of the file's format. Each reader turns the front that its format or file states to +Z.
const FORMAT: f64 = 1.2;
/// A direction that the cues back by less than this is a guess, whatever the format says.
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
    let vote = |(yaw, plane)| {
        let view = View::new(scene, sketch, yaw, plane);
        let at_rest = skeleton::vote(&view) + mesh::vote(&view);
        let cues = if at_rest.abs() < CERTAIN { at_rest + clips::vote(&view, clips) } else { at_rest };
        let direction = DQuat::from_rotation_y(yaw) * DVec3::Z;
        [(-direction, -cues), (direction, cues)]
    };
    let total = |&(direction, cues): &(DVec3, f64)| cues + FORMAT * direction.z;
    let votes = axes(sketch).into_iter().flat_map(vote);
    let (direction, cues) = votes.max_by(|a, b| total(a).total_cmp(&total(b))).unwrap_or((DVec3::Z, 0.0));
    (direction, cues.min(total(&(direction, cues))) < CLEAR)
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

/// The yaws that the rig may face along, each with the X of its mirror plane. A flat or a round rig has two.
fn axes(sketch: &Sketch) -> Vec<(f64, f64)> {
    let positions = sketch.positions();
    let size = size(positions.iter().copied());
    // The mirror plane's normal is a principal axis of the points, so those are the only odd angles worth trying.
    let principal = principal_yaw(&positions);
    let [z, x, odd, other_odd] = [0.0, FRAC_PI_2, principal, principal + FRAC_PI_2].map(|yaw| {
        let turned: Vec<DVec3> = positions.iter().map(|&point| DQuat::from_rotation_y(-yaw) * point / size).collect();
        let (plane, miss) = symmetry::mirror_plane(&turned, &sketch.tree);
        ((yaw, plane), miss)
    });
    let odd = if odd.1 <= other_odd.1 { odd } else { other_odd };
    if 7.0 * odd.1 + 3.0 * AXIS_MARGIN < z.1.min(3.0 * x.1 + AXIS_MARGIN) {
        return vec![odd.0];
    }
    let [fits_z, fits_x] = [z.1 <= 3.0 * x.1 + AXIS_MARGIN, x.1 <= z.1 + AXIS_MARGIN / 6.0];
    [(x.0, fits_x), (z.0, fits_z)].into_iter().filter_map(|(axis, fits)| fits.then_some(axis)).collect()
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
    fn new(scene: &'a Scene, sketch: &'a Sketch, yaw: f64, plane: f64) -> Self {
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
