//! What a sentence asks of an object: whether its base moves, which parts work, and how.

use glam::DVec3;
use rigline_anim::{
    anatomy::words,
    mechanism::{Course, Hint, Kind, Mechanism, Nature, Part, Setting, is_object_noun},
};
use rigline_scene::Scene;

use crate::take::sentence::Phrase;

const MOVING: &str = "hop jump leap bounce walk stroll march waddle crawl dance hover float swim fall topple tumble \
    somersault die flee chase";
const DRIVING: &str = "drive ride travel taxi";
const OPENING: &str = "open unlock unfold";
const CLOSING: &str = "close shut fold grip clamp";
/// These work a lid or a lever, but would mean something else to an arm.
const PULLING: &str = "lift raise pull press push tip extend deploy draw load aim on";
const RELEASING: &str = "lower release drop retract slam off";
const SWINGING: &str = "swing flap toggle pump launch throw bite chomp attack snap click creak work slide";
const SPINNING: &str =
    "spin turn rotate revolve whirl twirl roll run work grind wind tick weave pump blow fly hover idle loop";
const SCANNING: &str = "scan sweep pan swivel search survey patrol track look turn rotate";
const REACHING: &str = "reach extend stretch point";
const FETCHING: &str = "pick grab fetch poke";
const QUICK: &str = "fast quickly rapidly wildly suddenly slam snap burst";
const QUIET: &str = "idle still rest wait stand sleep stay gentle gently slight slightly";
/// Which way each word sends a reach, with Z ahead.
const WAYS: [(&str, DVec3); 5] = [
    ("up upward high overhead", DVec3::new(0.0, 2.0, 0.0)),
    ("down downward low ground floor pick", DVec3::new(0.0, -0.55, 0.0)),
    ("left", DVec3::new(2.0, 0.0, 0.0)),
    ("right", DVec3::new(-2.0, 0.0, 0.0)),
    ("backward behind", DVec3::new(0.1, 0.0, -2.0)),
];
/// How far a swivel scans to either side, in radians.
const SCAN: f64 = 1.0;
/// The least and the most mean speed of an axle, in turns a second.
const SPEEDS: [f64; 2] = [0.25, 1.0];

#[derive(Clone, Copy, PartialEq)]
pub enum Base {
    Fixed,
    /// It stays level on the floor, as a vehicle does.
    Level,
    Free,
}

pub enum Task {
    /// The parts go between two settings.
    Stroke { from: Setting, to: Setting, course: Course },
    /// Each part rotates by its axis here for each radian of a flywheel.
    Spin { axes: Setting, speeds: [f64; 2] },
    /// Every part does as the model's joint does, as far as it can.
    Follow { is_quiet: bool },
}

/// A rig that does not show what it is, is what the sentence calls it.
pub fn is_object(nature: Nature, prompt: &str) -> bool {
    let phrase = Phrase::whole(prompt);
    let has_article = ["a", "an", "the"].contains(&words(prompt).first().map_or("", String::as_str));
    // An object may have words before it, as in "an old wooden door", but no verb.
    let before_verb = phrase.words.iter().take(4).take_while(|word| !word.ends_with('s')).count();
    let subject = &phrase.words[..phrase.words.len().min(if has_article { before_verb.max(1) } else { 1 })];
    let is_arm = phrase.words.windows(2).take(2).any(|pair| pair[0].starts_with("robot") && pair[1] == "arm");
    let is_named = is_arm || subject.iter().any(|word| is_object_noun(word));
    match nature {
        Nature::Creature => false,
        // A crane may be a bird and a machine a robot, and what walks has legs.
        Nature::Lifelike => has_article && is_named && !phrase.has("crane machine walk run march step crawl flap"),
        Nature::Unknown => {
            is_named && phrase.words.len() > 1
                || phrase.has("open shut") && !phrase.has("mouth jaw eye beak wing fin arm hand")
        }
        Nature::Object => true,
    }
}

impl Base {
    pub fn of(mechanism: &Mechanism, phrase: &Phrase) -> Self {
        let any = |test: fn(&Part) -> bool| mechanism.parts.iter().any(test);
        let has_axle = any(|part| part.kind == Kind::Axle);
        // An engine runs, a flag flies and a lid falls shut where they are.
        let runs = phrase.has("run") && !has_axle && !any(Part::opens);
        let flies = phrase.has("fly") && !phrase.has("flag banner");
        let turns_round = phrase.find("turn").is_some_and(|at| phrase.find("around") == Some(at + 1));
        let turns_round = turns_round && !any(Part::is_swivel);
        match () {
            () if phrase.has("open shut close") && !phrase.has("hop jump walk") => Self::Fixed,
            () if phrase.has(MOVING) || runs || flies => Self::Free,
            () if phrase.has(DRIVING) || phrase.has("roll") && has_axle || turns_round => Self::Level,
            () => Self::Fixed,
        }
    }
}

impl Task {
    pub fn of(scene: &Scene, mechanism: &Mechanism, phrase: &Phrase, base: Base) -> Self {
        let reader = Reader { scene, mechanism, phrase };
        let follow = Self::Follow { is_quiet: phrase.has(QUIET) || base != Base::Fixed };
        match base {
            Base::Fixed => reader
                .opening(OPENING, CLOSING)
                .or_else(|| reader.spinning(phrase.has(SPINNING)))
                .or_else(|| reader.reaching())
                .or_else(|| reader.scanning())
                .or_else(|| reader.working())
                .or_else(|| {
                    reader.spinning(!phrase.has(QUIET) && mechanism.parts.iter().all(|p| p.kind == Kind::Axle))
                }),
            Base::Level => reader.spinning(true),
            Base::Free => reader.opening(OPENING, CLOSING).or_else(|| reader.spinning(phrase.has("fly hover"))),
        }
        .unwrap_or(follow)
    }

    /// Whether doing this leaves `other` undone.
    pub fn leaves_out(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Stroke { from, to, .. }, Self::Stroke { from: its_from, to: its_to, .. }) => {
                (0..from.len()).any(|part| from[part] == to[part] && its_from[part] != its_to[part])
            }
            (_, Self::Follow { .. }) | (Self::Spin { .. }, Self::Spin { .. }) => false,
            _ => true,
        }
    }
}

struct Reader<'a> {
    scene: &'a Scene,
    mechanism: &'a Mechanism,
    phrase: &'a Phrase,
}

impl Reader<'_> {
    /// Of the parts that pass a test, those that the sentence names best, or else those that pass the second.
    fn choose(&self, test: impl Fn(&Part) -> bool, is_likely: impl Fn(&Part) -> bool) -> Option<Vec<bool>> {
        let merit = |part: &Part| {
            let name = words(&self.scene.nodes[self.mechanism.anatomy.points[part.point].node].name);
            test(part).then(|| (name.iter().filter(|word| self.phrase.has(word)).count(), is_likely(part)))
        };
        let merits: Vec<_> = self.mechanism.parts.iter().map(merit).collect();
        let best = merits.iter().flatten().max()?;
        Some(merits.iter().map(|merit| merit.as_ref() == Some(best)).collect())
    }

    /// The chosen parts at some value, and the others at rest.
    fn setting(&self, chosen: &[bool], value: impl Fn(&Part) -> f64) -> Setting {
        let parts = self.mechanism.parts.iter().zip(chosen);
        parts.map(|(part, &is_chosen)| if is_chosen { part.axis * value(part) } else { DVec3::ZERO }).collect()
    }

    fn one_way(&self) -> Course {
        if self.phrase.has(QUICK) { Course::Dash } else { Course::Across }
    }

    fn stroke(&self, closes_first: bool, course: Course) -> Option<Task> {
        let is_door = |part: &Part| matches!(part.hint, Some(Hint::Lid | Hint::Door | Hint::Claw));
        let chosen = self.choose(Part::opens, is_door)?;
        let [closed, open] = [0, 1].map(|end| self.setting(&chosen, |part| part.range[end]));
        let (from, to) = if closes_first { (open, closed) } else { (closed, open) };
        Some(Task::Stroke { from, to, course })
    }

    fn opening(&self, opening: &str, closing: &str) -> Option<Task> {
        match (self.phrase.find(opening), self.phrase.find(closing)) {
            (None, None) => None,
            (Some(opens), Some(closes)) => self.stroke(closes < opens, Course::OutAndBack),
            (opens, _) => self.stroke(opens.is_none(), self.one_way()),
        }
    }

    /// Of an object that is only lids, levers and wheels.
    fn working(&self) -> Option<Task> {
        let is_simple = self.mechanism.parts.iter().all(|part| part.opens() || part.kind == Kind::Axle);
        let swung = || self.stroke(false, Course::OutAndBack).filter(|_| self.phrase.has(SWINGING));
        // "Switches on" pulls a lever, and "swings on its hinges" does not.
        let is_switch = self.phrase.has("switch turn flip flick");
        let pulling = if is_switch { PULLING } else { PULLING.trim_end_matches(" on") };
        self.opening(pulling, RELEASING).or_else(swung).filter(|_| is_simple)
    }

    fn spinning(&self, is_asked: bool) -> Option<Task> {
        let chosen = self.choose(|part| part.kind == Kind::Axle && is_asked, |_| true)?;
        let has = |listed: &str| self.phrase.has(listed);
        // As seen from the front, from above or from the right.
        let anticlockwise = |part: &Part| part.axis.dot(DVec3::new(-0.5, 1.0, 1.0)).signum();
        let way = |part: &Part| match () {
            () if has("counterclockwise") => anticlockwise(part),
            () if has("clockwise") => -anticlockwise(part),
            () if has("backward reverse") => -1.0,
            () => 1.0,
        };
        let pace = match () {
            () if has("slow slowly lazily gently") => [0.4, 0.2],
            () if has(QUICK) => [4.0, 2.0],
            () => [1.0; 2],
        };
        Some(Task::Spin { axes: self.setting(&chosen, way), speeds: [0, 1].map(|end| SPEEDS[end] * pace[end]) })
    }

    fn reaching(&self) -> Option<Task> {
        let returns = self.phrase.has(FETCHING) || self.phrase.has("return retract withdraw back");
        let way = WAYS.iter().filter(|(listed, _)| self.phrase.has(listed)).map(|(_, way)| way).sum::<DVec3>();
        let is_asked = self.phrase.has(REACHING) || self.phrase.has(FETCHING);
        let to = is_asked.then(|| self.mechanism.reach(DVec3::new(0.0, 0.4, 1.0) + way))??;
        let course = if returns { Course::OutAndBack } else { self.one_way() };
        Some(Task::Stroke { from: self.mechanism.at_rest(), to, course })
    }

    /// A swivel sweeps, or turns to the one side that is named.
    fn scanning(&self) -> Option<Task> {
        let chosen = self.choose(|part| part.is_swivel() && self.phrase.has(SCANNING), |_| true)?;
        let turned = |way: f64| self.setting(&chosen, |part| part.limit(DVec3::Y * way * SCAN).dot(part.axis));
        Some(match (self.phrase.has("left"), self.phrase.has("right")) {
            (true, false) => Task::Stroke { from: turned(0.0), to: turned(1.0), course: Course::Across },
            (false, true) => Task::Stroke { from: turned(0.0), to: turned(-1.0), course: Course::Across },
            _ => Task::Stroke { from: turned(-1.0), to: turned(1.0), course: Course::Sweep },
        })
    }
}
