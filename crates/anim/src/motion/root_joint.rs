//! The joint that carries root motion.

use glam::{DAffine3, DVec3};
use rigline_base::error::Result;
use rigline_scene::{Channel, Node, Notes, Scene, Transform, UniqueNames};

use super::BodyPose;
use crate::anatomy::{Anatomy, Control, centre};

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

/// The scene and its anatomy with a joint named `root` on the floor under its pelvis, if its skeleton has no root joint. Nodes keep their
/// indices, and nothing moves, at rest or in any clip.
pub fn with_root_joint(scene: &Scene, anatomy: &Anatomy, notes: &mut Notes) -> Result<Option<(Scene, Anatomy)>> {
    let hips = anatomy.points[0].node;
    if root_joint(scene, anatomy).is_some() || !scene.nodes[hips].is_joint {
        return Ok(None);
    }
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
    for track in raw.clips.iter_mut().flat_map(|clip| &mut clip.tracks).filter(|track| tops.contains(&track.node)) {
        if let Channel::Translation(curve) = &mut track.channel {
            curve.values.iter_mut().for_each(|value| *value -= offset);
        }
    }
    let mut anatomy = anatomy.clone();
    anatomy.controls.insert(0, Control { node: root, follows: None });
    Ok(Some((Scene::new(raw, notes)?, anatomy)))
}
