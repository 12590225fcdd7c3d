//! Moves a clip's travel onto its root joint, or takes it out. Sway, height and heading stay with the body.

use glam::{DAffine3, DVec3};
use rigline_base::error::{Error, Result};
use rigline_scene::Clip;

use super::{blur, rekey::with_moves};
use crate::motion::Playback;

/// A body that keeps this near a steady straight line, in body sizes, travels along that line.
const STRAIGHT: f64 = 0.1;
/// Any other path is blurred by this many seconds, which is enough to leave out the sway of a stride.
const SWAY_SECONDS: f64 = 0.3;

pub fn body_travel(playback: &Playback) -> f64 {
    travel(playback, playback.anatomy.points[0].node)
}

pub fn root_travel(playback: &Playback) -> f64 {
    root_joint(playback).map_or(0.0, |root| travel(playback, root))
}

pub fn extract(playback: &Playback) -> Result<Clip> {
    let Playback { scene, clip, .. } = playback;
    let root = root_joint(playback).ok_or_else(|| {
        let hips = &scene.nodes[playback.anatomy.points[0].node].name;
        Error::new(format!("it has no root joint above `{hips}` to carry the root motion"), "add one to the rig")
    })?;
    let (path, start) = (path(playback), scene.world(&scene.pose(clip, 0.0))[root].translation);
    Ok(with_moves(scene, clip, |frame, world| {
        let children = scene.children(root).iter().map(|&child| (child, DAffine3::IDENTITY));
        children.chain([(root, slide(start + path[frame] - world[root].translation))]).collect()
    }))
}

pub fn remove(playback: &Playback) -> Clip {
    let Playback { scene, anatomy, clip, .. } = playback;
    let (path, start, hips) = (path(playback), scene.world(&scene.pose(clip, 0.0)), anatomy.points[0].node);
    let targets = anatomy.controls.iter().filter(|control| control.follows.is_some()).map(|control| control.node);
    let body: Vec<usize> = anatomy.points.iter().map(|point| point.node).chain(targets).collect();
    with_moves(scene, clip, |frame, world| {
        let pinned = scene.ancestors(hips).map(|node| (node, slide(start[node].translation - world[node].translation)));
        body.iter().map(|&node| (node, slide(-path[frame]))).chain(pinned).collect()
    })
}

/// The topmost joint above the body.
fn root_joint(Playback { scene, anatomy, .. }: &Playback) -> Option<usize> {
    scene.ancestors(anatomy.points[0].node).filter(|&node| scene.nodes[node].is_joint).last()
}

fn travel(Playback { scene, clip, .. }: &Playback, node: usize) -> f64 {
    let [start, end] = [0.0, clip.duration].map(|time| scene.world(&scene.pose(clip, time))[node].translation);
    (end - start).with_y(0.0).length()
}

/// How far the body has travelled by each frame, in the world.
fn path(playback: &Playback) -> Vec<DVec3> {
    let Playback { poses, clip, .. } = playback;
    let walked: Vec<DVec3> = poses.iter().map(|pose| (pose.positions[0] - poses[0].positions[0]).with_y(0.0)).collect();
    let along = |time: &f64| walked[walked.len() - 1] * (time / clip.duration.max(f64::MIN_POSITIVE));
    let line: Vec<DVec3> = clip.frame_times().iter().map(along).collect();
    let is_straight = walked.iter().zip(&line).all(|(place, on_line)| place.distance(*on_line) < STRAIGHT);
    let path = if is_straight { line } else { blur(&walked, SWAY_SECONDS * clip.rate()) };
    let to_world = playback.anatomy.to_body.inverse();
    path.into_iter().map(|offset| to_world.transform_vector3(offset)).collect()
}

fn slide(offset: DVec3) -> DAffine3 {
    DAffine3::from_translation(offset.with_y(0.0))
}
