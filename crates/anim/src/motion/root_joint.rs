//! The joint that carries root motion, and how a rig that has none gets one.
//!
//! A repair cannot change the rig that its clip is for. So on such a rig it only marks the clip, and whoever writes the
//! asset calls [`add_root_joint`].

use glam::{DAffine3, DVec3};
use rigline_base::error::Result;
use rigline_scene::{Channel, Clip, Node, Notes, Scene, Transform, UniqueNames};

use super::{BodyPose, Repair, repair};
use crate::anatomy::{Anatomy, Control, centre};

/// The property of a clip whose root motion waits for a root joint. It holds whether the root takes the heading.
pub const AWAITS_ROOT: &str = "rigline_awaits_root";

/// The origin of the node that holds a skeleton is the place for its root if it is this near, in body sizes.
const UNDERFOOT: f64 = 0.08;

/// The topmost joint above the body.
pub fn root_joint(scene: &Scene, anatomy: &Anatomy) -> Option<usize> {
    scene.ancestors(anatomy.points[0].node).filter(|&node| scene.nodes[node].is_joint).last()
}

/// Between the hip joints of a biped, as conventions disagree on where the hips are. Else the body's first joint.
pub fn pelvis(anatomy: &Anatomy, pose: &BodyPose) -> DVec3 {
    match &anatomy.legs[..] {
        [left, right] => centre(&[left, right].map(|leg| pose.positions[leg.hip])),
        _ => pose.positions[0],
    }
}

/// Whether root motion was asked of the clip on a rig with no root joint.
pub fn awaits_root_joint(clip: &Clip) -> bool {
    clip.properties.contains_key(AWAITS_ROOT)
}

/// Adds a joint named `root` on the floor under the pelvis, and gives it the root motion of those `clips` that await
/// it. Nodes keep their indices, and the body moves as before, in these clips and in the scene's own.
pub fn add_root_joint(scene: &Scene, anatomy: &Anatomy, clips: &mut [Clip], notes: &mut Notes) -> Result<Scene> {
    let hips = anatomy.points[0].node;
    let parent = scene.nodes[hips].parent;
    let above = parent.map_or(DAffine3::IDENTITY, |parent| scene.world(&scene.rest_pose())[parent]);
    let under_pelvis = anatomy.to_body.inverse().transform_point3(pelvis(anatomy, &BodyPose::at_rest(anatomy)));
    let place = under_pelvis.with_y(anatomy.floor);
    let is_underfoot = anatomy.to_body.transform_vector3(above.translation - place).length() < UNDERFOOT;
    let offset = Some(above.inverse().transform_point3(place)).filter(|offset| offset.is_finite() && !is_underfoot);
    let offset = offset.unwrap_or_default();

    // Feet and controls may hang beside the hips.
    let is_ours =
        |node| anatomy.point_of(node).is_some() || anatomy.controls.iter().any(|control| control.node == node);
    let tops: Vec<usize> = (0..scene.nodes.len()).filter(|&n| scene.nodes[n].parent == parent && is_ours(n)).collect();
    let (mut raw, mut names) = (scene.clone().into_raw(), UniqueNames::default());
    raw.nodes.iter().for_each(|node| drop(names.claim(&node.name)));
    let (root, name) = (raw.nodes.len(), names.claim("root"));
    notes.add("a root joint is added above the hips, to carry the root motion", &name);
    raw.nodes.push(Node { name, parent, rest: Transform::from_translation(offset), is_joint: true, ..Node::default() });
    for &top in &tops {
        raw.nodes[top].parent = Some(root);
        raw.nodes[top].rest.translation -= offset;
    }
    let tracks = raw.clips.iter_mut().chain(&mut *clips).flat_map(|clip| &mut clip.tracks);
    for track in tracks.filter(|track| tops.contains(&track.node)) {
        if let Channel::Translation(curve) = &mut track.channel {
            curve.values.iter_mut().for_each(|value| *value -= offset);
        }
    }

    let (scene, mut anatomy) = (Scene::new(raw, notes)?, anatomy.clone());
    anatomy.controls.insert(0, Control { node: root, follows: None });
    for clip in clips {
        let Some(takes_heading) = clip.properties.shift_remove(AWAITS_ROOT) else { continue };
        let extract = if takes_heading == true { Repair::ExtractHeading } else { Repair::ExtractRootMotion };
        repair(&scene, &anatomy, clip, &[extract])?;
    }
    Ok(scene)
}
