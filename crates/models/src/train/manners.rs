//! Teaches the manners. The corpus shows few of them, and those on people alone, so most lessons are its plain clips
//! changed to suit: reversed, retimed, or with their steps or leaps reshaped.

use glam::DVec3;
use rand::Rng;
use rigline_anim::anatomy::{centre, lowest};

use super::corpus::Example;
use crate::{
    prompt::Manner,
    starter::{Action, Figure, Label, Phrase, SAMPLES},
};

/// Leaves most phrases as they are. Returns the label of what the phrase then shows.
pub fn teach(example: &Example, action: &Action, figure: &Figure, phrase: &mut Phrase, rng: &mut impl Rng) -> Label {
    let mut label = example.label.clone();
    if label.is_variant || !label.manners.is_empty() {
        return label;
    }
    let height = if example.is_high { Manner::High } else { Manner::Low };
    let choices =
        [([Manner::Slow, Manner::Fast], 0.25), ([Manner::Backward, Manner::Sideways], 0.2), ([height; 2], 0.3)];
    for (manners, share) in choices {
        let manner = manners[rng.random_range(..manners.len())];
        let has_legs = figure.leg_ranks.iter().any(Option::is_some);
        if rng.random_bool(share) && action.manners.contains(&manner) && (has_legs || manner != Manner::Sideways) {
            change(manner, action, figure, phrase);
            label.manners.push(manner);
        }
    }
    label
}

fn change(manner: Manner, action: &Action, figure: &Figure, phrase: &mut Phrase) {
    let (tempo, stride, leap) = match manner {
        Manner::Slow => (0.7, 0.85, 1.0),
        Manner::Fast => (1.35, 1.08, 1.0),
        Manner::Backward => (0.9, 0.85, 1.0),
        Manner::High => (0.95, 1.0, 1.5),
        Manner::Low => (1.05, 1.0, 0.6),
        Manner::Sideways | Manner::Left | Manner::Right => (1.0, 1.0, 1.0),
    };
    phrase.seconds /= tempo;
    for pose in &mut phrase.poses {
        let rise = lowest(pose).max(0.0) * (leap - 1.0);
        pose.iter_mut().for_each(|point| point.y += rise);
    }
    if manner == Manner::Sideways {
        // A step forward becomes a shorter one to the right, so that the legs do not cross.
        reshape(figure, phrase, |swing| DVec3::new(-0.3 * swing.z, swing.y, 0.1 * swing.z));
    } else if action.cycle.is_some() {
        reshape(figure, phrase, |swing| swing * stride);
    }
    if manner == Manner::Backward {
        // The first sample stays first, so the phase is that of every other cycle.
        phrase.poses[1..SAMPLES].reverse();
        phrase.rolls[1..SAMPLES].reverse();
    }
}

/// Changes how each point swings about its mean place.
fn reshape(figure: &Figure, phrase: &mut Phrase, change: impl Fn(DVec3) -> DVec3) {
    for point in 0..figure.len() {
        let path: Vec<DVec3> = phrase.poses.iter().map(|pose| pose[point]).collect();
        // Heights count from the lowest, so that feet stay on the floor.
        let middle = centre(&path).with_y(lowest(&path));
        phrase.poses.iter_mut().for_each(|pose| pose[point] = middle + change(pose[point] - middle));
    }
}
