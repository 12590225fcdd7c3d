//! Turns a take's direction into what the network is given.

use rigline_anim::motion::BodyPose;

use super::{
    body::{Binding, Pose, Proxy},
    features::{CHANNELS, Features, PATH, Span},
    sample::Job,
};
use crate::{FRAME_RATE, Request, direction::frame_of};

/// What is known of a clip before it is sampled.
#[derive(Default)]
pub struct Steering {
    /// In the proxy's sizes a second.
    pub speed: Option<f32>,
    /// For each frame, a pose that is where the body should be. Empty if it may go anywhere.
    route: Vec<Pose>,
    /// Poses and their frames: those of every sample, and each sample's own.
    keys: Vec<(usize, Pose)>,
    pub own_keys: Vec<Vec<(usize, Pose)>>,
}

impl Steering {
    pub fn at(speed: Option<f32>) -> Self {
        Self { speed, ..Self::default() }
    }

    /// For a clip of `count` frames.
    pub fn of(Request { anatomy, direction, options, .. }: &Request, binding: &Binding, count: usize) -> Self {
        let rest = BodyPose::at_rest(anatomy);
        let route = match &direction.route {
            Some(route) => route
                .placements(count)
                .into_iter()
                .map(|placement| {
                    let mut pose = rest.clone();
                    placement.place(anatomy, &mut pose);
                    binding.observe(&pose)
                })
                .collect(),
            // A goal is somewhere in the room, and a body that wandered off would miss it.
            None if direction.has_reaches() && !options.root_motion => vec![binding.observe(&rest); count],
            None => Vec::new(),
        };
        let keys = direction.poses.iter().map(|(when, pose)| (frame_of(*when, count), binding.observe(pose))).collect();
        Self { speed: None, route, keys, own_keys: Vec::new() }
    }

    /// With one, samples play in place, and the take lays them on it.
    pub fn has_route(&self) -> bool {
        !self.route.is_empty()
    }

    pub fn is_timed(&self) -> bool {
        self.has_route() || !self.keys.is_empty() || !self.own_keys.is_empty()
    }

    /// Gives the job for one sample all that is known of the frames from `first` on.
    pub fn give(&self, job: &mut Job, proxy: &Proxy, sample: usize, first: usize) {
        let (span, width) = (job.span, proxy.limbs.len() * CHANNELS);
        let place = |frame: usize| ((frame as f32 - first as f32) / FRAME_RATE as f32 / span.step()).round();
        for (frame, pose) in self.keys.iter().chain(self.own_keys.get(sample).into_iter().flatten()) {
            if (0.0..span.samples() as f32).contains(&place(*frame)) {
                let (at, limbs) = (place(*frame) as usize, proxy.limbs.len());
                let held = Features::encode(proxy, &[pose.clone(), pose.clone()], Span { is_cycle: false, ..span });
                job.known.values[at * width..][..width].copy_from_slice(&held.values[..width]);
                job.given.poses[at * limbs..][..limbs].fill(true);
            }
        }
        if self.has_route() {
            let frames = span.times().map(|time| first as f32 + time * FRAME_RATE as f32);
            let mut poses: Vec<Pose> = frames.map(|frame| Pose::between(&self.route, frame)).collect();
            let heading = poses[0].facing().to_angle();
            poses.iter_mut().for_each(|pose| pose.rotate(-heading, proxy.root));
            let way = Features::encode(proxy, &poses, span);
            for (known, way) in job.known.values.chunks_exact_mut(width).zip(way.samples()) {
                known[PATH].copy_from_slice(&way[PATH]);
            }
            job.given.path = true;
        }
    }
}
