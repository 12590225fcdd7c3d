//! Cuts a clip into lessons.

mod bends;
mod cues;
mod events;
mod loops;
mod measures;
mod travel;

pub use bends::{Bend, Bent, wings};
use serde::{Deserialize, Serialize};

use super::wording::is_subject;
use crate::{
    FRAME_RATE,
    clips::Entry,
    starter::{
        body::{Pose, Proxy},
        features::{LONGEST, blurred},
        text::{self, Lexicon, Stem, mentions},
    },
};

const RATE: f32 = FRAME_RATE as f32;
/// Actions that go round, unless a caption says that they start, stop or turn.
const CYCLES: &str =
    "idle walk run jog sprint trot gallop crawl sneak strafe slither fly glide hover swim fall dance drive";
const CHANGES: &str = "stop start turn veer then from break speed off into up down stand";
/// Words that tell of more than one action.
const SEQUENCES: &str = "then and before after while again times twice back finally";

/// A clip, as poses of its body's proxy.
pub struct Track {
    pub body: usize,
    pub poses: Vec<Pose>,
    /// It wanders about, and faces any way.
    pub is_captured: bool,
    /// Its height above the floor means nothing.
    pub is_afloat: bool,
}

pub struct Lesson {
    pub track: usize,
    /// The first and the last.
    pub frames: [f32; 2],
    pub form: Form,
    /// Without their subjects.
    pub captions: Vec<Vec<Stem>>,
    pub course: Course,
    /// Lessons on one topic share a weight.
    pub topic: String,
    pub weight: f64,
    /// For a gesture, whether it starts from hanging arms, and not in its middle.
    pub starts_at_rest: bool,
}

/// How a lesson may be played.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// As it is.
    Span,
    /// As it is, though it would do as a cycle.
    Steady,
    /// One whole action.
    Action,
    /// One turn of a cycle.
    Cycle,
    /// Only a part of the body counts.
    Gesture(Part),
    /// A steady span and a cycle that are plain enough to set gestures on.
    Standing,
    Walking,
    /// A creature's cycle with a part of the body bent, and whether it is a walk.
    Bent(Bend, bool),
    /// A creature's held pose, which it has to get into.
    Settling,
    /// A creature's walk, on a tight curve of so many degrees to the left.
    Turning(u16),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Head,
    /// On that side.
    Arm(i8),
    Arms,
}

/// A kind of lesson. `models/starter/recipe.yaml` says what each is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Course {
    Spans,
    Excerpts,
    Events,
    Gestures,
    Travel,
    Strides,
    People,
    Creatures,
    Bends,
    Turns,
}

impl Track {
    /// The pose between two frames.
    pub fn at(&self, frame: f32) -> Pose {
        Pose::between(&self.poses, frame)
    }

    fn last(&self) -> usize {
        self.poses.len() - 1
    }
}

impl Lesson {
    pub fn new(course: Course, topic: &str, form: Form, frames: [usize; 2], captions: Vec<Vec<Stem>>) -> Self {
        let (frames, topic) = (frames.map(|frame| frame as f32), topic.to_owned());
        Self { track: 0, frames, form, captions, course, topic, weight: 1.0, starts_at_rest: true }
    }

    fn weighing(self, weight: f32) -> Self {
        Self { weight: weight.into(), ..self }
    }
}

pub fn cut(track: &Track, proxy: &Proxy, entry: &Entry, lexicon: &Lexicon) -> Vec<Lesson> {
    let read = |captions: &[String]| -> Vec<Vec<Stem>> {
        captions.iter().map(|caption| read(caption, &entry.noun, lexicon)).filter(|words| !words.is_empty()).collect()
    };
    let (captions, mut lessons) = (read(&entry.captions), Vec::new());
    for span in &entry.spans {
        let frames = [span.start, span.end].map(|time| ((time * FRAME_RATE).round() as usize).min(track.last()));
        let captions = read(&span.captions.iter().map(|caption| caption.text.clone()).collect::<Vec<_>>());
        if frames[1] > frames[0] + 10 && !captions.is_empty() {
            let simple = captions.iter().filter(|words| words.len() <= 8 && !mentions(words, SEQUENCES));
            lessons.extend(excerpts(track, frames, simple.cloned().collect()));
            lessons.push(Lesson::new(Course::Spans, "", Form::Span, frames, captions));
        }
    }
    let is_cycle = |words: &[Stem]| mentions(words, CYCLES) && !mentions(words, CHANGES);
    let is_one_action = !entry.action.is_empty() && (entry.loops.is_some() || track.last() as f32 <= LONGEST * RATE);
    match captions.first() {
        Some(first) if is_one_action => {
            let goes_round =
                mentions(&lexicon.read(&entry.action), CYCLES) && (entry.action == "idle" || !mentions(first, CHANGES));
            lessons.extend(of_clip(track, proxy, entry, goes_round || mentions(first, "loop cycle"), &captions));
        }
        Some(first) if mentions(first, "then and") && track.last() as f32 <= LONGEST * RATE => {
            lessons.push(Lesson::new(
                Course::Excerpts,
                &first.join(" "),
                Form::Span,
                [0, track.last()],
                captions.clone(),
            ));
        }
        _ => lessons.extend(excerpts(track, [0, track.last()], captions.clone())),
    }
    if !proxy.is_person && is_one_action {
        lessons.extend(bends::find(track, proxy, entry, lexicon));
        lessons.extend(bends::turns(track, entry, lexicon));
    }
    if proxy.is_person && track.is_captured && !track.is_afloat {
        let frames = measures::of(track, proxy);
        lessons.extend(events::find(&frames, lexicon));
        lessons.extend(travel::find(
            track,
            &frames,
            captions.into_iter().filter(|words| is_cycle(words)).collect(),
            entry,
            lexicon,
        ));
    }
    lessons
}

/// A caption's stems, without the words before its verb that only say who moves.
fn read(caption: &str, noun: &str, lexicon: &Lexicon) -> Vec<Stem> {
    let (words, noun) = (text::words(caption), text::words(noun));
    let is_who = |at: usize, word: &String| at < 3 && word != "zombie" && (is_subject(word) || noun.contains(word));
    let subject = words.iter().enumerate().position(|(at, word)| is_who(at, word)).filter(|&at| at + 1 < words.len());
    let start = subject.unwrap_or(words.len());
    let end = (start..words.len()).find(|&at| !is_who(at, &words[at])).unwrap_or(start);
    words[..start].iter().chain(&words[end..]).flat_map(|word| lexicon.stems_of(word)).collect()
}

/// The lessons of a clip that shows one action or cycle.
fn of_clip(track: &Track, proxy: &Proxy, entry: &Entry, goes_round: bool, captions: &[Vec<Stem>]) -> Vec<Lesson> {
    let course = if proxy.is_person { Course::People } else { Course::Creatures };
    let topic =
        format!("{} {}", entry.category, if proxy.is_person { captions[0].join(" ") } else { entry.action.clone() });
    // A rig with more joints teaches more.
    let worth = (proxy.limbs.iter().map(|limb| limb.joints.min(3)).sum::<usize>() as f32 / 10.0).clamp(0.3, 1.5);
    let lesson = |form, frames| Lesson::new(course, &topic, form, frames, captions.to_vec()).weighing(worth);
    let whole = [0, track.last()];
    let widest = track.poses.iter().map(|pose| pose.distance(&track.poses[0])).fold(0.0, f32::max);
    // A cycle often stops a frame short of its first pose.
    let loops = entry.loops.unwrap_or(track.poses[0].distance(&track.poses[track.last()]) <= 0.4 * widest);
    let long_parts =
        || (0..=track.last().saturating_sub(120)).step_by(60).map(|start| [start, track.last().min(start + 120)]);
    match () {
        () if goes_round && track.last() > 150 && entry.action == "idle" => {
            long_parts().map(|part| lesson(Form::Cycle, part).weighing(worth / long_parts().count() as f32)).collect()
        }
        () if goes_round && (loops || !track.is_captured) => {
            let turns = if entry.action == "idle" { 1 } else { loops::turns(track, proxy) };
            vec![Lesson { frames: [0.0, track.last() as f32 / turns as f32], ..lesson(Form::Cycle, whole) }]
        }
        () if goes_round => vec![lesson(Form::Steady, whole)],
        () if track.last() as f32 > LONGEST * RATE => vec![lesson(Form::Span, whole)],
        () if proxy.is_person && track.is_captured && measures::only_gestures(track) => {
            vec![lesson(Form::Action, whole), lesson(Form::Gesture(Part::Arms), whole).weighing(0.3 * worth)]
        }
        () => vec![lesson(Form::Action, whole)],
    }
}

/// Stretches of a few seconds, from one lull to another. The livelier ones are likelier to show what a caption says.
fn excerpts(track: &Track, [first, last]: [usize; 2], captions: Vec<Vec<Stem>>) -> Vec<Lesson> {
    let Some(topic) = captions.first().map(|words| words.join(" ")) else { return Vec::new() };
    let speeds = blurred(track.poses[first..=last].array_windows().map(|[a, b]| a.distance(b)).collect(), 1.0 / RATE);
    let lull = |near: usize| {
        let frames = near.saturating_sub(12)..speeds.len().min(near + 12);
        frames.min_by(|&a, &b| speeds[a].total_cmp(&speeds[b])).unwrap_or(speeds.len())
    };
    let starts = (0..=speeds.len().saturating_sub(70)).step_by(25).zip([90, 60, 130].into_iter().cycle());
    let parts =
        starts.map(|(start, length)| [lull(start), lull(start + length)]).filter(|[start, end]| *end > start + 20);
    let liveliness =
        |[start, end]: [usize; 2]| (speeds[start..end].iter().sum::<f32>() / (end - start) as f32).powi(2) + 1e-9;
    let total: f32 = parts.clone().map(liveliness).sum();
    let lesson = |part: [usize; 2]| {
        Lesson::new(Course::Excerpts, &topic, Form::Span, part.map(|at| first + at), captions.clone())
            .weighing(liveliness(part) / total)
    };
    parts.map(lesson).collect()
}
