//! What names and properties say that motion cannot.

use rigline_scene::Clip;
use serde_json::Value;

use crate::anatomy::words;

/// Beginnings of words for motion that the ground does not bear.
const OFF_THE_GROUND: &[&str] = &[
    "air", "climb", "dash", "dodg", "dive", "diving", "drive", "driving", "fall", "flap", "flight", "float", "fly",
    "glid", "hang", "hover", "jump", "ladder", "leap", "ride", "riding", "sit", "skat", "slid", "soar", "swim",
    "tread", "water",
];
const POSES: &[&str] = &["apose", "bind", "pose", "poses", "reference", "rest", "static", "still", "tpose"];

/// What a clip is meant to be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Intent {
    /// It is meant to end as it starts.
    pub is_loop: bool,
    /// The ground is not meant to bear the body.
    pub is_airborne: bool,
    /// It is meant to hold still.
    pub is_pose: bool,
}

impl Intent {
    /// From the clip's properties `loop` and `airborne`, on their own or in a group, and from its name.
    pub fn of(clip: &Clip) -> Self {
        let is_stated = |name: &str| {
            let groups = clip.properties.values().filter_map(|group| group.get(name));
            clip.properties.get(name).into_iter().chain(groups).any(|value| *value == Value::Bool(true))
        };
        let words = words(&clip.name);
        let is_named_airborne = words.iter().any(|word| OFF_THE_GROUND.iter().any(|stem| word.starts_with(stem)));
        Self {
            is_loop: is_stated("loop") || words.last().is_some_and(|word| word == "loop"),
            is_airborne: is_stated("airborne") || is_named_airborne,
            is_pose: words.iter().any(|word| POSES.contains(&word.as_str())),
        }
    }
}

/// Eyes dart and blink within a frame.
pub fn is_named_an_eye(joint: &str) -> bool {
    words(joint).iter().any(|word| ["blink", "eye", "lid", "pupil"].iter().any(|stem| word.starts_with(stem)))
}
