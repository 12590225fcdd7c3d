//! Point caches, whose frames a scene holds as blend shapes.

use std::{borrow::Cow, collections::BTreeMap};

use rigline_scene::{Channel, Clip, Curve, Notes, Result, Scene, Surface, Track};

use super::{
    Writer,
    clock::{Clock, samples},
};

/// The points of one node's mesh in one clip, by time code.
pub struct Cache {
    clip: usize,
    node: usize,
    points: Vec<(f64, Vec<f64>)>,
}

/// The scene without those shapes and their tracks, and the points that they give.
pub fn bake(scene: &Scene) -> Result<(Cow<'_, Scene>, Vec<Cache>)> {
    if scene.meshes.iter().all(|mesh| mesh.cache_frames == 0) {
        return Ok((Cow::Borrowed(scene), Vec::new()));
    }
    let is_frame = |track: &Track| {
        let mesh = scene.nodes[track.node].mesh.map(|mesh| &scene.meshes[mesh]);
        let first = mesh.map_or(0, |mesh| mesh.shapes.len() - mesh.cache_frames);
        matches!(track.channel, Channel::Weight { shape, .. } if shape >= first)
    };
    let (mut caches, rate) = (Vec::new(), super::animation::stage_rate(scene));
    for (index, clip) in scene.clips.iter().enumerate() {
        let mut by_node = BTreeMap::<usize, Vec<_>>::new();
        for track in clip.tracks.iter().filter(|track| is_frame(track)) {
            if let Channel::Weight { shape, curve } = &track.channel {
                by_node.entry(track.node).or_default().push((*shape, curve));
            }
        }
        for (node, frames) in by_node {
            let surface = scene.nodes[node].mesh.and_then(|mesh| scene.meshes[mesh].surfaces.first());
            caches.extend(surface.map(|surface| Cache {
                clip: index,
                node,
                points: play(surface, &frames, clip, rate),
            }));
        }
    }
    let mut raw = scene.clone().into_raw();
    raw.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| !is_frame(track)));
    for mesh in &mut raw.meshes {
        let count = mesh.shapes.len() - std::mem::take(&mut mesh.cache_frames);
        mesh.shapes.truncate(count);
        mesh.surfaces.iter_mut().for_each(|surface| surface.shapes.truncate(count));
    }
    Ok((Cow::Owned(Scene::new(raw, &mut Notes::default())?), caches))
}

fn play(surface: &Surface, frames: &[(usize, &Curve<f64>)], clip: &Clip, rate: f64) -> Vec<(f64, Vec<f64>)> {
    let mut clock = Clock::new(clip, rate);
    frames.iter().for_each(|(_, curve)| clock.add(curve));
    let at = |time| {
        let mut points = surface.positions.clone();
        for (shape, weight) in frames.iter().map(|(shape, curve)| (&surface.shapes[*shape], curve.sample(time) as f32))
        {
            let offsets = shape.vertices.iter().zip(&shape.positions).take_while(|_| weight.abs() > 1e-6);
            offsets.for_each(|(&vertex, offset)| points[vertex as usize] += offset * weight);
        }
        points.iter().flat_map(|point| point.as_dvec3().to_array()).collect()
    };
    clock.ticks().into_iter().map(|(time, code)| (code, at(time))).collect()
}

impl Writer<'_> {
    pub fn write_caches(&mut self, caches: Vec<Cache>) {
        for Cache { clip, node, points } in caches {
            if let Some(path) = self.mesh_paths.get(&node) {
                self.sampled[clip].insert((path.clone(), "points".to_owned()), samples(points));
            }
        }
    }
}
