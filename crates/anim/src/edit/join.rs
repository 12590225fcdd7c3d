//! Plays one clip after another.

use glam::DVec3;
use rigline_scene::{Clip, Curve, Scene};

use super::{
    events::{self, events_of, set_events},
    likeness::Moment,
    looping::Since,
    placement::{DELIBERATE_TRAVEL, DELIBERATE_TURN, Floor, wrapped},
    planting::{Ground, plant},
    seam::Seam,
    time::{fit_whole_frames, keep_between, set_loop},
    tracks::{Combine, Value, frame_times, is_stepped, keyed},
};
use crate::{
    anatomy::Anatomy,
    motion::{Contacts, Playback, ease},
};

/// The difference in pose is made up over this many seconds on each side of the seam.
const EASING_SECONDS: f64 = 0.2;
/// The most that is dropped on each side to bring the clips into step, in seconds and as a share of a clip.
const MOST_DROPPED: (f64, f64) = (0.6, 0.5);
/// Dropping a second must bring the poses this many body sizes nearer.
const DROP_PENALTY: f64 = 0.08;

/// Says where they meet. The result has the frame rate of the first.
pub fn join(scene: &Scene, anatomy: Option<&Anatomy>, clip: &mut Clip, next: &Clip) -> String {
    let (mut first, mut second) = (clip.clone(), Clip { frame_rate: Some(clip.rate()), ..next.clone() });
    fit_whole_frames(&mut first);
    fit_whole_frames(&mut second);
    let mut frames = [first.frame_times().len() - 1, 0];
    *clip = match anatomy {
        None => concatenate(scene, [&first, &second], true),
        Some(anatomy) => {
            let sides = [&first, &second].map(|clip| Playback::new(scene, anatomy, clip));
            frames = meeting(&sides);
            join_at(&sides, frames)
        }
    };
    set_loop(clip, false);
    format!("goes from its frame {} to frame {} of `{}`", frames[0], frames[1], next.name)
}

/// The second clip's first frame stands in for the last of the first. `eases` makes up any difference between them.
pub fn concatenate(scene: &Scene, [first, second]: [&Clip; 2], eases: bool) -> Clip {
    let rate = first.rate();
    let frames = [first, second].map(|clip| (clip.duration * rate).round() as usize);
    let tracks = Joining { frames, rate, eases }.tracks(scene, [first, second]);
    let mut joined =
        Clip { duration: (frames[0] + frames[1]) as f64 / rate, frame_rate: Some(rate), tracks, ..first.clone() };
    set_events(&mut joined, [events_of(first), events::moved(second, |time| Some(first.duration + time))].concat());
    joined
}

/// The frame of each at which they are most alike. No marker is dropped for it.
fn meeting(sides: &[Playback; 2]) -> [usize; 2] {
    let rate = sides[0].clip.rate();
    let [before, after] = sides.each_ref().map(|side| Moment::all(side.anatomy, &side.poses, rate));
    let spare = |side: usize| {
        let clip = sides[side].clip;
        let markers = events_of(clip).into_iter().filter(|event| !event.is_footstep());
        let seconds = markers.map(|event| if side == 0 { clip.duration - event.time } else { event.time });
        (seconds.fold(MOST_DROPPED.0.min(MOST_DROPPED.1 * clip.duration), f64::min) * rate) as usize
    };
    let (end, spares) = (before.len() - 1, [spare(0), spare(1)]);
    let penalty =
        |[from, to]: [usize; 2]| before[from].distance(&after[to]) + DROP_PENALTY * (end - from + to) as f64 / rate;
    let pairs = (end - spares[0]..=end).flat_map(|from| (0..=spares[1]).map(move |to| [from, to]));
    let best = pairs.map(|pair| (pair, penalty(pair))).min_by(|a, b| a.1.total_cmp(&b.1));
    best.filter(|_| before[end].pose_distance(&after[0]) > 1e-3).map_or([end, 0], |(pair, _)| pair)
}

fn join_at(sides: &[Playback; 2], [from, to]: [usize; 2]) -> Clip {
    let Playback { scene, anatomy, .. } = sides[0];
    let (rate, [mut first, mut second]) = (sides[0].clip.rate(), sides.each_ref().map(|side| side.clip.clone()));
    let floor = Floor::new(scene, anatomy, &[&first, &second]);
    let [start, other_start] = [&first, &second].map(|clip| floor.spot(clip, 0.0));
    keep_between(&mut first, 0.0, from as f64 / rate);
    keep_between(&mut second, to as f64 / rate, sides[1].clip.duration);

    // A game's clips all start on one spot and face one way, however each of them holds its hips.
    let end = floor.spot(&first, first.duration);
    let share_a_spot = floor.sizes(start.position - other_start.position) < 2.0 * DELIBERATE_TRAVEL
        && wrapped(start.heading - other_start.heading).abs() < 2.0 * DELIBERATE_TURN
        && wrapped(end.heading - start.heading).abs() < DELIBERATE_TURN;
    if !share_a_spot || sides.iter().any(|side| side.contacts.travels) {
        let turn = if share_a_spot { 0.0 } else { end.heading - floor.spot(&second, 0.0).heading };
        second = floor.after(&first, first.duration, &second, turn);
    }
    let contacts = sides.each_ref().map(|side| &side.contacts);
    let ground = Meeting { contacts, from, to, margin: (EASING_SECONDS * rate).ceil() as usize };
    plant(&Playback::new(scene, anatomy, &concatenate(scene, [&first, &second], true)), &ground)
}

struct Meeting<'a> {
    contacts: [&'a Contacts; 2],
    from: usize,
    to: usize,
    margin: usize,
}

impl Ground for Meeting<'_> {
    fn holds(&self, foot: usize, step: usize) -> bool {
        match step.checked_sub(self.from) {
            None => Since(self.contacts[0], 0).holds(foot, step),
            Some(step) => Since(self.contacts[1], self.to).holds(foot, step),
        }
    }

    fn is_edited(&self, step: usize) -> bool {
        step.abs_diff(self.from) <= self.margin
    }

    fn velocity(&self, step: usize) -> DVec3 {
        let share = ((step as f64 + 0.5 - self.from as f64) / (2 * self.margin) as f64 + 0.5).clamp(0.0, 1.0);
        self.contacts[0].ground_velocity.lerp(self.contacts[1].ground_velocity, ease(share))
    }
}

struct Joining {
    /// In each clip, after its first.
    frames: [usize; 2],
    rate: f64,
    eases: bool,
}

impl Combine for Joining {
    fn combine<T: Value>(&self, _: usize, first: &Curve<T>, second: &Curve<T>) -> Curve<T> {
        let sampled =
            |curve: &Curve<T>, frames| Vec::from_iter(frame_times(frames, self.rate).iter().map(|&t| curve.sample(t)));
        let (before, after, at) = (sampled(first, self.frames[0]), sampled(second, self.frames[1]), self.frames[0]);
        let (mut values, is_stepped) = ([&before[..at], &after].concat(), is_stepped(first) || is_stepped(second));
        if self.eases && !is_stepped {
            let seam = Seam { before: &before, after: &after, rate: self.rate };
            let (gap, rounding) = (seam.gap(), seam.rounding());
            let [lead, lag] = self.frames.map(|frames| frames.min((EASING_SECONDS * self.rate).ceil() as usize));
            for (index, value) in values[at - lead..=at + lag].iter_mut().enumerate() {
                let share = ease(index as f64 / (lead + lag).max(1) as f64) - f64::from(u8::from(index >= lead));
                *value = value.changed(gap * share).changed(rounding(index.abs_diff(lead)));
            }
        }
        keyed(&frame_times(values.len() - 1, self.rate), values, is_stepped)
    }
}
