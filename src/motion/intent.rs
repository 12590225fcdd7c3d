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

/// It is named like `walk_loop`, or has a `loop` property that is true, on its own or in a group.
pub fn is_loop(clip: &Clip) -> bool {
    let groups = clip.properties.values().filter_map(|group| group.get("loop"));
    words(&clip.name).last().is_some_and(|word| word == "loop")
        || clip.properties.get("loop").into_iter().chain(groups).any(|mark| *mark == Value::Bool(true))
}

pub fn is_named_off_the_ground(clip: &Clip) -> bool {
    words(&clip.name).iter().any(|word| OFF_THE_GROUND.iter().any(|stem| word.starts_with(stem)))
}

/// Eyes dart and blink within a frame.
pub fn is_named_an_eye(joint: &str) -> bool {
    words(joint).iter().any(|word| ["blink", "eye", "lid", "pupil"].iter().any(|stem| word.starts_with(stem)))
}

pub fn is_named_a_pose(clip: &Clip) -> bool {
    words(&clip.name).iter().any(|word| POSES.contains(&word.as_str()))
}
