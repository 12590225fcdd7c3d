//! Makes a model's sample into the motion of an articulated object. The sentence picks the parts that work and how
//! far they go. When and how fast they move is the sample's.

mod task;

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::Anatomy,
    mechanism::{Course, Kind, Mechanism, Nature, Placement, Setting, spin},
    motion::{BodyPose, envelope, quantile},
};
use rigline_base::error::{Error, Result};
use rigline_scene::Scene;
use task::{Base, Task};

use super::{
    Sequence,
    sentence::{Phrase, steps},
};
use crate::{FRAME_RATE, GenerateOptions, Sample, Travel};

/// The penalty for a sample that is nothing like what the parts are to do.
const MISFIT: f64 = 6.0;
/// In body sizes. Parts that go less far than this are made to go further, by up to the gain.
const LIVELY: f64 = 0.15;
const MOST_GAIN: f64 = 4.0;

pub struct Object<'a> {
    mechanism: Mechanism,
    options: &'a GenerateOptions,
    base: Base,
    task: Task,
    /// The parts of the prompt that ask for another task.
    left_out: Vec<String>,
}

impl<'a> Object<'a> {
    /// `None` for a creature, and for the network's own output.
    pub fn of(scene: &Scene, anatomy: &Anatomy, options: &'a GenerateOptions) -> Option<Self> {
        if options.raw || !task::is_object(Nature::of(scene, anatomy), &options.prompt) {
            return None;
        }
        let (mut mechanism, phrase) = (Mechanism::of(scene, anatomy), Phrase::whole(&options.prompt));
        let base = Base::of(&mechanism, &phrase);
        // What stays where it is cannot go the wrong way.
        mechanism.anatomy.is_facing_doubtful &= base != Base::Fixed;
        let task = Task::of(scene, &mechanism, &phrase, base);
        let steps = Some(steps(&options.prompt)).filter(|steps| steps.len() > 1).unwrap_or_default();
        let left_out = (steps.iter().filter_map(|phrases| phrases.first()))
            .filter(|step| task.leaves_out(&Task::of(scene, &mechanism, step, base)))
            .map(|step| step.words.join(" "))
            .collect();
        Some(Self { mechanism, options, base, task, left_out })
    }

    /// Refuses what would take it off its hinges or its base.
    pub fn check_direction(&self) -> Result<()> {
        let GenerateOptions { reach, look, path, speed, .. } = self.options;
        if !reach.is_empty() || look.is_some() {
            return Err(Error::usage(
                "an object's hinges cannot be sent to a point",
                "say which way in the prompt, or give a key pose",
            ));
        }
        if self.base == Base::Fixed && (path.is_some() || speed.is_some()) {
            return Err(Error::usage(
                "the object's base stays where it is",
                "say how it travels, as in \"drives\" or \"hops\"",
            ));
        }
        Ok(())
    }

    pub fn can_travel(&self) -> bool {
        self.base != Base::Fixed
    }

    /// The one to key its poses with.
    pub fn anatomy(&self) -> &Anatomy {
        &self.mechanism.anatomy
    }

    /// Leaves the sample with one segment, which needs no grounding and loops if it is to. Returns its penalty.
    pub fn drive(&self, sample: &mut Sample) -> f64 {
        let joined = sample.segments.iter().map(Sequence::of).reduce(|first, next| first.then(self.anatomy(), next));
        let Some(mut sequence) = joined else { return 0.0 };
        let is_airborne = self.base == Base::Free && sample.segments.iter().any(|segment| segment.is_airborne);
        for step in &self.left_out {
            sample
                .notes
                .add("an object does one task in a clip, so a step is left out; make it apart and join them", step);
        }
        sequence.take_out_travel();
        if self.options.is_loop && !sample.is_loop {
            sequence.close_loop(self.anatomy());
        }
        // A lid that only opens cannot also end as it starts.
        let is_one_way = matches!(self.task, Task::Stroke { course, .. } if course.is_one_way());
        sample.is_loop = self.options.is_loop || sample.is_loop && !is_one_way;

        let bases: Vec<Placement> = sequence.poses.iter().map(|pose| self.place(pose, sequence.has_turned())).collect();
        let (settings, misfit) = self.settings(&sequence.poses, &bases, sample.is_loop).unwrap_or_else(|| {
            sample.notes.add("the model gives the object's parts nothing to do; try other words", "");
            (vec![self.mechanism.at_rest(); bases.len()], 2.0)
        });
        sequence.poses =
            bases.iter().zip(&settings).map(|(&base, setting)| self.mechanism.pose(base, setting)).collect();
        match self.base {
            Base::Fixed => sequence.steps.fill(DVec3::ZERO),
            Base::Level => self.roll(&mut sequence.steps, &bases, &settings),
            Base::Free => self.stand(&mut sequence.poses, is_airborne),
        }
        if self.options.root_motion {
            if self.base != Base::Fixed && !sequence.moves() {
                sample.notes.add("the clip plays in place, as no steps imply a speed", "");
            }
            sequence.travel();
        }
        sample.segments.truncate(1);
        let segment = &mut sample.segments[0];
        (segment.poses, segment.is_airborne, segment.travel) = (sequence.poses, is_airborne, Travel::None);
        (segment.is_cycle, segment.is_turning) = (false, false);
        MISFIT * misfit
    }

    fn place(&self, pose: &BodyPose, has_turned: bool) -> Placement {
        match self.base {
            Base::Free => {
                Placement { rotation: pose.turns[0], offset: pose.positions[0] - self.anatomy().points[0].rest }
            }
            Base::Level if has_turned => Placement { rotation: pose.heading(), offset: DVec3::ZERO },
            _ => Placement { rotation: DQuat::IDENTITY, offset: DVec3::ZERO },
        }
    }

    /// Those of each frame, and how ill the sample suits the task. `None` if it moves nothing that can move.
    fn settings(&self, poses: &[BodyPose], bases: &[Placement], is_loop: bool) -> Option<(Vec<Setting>, f64)> {
        match &self.task {
            Task::Stroke { from, to, course } => {
                let progress = if is_loop && course.is_one_way() { Course::OutAndBack } else { *course }.of(poses)?;
                let between = |&share: &f64| from.iter().zip(to).map(|(from, &to)| from.lerp(to, share)).collect();
                let mut settings: Vec<Setting> = progress.shares.iter().map(between).collect();
                // The range of a lid or a button is its own, but an arm may have been sent anywhere.
                if self.mechanism.parts.iter().zip(to).any(|(part, to)| !part.opens() && *to != DVec3::ZERO) {
                    self.mechanism.keep_off_floor(&mut settings);
                }
                Some((settings, progress.misfit))
            }
            Task::Spin { axes, speeds } => {
                let angles = spin(poses, speeds.map(|speed| speed / FRAME_RATE), is_loop)?;
                Some((angles.iter().map(|angle| axes.iter().map(|axis| axis * angle).collect()).collect(), 0.0))
            }
            Task::Follow { is_quiet } => {
                let mut settings = self.mechanism.follow(poses, bases);
                if *is_quiet {
                    if self.base == Base::Fixed {
                        self.mechanism.keep_off_floor(&mut settings);
                    }
                    return Some((settings, 0.0));
                }
                let reach = Some(self.travel(&settings) / LIVELY).filter(|reach| *reach > 0.02)?;
                let (first, gain) = (settings[0].clone(), reach.recip().clamp(1.0, MOST_GAIN));
                for setting in &mut settings {
                    setting.iter_mut().zip(&first).for_each(|(value, first)| *value = first.lerp(*value, gain));
                }
                self.mechanism.fit_ranges(&mut settings);
                self.mechanism.keep_off_floor(&mut settings);
                Some((settings, 1.0 - reach.min(1.0)))
            }
        }
    }

    /// The farthest that any point goes from where it starts.
    fn travel(&self, settings: &[Setting]) -> f64 {
        let positions = |setting: &Setting| self.mechanism.pose(Placement::default(), setting).positions;
        let first = positions(&settings[0]);
        let farthest = |setting| positions(setting).iter().zip(&first).map(|(a, b)| a.distance(*b)).fold(0.0, f64::max);
        settings.iter().map(farthest).fold(0.0, f64::max)
    }

    /// A vehicle goes as far as its lowest wheel rolls.
    fn roll(&self, steps: &mut [DVec3], bases: &[Placement], settings: &[Setting]) {
        let (anatomy, parts) = (self.anatomy(), &self.mechanism.parts);
        // With no mesh, the lowest point of a cart is its axle.
        let has_mesh = anatomy.points.iter().any(|point| point.deforms);
        let floor = anatomy
            .to_body
            .transform_point3(DVec3::Y * if has_mesh { anatomy.floor } else { anatomy.floor.min(0.0) })
            .y;
        let radius = |part: usize| anatomy.points[parts[part].point].rest.y - floor;
        let wheels = (0..parts.len()).filter(|&part| parts[part].kind == Kind::Axle && parts[part].axis.y.abs() < 0.3);
        let Some(wheel) = wheels.min_by(|&a, &b| radius(a).total_cmp(&radius(b))) else { return };
        for ((step, base), pair) in steps.iter_mut().zip(bases).zip(settings.windows(2)) {
            *step = base.rotation * (pair[1][wheel] - pair[0][wheel]).cross(DVec3::Y) * radius(wheel);
        }
    }

    /// Sets an object that moves as a whole on the floor, and keeps it from sinking in.
    fn stand(&self, poses: &mut [BodyPose], is_airborne: bool) {
        let depths: Vec<f64> = poses.iter().map(|pose| self.mechanism.depth(pose)).collect();
        let drop = if is_airborne { 0.0 } else { -quantile(depths.iter().copied(), 0.7) };
        let lifts = envelope(&depths.iter().map(|depth| (depth + drop).max(0.0)).collect::<Vec<_>>(), 1);
        poses.iter_mut().zip(lifts).for_each(|(pose, lift)| pose.shift(DVec3::Y * (lift - drop)));
    }
}
