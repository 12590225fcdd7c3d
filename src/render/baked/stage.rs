//! Where a clip plays: its floor, the path that a camera follows, and the room that it takes.

use glam::{DAffine3, DVec3, Vec3};
use rigline_anim::{
    anatomy::{Anatomy, bounds, size},
    motion::{BodyPose, quantile},
};
use serde::{Deserialize, Serialize};

use super::{BakedClip, Moment};
use crate::render::packed::Packed;

/// A body that strays less than this gets a still camera.
const LEAST_TRAVEL: f32 = 0.4;
/// The camera's path is the body's, averaged over this many seconds each way, so that the body's sway still shows.
const STEADYING: f64 = 0.35;
const TILE: f32 = 0.4;
/// Keeps the numbers of a broken clip finite.
const FARTHEST: f32 = 1e6;

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Stage {
    /// From the world to stage space, by columns.
    map: Packed<[f32; 9]>,
    /// In the world.
    origin: [f64; 3],
    /// In the world: the place on the floor that the rig rests over.
    pub(super) home: [f64; 3],
    /// For each sample, the place on the floor that a following camera looks over.
    track: Packed<[f32; 3]>,
    /// The same for a camera that stays.
    middle: [f32; 3],
    /// How the floor moves each second under a cycle that plays in place.
    pub belt: [f32; 3],
    /// The side of a floor tile. A whole number of pairs fits the clip's travel, so that the floor loops with it.
    pub tile: f32,
    framing: Framing,
}

/// The upright cylinder that a clip stays within.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Framing {
    /// For a camera that stays, and for one that follows.
    pub(in crate::render) radii: [f32; 2],
    pub(in crate::render) bottom: f32,
    pub(in crate::render) top: f32,
}

impl Framing {
    /// Holds all the baked clips, so that panes that share it show a body's size at one scale.
    pub fn around<'a>(baked_clips: impl IntoIterator<Item = &'a BakedClip>) -> Self {
        let both = |a: Self, b: Self| Self {
            radii: [0, 1].map(|index| a.radii[index].max(b.radii[index])),
            bottom: a.bottom.min(b.bottom),
            top: a.top.max(b.top),
        };
        baked_clips.into_iter().map(|baked| baked.stage.framing).reduce(both).unwrap_or_default()
    }

    /// With at least this radius, in body sizes.
    pub fn widened(self, radius: f32) -> Self {
        Self { radii: self.radii.map(|own| own.max(radius)), ..self }
    }

    /// Its width over its height, for a camera that follows.
    pub fn shape(self) -> f32 {
        (2.0 * self.radii[1] / (self.top - self.bottom).max(1e-3)).clamp(0.5, 3.0)
    }
}

impl Stage {
    /// `poses` and `belt` are in body space.
    pub(super) fn for_body(anatomy: &Anatomy, poses: &[BodyPose], belt: DVec3) -> Self {
        let height = |world: f64| anatomy.to_body.transform_point3(DVec3::Y * world).y;
        let usual_size = quantile(poses.iter().map(|pose| size(pose.positions.iter().copied())), 0.5);
        // Some clips scale the whole body.
        let unit = if (0.3..3.0).contains(&usual_size) || !usual_size.is_normal() { 1.0 } else { usual_size };
        // As for checks, the floor is the rest pose's or the world's zero, whichever the soles are nearer.
        let (rest, zero) = (height(anatomy.floor), height(0.0));
        let soles = quantile(poses.iter().map(|pose| bounds(pose.positions.iter().copied()).0.y), 0.3) + rest;
        let nearer = if (soles - zero).abs() < (soles - rest).abs() { zero } else { rest };
        let floor = if (-0.4..2.0).contains(&((soles - nearer) / unit)) { nearer } else { soles };
        let origin = anatomy.to_body.inverse().transform_point3(poses[0].positions[0].with_y(floor));
        let belt = Some((belt / unit).as_vec3()).filter(|belt| belt.is_finite()).unwrap_or_default();
        let stage = Self::new(DAffine3::from_mat3(anatomy.to_body.matrix3 / unit), origin);
        let home = anatomy.to_body.inverse().transform_point3(anatomy.points[0].rest.with_y(floor));
        Self { belt: belt.to_array(), home: if home.is_finite() { home.to_array() } else { stage.origin }, ..stage }
    }

    /// `vertices` are from all through the clip, so that it never goes under the floor.
    pub(super) fn for_prop(vertices: impl IntoIterator<Item = DVec3>) -> Self {
        let (low, high) = bounds(vertices);
        let unit = Some((high - low).max_element()).filter(|size| size.is_normal() && *size > 0.0).unwrap_or(1.0);
        let origin = if low.x <= high.x { low.midpoint(high).with_y(low.y) } else { DVec3::ZERO };
        Self::new(DAffine3::from_scale(DVec3::splat(unit.recip())), origin)
    }

    fn new(turn: DAffine3, origin: DVec3) -> Self {
        Self {
            map: Packed(vec![turn.matrix3.as_mat3().to_cols_array()]),
            origin: if origin.is_finite() { origin.to_array() } else { [0.0; 3] },
            home: [0.0; 3],
            track: Packed::default(),
            middle: [0.0; 3],
            belt: [0.0; 3],
            tile: TILE,
            framing: Framing::default(),
        }
    }

    /// From the world to stage space.
    pub(in crate::render) fn map(&self) -> DAffine3 {
        let turn = glam::Mat3::from_cols_array(&self.map[0]).as_dmat3();
        DAffine3::from_mat3(turn) * DAffine3::from_translation(-DVec3::from(self.origin))
    }

    /// The angle about the vertical from the world's +Z to the stage's, which is the way that the rig faces.
    pub(in crate::render) fn heading(&self) -> f32 {
        let forward = glam::Mat3::from_cols_array(&self.map[0]).row(2);
        forward.x.atan2(forward.z)
    }

    pub(in crate::render) fn to_stage(&self, place: DVec3) -> Vec3 {
        self.map().transform_point3(place).as_vec3()
    }

    pub(in crate::render) fn to_world(&self, place: Vec3) -> DVec3 {
        self.map().inverse().transform_point3(place.as_dvec3())
    }

    /// Lays the track and measures the room, from the body's points on every sample and the vertices on some.
    pub(super) fn frame(&mut self, body: &[Vec<Vec3>], skinned: &[(usize, Vec<Vec3>)], rate: f64, duration: f64) {
        let all = || {
            let poses = body.iter().enumerate().chain(skinned.iter().map(|(sample, places)| (*sample, places)));
            let places = poses.flat_map(|(sample, places)| places.iter().map(move |place| (sample, *place)));
            places.filter(|(_, place)| place.abs().cmplt(Vec3::splat(FARTHEST)).all())
        };
        let (low, high) = corners(all().map(|(_, place)| place));
        let middle = low.midpoint(high).with_y(0.0);
        let centre = |places: &Vec<Vec3>| {
            let (low, high) = corners(places.iter().copied().filter(|place| place.length() < FARTHEST));
            low.midpoint(high).with_y(0.0)
        };
        let path = steadied(&body.iter().map(centre).collect::<Vec<_>>(), (STEADYING * rate) as usize);
        let (near, far) = corners(path.iter().copied());
        let track = if near.distance(far) < LEAST_TRAVEL { vec![middle; path.len()] } else { path };

        let radius = |centre: &dyn Fn(usize) -> Vec3| {
            all().map(|(sample, place)| (place - centre(sample)).with_y(0.0).length()).fold(0.1, f32::max)
        };
        let radii = [radius(&|_| middle), radius(&|sample| track[sample])];
        self.framing = Framing { radii, bottom: low.y.min(0.0), top: high.y.max(0.1) };
        let travel = (track[track.len() - 1] - track[0] - Vec3::from(self.belt) * duration as f32).abs().max_element();
        if (1.4 * TILE..FARTHEST).contains(&travel) {
            self.tile = travel / (travel / (2.0 * TILE)).round() / 2.0;
        }
        (self.middle, self.track) = (middle.to_array(), track.iter().map(Vec3::to_array).collect());
    }

    /// The place on the floor that a camera looks over.
    pub(in crate::render) fn focus(&self, moment: Moment, follows: bool) -> Vec3 {
        if follows { moment.blend(|sample| self.track[sample].into()) } else { self.middle.into() }
    }
}

/// Of the box around some places, or the origin twice if there are none.
fn corners(places: impl Iterator<Item = Vec3>) -> (Vec3, Vec3) {
    places.map(|place| (place, place)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default()
}

/// A moving average. Past its ends the path goes on as it came, so that a steady walk is followed without lag.
fn steadied(path: &[Vec3], reach: usize) -> Vec<Vec3> {
    let last = path.len() - 1;
    let reach = reach.min(last).min(60);
    let before = |at: usize, by: usize| if by <= at { path[at - by] } else { 2.0 * path[0] - path[by - at] };
    let after = |to: usize| if to <= last { path[to] } else { 2.0 * path[last] - path[2 * last - to] };
    let sum = |at: usize| (1..=reach).map(|by| before(at, by) + after(at + by)).sum::<Vec3>() + path[at];
    (0..=last).map(|at| sum(at) / (2 * reach + 1) as f32).collect()
}
