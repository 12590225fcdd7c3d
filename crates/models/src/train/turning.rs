//! Finds the two strides in which a walk turns most, and bends straight walks for bodies that the corpus never turns.

use std::f64::consts::{PI, TAU};

use glam::DQuat;
use rigline_anim::{anatomy::Anatomy, motion::BodyPose};

use super::{align, cut::Cut};
use crate::starter::SAMPLES;

/// In radians.
const LEAST_TURN: f64 = 0.5;
const USUAL_TURN: f64 = 1.4;

/// Its start and length, and whether it goes left. It starts with the outer foot forward.
pub fn sharpest(anatomy: &Anatomy, frames: &[BodyPose]) -> Option<(f64, f64, bool)> {
    let [left, right] = anatomy.legs.first_chunk::<2>()?.map(|leg| leg.foot);
    let headings: Vec<f64> = frames.iter().map(|frame| align::heading(anatomy, std::slice::from_ref(frame))).collect();
    let lead = |frame: usize| {
        let positions = &frames[frame].positions;
        (DQuat::from_rotation_y(-headings[frame]) * (positions[left] - positions[right])).z
    };
    let leads: Vec<f64> = (0..frames.len()).map(lead).collect();
    let mut spans = Vec::new();
    for (sign, goes_left) in [(1.0, false), (-1.0, true)] {
        let is_peak = |&frame: &usize| {
            let around = &leads[frame.saturating_sub(6)..leads.len().min(frame + 7)];
            sign * leads[frame] > 0.05 && around.iter().all(|other| sign * other <= sign * leads[frame])
        };
        let peaks: Vec<usize> = (1..frames.len()).filter(is_peak).collect();
        for strides in peaks.windows(3) {
            let steps = headings[strides[0]..=strides[2]].windows(2);
            let turn: f64 = steps.map(|pair| (pair[1] - pair[0] + PI).rem_euclid(TAU) - PI).sum();
            spans.push((-sign * turn, (strides[0] as f64, (strides[2] - strides[0]) as f64, goes_left)));
        }
    }
    let turns = spans.into_iter().filter(|(turn, _)| (LEAST_TURN..0.75 * PI).contains(turn));
    turns.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, span)| span)
}

/// Two turns of a walk cycle, veering to the right.
pub fn bend(walk: &Cut) -> Cut {
    let pose = |sample: usize| {
        let share = sample as f64 / (SAMPLES - 1) as f64;
        let mut pose = walk.poses[(2.0 * share * SAMPLES as f64).round() as usize % SAMPLES].clone();
        let pivot = pose.positions[0].with_y(0.0);
        pose.shift(-pivot);
        pose.turn(DQuat::from_rotation_y(-USUAL_TURN * rigline_anim::motion::ease(share)));
        pose.shift(pivot);
        pose
    };
    Cut { poses: (0..SAMPLES).map(pose).collect(), seconds: 2.0 * walk.seconds, mirror: Some(false), is_odd: false }
}
