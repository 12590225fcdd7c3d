//! Finds cycles in tracks.

use std::{f32::consts::TAU, ops::RangeInclusive};

use glam::Vec3;

use super::Track;
use crate::starter::body::Proxy;

/// The frames that a stride can take.
const PERIODS: RangeInclusive<usize> = 14..=52;

/// How many turns of a cycle a loop holds: the frequency with the most motion in it.
pub fn turns(track: &Track, proxy: &Proxy) -> usize {
    let frames: Vec<Vec<Vec3>> = track.poses[1..].iter().map(|pose| proxy.points(pose)).collect();
    let power = |turns: usize| -> f32 {
        let mut sums = vec![[Vec3::ZERO; 2]; proxy.bones.len()];
        for (frame, points) in frames.iter().enumerate() {
            let (sine, cosine) = (TAU * (turns * frame) as f32 / frames.len() as f32).sin_cos();
            for (sum, point) in sums.iter_mut().zip(points) {
                *sum = [sum[0] + (point - points[0]) * sine, sum[1] + (point - points[0]) * cosine];
            }
        }
        sums.as_flattened().iter().map(|sum| sum.length_squared()).sum()
    };
    let powers = (1..=(frames.len() / 8).clamp(1, 16)).map(|turns| (turns, power(turns)));
    powers.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1, |(turns, _)| turns)
}

/// The stretch within some frames that comes back most nearly to its first pose, having left it.
pub fn stride(track: &Track, [first, last]: [usize; 2]) -> Option<[usize; 2]> {
    let mut best: Option<(f32, [usize; 2])> = None;
    for start in (first..last).step_by(3) {
        let mut farthest: f32 = 0.0;
        for end in start + 1..=last.min(start + PERIODS.end()) {
            let gap = track.poses[start].distance(&track.poses[end]);
            farthest = farthest.max(gap);
            if PERIODS.contains(&(end - start)) && farthest > 0.15 && gap < 0.3 * farthest {
                best = best.filter(|best| best.0 < gap / farthest).or(Some((gap / farthest, [start, end])));
                // A quick gait would come round twice.
                if track.poses.get(end + 1).is_none_or(|next| track.poses[start].distance(next) > gap) {
                    break;
                }
            }
        }
    }
    best.map(|(_, frames)| frames)
}
