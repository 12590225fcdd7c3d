//! How far an edit moves a scene's nodes and vertices.

use rigline_scene::{Clip, Scene};

/// For each frame of the first clip, in metres. `None` is the rest pose. Both scenes have the same nodes and vertices.
pub fn drift<'a>(sides: [(&'a Scene, Option<&'a Clip>); 2]) -> impl Iterator<Item = f64> {
    let times = sides[0].1.map_or_else(|| [0.0].into(), Clip::frame_times);
    (0..times.len()).map(move |frame| {
        let [before, after] = sides.map(|(scene, clip)| {
            let pose = clip.map_or_else(|| scene.rest_pose(), |clip| scene.pose(clip, times[frame]));
            let world = scene.world(&pose);
            let vertices = (0..scene.nodes.len()).flat_map(|node| scene.deform(node, &pose, &world)).flatten();
            world.iter().map(|matrix| matrix.translation).chain(vertices).collect::<Vec<_>>()
        });
        before.iter().zip(&after).map(|(a, b)| a.distance_squared(*b)).fold(0.0, f64::max).sqrt()
    })
}
