//! The events at which feet land, from the contacts that the checks find.

use rigline_scene::{Clip, Scene};

use super::{Event, events_of, planting::around_loop, set_events};
use crate::{
    anatomy::{Anatomy, Side},
    motion::{Claim, Contacts, Footfalls, Intent, Playback, Stance, pelvis},
};

const PREFIX: &str = "footstep";
/// In legs. A foot that moves less than this between two stances has only rocked, and one that lifts less has slid.
const SHORTEST_STEP: f64 = 0.12;
const LOWEST_STEP: f64 = 0.01;

pub fn has_footsteps(clip: &Clip) -> bool {
    events_of(clip).iter().any(Event::is_footstep)
}

pub fn remove_footsteps(clip: &mut Clip) {
    set_events(clip, events_of(clip).into_iter().filter(|event| !event.is_footstep()).collect());
}

/// A clip that has footsteps keeps them, as someone may have placed them by hand.
pub fn add_footsteps(scene: &Scene, anatomy: &Anatomy, clip: &mut Clip) {
    let intent = Intent::of(clip);
    if has_footsteps(clip) || intent.is_additive || intent.airborne == Claim::Stated {
        return;
    }
    let Playback { mut poses, mut contacts, .. } = Playback::new(scene, anatomy, clip);
    let mut frames = 0..poses.len();
    // A step may land on a loop's seam, and a stance may cross it.
    if intent.is_loop {
        frames = poses.len() - 1..2 * (poses.len() - 1);
        poses = around_loop(&poses);
        contacts = Contacts::find(anatomy, &poses, clip.rate());
    }
    let mut events = events_of(clip);
    for (Footfalls { foot, stances }, name) in contacts.feet.iter().zip(names(anatomy, &contacts)) {
        let place =
            |frame: usize| poses[frame].positions[foot.ankle] - contacts.ground_velocity * frame as f64 / clip.rate();
        let left_at = [0].into_iter().chain(stances.iter().map(Stance::last));
        for (stance, left_at) in stances.iter().zip(left_at).filter(|(stance, _)| frames.contains(&stance.first)) {
            let is_far = |frame: usize| place(frame).distance(place(stance.first)) > SHORTEST_STEP * foot.leg_length;
            let lift = |frame: usize| foot.lift(anatomy, &poses[frame].positions);
            let is_up = |frame: usize| lift(frame) > lift(stance.first) + LOWEST_STEP * foot.leg_length;
            if (left_at..stance.first).any(is_far) && (left_at..stance.first).any(is_up) {
                events.push(Event { name: name.clone(), time: (stance.first - frames.start) as f64 / clip.rate() });
            }
        }
    }
    set_events(clip, events);
}

/// In metres a second: how fast the body covers ground, or would if it were not playing in place.
pub fn ground_speed(scene: &Scene, anatomy: &Anatomy, clip: &Clip) -> f64 {
    let playback = Playback::new(scene, anatomy, clip);
    let [start, end] = [0, playback.poses.len() - 1].map(|frame| pelvis(anatomy, &playback.poses[frame]));
    let own = (end - start).with_y(0.0) / clip.duration.max(clip.rate().recip());
    playback.metres((own - playback.contacts.ground_velocity).length())
}

impl Event {
    pub fn is_footstep(&self) -> bool {
        self.name.starts_with(PREFIX)
    }
}

/// They name no joint, so they hold on any rig that the clip is moved to.
fn names(anatomy: &Anatomy, contacts: &Contacts) -> Vec<String> {
    let sides: Vec<Side> = contacts.feet.iter().map(|falls| Side::of(anatomy.points[falls.foot.ankle].rest)).collect();
    let name = |leg: usize| {
        let count = |legs: &[Side]| legs.iter().filter(|&&side| side == sides[leg]).count();
        // Legs are listed from the rear forward.
        let place = match (count(&sides), count(&sides[leg..])) {
            (1, _) => String::new(),
            (2, from_front) => ["front", "hind"][from_front - 1].into(),
            (_, from_front) => from_front.to_string(),
        };
        format!("{PREFIX}_{}{place}", sides[leg].prefix()).trim_end_matches('_').to_owned()
    };
    (0..sides.len()).map(name).collect()
}
