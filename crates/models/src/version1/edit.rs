//! Tells the network what an edit keeps of a clip.

use rigline_anim::{anatomy::Anatomy, motion::poses_of_clip};
use rigline_scene::Scene;

use super::{
    CHANNELS, FRAME_RATE, Figure, Phrase, SAMPLES,
    phrase::{POSITION_CHANNELS, offset},
    play::Timing,
    sample::Known,
};
use crate::Kept;

pub struct Edit<'a> {
    scene: &'a Scene,
    anatomy: &'a Anatomy,
    kept: &'a Kept<'a>,
}

impl<'a> Edit<'a> {
    pub fn new(scene: &'a Scene, anatomy: &'a Anatomy, kept: &'a Kept<'a>) -> Self {
        Self { scene, anatomy, kept }
    }

    pub fn seconds(&self) -> f64 {
        self.kept.clip.duration
    }

    /// For a cycle that is played `turns` times, or else for an action.
    pub fn timing(&self, turns: Option<f64>) -> Timing {
        let (last, exact) = ((self.seconds() * FRAME_RATE).ceil() as usize, self.seconds() * FRAME_RATE);
        Timing { last, frames_a_phrase: exact / turns.unwrap_or(1.0), is_cycle: turns.is_some() }
    }

    pub fn known(&self, figure: &Figure, turns: Option<f64>, is_mirrored: bool) -> Known {
        let seconds = self.seconds() / turns.unwrap_or(1.0);
        let step = seconds / if turns.is_some() { SAMPLES } else { SAMPLES - 1 } as f64;
        let mut times: Vec<f64> = (0..SAMPLES).map(|sample| sample as f64 * step).collect();
        let mut is_pinned = [false; SAMPLES];
        for &time in &self.kept.times {
            let sample = (time / step).round() as usize % SAMPLES;
            (times[sample], is_pinned[sample]) = (time, true);
        }
        let mut poses = poses_of_clip(self.scene, self.anatomy, self.kept.clip, &times);
        poses
            .iter_mut()
            .zip(self.kept.path(self.scene, self.anatomy, &times))
            .for_each(|(pose, place)| pose.shift(-place));
        let phrase = Phrase::of(figure, &poses, seconds);
        let tokens = match is_mirrored {
            true => phrase.mirrored().encode(&figure.mirrored(), figure.len()),
            false => phrase.encode(figure, figure.len()),
        };

        let mut mask = vec![0.0; tokens.len()];
        for (sample, &is_pinned) in is_pinned.iter().enumerate() {
            for point in 0..figure.len() {
                // A limb on a trunk that is free keeps its angles, and not its place.
                let is_known = |channel: usize| {
                    let is_free = POSITION_CHANNELS.contains(&channel) && !self.keeps(0);
                    is_pinned || self.keeps(figure.joints[point]) && !is_free || (point, channel) == (0, 0)
                };
                let channels = &mut mask[offset(sample, point, figure.len())..][..CHANNELS];
                channels.iter_mut().enumerate().for_each(|(channel, mask)| *mask = f32::from(is_known(channel)));
            }
        }
        Known { tokens, mask }
    }

    fn keeps(&self, point: usize) -> bool {
        self.kept.nodes[self.anatomy.points[point].node]
    }
}
