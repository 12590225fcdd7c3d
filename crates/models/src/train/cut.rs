//! Cuts a clip to its phrases: single cycles, or the one action that it shows.

use std::{f64::consts::TAU, ops::RangeInclusive};

use glam::{DVec2, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, centre, lowest},
    motion::{BodyPose, blur},
};

use super::{align, turning};
use crate::{
    clips::Entry,
    starter::{Action, Beat, FRAME_RATE, SAMPLES, Trait},
};

/// The frames that are kept of a long idle or captured action.
const WINDOW: usize = 60;
/// The frames that a stride or a stroke can take.
const PERIODS: RangeInclusive<usize> = 14..=49;
const MOST_CYCLES: usize = 2;

pub type Frames = Vec<Vec<DVec3>>;

/// A clip, as poses of its body.
pub struct Take {
    pub frames: Vec<BodyPose>,
    pub loops: bool,
    /// It wanders about, and its action is somewhere in the middle.
    pub is_captured: bool,
    /// Its height above the floor means nothing.
    pub is_afloat: bool,
}

impl Take {
    /// What the entry does not say is measured.
    pub fn of(frames: Vec<BodyPose>, entry: &Entry, is_afloat: bool) -> Self {
        let poses = centred(&places(&frames));
        let farthest = poses.iter().map(|pose| gap(pose, &poses[0])).fold(0.0, f64::max);
        // A cycle often stops a frame short of its first pose.
        let loops = entry.loops.unwrap_or_else(|| gap(&poses[0], &poses[poses.len() - 1]) <= 0.4 * farthest);
        let is_captured = entry.description.is_some() || entry.loops.is_none() && frames.len() > 3 * WINDOW;
        Self { frames, loops, is_captured, is_afloat }
    }
}

pub struct Cut {
    /// The `SAMPLES` of a phrase, on all the points of the anatomy.
    pub poses: Vec<BodyPose>,
    pub seconds: f64,
    /// For a one-sided action, whether it must be mirrored to be right-handed.
    pub mirror: Option<bool>,
    /// It is not done the way that the action usually is.
    pub is_odd: bool,
}

pub fn phrases(anatomy: &Anatomy, take: &Take, action: &Action) -> Vec<Cut> {
    if action.is(Trait::Turning) {
        return turn(anatomy, take).into_iter().collect();
    }
    let (frames, beat) = (&places(&take.frames), action.cycle);
    let last = frames.len() - 1;
    let spans = match beat {
        _ if last < 4 => Vec::new(),
        Some(Beat::Breath) if take.loops => vec![(0.0, last as f64)],
        Some(Beat::Breath) => {
            let starts = (0..=last.saturating_sub(WINDOW)).step_by(WINDOW * 3 / 4).take(MOST_CYCLES);
            starts.map(|start| (start as f64, WINDOW.min(last) as f64)).collect()
        }
        Some(_) if take.loops => vec![(0.0, last as f64 / repeats(frames) as f64)],
        Some(_) => cycles(frames),
        None if take.is_captured && last > WINDOW + 10 => {
            vec![((busiest(frames).clamp(WINDOW / 2, last - WINDOW / 2) - WINDOW / 2) as f64, WINDOW as f64)]
        }
        None => vec![(0.0, last as f64)],
    };
    let cut = |(start, length): (f64, f64)| {
        let (first, end) = (at(&take.frames, start), at(&take.frames, start + length));
        // What a cycle does not bring back, such as its travel, is taken out evenly.
        let closed = |turn: f64| {
            let mut pose = at(&take.frames, start + turn * length);
            for (point, position) in pose.positions.iter_mut().enumerate() {
                *position -= (end.positions[point] - first.positions[point]) * turn;
            }
            pose
        };
        let cycle = |phase: f64| (0..SAMPLES).map(|s| closed((phase + s as f64 / SAMPLES as f64) % 1.0)).collect();
        let poses = match beat {
            Some(beat) => cycle(align::phase(anatomy, &places(&align::settle(anatomy, take, cycle(0.0), true)), beat)),
            None => spread(&take.frames, start, length),
        };
        let poses = align::settle(anatomy, take, poses, beat.is_some());
        Cut {
            mirror: if beat.is_some() { None } else { align::is_left_handed(anatomy, &places(&poses)) },
            is_odd: beat.is_some_and(|beat| align::is_odd(anatomy, &places(&poses), beat)),
            seconds: length / FRAME_RATE,
            poses,
        }
    };
    let stays_near = |cut: &Cut| places(&cut.poses).iter().flatten().all(|point| point.abs().max_element() < 3.0);
    spans.into_iter().map(cut).filter(stays_near).collect()
}

/// It plays in place, like a cycle: the feet tell its way.
fn turn(anatomy: &Anatomy, take: &Take) -> Option<Cut> {
    let (start, length, goes_left) = turning::sharpest(anatomy, &take.frames)?;
    let mut poses = spread(&take.frames, start, length);
    let way: Vec<DVec3> = poses.iter().map(|pose| pose.positions[0].with_y(0.0)).collect();
    poses.iter_mut().zip(blur(&way, 2.0)).for_each(|(pose, place)| pose.shift(-place));
    let poses = align::settle(anatomy, take, poses, false);
    Some(Cut { poses, seconds: length / FRAME_RATE, mirror: Some(goes_left), is_odd: false })
}

fn places(poses: &[BodyPose]) -> Frames {
    poses.iter().map(|pose| pose.positions.clone()).collect()
}

/// The samples of an action.
fn spread(frames: &[BodyPose], start: f64, length: f64) -> Vec<BodyPose> {
    (0..SAMPLES).map(|sample| at(frames, start + length * sample as f64 / (SAMPLES - 1) as f64)).collect()
}

/// The pose between two frames.
fn at(frames: &[BodyPose], frame: f64) -> BodyPose {
    let before = (frame as usize).min(frames.len() - 2);
    let (a, b, share) = (&frames[before], &frames[before + 1], frame - before as f64);
    BodyPose {
        turns: a.turns.iter().zip(&b.turns).map(|(a, &b)| a.slerp(b, share)).collect(),
        positions: a.positions.iter().zip(&b.positions).map(|(a, &b)| a.lerp(b, share)).collect(),
    }
}

/// The poses about their own centres.
fn centred(frames: &[Vec<DVec3>]) -> Frames {
    frames.iter().map(|pose| (pose, centre(pose))).map(|(pose, c)| pose.iter().map(|&p| p - c).collect()).collect()
}

/// A signal's part that goes round `turns` times, as a vector whose angle is where it peaks.
pub fn harmonic(signal: impl ExactSizeIterator<Item = f64>, turns: usize) -> DVec2 {
    let step = TAU * turns as f64 / signal.len() as f64;
    signal.enumerate().map(|(index, value)| DVec2::from_angle(step * index as f64) * value).sum()
}

/// How many cycles a loop holds: the frequency with the most motion in it.
fn repeats(frames: &Frames) -> usize {
    let poses = centred(&frames[1..]);
    let power = |turns: usize| -> f64 {
        let channels = (0..poses[0].len()).flat_map(|point| (0..3).map(move |axis| (point, axis)));
        channels.map(|(point, axis)| harmonic(poses.iter().map(|pose| pose[point][axis]), turns).length_squared()).sum()
    };
    let powers = (1..=(poses.len() / 4).max(1)).map(|turns| (turns, power(turns)));
    powers.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(1, |(turns, _)| turns)
}

fn gap(a: &[DVec3], b: &[DVec3]) -> f64 {
    (a.iter().zip(b).map(|(a, &b)| a.distance_squared(b)).sum::<f64>() / a.len() as f64).sqrt()
}

/// The start and length of stretches that go somewhere and come back to the same pose.
fn cycles(frames: &Frames) -> Vec<(f64, f64)> {
    let poses = centred(frames);
    let mut found = Vec::new();
    for start in 0..poses.len() {
        let mut farthest: f64 = 0.0;
        for period in 1..=(poses.len() - 1 - start).min(*PERIODS.end()) {
            let gap = gap(&poses[start], &poses[start + period]);
            farthest = farthest.max(gap);
            if PERIODS.contains(&period) && farthest > 0.05 && gap < 0.2 * farthest {
                found.push((gap / farthest, start, period));
            }
        }
    }
    found.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut chosen: Vec<(usize, usize)> = Vec::new();
    for (_, start, period) in found {
        if chosen.len() < MOST_CYCLES && chosen.iter().all(|other| start.abs_diff(other.0) > period) {
            chosen.push((start, period));
        }
    }
    // A quick gait may come round twice within the longest period.
    let single = |(start, period): (usize, usize)| {
        (start as f64, period as f64 / repeats(&frames[start..=start + period].to_vec()) as f64)
    };
    chosen.into_iter().map(single).collect()
}

/// The frame around which a limb moves fastest, or the body is highest off the floor.
fn busiest(frames: &Frames) -> usize {
    let poses = centred(frames);
    let activity = |frame: usize| {
        let speed = poses[frame].iter().zip(&poses[frame - 1]).map(|(a, &b)| a.distance(b)).fold(0.0, f64::max);
        speed + (lowest(&frames[frame]) - 0.03).max(0.0)
    };
    let activity: Vec<f64> = (1..frames.len()).map(activity).collect();
    let sums = activity.windows(7).map(|window| window.iter().sum::<f64>()).enumerate();
    sums.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(first, _)| first + 4)
}
