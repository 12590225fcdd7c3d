//! Finds and makes other bodies for a lesson, and moves its poses onto them.

use std::collections::BTreeMap;

use glam::{Quat, Vec3};
use rand::{Rng, seq::IndexedRandom};
use rand_distr::StandardNormal;

use super::lessons::Track;
use crate::starter::body::{Kind, Pose, Proxy, bones_of};

const MIRROR: Vec3 = Vec3::new(-1.0, 1.0, 1.0);

pub struct Body {
    pub proxy: Proxy,
    pub family: String,
    pub category: String,
}

/// The bodies of each plan, which can play one another's clips.
pub struct Plans {
    /// By plan and family, the body of each clip.
    kin: BTreeMap<Plan, Vec<Vec<usize>>>,
}

/// A category, and how many legs, arms and wings a body of it has. All people have one plan.
type Plan = (String, [usize; 3]);

impl Body {
    fn plan(&self) -> Plan {
        let category = if self.proxy.is_person && self.category != "avian" { "person" } else { &self.category };
        (category.to_owned(), [Kind::Leg, Kind::Arm, Kind::Wing].map(|kind| self.proxy.limbs_of(kind).count()))
    }
}

impl Plans {
    pub fn of(bodies: &[Body], tracks: &[Track]) -> Self {
        let mut kin = BTreeMap::<Plan, BTreeMap<&str, Vec<usize>>>::new();
        for track in tracks {
            let body = &bodies[track.body];
            // No two objects work alike.
            if body.category != "rigid" {
                kin.entry(body.plan()).or_default().entry(&body.family).or_default().push(track.body);
            }
        }
        Self { kin: kin.into_iter().map(|(plan, families)| (plan, families.into_values().collect())).collect() }
    }

    /// A body of the same plan. Families with many clips are the more typical, and are chosen more.
    pub fn relative(&self, body: &Body, rng: &mut impl Rng) -> Option<usize> {
        let families = self.kin.get(&body.plan())?;
        families.choose_weighted(rng, |clips| (clips.len() as f64).sqrt()).ok()?.choose(rng).copied()
    }
}

/// The body with other proportions and another posture, alike on both sides.
pub fn reshaped(proxy: &Proxy, rng: &mut impl Rng) -> Proxy {
    let (mut changed, points) = (proxy.clone(), proxy.points(&proxy.reference()));
    let mut normal = || Vec3::from_array(std::array::from_fn(|_| rng.sample(StandardNormal)));
    let ([stretch, lean], phases) = ([normal() * 6.0, normal() * 8.0], normal() * 4.0);
    for (index, limb) in proxy.limbs.iter().enumerate() {
        for bone in bones_of(index) {
            let (place, own) = (points[bone].abs(), &mut changed.bones[bone]);
            own.length *= (0.22 * (place.dot(stretch) + phases.x).sin()).exp();
            if !(proxy.is_person && limb.kind == Kind::Arm) {
                own.direction = Quat::from_rotation_x(0.1 * (place.dot(lean) + phases.y).sin()) * own.direction;
            }
        }
    }
    changed.root.y += proxy.lowest(&proxy.reference()) - changed.lowest(&changed.reference());
    changed.normalise();
    changed
}

/// Gives each limb of `target` the rotations of its like in `source`, and keeps the body as far from the floor.
pub fn retarget(source: &Proxy, target: &mut Proxy, poses: &mut [Pose], is_afloat: bool) {
    let mut sources = vec![0; target.bones.len()];
    for (index, limb) in target.limbs.iter_mut().enumerate() {
        let like =
            source.limbs.iter().position(|own| (own.kind, own.side, own.rank) == (limb.kind, limb.side, limb.rank));
        limb.joints = limb.joints.min(like.map_or(0, |like| source.limbs[like].joints));
        for (at, bone) in bones_of(index).enumerate() {
            sources[bone] = like.map_or(sources[target.bones[bone].parent], |like| bones_of(like).start + at);
        }
    }
    let scale = (target.root.y + 0.1) / (source.root.y.max(0.0) + 0.1);
    let floors = [source, &*target].map(|proxy| proxy.lowest(&proxy.reference()));
    for pose in poses {
        let lift = (source.lowest(pose) - floors[0]) * scale;
        let rotations = sources.iter().map(|&bone| pose.rotations[bone]).collect();
        *pose = Pose { root: target.root + (pose.root - source.root) * scale, rotations };
        pose.root.y += if is_afloat { 0.0 } else { lift - (target.lowest(pose) - floors[1]) };
    }
}

/// Gives the body another of the rest poses that its kind is modelled in. The motion stays the same.
pub fn repose(proxy: &mut Proxy, poses: &mut [Pose], category: &str, is_afloat: bool, rng: &mut impl Rng) {
    let (is_chosen, amount) = (rng.random_bool(0.35), rng.random_range(0.0..1.0));
    for (index, limb) in proxy.limbs.clone().into_iter().enumerate().filter(|_| is_chosen) {
        let is_wing = limb.kind == Kind::Wing || limb.kind == Kind::Arm && category == "avian";
        for bone in bones_of(index).skip(1) {
            let (old, side) = (proxy.bones[bone].direction, f32::from(limb.side));
            let new = match limb.kind {
                // A bird that is modelled with folded wings must open them to fly, and the other way round to walk.
                _ if is_wing && is_afloat => Vec3::new(0.25 * side, -0.1 - amount * amount, amount * amount - 1.0),
                _ if is_wing => Vec3::new(side, 0.0, -0.3 * amount),
                Kind::Leg if category == "insectoid" => Vec3::new(side, -0.2 * amount, 0.3 * old.z),
                Kind::Leg if proxy.is_person => old + Vec3::X * side * 0.15 * amount * old.y.abs(),
                _ => continue,
            };
            proxy.bones[bone].direction = new.normalize_or(old);
            let back = Quat::from_rotation_arc(proxy.bones[bone].direction, old);
            poses.iter_mut().for_each(|pose| pose.rotations[bone] *= back);
        }
    }
    let size = proxy.normalise();
    poses.iter_mut().for_each(|pose| pose.root /= size);
}

pub fn mirror(proxy: &mut Proxy, poses: &mut [Pose]) {
    proxy.root *= MIRROR;
    proxy.bones.iter_mut().for_each(|bone| bone.direction *= MIRROR);
    proxy.limbs.iter_mut().for_each(|limb| limb.side = -limb.side);
    for pose in poses {
        pose.root *= MIRROR;
        pose.rotations.iter_mut().for_each(|rotation| *rotation = mirrored(*rotation));
    }
}

pub fn mirrored(rotation: Quat) -> Quat {
    Quat::from_xyzw(rotation.x, -rotation.y, -rotation.z, rotation.w)
}
