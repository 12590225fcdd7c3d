//! Other local axes for a node, as formats disagree on which way cameras and lights point.

use std::borrow::Cow;

use glam::{DAffine3, DMat3, DQuat};

use crate::{Axis, Channel, LightKind, Node, RawScene, Scene};

impl RawScene {
    /// Rotates the axes of some nodes by right angles, and rotates their children back so that those stay in place.
    pub fn rotate_axes(&mut self, rotation_of: impl Fn(&Node) -> Option<DQuat>) {
        let rotations: Vec<Option<DQuat>> = self.nodes.iter().map(rotation_of).collect();
        let change = |(node, own): (&Node, &Option<DQuat>)| {
            let above = node.parent.and_then(|parent| rotations[parent]);
            above.or(*own)?;
            let (before, after) = (above.unwrap_or_default().inverse(), own.unwrap_or_default());
            let swap = DMat3::from_cols_array(&DMat3::from_quat(after.inverse()).abs().to_cols_array().map(f64::round));
            Some((before, after, swap))
        };
        let changes: Vec<_> = self.nodes.iter().zip(&rotations).map(change).collect();
        for (Node { rest, .. }, change) in self.nodes.iter_mut().zip(&changes) {
            let Some((before, after, swap)) = *change else { continue };
            rest.translation = before * rest.translation;
            rest.rotation = before * rest.rotation * after;
            rest.scale = swap * rest.scale;
        }
        for track in self.clips.iter_mut().flat_map(|clip| &mut clip.tracks) {
            let Some((before, after, swap)) = changes[track.node] else { continue };
            match &mut track.channel {
                Channel::Translation(curve) => curve.map_linear(|translation| before * translation),
                Channel::Rotation(curve) => curve.map_linear(|rotation| before * rotation * after),
                Channel::Scale(curve) => curve.map_linear(|scale| swap * scale),
                _ => {}
            }
        }
        for skin in &mut self.skins {
            for (&joint, unbind) in skin.joints.iter().zip(&mut skin.inverse_binds) {
                *unbind = rotations[joint].map_or(*unbind, |own| DAffine3::from_quat(own.inverse()) * *unbind);
            }
        }
    }

    /// Makes every light shine along `axis` of its node, and the same way in the world as before.
    pub fn aim_lights(&mut self, axis: Axis) {
        self.rotate_axes(|node| aim(node, axis));
        self.nodes.iter_mut().flat_map(|node| &mut node.light).for_each(|light| light.axis = axis);
    }
}

impl Scene {
    /// As [`RawScene::aim_lights`], for a writer.
    pub fn with_lights_along(&self, axis: Axis) -> Cow<'_, Self> {
        match self.nodes.iter().any(|node| aim(node, axis).is_some()) {
            true => Cow::Owned(self.changed(|raw| raw.aim_lights(axis))),
            false => Cow::Borrowed(self),
        }
    }
}

/// What a node's axes must be rotated by for its light to shine along `axis`.
fn aim(node: &Node, axis: Axis) -> Option<DQuat> {
    let light = node.light.as_ref().filter(|light| light.axis != axis && light.kind != LightKind::Point)?;
    Some(DQuat::from_rotation_arc(axis.vector(), light.axis.vector()))
}
