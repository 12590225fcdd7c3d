//! Samples a script's parts one after another, and makes the frames of a clip from them.

use std::f32::consts::FRAC_PI_4;

use glam::{Quat, Vec3};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rigline_anim::motion::{ease, poses_of_clip};
use rigline_base::error::{Error, Result};

use super::{
    Starter,
    body::{Binding, Pose, Proxy},
    features::{CHANNELS, Features, LONGEST, Span, headings},
    many_legs::even_out,
    sample::{Job, LAST_TIME, Plan, Question},
    script::Script,
    steer::Steering,
    text::Stem,
};
use crate::{FRAME_RATE, GenerateOptions, Kept, Request, Segment, Travel};

const RATE: f32 = FRAME_RATE as f32;
/// Unless a length is asked for, a cycle repeats until the clip is about this long, and an action has the least length.
const USUAL_SECONDS: f32 = 2.0;
const LEAST_SECONDS: f32 = 1.5;
const LONGEST_STRIKE: f32 = 2.2;
/// Each part of a clip starts from these last frames of the one before.
const OVERLAP: usize = 9;
/// Motion that is longer than the network makes at once is made in stretches of about so many seconds.
const STRETCH: f32 = 6.0;
/// In body sizes. An action that goes no further stays as it is when the clip plays in place.
const NEAR: f32 = 0.75;
/// A gait is played at up to this many times its own pace, or as much slower.
const MOST_HASTE: f32 = 1.7;
/// In body sizes. A sample in which nothing goes further barely moves.
const FEEBLE: f32 = 0.025;

/// One sample of a whole script.
pub struct Performance {
    /// One for each frame.
    pub poses: Vec<Pose>,
    pub is_cycle: bool,
    pub is_afloat: bool,
    /// The least cosine between any of its parts and that part's words.
    pub agreement: f32,
}

pub struct Performer<'a> {
    pub model: &'a Starter,
    pub proxy: &'a Proxy,
    pub options: &'a GenerateOptions,
    pub seeds: &'a [u64],
    pub steering: &'a Steering,
}

impl Performer<'_> {
    pub fn perform(&self, script: &Script) -> Result<Vec<Performance>> {
        let questions: Vec<Question> =
            script.parts.iter().map(|words| Question::new(self.model, self.proxy, words)).collect();
        let mut plans = questions.iter().map(Question::plan).collect::<Result<Vec<_>>>()?;
        for plan in &mut plans {
            plan.is_even_gait = script.is_an_even_gait();
            plan.is_afloat &= !script.is_grounded(self.proxy);
            // The planner gives a wordy sentence the length of the long takes that have such captions.
            plan.seconds = plan.seconds.min(if script.is_a_strike() { LONGEST_STRIKE } else { LONGEST });
        }
        let wants_loop = self.options.is_loop || script.asks_for_loop();
        match plans[..] {
            _ if self.steering.is_timed() => self.sequence(&questions, &plans),
            [plan] if self.steering.speed.is_some() => self.cycle_at_speed(&questions[0], plan),
            [plan]
                if script.is_cycle(&self.model.vocabulary).unwrap_or(plan.is_cycle())
                    || wants_loop && plan.steadiness > 0.1 =>
            {
                self.cycle(&questions[0], plan, self.options.seconds)
            }
            _ => self.sequence(&questions, &plans),
        }
    }

    /// How fast some words would go of their own accord, in the proxy's sizes a second.
    pub fn own_speed(&self, words: &[Stem]) -> Result<f32> {
        let question = Question::new(self.model, self.proxy, words);
        let made = Performer { seeds: &[0], ..*self }.cycle(&question, question.plan()?, None)?;
        Ok(made.iter().map(|made| made.speed(self.proxy)).find(|speed| *speed > 0.12).unwrap_or(0.6))
    }

    /// How long a script would last, with time to leave one key pose and to reach another.
    pub fn own_seconds(&self, script: &Script) -> Result<f64> {
        let plan = |words: &Vec<Stem>| Question::new(self.model, self.proxy, words).plan().map(length);
        Ok(0.5 + f64::from(script.parts.iter().map(plan).sum::<Result<f32>>()?))
    }

    /// Played a whole number of times, so that it loops.
    pub fn cycle(&self, question: &Question, plan: Plan, seconds: Option<f64>) -> Result<Vec<Performance>> {
        let period = |&seed: &u64| plan.period * ChaCha8Rng::seed_from_u64(seed).random_range(0.87..1.15);
        let timings: Vec<_> = self.seeds.iter().map(|seed| timing(period(seed), seconds, USUAL_SECONDS)).collect();
        self.cycles(question, plan, &timings)
    }

    /// A faster gait has both longer and quicker steps, so the network is asked again at a nearer period. The rest is
    /// a change of pace. Unless a length is asked for, it is one turn, as the cycles of a blend have to be.
    fn cycle_at_speed(&self, question: &Question, plan: Plan) -> Result<Vec<Performance>> {
        let haste = |made: &Performance| match self.steering.speed {
            Some(speed) if !plan.is_afloat && made.speed(self.proxy) > 0.05 => speed / made.speed(self.proxy),
            _ => 1.0,
        };
        let period = |made: &Performance, power: f32| {
            let period = (made.poses.len() - 1) as f32 / RATE / haste(made).powf(power);
            period.clamp(plan.period / MOST_HASTE, plan.period * MOST_HASTE)
        };
        let first = self.cycles(question, plan, &vec![timing(plan.period, None, 0.0); self.seeds.len()])?;
        let timings: Vec<_> = first.iter().map(|made| timing(period(made, 0.6), None, 0.0)).collect();
        let retimed = |made: Performance| {
            let ((frames, turns), last) = (timing(period(&made, 1.0), self.options.seconds, 0.0), made.poses.len() - 1);
            let place = |frame: usize| (frame as f32 / frames * turns).fract() * last as f32;
            Performance {
                poses: (0..=frames as usize).map(|frame| Pose::between(&made.poses, place(frame))).collect(),
                ..made
            }
        };
        Ok(self.cycles(question, plan, &timings)?.into_iter().map(retimed).collect())
    }

    /// Each seed has its own frames, and turns of the cycle in them.
    fn cycles(&self, question: &Question, plan: Plan, timings: &[(f32, f32)]) -> Result<Vec<Performance>> {
        let span = |(frames, turns): (f32, f32)| Span {
            seconds: (frames / turns / RATE).clamp(0.25, LONGEST),
            is_cycle: true,
        };
        let jobs = self
            .seeds
            .iter()
            .zip(timings)
            .map(|(&seed, &timing)| Job::free(span(timing), self.proxy.limbs.len(), [seed, 0]));
        let jobs: Vec<Job> = jobs.collect();
        let motions = question.sample(&jobs, self.options)?;
        let play = |((motion, agreement), (frames, turns)): ((&Features, f32), (f32, f32))| {
            let places =
                (0..=frames as usize).map(|frame| frame as f32 / frames * turns * motion.samples().len() as f32);
            let mut poses = motion.resample(places, true).decode(self.proxy, 0.0);
            if plan.is_even_gait && !plan.is_afloat && !self.options.raw {
                even_out(self.proxy, &mut poses, frames / turns);
            }
            Performance { poses, is_cycle: true, is_afloat: plan.is_afloat, agreement }
        };
        Ok(motions.iter().zip(question.agreements(&jobs, &motions)?).zip(timings.iter().copied()).map(play).collect())
    }

    pub fn sequence(&self, questions: &[Question], plans: &[Plan]) -> Result<Vec<Performance>> {
        let (limbs, lengths) = (self.proxy.limbs.len(), plans.iter().copied().map(length));
        let natural: f32 = lengths.clone().sum();
        let total = (self.options.seconds.map_or(natural, |seconds| seconds as f32) * RATE).round();
        let mut clips = vec![(Features { values: Vec::new(), limbs }, f32::MAX); self.seeds.len()];
        let (mut done, mut planned, mut stream) = (0, 0.0, 0..);
        for (question, length) in questions.iter().zip(lengths) {
            planned += length;
            let (start, end) = (done, ((planned / natural * total).round() as usize).max(done + 1));
            let stretches = if (end - start) as f32 > LONGEST * RATE {
                ((end - start) as f32 / STRETCH / RATE).round() as usize
            } else {
                1
            };
            for (stretch, stream) in (1..=stretches).zip(&mut stream) {
                let (first, last) = (done - done.min(OVERLAP), start + (end - start) * stretch / stretches);
                let span = Span { seconds: ((last - first) as f32 / RATE).max(0.25), is_cycle: false };
                let job = |(sample, &seed): (usize, &u64)| {
                    let mut job = following(&clips[sample].0, first, Job::free(span, limbs, [seed, stream]));
                    self.steering.give(&mut job, self.proxy, sample, first);
                    job
                };
                let jobs: Vec<Job> = self.seeds.iter().enumerate().map(job).collect();
                let motions = question.sample(&jobs, self.options)?;
                for ((clip, least), (motion, agreement)) in
                    clips.iter_mut().zip(motions.iter().zip(question.agreements(&jobs, &motions)?))
                {
                    append(clip, first, &frames_of(motion, last - first));
                    *least = least.min(agreement);
                }
                done = last;
            }
        }
        let is_afloat = plans.iter().any(|plan| plan.is_afloat);
        let play = |(clip, agreement): (Features, f32)| Performance {
            poses: clip.decode(self.proxy, if self.steering.has_route() { 0.0 } else { 1.0 / RATE }),
            is_cycle: false,
            is_afloat,
            agreement,
        };
        Ok(clips.into_iter().map(play).collect())
    }

    /// Noises the frames of a clip, by as much as `strength` says, and has the network make them clean again.
    pub fn vary(&self, question: &Question, frames: &[Pose], strength: f64) -> Result<Vec<Performance>> {
        let (last, is_afloat) = (frames.len() - 1, question.plan()?.is_afloat);
        let is_cycle = frames[0].distance(&frames[last]) < 0.03 && frames[0].root.distance(frames[last].root) < 0.02;
        let span = Span { seconds: last as f32 / RATE, is_cycle };
        if span.seconds > LONGEST {
            let cause = format!("the clip to vary lasts {:.1} s", span.seconds);
            return Err(Error::usage(cause, format!("cut it to {LONGEST} s or less with `rigline edit`")));
        }
        let mut poses: Vec<Pose> = span.times().map(|time| Pose::between(frames, time * RATE)).collect();
        let heading = Some(poses[0].facing().to_angle()).filter(|heading| heading.abs() > 0.8).unwrap_or(0.0);
        poses.iter_mut().for_each(|pose| pose.rotate(-heading, self.proxy.root));
        let (known, start) = (Features::encode(self.proxy, &poses, span), 0.9 * LAST_TIME * (1.0 - strength).powf(2.5));
        let job = |&seed: &u64| Job { known: known.clone(), start, ..Job::free(span, known.limbs, [seed, 0]) };
        let jobs: Vec<Job> = self.seeds.iter().map(job).collect();
        let motions = question.sample(&jobs, self.options)?;
        let play = |(motion, agreement): (&Features, f32)| {
            let round = (0..=last).map(|frame| (frame * span.samples()) as f32 / last as f32);
            let frames = if is_cycle { motion.resample(round, true) } else { frames_of(motion, last) };
            Performance {
                poses: frames.decode(self.proxy, if is_cycle { 0.0 } else { 1.0 / RATE }),
                is_cycle,
                is_afloat,
                agreement,
            }
        };
        Ok(motions.iter().zip(question.agreements(&jobs, &motions)?).map(play).collect())
    }

    /// Fills in what an edit does not keep of its clip.
    pub fn edit(
        &self,
        question: &Question,
        binding: &Binding,
        request: &Request,
        kept: &Kept,
    ) -> Result<Vec<Performance>> {
        let (Request { scene, anatomy, .. }, limbs, seconds) = (request, self.proxy.limbs.len(), kept.clip.duration);
        let span = Span { seconds: (seconds as f32).min(LONGEST), is_cycle: false };
        let step = seconds / (span.samples() - 1) as f64;
        let mut times: Vec<f64> = (0..span.samples()).map(|sample| sample as f64 * step).collect();
        let mut job = Job::free(span, limbs, [0; 2]);
        let keeps: Vec<bool> = (0..limbs)
            .map(|limb| binding.joints_of(limb).all(|point| kept.nodes[anatomy.points[point].node]))
            .collect();
        job.given.poses.chunks_exact_mut(limbs).for_each(|sample| sample.copy_from_slice(&keeps));
        for &time in &kept.times {
            let sample = ((time / step).round() as usize).min(times.len() - 1);
            times[sample] = time;
            job.given.poses[sample * limbs..][..limbs].fill(true);
        }
        let poses: Vec<Pose> =
            poses_of_clip(scene, anatomy, kept.clip, &times).iter().map(|pose| binding.observe(pose)).collect();
        let (known, turns) = (Features::encode(self.proxy, &poses, span), headings(&poses, span.step()));
        let jobs = self.seeds.iter().map(|&seed| Job {
            span,
            noise: [seed, 0],
            given: job.given.clone(),
            known: known.clone(),
            start: 0.0,
        });
        let (jobs, is_afloat): (Vec<Job>, _) = (jobs.collect(), question.plan()?.is_afloat);
        let (motions, last) = (question.sample(&jobs, self.options)?, (seconds * FRAME_RATE).ceil() as usize);
        let play = |(motion, agreement): (&Features, f32)| {
            // The clip's own path stands, so these poses play in place and turn as it does.
            let mut poses = frames_of(motion, last).decode(self.proxy, 0.0);
            for (frame, pose) in poses.iter_mut().enumerate() {
                let at = frame as f32 / last as f32 * (turns.len() - 1) as f32;
                let (before, after) = (turns[at as usize], turns[(at as usize + 1).min(turns.len() - 1)]);
                pose.rotate(before + at.fract() * (after - before) - turns[0], self.proxy.root);
            }
            Performance { poses, is_cycle: false, is_afloat, agreement }
        };
        Ok(motions.iter().zip(question.agreements(&jobs, &motions)?).map(play).collect())
    }
}

impl Performance {
    /// That which the steps of a cycle imply.
    pub fn speed(&self, proxy: &Proxy) -> f32 {
        proxy.implied_velocity(&self.poses, 1.0 / RATE).length()
    }

    pub fn barely_moves(&self, proxy: &Proxy) -> bool {
        let first = proxy.points(&self.poses[0]);
        let stays =
            |pose: &Pose| proxy.points(pose).iter().zip(&first).all(|(now, first)| now.distance(*first) < FEEBLE);
        self.poses.iter().all(|pose| stays(pose) && pose.distance(&self.poses[0]) < 0.1)
    }

    pub fn segment(&self, binding: &Binding) -> Segment {
        let (proxy, first) = (&binding.proxy, &self.poses[0]);
        let turns = headings(&self.poses, 1.0 / RATE);
        let velocity = proxy.implied_velocity(&self.poses, 1.0 / RATE);
        let travel = match self.is_cycle {
            true if self.is_afloat || velocity.length() < 0.08 => Travel::None,
            true => {
                let course = (velocity.x.atan2(velocity.z) / FRAC_PI_4).round() * FRAC_PI_4;
                Travel::Along((Quat::from_rotation_y(course) * Vec3::Z).as_dvec3())
            }
            false if self.poses.iter().all(|pose| (pose.root - first.root).with_y(0.0).length() < NEAR) => Travel::None,
            false => Travel::InPoses,
        };
        Segment {
            poses: self.poses.iter().map(|pose| binding.fit(pose)).collect(),
            is_cycle: self.is_cycle,
            is_airborne: self.is_afloat,
            is_turning: (turns[turns.len() - 1] - turns[0]).abs() > 0.7,
            travel,
        }
    }
}

/// Of one part of a script, in seconds.
fn length(plan: Plan) -> f32 {
    plan.seconds.clamp(LEAST_SECONDS, STRETCH)
}

/// The frames of a clip, and the whole turns of a cycle in it. Without `seconds`, it lasts about as long as `usual`.
fn timing(period: f32, seconds: Option<f64>, usual: f32) -> (f32, f32) {
    let turns = (seconds.map_or(usual, |seconds| seconds as f32) / period).round().max(1.0);
    ((seconds.map_or(turns * period, |seconds| seconds as f32) * RATE).round().max(1.0), turns)
}

/// A motion on frames 0 to `last`.
fn frames_of(motion: &Features, last: usize) -> Features {
    let step = (motion.samples().len() - 1) as f32 / last.max(1) as f32;
    motion.resample((0..=last).map(|frame| frame as f32 * step), false)
}

/// Gives a job the frames of `clip` from `first` on, to start from.
fn following(clip: &Features, first: usize, mut job: Job) -> Job {
    let places = job.span.times().map(|time| first as f32 + time * RATE);
    let known = clip.resample(places.take_while(|place| place + 1.0 <= clip.samples().len() as f32), false).values;
    job.given.poses[..known.len() / CHANNELS].fill(true);
    job.known.values[..known.len()].copy_from_slice(&known);
    job
}

/// Puts `next` into `clip` from frame `first` on. Where both have frames, the one gives way to the other.
fn append(clip: &mut Features, first: usize, next: &Features) {
    let width = clip.limbs * CHANNELS;
    let shared = clip.samples().len().saturating_sub(first);
    for (frame, (old, new)) in clip.values.chunks_exact_mut(width).skip(first).zip(next.samples()).enumerate() {
        let share = ease((frame + 1) as f64 / (shared + 1) as f64) as f32;
        old.iter_mut().zip(new).for_each(|(old, new)| *old += share * (new - *old));
    }
    clip.values.extend(&next.values[shared * width..]);
}
