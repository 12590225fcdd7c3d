//! How far an edit moves a scene's nodes and vertices.

use rigline_scene::{Clip, Scene};

/// For each frame of the first clip, in metres. `None` is the rest pose. Both scenes have the same nodes and vertices.
pub fn drift<'a>(sides: [(&'a Scene, Option<&'a Clip>); 2]) -> impl Iterator<Item = f64> {
    let times = sides[0].1.map_or_else(|| [0.0].into(), Clip::frame_times);
    (0..times.len()).map(move |frame| drift_at(sides, times[frame]))
}

fn drift_at(sides: [(&Scene, Option<&Clip>); 2], time: f64) -> f64 {
    let scenes = sides.map(|(scene, _)| scene);
    let poses = sides.map(|(scene, clip)| clip.map_or_else(|| scene.rest_pose(), |clip| scene.pose(clip, time)));
    let worlds = [0, 1].map(|side| scenes[side].world(&poses[side]));
    let may_have_moved = |&node: &usize| {
        scenes[0].nodes[node].skin.is_some()
            || worlds[0][node] != worlds[1][node]
            || poses[0].weights[node] != poses[1].weights[node]
    };
    let squared = |node: usize| {
        let [before, after] = [0, 1].map(|side| scenes[side].deform(node, &poses[side], &worlds[side]));
        let vertices = before.iter().flatten().zip(after.iter().flatten()).map(|(a, b)| a.distance_squared(*b));
        vertices.fold(worlds[0][node].translation.distance_squared(worlds[1][node].translation), f64::max)
    };
    (0..scenes[0].nodes.len()).filter(may_have_moved).map(squared).fold(0.0, f64::max).sqrt()
}
