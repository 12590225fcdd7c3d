//! Where the body goes: the source's path, at the target's stride.

use glam::{DQuat, DVec3};

use super::{
    limbs::LimbPair,
    rig::{RetargetRig, Rigs},
};
use crate::{
    anatomy::{Role, mean},
    motion::BodyPose,
};

pub struct Travel {
    /// From lengths in the source's body space to the target's.
    pub scale: f64,
    /// How far above its rest pose the target stands.
    pub raised: f64,
    /// The points whose middle is the body's place. Conventions agree on the tops of the legs, but not on the hips.
    anchors: [Vec<usize>; 2],
    /// Places that correspond: under the anchors at rest, as high as the ankles.
    origins: [DVec3; 2],
    /// The source's root on the floor and where it rests, and the target's.
    roots: Option<(usize, DVec3, usize)>,
}

impl Travel {
    pub fn new(rigs: &Rigs, legs: &[LimbPair]) -> Self {
        let hips = rigs.pair(Role::Hips).unwrap_or_default();
        let anchors = [0, 1].map(|side| match legs {
            [] => vec![hips[side]],
            _ => legs.iter().map(|leg| leg.chains[side].bones[0]).collect(),
        });
        let [from, to] = [0, 1].map(|side| {
            let rig = rigs.both[side];
            let anchor = middle(&anchors[side], |point| rig.rest(point));

            match legs {
                [] => (anchor, 1.0),
                _ if legs.iter().all(|leg| leg.is_aligned) => (
                    anchor.with_y(mean(legs.iter().map(|leg| rig.rest(leg.chains[side].end).y))),
                    mean(legs.iter().map(|leg| leg.chains[side].length(rig))),
                ),
                _ if anchor.y > 0.02 => (anchor.with_y(0.0), anchor.y),
                _ => (anchor, 0.0),
            }
        });
        let (scale, origins) = match from.1.min(to.1) > 1e-6 {
            true => (to.1 / from.1, [from.0, to.0]),
            false => (1.0, [0, 1].map(|side| middle(&anchors[side], |point| rigs.both[side].rest(point)))),
        };
        let [source, target] = rigs.both;
        let [roots, own_roots] = rigs.points(Role::Root);
        // The source's last root has the motion of all, and engines read the target's first.
        let root = roots.into_iter().filter(|&root| source.is_grounded[root]).max();
        let own_root = own_roots.into_iter().filter(|&root| target.is_grounded[root]).min();
        let roots = root.zip(own_root).map(|(root, own)| (root, source.rest(root), own));
        let raised = target.sunken_depth().filter(|_| !legs.is_empty()).unwrap_or(0.0);
        Self { scale, raised, anchors, origins, roots }
    }

    /// Moves `pose` to where `source` is. `ground` is the height of the source's floor above that of its rest pose.
    pub fn carry(&self, target: &RetargetRig, source: &BodyPose, ground: f64, pose: &mut BodyPose) {
        let gone = middle(&self.anchors[0], |point| source.positions[point]) - self.origins[0] - DVec3::Y * ground;
        let goal = self.origins[1] + DVec3::Y * self.raised + gone * self.scale;
        let shift = goal - middle(&self.anchors[1], |point| pose.positions[point]);
        let (mut heading, mut pivot, mut moved) = (DQuat::IDENTITY, DVec3::ZERO, DVec3::ZERO);
        if let Some((root, rest, own_root)) = self.roots {
            let turn = source.turns[root];
            heading = DQuat::from_vec4(glam::DVec4::new(0.0, turn.y, 0.0, turn.w).normalize_or(glam::DVec4::W));
            (pivot, moved) = (target.rest(own_root), (source.positions[root] - rest) * self.scale);
            // A root at the height of the hips bobs with them, which one on the floor must not.
            moved.y *= f64::from(u8::from(rest.y < 0.15));
        }
        for (point, &is_grounded) in target.is_grounded.iter().enumerate() {
            if is_grounded {
                pose.positions[point] = pivot + moved + heading * (pose.positions[point] - pivot);
                pose.turns[point] = heading * pose.turns[point];
            } else {
                pose.positions[point] += shift;
            }
        }
    }
}

fn middle(points: &[usize], place: impl Fn(usize) -> DVec3) -> DVec3 {
    points.iter().map(|&point| place(point)).sum::<DVec3>() / points.len() as f64
}
