//! Finds the cues in a person's capture, and cuts a lesson round each.

use super::{
    Course, Form, Lesson, Part, RATE,
    cues::{CUES, Cue, Of},
    measures::Frame,
};
use crate::starter::text::{Lexicon, Stem};

/// In frames: a cue that lapses for no longer goes on, and one that comes again within the second is repeated.
const LAPSE: usize = 3;
const AGAIN: usize = 40;
/// In frames. A posture that is kept longer is taught as taking it, keeping it and leaving it.
const BRIEF: usize = 50;
const TIMES: [&str; 4] =
    ["twice|two times", "three times|several times", "four times|repeatedly", "five times|repeatedly"];

pub fn find(frames: &[Frame], lexicon: &Lexicon) -> Vec<Lesson> {
    let mut lessons = Vec::new();
    for cue in CUES {
        let is_sided = !matches!(cue.of, Of::Arms | Of::Body | Of::Flight);
        for half in 0..1 + usize::from(is_sided) {
            Finder { frames, cue, half, lexicon }.add_lessons(&mut lessons);
        }
    }
    lessons
}

struct Finder<'a> {
    frames: &'a [Frame],
    cue: &'a Cue,
    half: usize,
    lexicon: &'a Lexicon,
}

impl Finder<'_> {
    /// The first and last frame of each time that the cue is true.
    fn runs(&self) -> Vec<[usize; 2]> {
        let mut runs: Vec<[usize; 2]> = Vec::new();
        for (at, frame) in self.frames.iter().enumerate() {
            match runs.last_mut() {
                _ if !(self.cue.test)(frame, &frame.halves[self.half], &frame.halves[1 - self.half]) => {}
                Some(run) if at <= run[1] + LAPSE => run[1] = at,
                _ => runs.push([at, at]),
            }
        }
        runs.retain(|[first, last]| {
            (self.cue.seconds[0]..self.cue.seconds[1]).contains(&((last - first + 1) as f32 / RATE))
        });
        runs
    }

    fn add_lessons(&self, lessons: &mut Vec<Lesson>) {
        let (runs, &Cue { does, holds, leaves, .. }) = (self.runs(), self.cue);
        let (lead, end) = ((self.cue.lead * RATE) as usize, self.frames.len() - 1);
        // A lesson runs from rest to rest if it can, but no further than halfway to the next time, or its count is wrong.
        let reach = |frame: usize, way: isize| {
            let is_at_rest = |&steps: &usize| {
                self.frames.get(frame.wrapping_add_signed(way * steps as isize)).is_some_and(|f| self.is_at_rest(f))
            };
            (lead * 3 / 4 - 8..2 * lead).find(is_at_rest).map_or(lead, |steps| steps + 8)
        };
        let before = |run: usize| {
            let limit = if run > 0 { runs[run - 1][1].midpoint(runs[run][0]) } else { 0 };
            runs[run][0].saturating_sub(reach(runs[run][0], -1)).max(limit)
        };
        let after = |run: usize| {
            (runs[run][1] + reach(runs[run][1], 1))
                .min(runs.get(run + 1).map_or(end, |next| next[0].midpoint(runs[run][1])))
        };
        for (run, &[first, last]) in runs.iter().enumerate() {
            let (is_entered, is_left) = (first - before(run) > 5, after(run) - last > 5);
            if is_entered && is_left && last - first <= BRIEF {
                let mut captions = self.captions(does, "");
                captions.extend(
                    leaves.split('|').filter(|l| !l.is_empty()).flat_map(|l| self.captions(does, &format!("and {l}"))),
                );
                lessons.push(self.lesson(Form::Action, [before(run), after(run)], captions, [true; 2]));
            }
            if is_entered && last - first > BRIEF / 2 && !holds.is_empty() {
                lessons.push(self.lesson(
                    Form::Action,
                    [before(run), last.min(first + BRIEF) - 6],
                    self.captions(does, ""),
                    [true, false],
                ));
            }
            if is_left && last - first > BRIEF / 2 && self.cue.lead > 1.0 && self.cue.of == Of::Body {
                let lesson =
                    self.lesson(Form::Span, [last - BRIEF / 2, after(run)], self.captions(leaves, ""), [false, true]);
                lessons.push(Lesson { topic: format!("leave {does}"), weight: lesson.weight * 0.1, ..lesson });
            }
            if last - first > BRIEF && !holds.is_empty() {
                let lesson =
                    self.lesson(Form::Span, [first, last.min(first + 120)], self.captions(holds, ""), [false; 2]);
                lessons.push(Lesson { weight: lesson.weight * 0.15, starts_at_rest: false, ..lesson });
            }
            for (times, later) in TIMES.into_iter().zip(run + 1..runs.len()) {
                if runs[later][0] > runs[later - 1][1] + AGAIN || after(later) - before(run) > 6 * RATE as usize {
                    break;
                }
                let captions = times.split('|').flat_map(|times| self.captions(does, times)).collect();
                let lesson = self.lesson(Form::Span, [before(run), after(later)], captions, [true; 2]);
                lessons.push(Lesson { weight: lesson.weight * 0.25, ..lesson });
            }
        }
    }

    fn is_at_rest(&self, frame: &Frame) -> bool {
        match self.cue.of {
            Of::Head => frame.gaze.z > 0.93,
            Of::Arm | Of::Arms => frame.halves[self.half].hand.y < -0.65,
            _ => frame.is_upright() && frame.speed() < 0.3 && frame.halves.iter().all(|half| half.sole < 0.04),
        }
    }

    fn captions(&self, phrases: &str, ending: &str) -> Vec<Vec<Stem>> {
        let read = |phrase: &str| {
            self.lexicon.read(&format!("{} {ending}", phrase.replace('*', ["left", "right"][self.half])))
        };
        phrases.split('|').map(read).collect()
    }

    /// It weighs more the less else goes on in it, and if it is `at_rest` where it should be at its start and end.
    fn lesson(&self, form: Form, frames: [usize; 2], captions: Vec<Vec<Stem>>, at_rest: [bool; 2]) -> Lesson {
        let part = match self.cue.of {
            Of::Arm => Some(Part::Arm(1 - 2 * self.half as i8)),
            Of::Arms => Some(Part::Arms),
            Of::Head => Some(Part::Head),
            _ => None,
        };
        let total = |measure: &dyn Fn(&Frame) -> f32| {
            self.frames[frames[0]..=frames[1]].iter().map(measure).sum::<f32>() / RATE
        };
        let hands = total(&|frame| frame.halves[self.half].hand_velocity.length());
        let clutter = match self.cue.of {
            Of::Head => 0.0,
            Of::Arm | Of::Arms => hands / 5.0,
            Of::Side | Of::Body => total(&Frame::speed) / 0.35 + total(&|frame| frame.spin.abs()) / 1.2 + hands / 8.0,
            Of::SideInFlight | Of::Flight => total(&Frame::speed) / 1.2 + total(&|frame| frame.spin.abs()) / 1.5,
        };
        let restless = (0..2).filter(|&end| at_rest[end] && !self.is_at_rest(&self.frames[frames[end]])).count();
        let weight = 8.0 * 0.15f32.powi(restless as i32) / (1.0 + clutter).powi(2);
        let (course, form) = part.map_or((Course::Events, form), |part| (Course::Gestures, Form::Gesture(part)));
        Lesson::new(course, self.cue.does, form, frames, captions).weighing(weight)
    }
}
