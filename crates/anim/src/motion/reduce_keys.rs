//! Fewer keys, within a stated error in world space.

use glam::{DQuat, DVec3};
use rigline_scene::{Channel, Clip, Curve, Interpolation, KeyValue, Scene};

use super::drift;

/// Errors add up along a chain, so each track gets a share of the whole. It is halved until the result is within bounds.
const MOST_HALVINGS: i32 = 12;

/// Drops keys from `clip` while no node or vertex of `scene` moves by more than `metres` on any frame.
/// Also returns how far they do move.
pub fn reduce_keys(scene: &Scene, clip: &Clip, metres: f64) -> (Clip, f64) {
    let leverages = leverages(scene);
    let attempt = |halvings: i32| {
        let mut reduced = clip.clone();
        for track in &mut reduced.tracks {
            thin_channel(&mut track.channel, &leverages[track.node], metres * 0.5f64.powi(halvings));
        }
        let within = |worst: f64, drift: f64| (drift <= metres).then(|| worst.max(drift));
        let worst = drift([(scene, Some(clip)), (scene, Some(&reduced))]).try_fold(0.0, within)?;
        Some((reduced, worst))
    };
    (1..=MOST_HALVINGS).find_map(attempt).unwrap_or_else(|| (clip.clone(), 0.0))
}

/// Roughly how many metres the world moves for each unit of change in a node's channels.
struct Leverage {
    translation: f64,
    /// Also for scale, relative to the scale itself.
    rotation: f64,
    weight: f64,
}

fn leverages(scene: &Scene) -> Vec<Leverage> {
    let world = scene.world(&scene.rest_pose());
    let scale = |node: usize| world[node].transform_vector3(DVec3::ONE.normalize()).length();
    let surfaces = |node: usize| scene.nodes[node].mesh.into_iter().flat_map(|mesh| &scene.meshes[mesh].surfaces);
    let longest = |vectors: &[glam::Vec3]| f64::from(vectors.iter().map(|vector| vector.length()).fold(0.0, f32::max));
    let own_reach = |node| surfaces(node).map(|surface| longest(&surface.positions)).fold(0.0, f64::max) * scale(node);
    let mut reaches: Vec<f64> = (0..world.len()).map(own_reach).collect();
    for &node in scene.order().iter().rev() {
        if let Some(parent) = scene.nodes[node].parent {
            let bone = world[node].translation.distance(world[parent].translation);
            reaches[parent] = reaches[parent].max(reaches[node] + bone);
        }
    }
    // The last joint of a chain moves no node, but it moves the skin of any character that plays the clip.
    let least_reach = reaches.iter().copied().fold(0.0, f64::max).max(1e-3) * 0.1;
    let leverage = |node: usize| Leverage {
        translation: scene.nodes[node].parent.map_or(1.0, scale),
        rotation: reaches[node].max(least_reach),
        weight: surfaces(node).flat_map(|s| &s.shapes).map(|s| longest(&s.positions)).fold(0.0, f64::max) * scale(node),
    };
    (0..world.len()).map(leverage).collect()
}

fn thin_channel(channel: &mut Channel, leverage: &Leverage, metres: f64) {
    match channel {
        Channel::Translation(curve) => thin(curve, metres, |a, b| a.distance(b) * leverage.translation),
        Channel::Scale(curve) => thin(curve, metres, |a, b| a.distance(b) / a.length().max(1e-9) * leverage.rotation),
        Channel::Rotation(curve) => thin(curve, metres, |a, b| angle(a, b) * leverage.rotation),
        Channel::Weight { curve, .. } => thin(curve, metres, |a, b| (a - b).abs() * leverage.weight),
        // A property or setting is no length, so it loses only the keys that say nothing.
        Channel::Property { curve, .. } | Channel::Setting { curve, .. } => thin(curve, 1e-9, |a, b| (a - b).abs()),
    }
}

/// Exact for small angles, where an arc cosine is not.
fn angle(a: DQuat, b: DQuat) -> f64 {
    2.0 * (a.settle().conjugate() * b.settle()).xyz().length()
}

fn thin<T: KeyValue>(curve: &mut Curve<T>, limit: f64, error: impl Fn(T, T) -> f64) {
    let values = &curve.values;
    let mut is_kept = match curve.interpolation {
        Interpolation::Linear => corners(&curve.times, values, limit, error),
        Interpolation::Step => (0..values.len()).map(|key| key == 0 || values[key] != values[key - 1]).collect(),
        // Its keys were placed by hand or by a fit, and its slopes depend on them.
        Interpolation::Cubic(_) => return,
    };
    is_kept[values.len() - 1] = true;
    let kept = || (0..is_kept.len()).filter(|&key| is_kept[key]);
    (curve.times, curve.values) =
        (kept().map(|key| curve.times[key]).collect(), kept().map(|key| values[key]).collect());
}

/// The keys that a line between their neighbours cannot stand for (Ramer, Douglas and Peucker).
fn corners<T: KeyValue>(times: &[f64], values: &[T], limit: f64, error: impl Fn(T, T) -> f64) -> Vec<bool> {
    let mut is_kept = vec![false; values.len()];
    let mut spans = vec![(0, values.len() - 1)];
    is_kept[0] = true;
    while let Some((first, last)) = spans.pop() {
        let share = |key: usize| (times[key] - times[first]) / (times[last] - times[first]).max(f64::MIN_POSITIVE);
        let errors =
            (first + 1..last).map(|key| (key, error(values[key], values[first].blend(values[last], share(key)))));
        if let Some((worst, _)) = errors.max_by(|a, b| a.1.total_cmp(&b.1)).filter(|(_, error)| *error > limit) {
            // Cutting a long span near its end each time would take quadratic time.
            let margin = (last - first) / 64;
            let cut = worst.clamp(first + margin, last - margin);
            is_kept[cut] = true;
            spans.extend([(first, cut), (cut, last)]);
        }
    }
    is_kept
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use rigline_testing::{checked, tentacle};

    use super::*;
    use crate::motion::resample;

    fn keys(clip: &Clip) -> usize {
        clip.tracks.iter().map(|track| track.channel.times().len()).sum()
    }

    #[test]
    fn steady_motion_keeps_only_its_ends() {
        let scene = checked(tentacle());
        let (reduced, metres) = reduce_keys(&scene, &scene.clips[1], 1e-4);
        assert_eq!(keys(&reduced), 4);
        assert!(metres < 1e-9);
    }

    proptest! {
        #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn no_vertex_moves_past_the_limit(limit in 1e-3..5e-2, rate in 60.0..240.0) {
            let scene = checked(tentacle());
            let mut dense = scene.clips[0].clone();
            resample(&mut dense, rate);
            let (reduced, reported) = reduce_keys(&scene, &dense, limit);
            prop_assert!(keys(&reduced) < keys(&dense) && reported <= limit);
            for &time in dense.frame_times().iter() {
                let [before, after] = [&dense, &reduced].map(|clip| {
                    let pose = scene.pose(clip, time);
                    scene.deform(4, &pose, &scene.world(&pose)).concat()
                });
                prop_assert!(before.iter().zip(&after).all(|(a, b)| a.distance(*b) <= reported + 1e-12));
            }
        }
    }
}
