//! Mixes two clips: whole cycles in phase, or one part of the body over another clip.

use std::sync::Arc;

use glam::DVec3;
use rigline_scene::{Clip, Curve, Scene};

use super::{
    cycle::cycles,
    events::{self, events_of, set_events},
    join::concatenate,
    likeness::Moment,
    looping::{Since, close, loop_of},
    placement::{DELIBERATE_TRAVEL, Floor},
    planting::{Ground, plant, plant_loop},
    time::{fit_whole_frames, keep_between, set_loop, stretch},
    tracks::{Combine, Value, is_stepped, keyed},
};
use crate::{
    anatomy::Anatomy,
    motion::{Contacts, Intent, Playback, poses_of_clip},
};

/// `weight` is the share of the second. The length lies between theirs.
pub fn in_phase(scene: &Scene, anatomy: Option<&Anatomy>, clips: [&Clip; 2], weight: f64) -> Clip {
    let strides =
        anatomy.and_then(|anatomy| Some([stride(scene, anatomy, clips[0])?, stride(scene, anatomy, clips[1])?]));
    let [mut first, mut second] = strides.unwrap_or_else(|| clips.map(Clip::clone));
    let is_loop = [&first, &second].iter().all(|clip| is_closed(scene, anatomy, clip));
    let (rate, seconds) = (first.rate(), first.duration + (second.duration - first.duration) * weight);
    for clip in [&mut first, &mut second] {
        fit(clip, (seconds * rate).round() / rate, rate);
    }
    let mix = |second: &Clip| mixed(scene, [&first, second], |_| weight, is_loop);
    let Some(anatomy) = anatomy else { return mix(&second) };

    let floor = Floor::new(scene, anatomy, &[&first, &second]);
    let [start, other_start] = [&first, &second].map(|clip| floor.spot(clip, 0.0));
    if is_loop {
        second = in_step_with(&floor, &first, &second);
    }
    // Clips that start on one spot face as they are meant to, as a walk and a strafe do.
    let is_apart = floor.sizes(start.position - other_start.position) > 2.0 * DELIBERATE_TRAVEL;
    let from = floor.spot(&second, 0.0);
    if floor.sizes(start.position - from.position) > DELIBERATE_TRAVEL {
        second = floor.after(&first, 0.0, &second, if is_apart { start.heading - from.heading } else { 0.0 });
    }
    let contacts = [&first, &second].map(|clip| Playback::new(scene, anatomy, clip).contacts);
    let (mixed, ground) = (mix(&second), Mixed { contacts, weight });
    let playback = Playback::new(scene, anatomy, &mixed);
    if is_loop { close(scene, anatomy, &plant_loop(&playback, &ground), false) } else { plant(&playback, &ground) }
}

/// The first clip, with the nodes that are `parts` mixed with the second. A loop repeats to fit the other clip.
pub fn by_part(scene: &Scene, anatomy: Option<&Anatomy>, clips: [&Clip; 2], weight: f64, parts: &[bool]) -> Clip {
    let [base_loops, layer_loops] = clips.map(|clip| is_closed(scene, anatomy, clip));
    let [mut base, mut layer] = clips.map(Clip::clone);
    let rounds = |long: &Clip, short: &Clip| long.duration / short.duration.max(short.rate().recip());
    if base_loops && layer.duration > base.duration {
        let rounds = rounds(&layer, &base);
        base = repeated(scene, anatomy, &base, if layer_loops { rounds.round() } else { rounds.ceil() } as usize);
    }
    if layer_loops {
        layer = repeated(scene, anatomy, &layer, rounds(&base, &layer).round() as usize);
        fit(&mut layer, base.duration, base.rate());
    }
    mixed(scene, [&base, &layer], |node| if parts[node] { weight } else { 0.0 }, base_loops && layer_loops)
}

/// One closed cycle of a clip that walks or runs.
fn stride(scene: &Scene, anatomy: &Anatomy, clip: &Clip) -> Option<Clip> {
    let take = Playback::new(scene, anatomy, clip);
    let covers_ground = take.contacts.travels || take.contacts.ground_velocity != DVec3::ZERO;
    covers_ground.then(|| cycles(&take).first().map(|&cycle| loop_of(&take, cycle))).flatten()
}

fn is_closed(scene: &Scene, anatomy: Option<&Anatomy>, clip: &Clip) -> bool {
    let ends_as_it_starts = |anatomy| {
        let ends = Moment::all(anatomy, &poses_of_clip(scene, anatomy, clip, &[0.0, clip.duration]), 1.0);
        ends[0].pose_distance(&ends[1]) < 2e-3
    };
    Intent::of(clip).is_loop || anatomy.is_some_and(ends_as_it_starts)
}

fn fit(clip: &mut Clip, seconds: f64, rate: f64) {
    if clip.duration > 0.0 {
        stretch(clip, seconds / clip.duration);
    }
    (clip.duration, clip.frame_rate) = (seconds, Some(rate));
}

fn repeated(scene: &Scene, anatomy: Option<&Anatomy>, clip: &Clip, rounds: usize) -> Clip {
    let mut round = clip.clone();
    fit_whole_frames(&mut round);
    let (floor, mut all) = (anatomy.map(|anatomy| Floor::new(scene, anatomy, &[clip])), round.clone());
    for _ in (1..rounds).take_while(|_| clip.duration > 0.0) {
        round = floor.as_ref().map_or(round.clone(), |floor| floor.next_round(&round));
        all = concatenate(scene, [&all, &round], false);
    }
    all
}

/// The loop `other`, started from the frame at which it goes best with `clip`. They are of one length.
fn in_step_with(floor: &Floor, clip: &Clip, other: &Clip) -> Clip {
    let (Floor { scene, anatomy, .. }, times) = (floor, clip.frame_times());
    let moments = |clip| Moment::all(anatomy, &poses_of_clip(scene, anatomy, clip, &times), other.rate());
    let (ours, theirs, frames) = (moments(clip), moments(other), times.len() - 1);
    let miss =
        |shift: usize| (0..frames).map(|f| ours[f].pose_distance(&theirs[(f + shift) % frames]).powi(2)).sum::<f64>();
    let best = (0..frames).map(|shift| (shift, miss(shift))).min_by(|a, b| a.1.total_cmp(&b.1));
    let (mut twice, start) = (repeated(scene, Some(anatomy), other, 2), times[best.map_or(0, |(shift, _)| shift)]);
    keep_between(&mut twice, start, start + other.duration);
    twice
}

/// The first clip's footsteps stay, and the markers of both.
fn mixed(scene: &Scene, [first, second]: [&Clip; 2], weight: impl Fn(usize) -> f64, is_loop: bool) -> Clip {
    let tracks = Mixing { times: first.frame_times(), weight }.tracks(scene, [first, second]);
    let mut mixed = Clip { tracks, ..first.clone() };
    let others = events::moved(second, |time| (time <= first.duration).then_some(time));
    let markers = others.into_iter().filter(|event| !event.is_footstep());
    set_events(&mut mixed, events_of(first).into_iter().chain(markers).collect());
    set_loop(&mut mixed, is_loop);
    mixed
}

struct Mixing<W> {
    times: Arc<[f64]>,
    /// The second clip's share of each node.
    weight: W,
}

impl<W: Fn(usize) -> f64> Combine for Mixing<W> {
    fn combine<T: Value>(&self, node: usize, first: &Curve<T>, second: &Curve<T>) -> Curve<T> {
        let (weight, is_stepped) = ((self.weight)(node), is_stepped(first) || is_stepped(second));
        // A switch is on or off.
        let weight = if is_stepped { weight.round() } else { weight };
        let value = |&time: &f64| first.sample(time).blend(second.sample(time), weight);
        if weight == 0.0 {
            first.clone()
        } else {
            keyed(&self.times, self.times.iter().map(value).collect(), is_stepped)
        }
    }
}

struct Mixed {
    contacts: [Contacts; 2],
    weight: f64,
}

impl Ground for Mixed {
    /// A foot is down only where it is in each clip that has a real share.
    fn holds(&self, foot: usize, step: usize) -> bool {
        let shares = [1.0 - self.weight, self.weight];
        self.contacts.iter().zip(shares).all(|(contacts, share)| share < 0.2 || Since(contacts, 0).holds(foot, step))
    }

    fn velocity(&self, _: usize) -> DVec3 {
        self.contacts[0].ground_velocity.lerp(self.contacts[1].ground_velocity, self.weight)
    }
}
