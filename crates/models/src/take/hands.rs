//! Poses fingers by rule: the sentence picks their shape, and the motion of the arm says when they take it.

use glam::{DQuat, DVec3};
use rigline_anim::{
    anatomy::{Anatomy, Character, Side},
    motion::{BodyPose, Hand, HandShape, fade},
};

use super::sentence::{Phrase, steps};

/// The frames that fingers take to go from one shape to another.
const CHANGE: usize = 9;
/// In body sizes: a wrist this low has its hand on the floor.
const ON_FLOOR: [f64; 2] = [0.06, 0.14];

/// When a hand has its shape.
#[derive(Clone, Copy, PartialEq)]
enum Cue {
    Throughout,
    /// While it is raised.
    Raised,
    /// From its farthest reach on.
    Taking,
    /// Until then.
    Leaving,
    /// Until it is fastest.
    Throwing,
}

/// The first that a phrase mentions holds. The last column says whether it takes both hands.
const RULES: [(&str, HandShape, Cue, bool); 13] = [
    ("thumb", HandShape::ThumbUp, Cue::Raised, false),
    ("slap chop", HandShape::Flat, Cue::Throughout, false),
    (
        "punch fist jab uppercut hook boxer shadowbox fight brawl clench flex cheer",
        HandShape::Fist,
        Cue::Throughout,
        true,
    ),
    ("knock pound", HandShape::Fist, Cue::Raised, false),
    ("throw toss hurl pitch lob", HandShape::Grip, Cue::Throwing, false),
    ("pick grab catch grasp seize snatch pluck", HandShape::Grip, Cue::Taking, false),
    ("put place release", HandShape::Grip, Cue::Leaving, false),
    (
        "sword axe hammer knife dagger club spear staff torch shield gun pistol rifle weapon racket broom shovel slash \
         stab wield grip carry pull drag climb hang row steer drive dig shoot",
        HandShape::Grip,
        Cue::Throughout,
        true,
    ),
    ("point poke", HandShape::Point, Cue::Raised, false),
    ("drink sip phone", HandShape::Grip, Cue::Raised, false),
    ("wave salute greet", HandShape::Flat, Cue::Raised, false),
    ("clap applaud push pray swim palm surrender", HandShape::Flat, Cue::Throughout, true),
    ("run sprint jog hold", HandShape::Grip, Cue::Throughout, true),
];
/// What is held, put or placed in these phrases is the body itself.
const OWN_BODY: &str = "still pose breath balance position head hip knee leg foot feet stomach belly side arm up out";

pub struct Hands {
    hands: Vec<Hand>,
    steps: Vec<Vec<Phrase>>,
}

impl Hands {
    /// A body on all fours has paws, which are left as they are.
    pub fn new(character: &Character, prompt: &str) -> Self {
        let Anatomy { points, legs, .. } = &character.anatomy;
        let is_upright = |hand: &Hand| {
            let trunk = points[hand.shoulder].rest - points[0].rest;
            legs.len() <= 2 && trunk.y > trunk.z.abs()
        };
        let hands = [Side::Left, Side::Right].into_iter().filter_map(|side| Hand::of(character, side));
        Self { hands: hands.filter(is_upright).collect(), steps: steps(prompt) }
    }

    pub fn pose(&self, anatomy: &Anatomy, poses: &mut [BodyPose], is_loop: bool) {
        let shapes: Vec<Vec<HandShape>> = self.hands.iter().map(|hand| self.shapes(anatomy, hand, poses)).collect();
        for (hand, shapes) in self.hands.iter().zip(shapes) {
            // A model that moves fingers knows better than the rule for a hand at ease.
            let is_left_alone = shapes.iter().all(|&shape| shape == HandShape::Relaxed) && hand.is_animated(poses);
            let mut used = shapes.clone();
            used.sort_by_key(|&shape| shape as u8);
            used.dedup();
            let bends: Vec<Vec<DQuat>> = used.iter().map(|&shape| hand.bends(shape)).collect();
            let flat = hand.bends(HandShape::Flat);
            for (frame, pose) in poses.iter_mut().enumerate() {
                let share = |shape: HandShape| share_of(shape, &shapes, frame, is_loop);
                hand.limit_wrist(anatomy, pose, share(HandShape::Fist));
                if is_left_alone {
                    continue;
                }
                let (mut mixed, mut total) = (flat.clone(), 0.0);
                for (&shape, bends) in used.iter().zip(&bends) {
                    total += share(shape);
                    mix(&mut mixed, bends, share(shape) / total.max(1e-9));
                }
                let is_down = fade(pose.positions[hand.wrist].y, ON_FLOOR[0], ON_FLOOR[1]);
                mix(&mut mixed, &flat, is_down * fade(hand.palm(pose).y, -0.6, -0.2) * share(HandShape::Relaxed));
                hand.pose_fingers(anatomy, pose, &mixed);
            }
        }
    }

    /// For each frame. The steps of the sentence share the clip equally.
    fn shapes(&self, anatomy: &Anatomy, hand: &Hand, poses: &[BodyPose]) -> Vec<HandShape> {
        let mut shapes = vec![HandShape::Relaxed; poses.len()];
        for (number, step) in self.steps.iter().enumerate() {
            let [start, end] = [number, number + 1].map(|number| number * poses.len() / self.steps.len());
            let poses = &poses[start..end];
            for phrase in step.iter().filter(|_| end > start) {
                let Some((shape, cue, is_for_both)) = rule(phrase) else { continue };
                let path = |hand: &Hand| poses.iter().map(|pose| lift(anatomy, hand, pose, cue, &poses[0])).collect();
                let most = |hand: &Hand| peak(path(hand)).1;
                let is_chosen = match phrase.side() {
                    Some(side) => side == hand.side,
                    None if is_for_both || phrase.has("both") || phrase.words.iter().any(|word| word == "hands") => {
                        true
                    }
                    // Of two hands that do about as much, the right one acts.
                    None => {
                        let doing = |hand: &Hand| most(hand) * if hand.side == Side::Right { 1.1 } else { 1.0 };
                        self.hands.iter().all(|other| doing(other) <= doing(hand))
                    }
                };
                let lifts: Vec<f64> = path(hand);
                let (top, highest) = peak(lifts.clone());
                let speed = |pair: &[BodyPose]| pair[0].positions[hand.wrist].distance(pair[1].positions[hand.wrist]);
                let fastest = peak(poses.windows(2).map(speed).collect()).0;
                let is_on = |frame: usize| match cue {
                    Cue::Throughout => true,
                    Cue::Raised => lifts[frame] >= 0.4 * highest,
                    Cue::Taking => frame >= top,
                    Cue::Leaving => frame <= top,
                    Cue::Throwing => frame <= fastest,
                };
                (0..poses.len()).filter(|&frame| is_chosen && is_on(frame)).for_each(|f| shapes[start + f] = shape);
            }
        }
        shapes
    }
}

fn rule(phrase: &Phrase) -> Option<(HandShape, Cue, bool)> {
    let is_meant = |listed: &str| {
        phrase.find(listed).is_some_and(|at| {
            let is_vague = ["hold", "hang", "put", "plac"].iter().any(|verb| phrase.words[at].starts_with(verb));
            !(is_vague && phrase.has(OWN_BODY) || at > 0 && phrase.words[at - 1] == "in")
        })
    };
    RULES.iter().find(|(listed, ..)| is_meant(listed)).map(|&(_, shape, cue, both)| (shape, cue, both))
}

/// How far a hand is from where it would hang, or for a hand that takes or leaves something, from where it started.
fn lift(anatomy: &Anatomy, hand: &Hand, pose: &BodyPose, cue: Cue, first: &BodyPose) -> f64 {
    let length = anatomy.points[hand.wrist].rest.distance(anatomy.points[hand.shoulder].rest);
    let hanging = pose.positions[hand.shoulder] + DVec3::NEG_Y * length;
    let is_reach = matches!(cue, Cue::Taking | Cue::Leaving);
    pose.positions[hand.wrist].distance(if is_reach { first.positions[hand.wrist] } else { hanging })
}

/// The greatest of some values, after its place.
pub fn peak(values: Vec<f64>) -> (usize, f64) {
    values.into_iter().enumerate().max_by(|a, b| a.1.total_cmp(&b.1)).unwrap_or_default()
}

/// How much of the time around `frame` a hand has `shape`.
fn share_of(shape: HandShape, shapes: &[HandShape], frame: usize, is_loop: bool) -> f64 {
    let (last, reach) = (shapes.len() as isize - 1, CHANGE as isize / 2);
    let at = |other: isize| if is_loop && last > 0 { other.rem_euclid(last) } else { other.clamp(0, last) } as usize;
    let weight = |offset: isize| (reach + 1 - offset.abs()) as f64;
    let held = (-reach..=reach).filter(|offset| shapes[at(frame as isize + offset)] == shape);
    held.map(weight).sum::<f64>() / (-reach..=reach).map(weight).sum::<f64>()
}

fn mix(bends: &mut [DQuat], others: &[DQuat], share: f64) {
    bends.iter_mut().zip(others).for_each(|(bend, &other)| *bend = bend.slerp(other, share));
}
