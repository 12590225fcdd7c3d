//! Root motion: the root joint goes along the floor under the pelvis, or the clip plays in place over the origin.

use std::f64::consts::{PI, TAU};

use glam::{DAffine3, DQuat, DVec3};
use rigline_base::error::{Error, Result};
use rigline_scene::Clip;

use super::{blur, rekey::with_moves};
use crate::motion::{
    BodyPose, Playback, quantile,
    root_joint::{AWAITS_ROOT, awaits_root_joint, pelvis, root_joint},
};

// Lengths are in body sizes.
/// The pelvis may sway this far from the root. A body that keeps as near a steady straight line travels along it.
const SWAY: f64 = 0.08;
/// The hips may swing this many radians from the root's heading in the same way.
const SWING: f64 = 0.4;
/// Any other path is blurred by this many seconds, which is enough to leave out the sway of a stride.
const SWAY_SECONDS: f64 = 0.3;
/// A step that is this many times as long as those around it is a pop.
const POP: f64 = 5.0;
/// A root that starts this near its place is where the animator put it.
const IN_PLACE: f64 = 0.04;
/// The farthest that a sole is under a foot's joints.
const SOLE: f64 = 0.08;

pub fn body_travel(playback: &Playback) -> f64 {
    travel(playback, playback.anatomy.points[0].node)
}

pub fn root_travel(playback: &Playback) -> f64 {
    let stand_in = awaits_root_joint(playback.clip).then_some(playback.anatomy.points[0].node);
    root_joint(playback.scene, playback.anatomy).or(stand_in).map_or(0.0, |root| travel(playback, root))
}

/// In degrees, from the first frame to the last.
pub fn root_turning(playback: &Playback) -> f64 {
    let Playback { scene, anatomy, clip, .. } = playback;
    let Some(root) = root_joint(scene, anatomy) else {
        let awaited = headings(playback).pop().filter(|_| awaits_root_joint(clip));
        return awaited.map_or(0.0, |heading| heading.abs().to_degrees());
    };
    let [start, end] = [0.0, clip.duration].map(|time| scene.world(&scene.pose(clip, time))[root]);
    yaw(end * start.inverse()).abs().to_degrees()
}

/// The body moves as before. With `takes_heading`, the root also turns as far as the hips have since the start.
pub fn extract(playback: &Playback, takes_heading: bool) -> Result<Clip> {
    let Playback { scene, anatomy, clip, .. } = playback;
    let Some(root) = root_joint(scene, anatomy) else {
        let hips = &scene.nodes[anatomy.points[0].node];
        if !hips.is_joint {
            let cause = format!("it has no joints, so no root joint above `{}` can carry the root motion", hips.name);
            return Err(Error::new(cause, "give it a skeleton"));
        }
        let mut marked = playback.clip.clone();
        marked.properties.insert(AWAITS_ROOT.into(), takes_heading.into());
        return Ok(marked);
    };
    let (start, ground) = (scene.world(&scene.pose(clip, 0.0))[root], ground(playback));
    let (path, headings) = (path(playback, start.translation), headings(playback));
    // A root that starts on the floor keeps any climb that it was given.
    let is_on_floor = (start.translation.y - ground).abs() < playback.metres(IN_PLACE);
    Ok(with_moves(scene, clip, |frame, world| {
        let place = world[root].translation;
        let goal = path[frame].with_y(if is_on_floor { place.y } else { ground });
        let turning = if takes_heading { headings[frame] - yaw(world[root] * start.inverse()) } else { 0.0 };
        let moved = DAffine3::from_rotation_translation(DQuat::from_rotation_y(turning), goal) * slide(-place);
        scene.children(root).iter().map(|&child| (child, DAffine3::IDENTITY)).chain([(root, moved)]).collect()
    }))
}

/// The body plays over the place where it rests, and all that is above its hips goes back there too.
pub fn remove(playback: &Playback) -> Clip {
    let Playback { scene, anatomy, clip, .. } = playback;
    let (rest, hips) = (scene.world(&scene.rest_pose()), anatomy.points[0].node);
    let home = home(playback);
    let (path, resting_root) = (path(playback, home), root_at_rest(playback));
    let targets = anatomy.controls.iter().filter(|control| control.follows.is_some()).map(|control| control.node);
    let body: Vec<usize> = anatomy.points.iter().map(|point| point.node).chain(targets).collect();
    with_moves(scene, clip, |frame, world| {
        let back = |node: usize| {
            let recentred = if scene.nodes[node].is_joint { home - resting_root } else { DVec3::ZERO };
            (node, slide((rest[node].translation + recentred - world[node].translation).with_y(0.0)))
        };
        let shift = slide((home - path[frame]).with_y(0.0));
        body.iter().map(|&node| (node, shift)).chain(scene.ancestors(hips).map(back)).collect()
    })
}

fn travel(Playback { scene, clip, .. }: &Playback, node: usize) -> f64 {
    let [start, end] = [0.0, clip.duration].map(|time| scene.world(&scene.pose(clip, time))[node].translation);
    (end - start).with_y(0.0).length()
}

/// The height of the ground in the world. It is 0 if it is near that, as a bare skeleton's joints stop short of its soles.
fn ground(playback: &Playback) -> f64 {
    let ground = playback.anatomy.floor + playback.metres(playback.contacts.ground);
    if ground.abs() < playback.metres(SOLE) { 0.0 } else { ground }
}

/// From the pelvis to the root, in body space. It is nothing, unless the rig rests with its root elsewhere under its
/// trunk, as many quadrupeds do.
fn root_offset(playback: &Playback) -> DVec3 {
    let Playback { scene, anatomy, .. } = playback;
    let root = root_joint(scene, anatomy).map_or(DVec3::ZERO, |root| scene.world(&scene.rest_pose())[root].translation);
    let offset = (anatomy.to_body.transform_point3(root) - pelvis(anatomy, &BodyPose::at_rest(anatomy))).with_y(0.0);
    let reach = if anatomy.legs.len() == 2 { SWAY } else { 0.5 };
    if offset.length() < reach { offset } else { DVec3::ZERO }
}

/// Where the root belongs in the rest pose, in the world.
fn root_at_rest(playback: &Playback) -> DVec3 {
    let anatomy = playback.anatomy;
    anatomy.to_body.inverse().transform_point3(pelvis(anatomy, &BodyPose::at_rest(anatomy)) + root_offset(playback))
}

/// Where a clip plays in place: the origin, unless the rig was stood somewhere else by the nodes above its joints.
fn home(playback: &Playback) -> DVec3 {
    let Playback { scene, anatomy, .. } = playback;
    let stand = scene.ancestors(anatomy.points[0].node).find(|&node| !scene.nodes[node].is_joint);
    let origin = stand.map_or(DVec3::ZERO, |stand| scene.world(&scene.rest_pose())[stand].translation);
    let resting = root_at_rest(playback);
    let is_near = |place: &DVec3| (*place - resting).with_y(0.0).length() < playback.metres(0.25);
    if [DVec3::ZERO, origin].iter().any(is_near) { resting } else { DVec3::ZERO }
}

/// Where the root belongs on each frame, in the world. It starts at `start` if that is near enough.
fn path(playback: &Playback, start: DVec3) -> Vec<DVec3> {
    let (Playback { anatomy, poses, .. }, offset) = (playback, root_offset(playback));
    let first = poses[0].turns[0] * DVec3::Z;
    let place = |(pose, heading): (&BodyPose, f64)| {
        let facing = if first.y.abs() < 0.7 { first.x.atan2(first.z) } else { 0.0 };
        (pelvis(anatomy, pose) + DQuat::from_rotation_y(facing + heading) * offset).with_y(0.0)
    };
    let path = steadied(playback, &poses.iter().zip(headings(playback)).map(place).collect::<Vec<_>>(), SWAY);
    let miss = (anatomy.to_body.transform_point3(start) - path[0]).with_y(0.0);
    let (miss, to_world) = (if miss.length() < IN_PLACE { miss } else { DVec3::ZERO }, anatomy.to_body.inverse());
    path.into_iter().map(|place| to_world.transform_point3(place + miss)).collect()
}

/// How far the hips have turned about the vertical by each frame, in radians. They keep their heading while they are
/// upside down, and whole turns add up.
fn headings(playback: &Playback) -> Vec<f64> {
    let mut known: Vec<(usize, f64)> = Vec::new();
    for (frame, pose) in playback.poses.iter().enumerate().filter(|(_, pose)| (pose.turns[0] * DVec3::Y).y > -0.2) {
        let angle = 2.0 * pose.turns[0].y.atan2(pose.turns[0].w);
        known.push((frame, known.last().map_or(angle, |&(_, last)| last + (angle - last + PI).rem_euclid(TAU) - PI)));
    }
    let at = |frame: usize| {
        let next = known.partition_point(|&(known, _)| known < frame);
        let (before, after) = (known.get(next.saturating_sub(1))?, known.get(next).or(known.last())?);
        let share = if after.0 > before.0 { (frame - before.0) as f64 / (after.0 - before.0) as f64 } else { 0.0 };
        Some(before.1 + (after.1 - before.1) * share - known[0].1)
    };
    let angles: Vec<DVec3> = (0..playback.poses.len()).map(|frame| DVec3::Y * at(frame).unwrap_or(0.0)).collect();
    steadied(playback, &angles, SWING).iter().map(|angle| angle.y).collect()
}

/// The steady course of `values`, which has the same ends and keeps about within `sway` of them.
///
/// A pop stays whole. Shared between the root and the hips, it would show as before but in neither track.
fn steadied(playback: &Playback, values: &[DVec3], sway: f64) -> Vec<DVec3> {
    let steps: Vec<DVec3> = values.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let mut pops = vec![DVec3::ZERO];
    for (index, &step) in steps.iter().enumerate() {
        let near = &steps[index.saturating_sub(3)..steps.len().min(index + 4)];
        let is_pop = step.length() > sway.max(POP * quantile(near.iter().map(|step| step.length()), 0.5));
        pops.push(pops[index] + if is_pop { step } else { DVec3::ZERO });
    }
    let even: Vec<DVec3> = values.iter().zip(&pops).map(|(value, pops)| value - pops).collect();
    smoothed(playback, &even, sway).iter().zip(pops).map(|(value, pops)| value + pops).collect()
}

fn smoothed(Playback { clip, .. }: &Playback, values: &[DVec3], sway: f64) -> Vec<DVec3> {
    let along = |time: &f64| values[0].lerp(values[values.len() - 1], time / clip.duration.max(f64::MIN_POSITIVE));
    let line: Vec<DVec3> = clip.frame_times().iter().map(along).collect();
    if values.iter().zip(&line).all(|(value, on_line)| value.distance(*on_line) < sway) {
        return line;
    }
    // A sharp corner is cut by each blur, and drawn back before the next, lighter one.
    [1.0, 0.3, 0.1].into_iter().fold(values.to_vec(), |course, share| {
        let near = |(value, on_course): (&DVec3, DVec3)| *value + (on_course - *value).clamp_length_max(0.8 * sway);
        blur(&values.iter().zip(course).map(near).collect::<Vec<_>>(), share * SWAY_SECONDS * clip.rate())
    })
}

/// How far a move turns things about the vertical, in radians.
fn yaw(moved: DAffine3) -> f64 {
    let turned = moved.transform_vector3(DVec3::Z);
    if turned.is_finite() { turned.x.atan2(turned.z) } else { 0.0 }
}

fn slide(offset: DVec3) -> DAffine3 {
    DAffine3::from_translation(offset)
}
