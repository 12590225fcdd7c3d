//! A clip played on a body, frame by frame.

use glam::DVec3;
use rigline_scene::{Clip, Scene};

use super::{BodyPose, Contacts, Foot, poses_of_clip, quantile};
use crate::anatomy::Anatomy;

pub struct Playback<'a> {
    pub scene: &'a Scene,
    pub anatomy: &'a Anatomy,
    pub clip: &'a Clip,
    /// One for each of the clip's frames.
    pub poses: Vec<BodyPose>,
    pub contacts: Contacts,
}

impl<'a> Playback<'a> {
    pub fn new(scene: &'a Scene, anatomy: &'a Anatomy, clip: &'a Clip) -> Self {
        let poses = poses_of_clip(scene, anatomy, clip, &clip.frame_times());
        let contacts = Contacts::find(anatomy, &poses, clip.rate());
        Self { scene, anatomy, clip, poses, contacts }
    }

    /// A length in body space, in metres.
    pub fn metres(&self, length: f64) -> f64 {
        length / self.anatomy.to_body.matrix3.y_axis.y
    }

    /// The mean length of the legs. A body without any is judged as if they were half its size.
    pub fn leg_length(&self) -> f64 {
        let feet = &self.contacts.feet;
        let total: f64 = feet.iter().map(|falls| falls.foot.leg_length).sum();
        if feet.is_empty() { 0.5 } else { total / feet.len() as f64 }
    }

    /// How far a foot is above the ground. An ankle may come as low as the toes stand, as it does on kneeling.
    pub fn height(&self, foot: &Foot, positions: &[DVec3]) -> f64 {
        let lowest = |height: &dyn Fn(usize) -> f64| foot.sole.iter().map(|&p| height(p)).fold(f64::MAX, f64::min);
        lowest(&|p| positions[p].y) - lowest(&|p| self.anatomy.points[p].rest.y) - self.contacts.ground
    }

    /// On each frame, the height of the lowest foot, or of the lowest point of a body with no legs.
    pub fn heights(&self) -> Vec<f64> {
        let lowest = |BodyPose { positions, .. }: &BodyPose| {
            let feet = self.contacts.feet.iter().map(|falls| self.height(&falls.foot, positions));
            feet.reduce(f64::min).unwrap_or_else(|| crate::anatomy::lowest(positions))
        };
        self.poses.iter().map(lowest).collect()
    }

    /// How far the lowest vertex of any mesh is above the ground, in metres. It skins them all, so it is slow.
    pub fn mesh_height(&self, frame: usize) -> Option<f64> {
        let Self { scene, clip, .. } = self;
        let pose = scene.pose(clip, frame as f64 / clip.rate());
        let world = scene.world(&pose);
        let is_held =
            |node: usize| scene.nodes[node].skin.is_some() || scene.ancestors(node).any(|a| scene.nodes[a].is_joint);
        let meshes = (0..scene.nodes.len()).filter(|&node| scene.nodes[node].mesh.is_some() && is_held(node));
        let lowest =
            meshes.flat_map(|node| scene.deform(node, &pose, &world)).flatten().map(|v| v.y).reduce(f64::min)?;
        Some(lowest - self.anatomy.floor - self.metres(self.contacts.ground))
    }

    pub fn is_supported(&self, frame: usize) -> bool {
        self.contacts.feet.iter().any(|falls| falls.is_planted(frame))
    }

    /// The share of the frames on which some foot is planted.
    pub fn support(&self) -> f64 {
        (0..self.poses.len()).filter(|&frame| self.is_supported(frame)).count() as f64 / self.poses.len() as f64
    }

    /// The height that the body stands at: that of its planted feet, or else the lowest that it comes.
    pub fn standing_height(&self) -> f64 {
        let heights = self.heights();
        let planted = (0..heights.len()).filter(|&frame| self.is_supported(frame)).map(|frame| heights[frame]);
        if self.support() > 0.0 { quantile(planted, 0.5) } else { quantile(heights, 0.0) }
    }
}
