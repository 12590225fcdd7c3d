//! A scene at one moment.

use glam::DAffine3;

use crate::{Channel, Clip, Scene, Transform};

/// One entry for each node of a scene.
#[derive(Debug, Clone, PartialEq)]
pub struct Pose {
    /// Relative to each node's parent.
    pub locals: Vec<Transform>,
    /// The blend-shape weights of each node's mesh.
    pub weights: Vec<Vec<f64>>,
}

impl Scene {
    pub fn rest_pose(&self) -> Pose {
        let weights = self.nodes.iter().map(|node| match node.mesh {
            Some(mesh) if node.weights.is_empty() => self.meshes[mesh].shapes.iter().map(|s| s.weight).collect(),
            _ => node.weights.clone(),
        });
        Pose { locals: self.nodes.iter().map(|node| node.rest).collect(), weights: weights.collect() }
    }

    /// The pose `time` seconds into a clip made for this scene.
    pub fn pose(&self, clip: &Clip, time: f64) -> Pose {
        let mut pose = self.rest_pose();
        for track in &clip.tracks {
            let local = &mut pose.locals[track.node];
            match &track.channel {
                Channel::Translation(curve) => local.translation = curve.sample(time),
                Channel::Rotation(curve) => local.rotation = curve.sample(time),
                Channel::Scale(curve) => local.scale = curve.sample(time),
                Channel::Weight { shape, curve } => pose.weights[track.node][*shape] = curve.sample(time),
                Channel::Property { .. } | Channel::Setting { .. } => {}
            }
        }
        pose
    }

    /// Each node's matrix from its own space to the world.
    pub fn world(&self, pose: &Pose) -> Vec<DAffine3> {
        let mut world = vec![DAffine3::IDENTITY; self.nodes.len()];
        for &node in self.order() {
            let local = pose.locals[node].matrix();
            world[node] = self.nodes[node].parent.map_or(local, |parent| world[parent] * local);
        }
        world
    }
}
