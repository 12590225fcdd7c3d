//! Which clip of one scene stands for which of the other.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use rigline_scene::{Channel, Clip, Pose, Scene};

use super::nodes::simplify;

/// A clip of each scene. `None` is the rest pose.
#[derive(Clone, Copy)]
pub struct ClipPair<'a>(pub [Option<&'a Clip>; 2]);

#[derive(Clone, Copy)]
pub struct Moment<'a> {
    pub clips: ClipPair<'a>,
    pub frame: usize,
    pub time: f64,
}

impl<'a> ClipPair<'a> {
    /// The clip whose name and frames count.
    pub fn leader(self) -> Option<&'a Clip> {
        self.0[0].or(self.0[1])
    }

    pub fn frames(self) -> impl ExactSizeIterator<Item = Moment<'a>> {
        let times = self.leader().map_or_else(|| Arc::from([0.0]), Clip::frame_times);
        (0..times.len()).map(move |frame| Moment { clips: self, frame, time: times[frame] })
    }

    /// The frame that lies `share` of the way through.
    pub fn at(self, share: f64) -> Moment<'a> {
        let (duration, rate) = self.leader().map_or((0.0, 1.0), |clip| (clip.duration, clip.rate()));
        let frame = (duration * rate * share).floor();
        Moment { clips: self, frame: frame as usize, time: frame / rate }
    }

    /// A format may round a clip up to a whole frame.
    pub fn length_mismatch(self) -> Option<String> {
        let (a, b) = (self.0[0]?, self.0[1]?);
        let differs = (a.duration - b.duration).abs() * a.rate() > 0.995;
        differs.then(|| format!("clip `{}` lasts {:.3} s instead of {:.3} s", a.name, b.duration, a.duration))
    }
}

impl Moment<'_> {
    /// `side` is 0 for the first scene and 1 for the second.
    pub fn pose(&self, scene: &Scene, side: usize) -> Pose {
        self.clips.0[side].map_or_else(|| scene.rest_pose(), |clip| scene.pose(clip, self.time))
    }
}

/// The rest pose and then each clip that both have, and what does not fit.
pub fn pair<'a>(a: &'a Scene, b: &'a Scene) -> (Vec<ClipPair<'a>>, Vec<String>) {
    let mut pairs = vec![ClipPair([None, None])];
    let mut left = [a, b].map(|scene| scene.clips.iter().collect::<Vec<_>>());
    // Exporters turn `Walk` into `Armature|Walk`.
    let keys: [fn(&str) -> String; 3] =
        [str::to_owned, simplify, |name| simplify(name.rsplit('|').next().unwrap_or(name))];
    for key in keys {
        pair_by(key, &mut left, &mut pairs);
    }
    if left[0].len() != left[1].len() {
        left[0].retain(|clip| moves(a, clip));
        left[1].retain(|clip| moves(b, clip));
    }
    // Formats rename clips that have no name or a repeated one, but keep their order.
    if left[0].len() == left[1].len() {
        pair_by(|_| String::new(), &mut left, &mut pairs);
    }
    let lost = left[0].iter().map(|clip| format!("clip `{}` is missing", clip.name));
    let added = left[1].iter().map(|clip| format!("clip `{}` is new", clip.name));
    let mismatches = lost.chain(added).chain(pairs.iter().filter_map(|pair| pair.length_mismatch())).collect();
    (pairs, mismatches)
}

/// Each clip of `a` with each of `b`. A scene without clips offers its rest pose.
pub fn every_pair<'a>(a: &'a Scene, b: &'a Scene) -> Vec<ClipPair<'a>> {
    let choices = |scene: &'a Scene| (0..scene.clips.len().max(1)).map(|index| scene.clips.get(index));
    choices(a).flat_map(|first| choices(b).map(move |second| ClipPair([first, second]))).collect()
}

fn pair_by<'a>(key: fn(&str) -> String, left: &mut [Vec<&'a Clip>; 2], pairs: &mut Vec<ClipPair<'a>>) {
    let mut waiting = HashMap::<String, VecDeque<usize>>::new();
    left[1].iter().enumerate().for_each(|(index, clip)| waiting.entry(key(&clip.name)).or_default().push_back(index));
    let mut others: Vec<Option<&Clip>> = left[1].iter().copied().map(Some).collect();
    left[0].retain(|clip| {
        let other = waiting.get_mut(&key(&clip.name)).and_then(VecDeque::pop_front);
        pairs.extend(other.map(|index| ClipPair([Some(clip), others[index].take()])));
        other.is_none()
    });
    left[1] = others.into_iter().flatten().collect();
}

fn moves(scene: &Scene, clip: &Clip) -> bool {
    clip.tracks.iter().any(|track| {
        let rest = scene.nodes[track.node].rest;
        match &track.channel {
            Channel::Translation(curve) => curve.values.iter().any(|value| !value.abs_diff_eq(rest.translation, 1e-6)),
            Channel::Rotation(curve) => curve.values.iter().any(|value| value.dot(rest.rotation).abs() < 1.0 - 1e-6),
            Channel::Scale(curve) => curve.values.iter().any(|value| !value.abs_diff_eq(rest.scale, 1e-6)),
            Channel::Weight { .. } | Channel::Setting { .. } => true,
            Channel::Property { .. } => false,
        }
    })
}
