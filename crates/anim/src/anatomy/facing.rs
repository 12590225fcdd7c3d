//! Which way a rig faces: symmetry gives the axis, and a vote gives the direction along it.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use rigline_scene::Scene;
use serde::{Deserialize, Serialize};

use super::{Side, Tree, bounds, centre, lexicon::Name, limbs, mean, names, size, sketch::Sketch, symmetry};

/// An unusual axis must mirror the rig several times better than a usual one, and by at least this many body sizes.
const AXIS_MARGIN: f64 = 0.006;

/// A vote that is won by less is a guess. Few rigs that face +Z are that close.
const CLEAR_VOTE: f64 = 0.5;

/// A horizontal axis of the scene, as a user names it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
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

/// The direction, and whether it is doubtful.
pub fn find(scene: &Scene, sketch: &Sketch) -> (DVec3, bool) {
    let positions = sketch.positions();
    let size = size(positions.iter().copied());
    let facing = |yaw: f64| positions.iter().map(|&p| DQuat::from_rotation_y(-yaw) * p / size).collect::<Vec<_>>();

    // The mirror plane's normal is a principal axis of the points, so those are the only odd angles worth trying.
    let principal = principal_yaw(&positions);
    let axes = [(0.0, 0.0), (FRAC_PI_2, 1.0), (principal, 3.0), (principal + FRAC_PI_2, 3.0)];
    let scored = axes.map(|(yaw, oddness)| {
        let (plane, miss) = symmetry::mirror_plane(&facing(yaw), &sketch.tree);
        (yaw, plane, miss * (1.0 + 2.0 * oddness) + oddness * AXIS_MARGIN)
    });
    let (yaw, plane, _) = scored.into_iter().fold(scored[0], |best, axis| if axis.2 < best.2 { axis } else { best });

    let mut points = facing(yaw);
    let origin = DVec3::new(plane, bounds(points.iter().copied()).0.y, 0.0);
    points.iter_mut().for_each(|point| *point -= origin);
    let names: Vec<&str> = sketch.marks.iter().map(|mark| scene.nodes[mark.node].name.as_str()).collect();
    let direction = DQuat::from_rotation_y(yaw) * DVec3::Z;
    // Each cue is from −1 to 1. Most rigs face +Z, so that stands unless the body says otherwise.
    let vote = 1.4 * direction.z
        + 3.0 * sides_by_name(&points, &names)
        + 3.0
            * ahead_by_name(
                &points,
                &names,
                &["head", "jaw", "nose", "snout", "mouth", "beak", "eye", "eyebrow"],
                &["tail"],
            )
        + 1.5 * ahead_by_name(&points, &names, &["front"], &["hind", "rear"])
        + 1.8 * toes(&points, &sketch.tree)
        + 0.6 * carriage(&points)
        + 0.4 * summit(&points);
    (if vote < 0.0 { -direction } else { direction }, vote.abs() < CLEAR_VOTE)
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

fn principal_yaw(points: &[DVec3]) -> f64 {
    let centre = centre(points);
    let moments = points.iter().map(|&point| point - centre).map(|p| DVec3::new(p.x * p.x, p.x * p.z, p.z * p.z));
    let [xx, xz, zz] = moments.sum::<DVec3>().to_array();
    (2.0 * xz).atan2(zz - xx) / 2.0
}

/// Joints named for the left are on the left.
fn sides_by_name(points: &[DVec3], names: &[&str]) -> f64 {
    let agreements = points
        .iter()
        .zip(Name::read_all(names.iter().copied()))
        .map(|(&point, name)| Side::of(point).sign() * name.side.sign());
    mean(agreements.filter(|&agreement| agreement != 0.0))
}

/// Joints named for the `front` are ahead of those named for the `rear`. An upright body says little here.
fn ahead_by_name(points: &[DVec3], names: &[&str], front: &[&str], rear: &[&str]) -> f64 {
    let place = |words: &[&str]| {
        let named = points.iter().zip(names).filter(|(_, name)| names::mentions(name, words));
        let named: Vec<DVec3> = named.map(|(point, _)| *point).collect();
        centre(if named.is_empty() { points } else { &named }).z
    };
    ((place(front) - place(rear)) / 0.25).clamp(-1.0, 1.0)
}

/// Feet point forward.
fn toes(points: &[DVec3], tree: &Tree) -> f64 {
    let lean = |leg: limbs::Leg| {
        let ankle = tree.lineage(leg.foot).take_while(|&p| points[p].y < points[leg.foot].y + 0.08).last()?;
        // On a limb that is flat from end to end, that would be the sweep of a fin.
        (ankle != leg.foot && ankle > leg.hip).then(|| ((points[leg.foot].z - points[ankle].z) / 0.05).clamp(-1.0, 1.0))
    };
    mean(limbs::legs(points, tree).into_iter().filter_map(lean))
}

/// A long body carries its front end higher than its rear.
fn carriage(points: &[DVec3]) -> f64 {
    let (low, high) = bounds(points.iter().copied());
    let length = high.z - low.z;
    let end = |z: f64| mean(points.iter().filter(|p| (p.z - z).abs() <= 0.2 * length).map(|p| p.y));
    if length < 0.5 { 0.0 } else { ((end(high.z) - end(low.z)) / 0.15).clamp(-1.0, 1.0) }
}

/// The highest point of a long body that stands is its head more often than its tail.
fn summit(points: &[DVec3]) -> f64 {
    let (low, high) = bounds(points.iter().copied());
    let top = mean(points.iter().filter(|point| point.y > high.y - 1e-3).map(|point| point.z));
    if high.z - low.z < 0.4 || high.y < 0.25 { 0.0 } else { ((top - low.z.midpoint(high.z)) / 0.2).clamp(-1.0, 1.0) }
}
