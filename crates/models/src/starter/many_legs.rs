//! Evens out the walk of a body with six legs or more, of which the network has seen few.

use glam::Vec3;
use rigline_anim::motion::mirrored;

use super::body::{Kind, Pose, Proxy, bones_of, bounds};

/// The side with the longer strides lends them to the other, half a turn later, and some foot is always down.
/// `poses` are whole turns of a cycle, each of `period` frames, and the last is the first again.
pub fn even_out(proxy: &Proxy, poses: &mut [Pose], period: f32) {
    let legs: Vec<usize> = proxy.limbs_of(Kind::Leg).collect();
    if legs.len() < 6 {
        return;
    }
    let stride = |leg: usize| {
        let feet: Vec<Vec3> = poses.iter().map(|pose| proxy.points(pose)[bones_of(leg).end - 1]).collect();
        let (low, high) = bounds(&feet);
        (high.z - low.z) * f32::from(proxy.limbs[leg].side)
    };
    let side = if legs.iter().map(|&leg| stride(leg)).sum::<f32>() > 0.0 { 1 } else { -1 };
    let (before, floor) = (poses.to_vec(), proxy.lowest(&proxy.reference()));
    for (at, pose) in poses.iter_mut().enumerate() {
        let later = Pose::between(&before, (at as f32 + period / 2.0) % (before.len() - 1) as f32);
        for &leg in legs.iter().filter(|&&leg| proxy.limbs[leg].side == side) {
            let is_twin =
                |&&other: &&usize| (proxy.limbs[other].side, proxy.limbs[other].rank) == (-side, proxy.limbs[leg].rank);
            for (from, to) in
                legs.iter().find(is_twin).into_iter().flat_map(|&twin| bones_of(leg).zip(bones_of(twin))).skip(1)
            {
                pose.rotations[to] = mirrored(later.rotations[from].as_dquat()).as_quat();
            }
        }
        pose.root.y += floor - proxy.lowest(pose);
    }
}
