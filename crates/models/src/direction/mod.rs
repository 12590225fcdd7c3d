//! Where and when: the paths, speeds, reaches, looks and key poses of a take, as found on a rig and in its body space.
//!
//! A model steers by a [`Direction`] as far as it can, and the making of the take closes what is left.

mod close;
mod look;
mod reach;
mod route;

use glam::{DQuat, DVec3};
use look::Look;
use reach::Reacher;
use rigline_anim::{
    anatomy::{Anatomy, Character},
    motion::{BodyPose, poses_of_clip},
};
use rigline_base::error::{Error, Result};
pub use route::Route;

use crate::{Actor, FRAME_RATE, GenerateOptions, Reach, When, constraints::moving_clip};

/// In body sizes a second: of a body, and of a hand.
const FASTEST: f64 = 6.0;
const FASTEST_LIMB: f64 = 8.0;
/// In body sizes. The sentence may close a gap of up to this, by a jump or a lunge.
const STRETCH: f64 = 0.15;
/// A pose that is farther from the origin, in body sizes, or turned further, in radians, has wandered there in its clip.
const WANDERED: [f64; 2] = [0.25, 0.8];
/// Without a length, a clip goes on for this long after its last reach.
const FOLLOW_THROUGH: f64 = 1.0;
const USUAL_STRENGTH: f64 = 0.5;

pub struct Direction<'a> {
    anatomy: &'a Anatomy,
    /// The body's size in metres, and its height in body sizes.
    pub size: f64,
    height: f64,
    /// The clip's length, if the options settle it.
    pub seconds: Option<f64>,
    /// In body sizes a second.
    pub speed: Option<f64>,
    pub route: Option<Route>,
    /// Each stands at the origin, facing forward.
    pub poses: Vec<(When, BodyPose)>,
    /// The frames of the clip to vary, and how far to depart from it.
    pub original: Option<(Vec<BodyPose>, f64)>,
    goals: Vec<Goal<'a>>,
    look: Option<Look>,
}

struct Goal<'a> {
    asked: &'a Reach,
    reacher: Reacher,
    place: DVec3,
}

impl<'a> Direction<'a> {
    /// Refuses what cannot be done.
    pub fn find(Actor { scene, anatomy, key_poses, .. }: Actor<'a>, options: &'a GenerateOptions) -> Result<Self> {
        let size = anatomy.to_body.matrix3.y_axis.length().recip();
        let in_body = |place: [f64; 3]| anatomy.to_body.transform_point3(place.into());
        let character =
            (!options.reach.is_empty() || options.look.is_some()).then(|| Character::at_rest(scene, anatomy.clone()));
        let (mut goals, mut look) = (Vec::new(), None);
        if let Some(character) = &character {
            for asked in &options.reach {
                goals.push(Goal {
                    asked,
                    reacher: Reacher::of(character, &asked.role)?,
                    place: in_body(asked.place.0),
                });
            }
            look = options.look.map(|place| Look::at(character, in_body(place.0))).transpose()?;
        }
        let route = options.path.as_ref().map(|path| {
            let points = path.0.iter().map(|&[x, z]| in_body([x, 0.0, z]).with_y(0.0)).collect();
            Route::through(anatomy, points).ok_or_else(|| {
                Error::usage("the path leads nowhere", "give it a point away from where the body stands")
            })
        });
        let original = options.from.as_ref().map(|name| {
            let clip = moving_clip(scene, name)?;
            let times: Vec<f64> =
                (0..=(clip.duration * FRAME_RATE).round() as u32).map(|frame| f64::from(frame) / FRAME_RATE).collect();
            Ok::<_, Error>((poses_of_clip(scene, anatomy, clip, &times), options.strength.unwrap_or(USUAL_STRENGTH)))
        });
        let mut direction = Self {
            anatomy,
            size,
            height: anatomy.points.iter().map(|point| point.rest.y).fold(0.1, f64::max),
            seconds: options.seconds,
            speed: options.speed.map(|speed| speed / size),
            route: route.transpose()?,
            poses: options.pose.iter().zip(key_poses).map(|(key, pose)| (key.when, centred(anatomy, pose))).collect(),
            original: original.transpose()?,
            goals,
            look,
        };
        direction.settle_length()?;
        direction.refuse_impossible_goals().map(|()| direction)
    }

    /// Whether anything is asked of a moment, which a cycle has no place for.
    pub fn has_keys(&self) -> bool {
        !self.poses.is_empty() || self.has_reaches()
    }

    pub fn has_reaches(&self) -> bool {
        !self.goals.is_empty()
    }

    pub fn can_be_missed(&self) -> bool {
        self.has_keys() || self.route.is_some() || self.look.is_some()
    }

    /// For each frame of a reach, what `pose_at` gives for it, changed so that it reaches. The poses are off the route.
    pub fn reaching(&self, count: usize, pose_at: impl Fn(usize) -> BodyPose) -> Vec<(usize, BodyPose)> {
        let (placements, mut keys) =
            (self.route.as_ref().map(|route| route.placements(count)), Vec::<(usize, BodyPose)>::new());
        for goal in &self.goals {
            let frame = frame_of(goal.asked.when, count);
            let mut pose =
                keys.extract_if(.., |(key, _)| *key == frame).next().map_or_else(|| pose_at(frame), |(_, pose)| pose);
            placements.iter().for_each(|placements| placements[frame].place(self.anatomy, &mut pose));
            keys.push((frame, goal.reacher.reaching(self.anatomy, &pose, goal.place)));
            if let (Some(placements), Some((_, pose))) = (&placements, keys.last_mut()) {
                pose.shift(-placements[frame].offset);
                route::Placement { heading: -placements[frame].heading, ..placements[frame] }.turn(self.anatomy, pose);
            }
        }
        keys
    }

    fn settle_length(&mut self) -> Result<()> {
        let seconds = |when: &When| if let When::Seconds(seconds) = when { *seconds } else { 0.0 };
        let last_pose = self.poses.iter().map(|(when, _)| seconds(when)).fold(0.0, f64::max);
        let last_reach = self.goals.iter().map(|goal| seconds(&goal.asked.when)).fold(0.0, f64::max);
        if let Some(route) = &self.route {
            let metres = route.length() * self.size;
            let by_speed = self.speed.map(|speed| route.seconds_at(speed));
            let Some(seconds) = self.seconds.or(by_speed) else {
                let untimed =
                    Error::usage("nothing says when the body is where on its path", "give the seconds or the speed");
                return if self.has_reaches() || last_pose > 0.0 { Err(untimed) } else { Ok(()) };
            };
            let needs =
                format!("the path is {metres:.2} m long, and {seconds:.2} s for it need {:.2} m/s", metres / seconds);
            if by_speed.is_some_and(|by_speed| (by_speed / seconds - 1.0).abs() > 0.05) {
                return Err(Error::usage(
                    format!("{needs}, which is not the speed that is asked"),
                    "drop the seconds or the speed",
                ));
            } else if route.length() / seconds > FASTEST {
                let remedy = format!(
                    "this body goes {:.2} m/s at most, so give it {:.1} s or more",
                    FASTEST * self.size,
                    route.length() / FASTEST + 0.05
                );
                return Err(Error::usage(needs, remedy));
            } else if seconds > 600.0 {
                return Err(Error::usage(
                    format!("the path takes {seconds:.0} s"),
                    "shorten it to 600 s, or go faster",
                ));
            }
            self.seconds = Some(seconds);
        }
        let ends_on_pose =
            last_pose >= 0.1 && last_pose > last_reach && self.poses.iter().all(|(when, _)| *when != When::End);
        let wanted = if ends_on_pose { last_pose } else { (last_reach.max(last_pose) + FOLLOW_THROUGH).max(2.0) };
        self.seconds = self.seconds.or((self.has_reaches() || last_pose > 0.0).then_some(wanted.min(600.0)));
        match (self.seconds, last_pose.max(last_reach)) {
            (Some(seconds), last) if last > seconds + 0.5 / FRAME_RATE => Err(Error::usage(
                format!("a reach or a pose is asked at {last} s, and the clip ends at {seconds:.2} s"),
                "make the clip longer, or ask for it earlier",
            )),
            _ => Ok(()),
        }
    }

    fn refuse_impossible_goals(&self) -> Result<()> {
        let count = (self.seconds.unwrap_or(2.0) * FRAME_RATE).round() as usize + 1;
        let (metres, frame) = (|distance: f64| distance * self.size, |when: When| frame_of(when, count));
        for (at, (when, _)) in self.poses.iter().enumerate() {
            if self.poses[..at].iter().any(|(other, _)| frame(*other) == frame(*when)) {
                return Err(Error::usage(format!("two poses are asked at {when}"), "give each a time of its own"));
            }
        }
        let placements = self.route.as_ref().filter(|_| self.has_reaches()).map(|route| route.placements(count));
        for (at, Goal { asked, reacher, place }) in self.goals.iter().enumerate() {
            let key = self.poses.iter().find(|(when, _)| frame(*when) == frame(asked.when));
            let mut pose = key.map_or_else(|| BodyPose::at_rest(self.anatomy), |(_, pose)| pose.clone());
            placements.iter().for_each(|placements| placements[frame(asked.when)].place(self.anatomy, &mut pose));
            let miss = |pose: &BodyPose| pose.positions[reacher.point].distance(*place);
            if key.is_some() && miss(&pose) > 0.01 * self.height {
                let cause = format!(
                    "the reach `{asked}` is {:.2} m from where the pose at that time has it",
                    metres(miss(&pose))
                );
                return Err(Error::usage(cause, "ask for them at different times"));
            }
            let short = miss(&reacher.reaching(self.anatomy, &pose, *place));
            if short > STRETCH {
                let cause = format!("`{asked}` is out of reach by {:.2} m", metres(short));
                return Err(Error::usage(cause, "move it nearer, or give a path that leads the body there"));
            }
            for other in self.goals[..at].iter().filter(|other| other.reacher.point == reacher.point) {
                let (distance, seconds) = (
                    place.distance(other.place),
                    frame(asked.when).abs_diff(frame(other.asked.when)) as f64 / FRAME_RATE,
                );
                if distance > FASTEST_LIMB * seconds + 0.01 * self.height {
                    let cause = format!(
                        "`{}` and `{asked}` are {:.2} m and {seconds:.2} s apart",
                        other.asked,
                        metres(distance)
                    );
                    return Err(Error::usage(
                        cause,
                        format!("leave {:.2} s or more between them", distance / FASTEST_LIMB + 0.04),
                    ));
                }
            }
        }
        Ok(())
    }
}

/// In a clip of `count` frames.
pub fn frame_of(when: When, count: usize) -> usize {
    match when {
        When::Seconds(seconds) => ((seconds * FRAME_RATE).round() as usize).min(count - 1),
        When::End => count - 1,
    }
}

/// A pose of a clip that plays in place stays exactly as it is, so that a take can join that clip.
fn centred(anatomy: &Anatomy, pose: &BodyPose) -> BodyPose {
    let (mut pose, away) = (pose.clone(), |pose: &BodyPose| (pose.positions[0] - anatomy.points[0].rest).with_y(0.0));
    let has_turned = pose.heading().angle_between(DQuat::IDENTITY) > WANDERED[1];
    if has_turned {
        pose.turn(pose.heading().inverse());
    }
    if has_turned || away(&pose).length() > WANDERED[0] {
        pose.shift(-away(&pose));
    }
    pose
}
