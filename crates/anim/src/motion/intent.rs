//! What a clip is meant to be, which its motion alone cannot say.

use rigline_scene::Clip;
use serde_json::Value;

use crate::anatomy::words;

/// Words for motion in which the ground does not bear the body.
const AIRBORNE: &str = "air airborne midair climb climbs climbing dive dives diving drive drives driving fall falls \
    falling flap flaps flapping flight float floats floating fly flies flying glide glides gliding hang hangs hanging \
    hover hovers hovering jump jumps jumping ladder leap leaps leaping ride rides riding sit sits sitting soar soars \
    soaring swim swims swimming tread treads treading underwater water";
const SLIDING: &str = "dash dashes dashing dodge dodges dodging skate skates skating skid slide slides sliding";
const POSE: &str = "apose bind pose poses reference rest static still tpose";

/// What a clip is meant to be: its properties state it, and else the whole words of its name hint at it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Intent {
    /// It ends as it starts. That only adds a check, so a hint is enough.
    pub is_loop: bool,
    /// The ground does not bear the body.
    pub airborne: Claim,
    /// Its feet slide.
    pub sliding: Claim,
    /// It holds still.
    pub pose: Claim,
    /// It is only a difference, to be added to another clip.
    pub is_additive: bool,
    /// The model that made it doubts that it shows its prompt.
    pub is_off_prompt: bool,
}

/// How firmly a clip says something of itself.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Claim {
    None,
    /// By its name.
    Hinted,
    /// By a property.
    Stated,
}

impl Intent {
    pub fn of(clip: &Clip) -> Self {
        let words = words(&clip.name);
        let mentions = |list: &str| list.split(' ').any(|listed| words.iter().any(|word| word == listed));
        let claim = |property: &str, is_hinted: bool| match stated(clip, property) {
            Some(true) => Claim::Stated,
            None if is_hinted => Claim::Hinted,
            _ => Claim::None,
        };
        Self {
            is_loop: claim("loop", words.last().is_some_and(|word| word == "loop")) != Claim::None,
            airborne: claim("airborne", mentions(AIRBORNE)),
            sliding: claim("sliding", mentions(SLIDING)),
            pose: claim("pose", mentions(POSE)),
            is_additive: stated(clip, "additive") == Some(true),
            is_off_prompt: stated(clip, "off_prompt") == Some(true),
        }
    }
}

impl Claim {
    /// A property is believed, and a name only if the motion bears it out.
    pub fn holds_if(self, is_borne_out: impl FnOnce() -> bool) -> bool {
        self == Self::Stated || self == Self::Hinted && is_borne_out()
    }
}

/// A property of the clip, or one that is true in a group of them, such as the record of a generated clip.
fn stated(clip: &Clip, property: &str) -> Option<bool> {
    let in_group = || clip.properties.values().any(|group| group.get(property) == Some(&Value::Bool(true)));
    clip.properties.get(property).and_then(Value::as_bool).or_else(|| in_group().then_some(true))
}
