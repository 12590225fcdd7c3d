//! A clip of any length, made a window at a time around what is already known of it.

#[cfg(test)]
mod tests;

use std::ops::Range;

use super::{
    data::{
        FRAME_RATE, Frame, Puppet, Skeleton,
        features::{self, Placement, VELOCITY},
    },
    network::FEATURES,
};
use crate::Kept;

/// The frames that a window takes over from the one before.
const OVERLAP: usize = 10;

/// One run of the sampler.
#[derive(Debug, PartialEq, Eq)]
pub struct Window {
    pub prompt: usize,
    /// The part of the clip that it gives, those frames that it takes over included.
    pub frames: Range<usize>,
}

/// Shares `frames` evenly between `prompts`, in windows of at most `length`. By default each prompt has one.
pub fn plan(prompts: usize, frames: Option<usize>, length: usize) -> Vec<Window> {
    let overlap = OVERLAP.min(length / 4).min(frames.map_or(OVERLAP, |frames| frames / 2));
    let fresh = frames.map_or(prompts * (length - overlap), |frames| frames - overlap);
    let (mut windows, mut start) = (Vec::new(), 0);
    for prompt in 0..prompts {
        let share_end = fresh * (prompt + 1) / prompts;
        while start < share_end {
            let end = share_end.min(start + length - overlap);
            windows.push(Window { prompt, frames: start..end + overlap });
            start = end;
        }
    }
    windows
}

/// Features, and for each joint of each frame how many of its leading channels are held to them.
#[derive(Clone)]
pub struct Timeline {
    pub frames: Vec<Frame>,
    pub held: Vec<Vec<usize>>,
}

impl Timeline {
    /// Nothing is known yet.
    pub fn blank(skeleton: &Skeleton, frames: usize) -> Self {
        Self { frames: vec![skeleton.rest_frame(); frames], held: vec![vec![0; skeleton.tree.len()]; frames] }
    }

    /// The clip of an edit, and where it was.
    pub fn of_edit(puppet: &Puppet, kept: &Kept) -> (Self, Placement) {
        let count = (kept.clip.duration * FRAME_RATE - 0.01).ceil() as usize + 1;
        let (mut frames, placement) = puppet.encode(&puppet.poses(kept.clip, count + 1));
        // The clip says nothing of how it goes on, and a sudden stop is the least likely.
        if let [.., before, last] = &mut frames[..] {
            last.iter_mut()
                .zip(before)
                .for_each(|(last, before)| last[VELOCITY..].copy_from_slice(&before[VELOCITY..]));
        }
        let mut is_kept = vec![false; count];
        kept.times.iter().for_each(|time| is_kept[((time * FRAME_RATE).round() as usize).min(count - 1)] = true);
        // A joint's rotation is in the rows of its children.
        let tree = &puppet.skeleton.tree;
        let held = |frame: usize, joint: usize| match () {
            () if kept.nodes[puppet.node(tree.parent(joint).unwrap_or(0))] => FEATURES,
            () if !is_kept[frame] => 0,
            // A velocity leads to the next frame, so it is known only if that is.
            () if is_kept.get(frame + 1) == Some(&true) => FEATURES,
            () => VELOCITY,
        };
        let held = (0..count).map(|frame| (0..tree.len()).map(|joint| held(frame, joint)).collect()).collect();
        (Self { frames, held }, placement)
    }

    /// What is known of the `length` frames from a window's start.
    ///
    /// Every window of the training data starts facing +Z, so this one is turned that way.
    pub fn known(&self, skeleton: &Skeleton, window: &Window, length: usize) -> Self {
        let mut known = Self::blank(skeleton, length);
        for (index, frame) in (window.frames.start..self.frames.len()).take(length).enumerate() {
            known.frames[index].clone_from(&self.frames[frame]);
            known.held[index].clone_from(&self.held[frame]);
        }
        features::realign(skeleton, &mut known.frames, features::yaw(&self.frames[window.frames.start]));
        known
    }

    /// Turns back what was made around [`Self::known`], and holds the part that the clip takes.
    pub fn accept(&mut self, skeleton: &Skeleton, window: &Window, mut made: Vec<Frame>) {
        features::realign(skeleton, &mut made, -features::yaw(&self.frames[window.frames.start]));
        for (frame, made) in window.frames.clone().zip(made) {
            self.frames[frame] = made;
            self.held[frame].fill(FEATURES);
        }
    }

    /// Adds a frame that goes on as the last two do.
    pub fn extend(&mut self) {
        if let [.., before, last] = &self.frames[..] {
            let onward = |(a, b): (&[f64; FEATURES], &[f64; FEATURES])| std::array::from_fn(|c| 2.0 * b[c] - a[c]);
            self.frames.push(before.iter().zip(last).map(onward).collect());
        }
    }
}
