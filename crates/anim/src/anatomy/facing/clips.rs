//! What an asset's own clips say of its facing. A clip's name only says which cues to look for in it.

use glam::{DQuat, DVec3};
use rigline_scene::{Clip, Transform};

use super::{View, cue, weigh};
use crate::anatomy::{Leg, centre, is_generated, mean, names::mentions};

// These bound the work.
const MOST_CLIPS: usize = 24;
const MOST_SECONDS: f64 = 4.0;
const RATE: f64 = 30.0;

const LOCOMOTION: &[&str] =
    &["walk", "walking", "run", "running", "trot", "gallop", "crawl", "slither", "swim", "swimming", "fly", "flying"];
const STRIKES: &[&str] = &["attack", "bite", "headbutt", "peck", "punch", "shoot", "strike"];
const AT_EASE: &[&str] = &["idle", "stand", "eat", "eating", "drink", "graze", "grazing"];
const BACKWARD: &[&str] = &["back", "backward", "backwards", "bwd", "reverse"];

pub fn vote(view: &View, clips: &[Clip]) -> f64 {
    let own: Vec<&Clip> = clips.iter().filter(|clip| !is_generated(clip) && !mentions(&clip.name, BACKWARD)).collect();
    let spread = own.iter().step_by(own.len().div_ceil(MOST_CLIPS).max(1));
    let played: Vec<Played> = spread.filter_map(|clip| Played::new(view, clip)).collect();
    let named = |words: &'static [&str]| played.iter().filter(move |played| mentions(played.name, words));
    weigh([
        (2.4, agreed(played.iter().filter_map(Played::travel))),
        (3.6, agreed(played.iter().map(|played| played.stride(view)))),
        (2.4, view.level * agreed(played.iter().map(|played| played.wave(view)))),
        (4.0, view.level * agreed(named(LOCOMOTION).map(|played| played.drive(view)))),
        (1.6, view.level * agreed(named(LOCOMOTION).map(|played| played.wag(view)))),
        (0.8, view.level * agreed(named(AT_EASE).map(|played| played.nod(view)))),
        (2.0, view.level * agreed(named(AT_EASE).map(|played| played.dip(view)))),
        (1.6, agreed(named(STRIKES).map(Played::thrust))),
    ])
}

/// One cue from those of many clips. It grows with the number that agree.
fn agreed(cues: impl Iterator<Item = f64>) -> f64 {
    let cues: Vec<f64> = cues.collect();
    cue(cues.iter().sum(), (cues.len() as f64).sqrt().max(1.0))
}

/// The start of a clip in which the body stays upright.
struct Played<'a> {
    name: &'a str,
    /// For each point, where it is on each frame, with the body's turning and any travel taken out.
    paths: Vec<Vec<DVec3>>,
    /// How far the body goes the way that it is facing.
    advance: f64,
}

impl<'a> Played<'a> {
    fn new(view: &View, clip: &'a Clip) -> Option<Self> {
        let (scene, marks) = (view.scene, &view.sketch.marks);
        let pelvis = view.legs.first().and_then(|leg| view.sketch.tree.parent(leg.hip)).unwrap_or(0);
        let from_rest = (view.to_body * scene.world(&scene.rest_pose())[marks[pelvis].node]).inverse();
        let (mut frames, mut headings) = (Vec::<Vec<DVec3>>::new(), Vec::new());
        for frame in 0..=(clip.duration.min(MOST_SECONDS) * RATE).round() as usize {
            let world = scene.world(&scene.pose(clip, frame as f64 / RATE));
            let change = Some(view.to_body * world[marks[pelvis].node] * from_rest).filter(|m| m.is_finite())?;
            let rotation = Some(Transform::from_matrix(change).rotation).filter(|r| (*r * DVec3::Y).y > 0.5)?;
            headings.push(DQuat::from_rotation_y(2.0 * rotation.y.atan2(rotation.w)));
            let places = marks.iter().map(|mark| world[mark.node].transform_point3(mark.tip.unwrap_or_default()));
            frames.push(places.map(|place| view.to_body.transform_point3(place)).collect());
        }
        let step = |frame: usize| (frames[frame][pelvis] - frames[frame - 1][pelvis]).dot(headings[frame] * DVec3::Z);
        let advance = (1..frames.len()).map(step).sum();
        let travels = frames.iter().any(|places| places[pelvis].distance(frames[0][pelvis]) > 0.5);
        // A body that stays in place keeps its sway, which tells much.
        let settled = |(places, heading): (&Vec<DVec3>, &DQuat), point: usize| match travels {
            true => heading.inverse() * (places[point] - places[pelvis].with_y(0.0)),
            false => headings[0].inverse() * places[point],
        };
        let path = |point: usize| frames.iter().zip(&headings).map(|frame| settled(frame, point)).collect();
        (frames.len() > 3).then(|| Self { name: &clip.name, paths: (0..marks.len()).map(path).collect(), advance })
    }

    /// A body that goes somewhere goes forward.
    fn travel(&self) -> Option<f64> {
        (self.advance.abs() > 0.5).then(|| self.advance.signum())
    }

    /// A foot swings forward while it is high, and pushes back while it is low.
    fn stride(&self, view: &View) -> f64 {
        let of_leg = |leg: &Leg| {
            let (foot, hip) = (&self.paths[leg.foot], &self.paths[leg.hip]);
            let ahead: Vec<f64> = foot.iter().zip(hip).map(|(foot, hip)| foot.z - hip.z).collect();
            lead(&foot.iter().map(|place| place.y).collect::<Vec<_>>(), &ahead)
        };
        let stride = mean(view.legs.iter().map(of_leg));
        3.0 * stride * stride.abs()
    }

    /// Waves run down a body from its head to its tail.
    fn wave(&self, view: &View) -> f64 {
        let in_legs = view.in_legs();
        let mut spine: Vec<usize> =
            (0..in_legs.len()).filter(|&p| !in_legs[p] && view.points[p].x.abs() < 0.08).collect();
        spine.sort_by(|&a, &b| view.points[b].z.total_cmp(&view.points[a].z));
        let along = |axis: usize| {
            let swing = |point: usize| self.paths[point].iter().map(|place| place[axis]).collect::<Vec<_>>();
            mean(spine.windows(2).map(|pair| lead(&swing(pair[0]), &swing(pair[1]))))
        };
        2.0 * (along(0) + along(1))
    }

    /// On the move, hind legs and tails work hardest and the head is held steady.
    fn drive(&self, view: &View) -> f64 {
        -self.busier_end(view, |_, path| deviation(path).length())
    }

    /// On the move, a tail swings from side to side.
    fn wag(&self, view: &View) -> f64 {
        let in_legs = view.in_legs();
        -self.busier_end(view, |point, path| if in_legs[point] { 0.0 } else { deviation(path).x })
    }

    /// At ease, a head goes up and down.
    fn nod(&self, view: &View) -> f64 {
        self.busier_end(view, |_, path| deviation(path).y)
    }

    /// At ease, a head is lowered to feed.
    fn dip(&self, view: &View) -> f64 {
        let in_legs = view.in_legs();
        let drop = |path: &[DVec3]| path.iter().map(|place| path[0].y - place.y).fold(0.0, f64::max);
        self.busier_end(view, |point, path| if in_legs[point] { 0.0 } else { drop(path) })
    }

    /// A strike goes out faster than it comes back.
    fn thrust(&self) -> f64 {
        let cubes = || self.paths.iter().flat_map(|path| path.windows(2)).map(|step| (step[1].z - step[0].z).powi(3));
        cue(cubes().sum::<f64>() / (cubes().map(f64::abs).sum::<f64>() + 1e-6), 0.5)
    }

    /// Positive if the points that move most by some `measure` are at the front.
    fn busier_end(&self, view: &View, measure: impl Fn(usize, &[DVec3]) -> f64) -> f64 {
        let (middle, mut moment, mut total) = (centre(&view.points).z, 0.0, 0.0);
        for (point, path) in self.paths.iter().enumerate() {
            let energy = measure(point, path).powi(2);
            moment += energy * (view.points[point].z - middle);
            // A movement of a hundredth of the body says little.
            total += energy + 1e-4;
        }
        cue(moment / total, 0.25)
    }
}

/// The standard deviation along each axis.
fn deviation(path: &[DVec3]) -> DVec3 {
    let middle = centre(path);
    (path.iter().map(|&place| (place - middle) * (place - middle)).sum::<DVec3>() / path.len() as f64).map(f64::sqrt)
}

/// 1 if `follower` rises just while `leader` is high, so that it lags by a quarter of a cycle, and −1 if it leads so.
fn lead(leader: &[f64], follower: &[f64]) -> f64 {
    let centred = |values: Vec<f64>| {
        let middle = mean(values.iter().copied());
        values.into_iter().map(|value| value - middle).collect::<Vec<_>>()
    };
    let levels = centred(leader.windows(2).map(|pair| pair[0].midpoint(pair[1])).collect());
    let rises = centred(follower.windows(2).map(|pair| pair[1] - pair[0]).collect());
    let dot = |a: &[f64], b: &[f64]| mean(a.iter().zip(b).map(|(a, b)| a * b));
    // The last term keeps a mere tremor from counting.
    cue(dot(&levels, &rises), (dot(&levels, &levels) * dot(&rises, &rises)).sqrt() + 4e-5)
}
