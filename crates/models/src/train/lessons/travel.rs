//! Says how a person in capture gets about, and finds the cycles of their gait.

use glam::Vec3;

use super::{Course, Form, Lesson, RATE, Track, loops, measures::Frame};
use crate::{
    clips::Entry,
    starter::text::{Lexicon, Stem, mentions},
};

/// The lengths of the stretches that are tried, in frames, and how far apart they start.
const LENGTHS: [usize; 4] = [50, 80, 120, 190];
const EVERY: usize = 15;
/// In body sizes a second.
const STILL: f32 = 0.12;
/// Words of a take's captions that name no style.
const PLAIN: &str = "person character walk run jog sprint forward backward sideways take step and make turn veer bear curve \
    smoothly sharp tight to in on left right around spot slowly quickly briskly normally stop start suddenly circle side";

/// What some frames show, as phrases apart by `|`.
struct Told {
    verb: &'static str,
    how: String,
    is_steady: bool,
}

/// `styles` are the take's captions that name a gait.
pub fn find(track: &Track, frames: &[Frame], styles: Vec<Vec<Stem>>, entry: &Entry, lexicon: &Lexicon) -> Vec<Lesson> {
    let is_plain = |caption: &String| lexicon.read(caption).chunks(1).skip(1).all(|word| mentions(word, PLAIN));
    let is_plain = entry.captions.first().is_some_and(is_plain);
    let mut lessons = Vec::new();
    for length in LENGTHS.map(|length| length.min(frames.len() - 1)).into_iter().filter(|&length| length >= 30) {
        for first in (0..frames.len() - length).step_by(EVERY) {
            let (part, seen) = ([first, first + length], &frames[first..=first + length]);
            let Some(Told { verb, how, is_steady }) = tell(seen).filter(|told| length < 150 || !told.is_steady) else {
                continue;
            };
            let phrases = verb.split('|').flat_map(|verb| how.split('|').map(move |how| format!("{verb} {how}")));
            let (captions, topic): (Vec<_>, _) =
                (phrases.map(|phrase| lexicon.read(&phrase)).collect(), format!("{verb} {how}"));
            // A silly walk must not pass for a plain one.
            let calm = mean(seen, |frame| f32::from(frame.is_neutral() || frame.speed() > 1.2 || frame.hips < 0.88));
            let is_on_the_spot = verb.starts_with("turn") || verb.starts_with("spin") || verb.contains("step");
            let weight =
                (if is_plain { 0.3 } else { 0.02 * calm.powi(4) + 1e-4 }) * if is_on_the_spot { 8.0 } else { 1.0 };
            let is_still = mean(seen, Frame::speed) < STILL;
            let form = match () {
                () if is_steady && is_still => Form::Standing,
                () if is_steady => Form::Steady,
                () => Form::Span,
            };
            lessons.push(Lesson::new(Course::Travel, &topic, form, part, captions.clone()).weighing(weight));

            let is_tried = is_steady && !is_still && length <= LENGTHS[1] && first % (2 * EVERY) == 0;
            match is_tried.then(|| loops::stride(track, part)).flatten() {
                Some(stride) if is_plain || styles.is_empty() => {
                    let form = if is_plain && verb == "walk" && how.starts_with("forward") {
                        Form::Walking
                    } else {
                        Form::Cycle
                    };
                    lessons.push(Lesson::new(Course::Strides, &topic, form, stride, captions).weighing(3.0 * weight));
                }
                Some(stride) => lessons.push(
                    Lesson::new(Course::Strides, &styles[0].join(" "), Form::Cycle, stride, styles.clone())
                        .weighing(0.3),
                ),
                None => {}
            }
        }
    }
    lessons
}

fn mean(frames: &[Frame], measure: impl Fn(&Frame) -> f32) -> f32 {
    frames.iter().map(measure).sum::<f32>() / frames.len() as f32
}

/// `None` for anything but standing, stepping one way, and turning one way.
fn tell(frames: &[Frame]) -> Option<Told> {
    let (first, last, seconds) = (&frames[0], &frames[frames.len() - 1], frames.len() as f32 / RATE);
    let (turn, speed, hips) =
        (last.heading - first.heading, mean(frames, Frame::speed), mean(frames, |frame| frame.hips));
    let way = frames.iter().map(|frame| frame.velocity.with_y(0.0)).sum::<Vec3>() / frames.len() as f32;
    let wavers = mean(frames, |frame| frame.spin.abs()) * seconds > turn.abs() + 0.5 * seconds;
    if wavers
        || frames.iter().any(|frame| {
            (frame.hips - hips).abs() > 0.13 || frame.halves.iter().any(|half| half.foot.y > -0.3 && hips > 0.8)
        })
    {
        return None;
    }
    let [side, clock] = if turn > 0.0 { ["left", "counterclockwise"] } else { ["right", "clockwise"] };
    let has_ended = first.spin.abs().max(last.spin.abs()) < 0.6;
    if speed * seconds < 0.25 + 0.12 * turn.abs() && way.length() < STILL {
        let is_quiet = |frame: &Frame| {
            frame.is_neutral() && frame.speed() < 0.05 && frame.halves.iter().all(|h| h.hand_velocity.length() < 0.5)
        };
        let (verb, how) = match turn.abs() {
            ..0.2 if frames.iter().all(is_quiet) => ("stand still|idle|stand idle", String::new()),
            1.1..2.0 if has_ended => ("turn", format!("{side}|to {side}|90 degrees to {side}|{side} on spot")),
            2.5..3.8 if has_ended => ("turn around", format!("|to {side}|{clock}|in place")),
            5.2.. => ("spin|spin around|turn full circle", format!("|to {side}|{clock}|in place")),
            _ => return None,
        };
        return (hips > 0.88).then_some(Told { verb, is_steady: how.is_empty(), how });
    }
    if way.length() < 0.8 * speed {
        return None;
    }
    let [starts, stops] = [first, last].map(|frame| frame.speed() < STILL);
    let verb = match speed {
        _ if mean(frames, |frame| frame.trunk.z) > 0.8 && hips < 0.7 => "crawl|crawl on all fours",
        _ if hips < 0.45 => return None,
        _ if hips < 0.84 => "walk in crouch|sneak|creep",
        _ if starts && stops => steps(frames),
        ..0.38 => "walk slowly|walk",
        ..0.92 => "walk",
        ..1.2 if mean(frames, |frame| f32::from(frame.flight() > 0.015)) < 0.15 => "walk quickly|walk",
        ..1.7 => "jog|run",
        ..2.3 => "run",
        _ => "sprint|run|run fast",
    };
    let how = match (way.x.atan2(way.z).abs(), if way.x > 0.0 { "left" } else { "right" }, turn.abs()) {
        (..0.5, _, ..0.35) if stops && !starts => "forward and stop|and stop".into(),
        (..0.5, _, ..0.35) => "forward||straight".into(),
        (..0.5, _, 0.9..2.1) => format!("and turn {side}|forward and turn to {side}|and veer {side}"),
        (..0.5, _, 2.5..3.8) => format!("and turn around|and turn around to {side}|in half circle to {side}"),
        (..0.5, _, 4.5..) => format!("in circle|in circle {clock}|in circle to {side}"),
        (0.6..1.0, toward, ..0.4) => format!("diagonally to {toward}|forward and to {toward}"),
        (1.1..2.0, toward, ..0.5) => format!("sideways to {toward}|to {toward}|sideways"),
        (2.5.., _, ..0.5) => "backward".into(),
        _ => return None,
    };
    Some(Told { verb, how, is_steady: !starts && !stops && turn.abs() < 0.5 })
}

/// For someone who goes from one stand to another.
fn steps(frames: &[Frame]) -> &'static str {
    let is_up = |frame: &Frame, half: usize| frame.halves[half].foot_speed > 0.6 && frame.halves[half].heel > 0.02;
    let lifts = |half: usize| {
        frames
            .chunks(3)
            .collect::<Vec<_>>()
            .array_windows()
            .filter(|[a, b]| !is_up(&a[0], half) && is_up(&b[0], half))
            .count()
    };
    match lifts(0) + lifts(1) {
        0..=2 => "step|take step|take one step",
        3 => "take two steps|step",
        4 => "take three steps|take few steps",
        _ => "take several steps|walk",
    }
}
