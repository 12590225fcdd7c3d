//! What a shipped file should not tell of how it was made.

use rigline_base::error::Result;
use rigline_scene::{Notes, Scene};
use serde_json::Value;

/// What stays of a generated clip's record: which take of which model it is, on what terms, and what the checks go by.
const PUBLIC: [&str; 7] = ["version", "seed", "model", "model_hash", "licence", "loop", "airborne"];

/// Without the prompts of generated clips, or the folders on the artist's machine in which textures were not found.
pub fn without_private_data(scene: Scene) -> Result<Scene> {
    let mut raw = scene.into_raw();
    for record in raw.clips.iter_mut().filter_map(|clip| clip.properties.get_mut("rigline")) {
        if let Value::Object(fields) = record {
            fields.retain(|field, _| PUBLIC.contains(&field.as_str()));
        }
    }
    let is_absolute = |path: &str| path.starts_with(['/', '\\']) || path.get(1..2) == Some(":");
    for image in raw.images.iter_mut().filter(|image| image.path.as_deref().is_some_and(is_absolute)) {
        image.path = image.file_name().map(String::from);
    }
    Ok(Scene::new(raw, &mut Notes::default())?)
}
