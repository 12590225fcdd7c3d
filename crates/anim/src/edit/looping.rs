//! Makes a loop of a take's best cycle.

use std::sync::Arc;

use glam::DVec3;
use rigline_base::error::{Error, Result};
use rigline_scene::{Clip, Curve, Scene};

use super::{
    cycle::{Cycle, cycles},
    placement::Floor,
    planting::{Ground, plant_loop},
    seam::Seam,
    time::{keep_between, set_loop},
    tracks::{Combine, Value, is_stepped, is_still, keyed},
};
use crate::{
    anatomy::Anatomy,
    check::{Checker, Rule, Settings},
    motion::{Contacts, Playback},
};

/// So many of the best cycles are closed and checked.
const TRIES: usize = 6;
/// What each finding adds to a cycle's penalty.
const FINDING: f64 = 0.15;

/// Says which frames it took.
pub fn find_loop(scene: &Scene, anatomy: &Anatomy, clip: &mut Clip) -> Result<String> {
    let take = Playback::new(scene, anatomy, clip);
    let settings = Settings::default();
    let checker = Checker::new(scene, Some(anatomy), &settings);
    let (mut tried, mut best) = (Vec::<Cycle>::new(), None::<(f64, Cycle, Clip)>);
    for cycle in cycles(&take) {
        if tried.len() == TRIES || best.as_ref().is_some_and(|best| best.0 <= cycle.penalty) {
            break;
        }
        if tried.iter().all(|other| other.first.abs_diff(cycle.first) * 6 > cycle.last - cycle.first) {
            let closed = loop_of(&take, cycle);
            let findings = checker.check(&closed);
            let is_fault = |rule| matches!(rule, Rule::FootSlide | Rule::LoopSeam | Rule::Pop | Rule::Jitter);
            let penalty = cycle.penalty + FINDING * findings.iter().filter(|found| is_fault(found.rule)).count() as f64;
            best = best.filter(|best| best.0 <= penalty).or(Some((penalty, cycle, closed)));
            tried.push(cycle);
        }
    }
    let remedy = "use a take with a whole cycle in it, or trim this one and close it with `rigline fix --close-loop`";
    let (_, cycle, closed) = best.ok_or_else(|| Error::new("it has no cycle, as its motion never repeats", remedy))?;
    *clip = closed;
    Ok(format!("loops frames {}:{}", cycle.first, cycle.last))
}

pub fn loop_of(take: &Playback, cycle: Cycle) -> Clip {
    let (Playback { scene, anatomy, .. }, times) = (take, take.clip.frame_times());
    let mut clip = take.clip.clone();
    keep_between(&mut clip, times[cycle.first], times[cycle.last]);
    set_loop(&mut clip, true);
    if cycle.is_closed {
        return clip;
    }
    let rounded = close(scene, anatomy, &clip, true);
    let planted = plant_loop(&Playback::new(scene, anatomy, &rounded), &Since(&take.contacts, cycle.first));
    close(scene, anatomy, &planted, false)
}

/// The contacts of a take, from one of its frames.
pub struct Since<'a>(pub &'a Contacts, pub usize);

impl Ground for Since<'_> {
    fn holds(&self, foot: usize, step: usize) -> bool {
        self.0.feet[foot].is_planted(self.1 + step) && self.0.feet[foot].is_planted(self.1 + step + 1)
    }

    fn velocity(&self, _: usize) -> DVec3 {
        self.0.ground_velocity
    }
}

/// Makes each track end where its next round starts, and with `in_speed` as fast.
pub fn close(scene: &Scene, anatomy: &Anatomy, clip: &Clip, in_speed: bool) -> Clip {
    let next = Floor::new(scene, anatomy, &[clip]).next_round(clip);
    let closing = Closing { times: clip.frame_times(), rate: clip.rate(), in_speed };
    Clip { tracks: closing.tracks(scene, [clip, &next]), ..clip.clone() }
}

struct Closing {
    times: Arc<[f64]>,
    rate: f64,
    in_speed: bool,
}

impl Combine for Closing {
    fn combine<T: Value>(&self, _: usize, curve: &Curve<T>, next: &Curve<T>) -> Curve<T> {
        let [before, after] =
            [curve, next].map(|curve| Vec::from_iter(self.times.iter().map(|&time| curve.sample(time))));
        let (seam, last) = (Seam { before: &before, after: &after, rate: self.rate }, before.len() - 1);
        let (gap, rounding) = (seam.gap(), seam.rounding());
        if is_stepped(curve) || last == 0 || gap.length() < 1e-9 && (!self.in_speed || is_still(curve)) {
            return curve.clone();
        }
        let mended = |frame: usize| {
            let rounding = if self.in_speed { rounding(frame.min(last - frame)) } else { DVec3::ZERO };
            before[frame].changed(gap * frame as f64 / last as f64).changed(rounding)
        };
        keyed(&self.times, (0..=last).map(mended).collect(), false)
    }
}
