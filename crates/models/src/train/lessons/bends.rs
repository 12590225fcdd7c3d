//! What a creature can do with one part of its body. The corpus has next to none of it, so it is taught by bending real
//! idles and walks.

use super::{Course, Form, Lesson, Track, read};
use crate::{
    clips::Entry,
    starter::{
        body::{Kind, Proxy},
        text::{Lexicon, Stem},
    },
};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Bend {
    pub part: Bent,
    /// How far its end rises, and turns to the body's left, in degrees.
    pub up: i16,
    pub left: i16,
    /// If it swings to and fro, how many times in ten seconds. Else it goes there, and may come back.
    pub swings: u8,
    /// Phrases apart by `|`.
    says: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Bent {
    Head,
    Tail,
    Wings,
}

const fn bend(part: Bent, [up, left]: [i16; 2], swings: u8, says: &'static str) -> Bend {
    Bend { part, up, left, swings, says }
}

#[rustfmt::skip]
const BENDS: [Bend; 13] = [
    bend(Bent::Head, [60, 0], 0, "raise head|lift head high|look up|throw head back|point nose at sky|hold head up|sniff air"),
    bend(Bent::Head, [-60, 0], 0, "lower head|look down|bow head|put nose to ground|hang head|sniff ground"),
    bend(Bent::Head, [0, 65], 0, "look left|turn head to left|look to left|look over left shoulder"),
    bend(Bent::Head, [0, 55], 4, "look around|look left and right|scan surroundings|swing head slowly from side to side"),
    bend(Bent::Head, [0, 42], 20, "shake head|shake head from side to side|toss head from side to side|shake head quickly"),
    bend(Bent::Head, [25, 0], 15, "nod|bob head|nod head up and down"),
    bend(Bent::Tail, [0, 48], 20, "wag tail|wag tail happily|wag tail from side to side|shake tail|wiggle tail"),
    bend(Bent::Tail, [0, 55], 9, "swish tail|wave tail|lash tail from side to side|flick tail|sway tail slowly"),
    bend(Bent::Tail, [65, 0], 0, "raise tail|lift tail high|hold tail up"),
    bend(Bent::Tail, [-60, 0], 0, "lower tail|tuck tail|drop tail"),
    bend(Bent::Tail, [0, 65], 0, "swing tail to left|curl tail to left"),
    bend(Bent::Wings, [25, 0], 0, "spread wings|open wings wide|stretch wings|unfold wings"),
    bend(Bent::Wings, [45, 0], 17, "stand and flap wings|flap wings on ground|beat wings while standing|spread wings and flap them|flap wings in place on perch"),
];

/// For a clip of a creature.
pub fn find(track: &Track, proxy: &Proxy, entry: &Entry, lexicon: &Lexicon) -> Vec<Lesson> {
    let (whole, low) = ([0, track.last()], proxy.root.y * 0.85);
    let phrases = |list: &str| list.split('|').map(|phrase| read(phrase, "", lexicon)).collect::<Vec<Vec<Stem>>>();
    let stays_down = track.poses.iter().all(|pose| pose.root.y < low);
    let weight = match entry.action.as_str() {
        _ if entry.category == "rigid" || track.is_afloat => return Vec::new(),
        "sit" | "lie" if stays_down => {
            let says = if entry.action == "sit" { "sit down|sit|sit on haunches" } else { "lie down|lie down to rest" };
            return vec![Lesson::new(Course::Bends, says, Form::Settling, whole, phrases(says)).weighing(3.0)];
        }
        "idle" => 1.0,
        "walk" => 0.15,
        _ => return Vec::new(),
    };
    let (is_legless, has_wings) = (proxy.limbs_of(Kind::Leg).count() == 0, wings(proxy, &entry.category).count() > 0);
    let can = |bend: &&Bend| match bend.part {
        _ if is_legless => entry.category == "serpentine" && bend.part != Bent::Wings && bend.up >= 0,
        Bent::Head => proxy.limbs[0].joints > 1,
        Bent::Tail => proxy.limbs_of(Kind::Tail).any(|tail| proxy.limbs[tail].joints > 0),
        Bent::Wings => has_wings,
    };
    // The rarer plans need as many lessons as the four-legged.
    let lesson = |bend: &Bend| {
        let (topic, form) = (format!("{} {}", entry.category, bend.says), Form::Bent(*bend, entry.action == "walk"));
        Lesson::new(Course::Bends, &topic, form, whole, phrases(bend.says)).weighing(weight)
    };
    BENDS.iter().filter(can).map(lesson).collect()
}

/// For a clip of a creature. Only people turn on the spot in the corpus.
pub fn turns(track: &Track, entry: &Entry, lexicon: &Lexicon) -> Vec<Lesson> {
    const TURNS: [(u16, f32, &str); 3] = [
        (
            90,
            3.0,
            "turn left|turn to left|turn 90 degrees to left|turn left on spot|turn to face left|step to face left",
        ),
        (180, 1.0, "turn around|turn around to left|turn 180 degrees"),
        (360, 1.0, "turn in circle|spin around|turn full circle to left|walk in tight circle"),
    ];
    let lesson = |(degrees, weight, says): (u16, f32, &str)| {
        let (captions, topic) = (says.split('|').map(|phrase| read(phrase, "", lexicon)).collect(), &entry.category);
        Lesson::new(Course::Turns, topic, Form::Turning(degrees), [0, track.last()], captions).weighing(weight)
    };
    let walks = entry.action == "walk" && entry.category != "rigid" && !track.is_afloat;
    TURNS.into_iter().filter(|_| walks).map(lesson).collect()
}

/// A bird's wings may be taken for arms.
pub fn wings(proxy: &Proxy, category: &str) -> impl Iterator<Item = usize> {
    proxy.limbs_of(Kind::Wing).chain(proxy.limbs_of(Kind::Arm).filter(move |_| category == "avian"))
}
