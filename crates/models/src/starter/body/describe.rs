//! What the network is told about a proxy skeleton.

use glam::Vec3;

use super::{BONES, Kind, Proxy, bones_of, bounds};

/// Numbers for each limb.
pub const LIMB_FEATURES: usize = 13 * BONES + 22;

/// What one limb is to another.
#[derive(Clone, Copy)]
enum Relation {
    Itself,
    Parent,
    Child,
    Twin,
    SameSide,
    Other,
}

pub const RELATIONS: usize = Relation::Other as usize + 1;

pub struct Description {
    pub limbs: usize,
    /// `[limbs, LIMB_FEATURES]`, each near unit size.
    pub features: Vec<f32>,
    /// `[limbs, limbs]`.
    pub relations: Vec<u8>,
}

impl Description {
    pub fn of(proxy: &Proxy) -> Self {
        let (points, limbs) = (proxy.points(&proxy.reference()), proxy.limbs.len());
        let (low, high) = bounds(&points);
        let (extent, middle) = ((high - low).max(Vec3::splat(0.1)), Vec3::Z * low.z.midpoint(high.z));
        let boxed = |point: Vec3| (point - middle) / Vec3::new(extent.x / 2.0, high.y.max(0.1), extent.z / 2.0);
        let leg_pairs = proxy.limbs_of(Kind::Leg).count() as f32 / 2.0;

        let mut features = Vec::with_capacity(limbs * LIMB_FEATURES);
        for (index, limb) in proxy.limbs.iter().enumerate() {
            for (bone, &point) in proxy.bones[bones_of(index)].iter().zip(&points[bones_of(index)]) {
                let vectors = [(point - middle) * 2.0, boxed(point) * 0.7, bone.direction, bone.normal() * 0.5];
                features.extend(vectors.iter().flat_map(Vec3::to_array).chain([bone.length * 5.0]));
            }
            let (side, is_leg) = (f32::from(limb.side), f32::from(limb.kind == Kind::Leg));
            features.extend((0..=Kind::Other as usize).map(|kind| 2.0 * f32::from(kind == limb.kind as usize)));
            features.extend((extent * 2.0).to_array().into_iter().chain(boxed(proxy.root).to_array()));
            features.extend([
                side * 2.0,
                limb.joints.min(3) as f32 / 1.5,
                2.0 * (-8.0 * points[bones_of(index).end - 1].y.max(0.0)).exp(),
                is_leg * 2.0 * ((2 * limb.rank + 1) as f32 / leg_pairs.max(1.0) - 1.0),
                // Legs of the same sign step together in a trot or a tripod gait.
                is_leg * if limb.rank % 2 == 0 { side } else { -side },
                leg_pairs.min(4.0) / 2.0,
                f32::from(leg_pairs == 1.0),
                f32::from(proxy.limbs_of(Kind::Wing).next().is_some()),
                2.0 * f32::from(proxy.is_person),
                limbs as f32 / 5.0,
            ]);
        }
        let relations = (0..limbs).flat_map(|a| (0..limbs).map(move |b| relation(proxy, a, b) as u8)).collect();
        Self { limbs, features, relations }
    }
}

fn relation(proxy: &Proxy, a: usize, b: usize) -> Relation {
    let host = |limb: usize| proxy.bones[bones_of(limb).start].parent.saturating_sub(1) / BONES;
    let (one, other) = (proxy.limbs[a], proxy.limbs[b]);
    match () {
        () if a == b => Relation::Itself,
        () if host(a) == b => Relation::Parent,
        () if host(b) == a => Relation::Child,
        () if one.side == other.side => Relation::SameSide,
        () if (one.kind, one.rank, one.side) == (other.kind, other.rank, -other.side) => Relation::Twin,
        () => Relation::Other,
    }
}
