//! A document's copyright notice and the name of its scene. They are custom properties of a scene, so that they reach
//! other formats and come back from them.

use rigline_scene::{Properties, Scene};
use serde_json::Value;

use crate::{
    json::{Object, peek},
    kept,
};

pub const COPYRIGHT: &str = "copyright";
pub const SCENE_NAME: &str = "scene_name";

/// What exporters call a scene that nobody has named.
const STOCK_NAMES: [&str; 7] =
    ["Scene", "Root Scene", "AuxScene", "OSG_Scene", "Sketchfab_Scene", "defaultScene", "Default Scene"];

/// Adds both to `properties` unless their names are taken, and returns the names of those that it added.
pub fn lift(root: &Object, properties: &mut Properties) -> Vec<&'static str> {
    let scene = root.get("scenes").and_then(|scenes| scenes.get(peek::<usize>(root.get("scene")).unwrap_or(0)));
    let is_chosen = |name: &&str| !STOCK_NAMES.iter().any(|stock| stock.eq_ignore_ascii_case(name));
    let found = [
        (COPYRIGHT, root.get("asset").and_then(|asset| asset["copyright"].as_str())),
        (SCENE_NAME, scene.and_then(|scene| scene["name"].as_str()).filter(is_chosen)),
    ];
    let lift = |(key, text): (&'static str, Option<&str>)| {
        let text = text.filter(|text| !text.is_empty() && !properties.contains_key(key))?;
        properties.insert(key.to_owned(), text.into());
        Some(key)
    };
    found.into_iter().filter_map(lift).collect()
}

/// The value of one of the two properties, unless it was among the `extras` of a glTF source.
pub fn stated<'a>(scene: &'a Scene, key: &str) -> Option<&'a Value> {
    let was_lifted = scene.remainder.get::<kept::Document>().is_none_or(|kept| kept.lifted.contains(&key));
    scene.properties.get(key).filter(|value| was_lifted && value.is_string() && [COPYRIGHT, SCENE_NAME].contains(&key))
}
