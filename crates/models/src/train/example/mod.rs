//! Makes an example of a lesson: its poses, varied as its caption then says, on some body.

mod actions;
mod bends;
mod cycles;
mod gestures;

use glam::Vec3;
use rand::{Rng, seq::IndexedRandom};

use super::{
    Corpus, bodies,
    lessons::{Course, Form, Lesson, Track},
    wording,
};
use crate::{
    FRAME_RATE,
    starter::{
        body::{Pose, Proxy},
        features::{LONGEST, Span},
        text::{Lexicon, Stem},
    },
};

#[derive(Clone)]
pub struct Example {
    pub proxy: Proxy,
    pub poses: Vec<Pose>,
    pub span: Span,
    /// The caption, and the same in other words, which the network is given.
    pub caption: Vec<Stem>,
    pub words: Vec<Stem>,
    /// It would do as a cycle, whether or not it is played as one.
    pub is_steady: bool,
    pub is_afloat: bool,
}

/// A lesson as it is played once.
struct Played {
    poses: Vec<Pose>,
    span: Span,
    caption: Vec<Stem>,
    is_steady: bool,
}

/// All that playing a lesson needs.
#[derive(Clone, Copy)]
struct Source<'a> {
    lesson: &'a Lesson,
    track: &'a Track,
    proxy: &'a Proxy,
    lexicon: &'a Lexicon,
}

impl Example {
    pub fn of(corpus: &Corpus, lesson: &Lesson, rng: &mut impl Rng) -> Self {
        let source = Source::of(corpus, lesson);
        let caption = lesson.captions.choose(rng).cloned().unwrap_or_default();
        let (own, is_afloat) = (&corpus.bodies[source.track.body], source.track.is_afloat);
        let Played { mut poses, span, caption, is_steady } = match lesson.form {
            Form::Span | Form::Steady | Form::Standing => source.play_span(caption, rng),
            Form::Action => actions::play(source, caption, rng),
            Form::Cycle | Form::Walking => cycles::play(source, caption, rng),
            Form::Gesture(part) => gestures::play(corpus, source, part, caption, rng),
            Form::Bent(bend, walks) => bends::play(source, &own.category, (bend, walks), caption, rng),
            Form::Turning(degrees) => bends::turn(source, degrees, caption, rng),
            Form::Settling => bends::settle(source, caption, rng),
        };
        source.place(&mut poses, span);

        // A body's gait is its own, and so is all that a model of a few boxes does. Other motion suits its whole plan.
        let is_stiff = own.proxy.limbs.iter().map(|limb| limb.joints).sum::<usize>() < 3 * own.proxy.limbs.len() / 2;
        let is_own = !source.track.is_captured && (is_stiff || is_steady && lesson.course == Course::People);
        // Another body may lack the part that is bent.
        let is_bent = matches!(lesson.form, Form::Bent(..));
        let relative =
            corpus.plans.relative(own, rng).filter(|_| rng.random_bool(if is_own { 0.15 } else { 0.6 }) && !is_bent);
        let mut proxy = bodies::reshaped(&relative.map_or(own, |relative| &corpus.bodies[relative]).proxy, rng);
        bodies::retarget(source.proxy, &mut proxy, &mut poses, is_afloat);
        bodies::repose(&mut proxy, &mut poses, &own.category, is_afloat, rng);

        let words = corpus.wordings.reword(&caption, rng);
        let example = Self { proxy, poses, span, caption, words, is_steady, is_afloat };
        if rng.random() { example.mirrored() } else { example.in_phase() }
    }

    pub fn mirrored(mut self) -> Self {
        bodies::mirror(&mut self.proxy, &mut self.poses);
        Self { caption: wording::mirrored(&self.caption), words: wording::mirrored(&self.words), ..self }.in_phase()
    }

    fn in_phase(mut self) -> Self {
        if self.span.is_cycle {
            cycles::align(&self.proxy, &mut self.poses);
        }
        self
    }
}

impl<'a> Source<'a> {
    fn of(corpus: &'a Corpus, lesson: &'a Lesson) -> Self {
        let track = &corpus.tracks[lesson.track];
        Self { lesson, track, proxy: &corpus.bodies[track.body].proxy, lexicon: &corpus.lexicon }
    }

    fn seconds(self) -> f32 {
        (self.lesson.frames[1] - self.lesson.frames[0]) / FRAME_RATE as f32
    }

    /// The pose at a share of the way through the lesson.
    fn at(self, share: f32) -> Pose {
        let [first, last] = self.lesson.frames;
        self.track.at(first + share.clamp(0.0, 1.0) * (last - first))
    }

    /// The pose after so many `turns` of the lesson, with what its end misses of its start spread evenly over it.
    fn looped(self, turns: f32) -> Pose {
        let share = turns.rem_euclid(1.0);
        let (first, last, mut pose) = (self.at(0.0), self.at(1.0), self.at(share));
        pose.root -= (last.root - first.root) * share;
        for ((rotation, first), last) in pose.rotations.iter_mut().zip(first.rotations).zip(last.rotations) {
            *rotation = glam::Quat::IDENTITY.lerp(first * last.inverse(), share) * *rotation;
        }
        pose
    }

    /// Nearly all of it, at nearly its own pace.
    fn play_span(self, caption: Vec<Stem>, rng: &mut impl Rng) -> Played {
        let share = rng.random_range(0.88..1.0f32).min(LONGEST / self.seconds());
        let start = rng.random_range(0.0..=1.0 - share);
        let seconds = (share * self.seconds() * rng.random_range(0.93..1.07)).min(LONGEST);
        let span = Span { seconds, is_cycle: false };
        let poses = span.times().map(|time| self.at(start + share * time / seconds)).collect();
        Played { poses, span, caption, is_steady: self.lesson.form != Form::Span }
    }

    /// Moves the poses over the origin, and turns capture to face forward. A cycle is judged by all its poses, and
    /// other motion by its first.
    fn place(self, poses: &mut [Pose], span: Span) {
        let judged = &poses[..if span.is_cycle { poses.len() } else { 2 }];
        let centre = judged.iter().map(|pose| pose.root).sum::<Vec3>() / judged.len() as f32;
        let heading = judged.iter().map(Pose::facing).sum::<glam::Vec2>().to_angle();
        for pose in poses {
            pose.root -= (centre - self.proxy.root).with_y(0.0);
            pose.rotate(if self.track.is_captured { -heading } else { 0.0 }, self.proxy.root);
        }
    }

    /// Adds one of some phrases, which stand apart by `|`, to a caption.
    fn say(self, caption: &mut Vec<Stem>, phrases: &str, rng: &mut impl Rng) {
        let phrases: Vec<&str> = phrases.split('|').collect();
        caption.extend(self.lexicon.read(phrases.choose(rng).unwrap_or(&"")));
    }

    /// How many times as long the motion lasts. If that shows, the caption says so.
    fn retime(self, caption: &mut Vec<Stem>, rng: &mut impl Rng) -> f32 {
        let (factor, word) = match rng.random_range(0..16) {
            0 => (1.5, "slowly"),
            1 => (0.7, "quickly"),
            _ => (1.0, ""),
        };
        caption.splice(0..0, self.lexicon.read(word));
        if !word.is_empty() && rng.random_bool(0.7) {
            caption.rotate_left(1);
        }
        factor * rng.random_range(0.88..1.14)
    }
}
