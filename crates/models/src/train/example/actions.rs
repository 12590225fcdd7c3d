//! Plays a single action: once, several times, or backward.

use rand::Rng;

use super::{Played, Source};
use crate::starter::{
    features::{LONGEST, Span},
    text::{Stem, mentions},
};

/// For an action that is played two, three and four times.
const TIMES: [&str; 3] =
    ["twice|two times|repeatedly", "three times|three times|several times", "four times|repeatedly"];
/// An action of less than this many seconds is often played with a pause before and after it.
const BRIEF: f32 = 2.5;

pub fn play(source: Source, mut caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
    let (first, last) = (source.at(0.0), source.at(1.0));
    let returns = first.distance(&last) < 0.15 && first.facing().angle_to(last.facing()).abs() < 0.3;
    let is_reversed = mentions(&caption, "die lie sit") && last.root.y < 0.7 * first.root.y && rng.random_bool(0.12);
    if is_reversed {
        caption.clear();
        source.say(&mut caption, "get up|stand up|get up from ground", rng);
    }
    let once = (source.seconds() * source.retime(&mut caption, rng)).min(LONGEST);

    let (mut turns, mut pauses) = (1, [0.0; 2]);
    if returns && once < BRIEF && rng.random_bool(0.25) {
        let extra = rng.random_range(0..TIMES.len()).min((6.0 / once) as usize - 2);
        turns = 2 + extra;
        // A long clip of a short action shows it again.
        if rng.random_bool(0.7) {
            source.say(&mut caption, TIMES[extra], rng);
        }
    } else if once < BRIEF && rng.random_bool(0.7) {
        let spare = rng.random_range(0.0..(BRIEF + 0.7 - once));
        let before = spare * rng.random_range(0.1..0.4);
        pauses = [before, spare - before];
    }
    let span = Span { seconds: pauses[0] + once * turns as f32 + pauses[1], is_cycle: false };
    let pose = |time: f32| {
        let share = ((time - pauses[0]) / once).clamp(0.0, turns as f32);
        if turns == 1 {
            return source.at(if is_reversed { 1.0 - share } else { share });
        }
        let mut pose = source.looped(share);
        pose.root += (last.root - first.root).with_y(0.0) * share;
        pose
    };
    Played { poses: span.times().map(pose).collect(), span, caption, is_steady: false }
}
