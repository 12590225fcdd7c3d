//! Extensions that refer to clips by number, after clips have been removed or reordered.

use std::collections::{BTreeSet, HashMap};

use rigline_scene::Notes;
use serde_json::Value;

use super::Writer;
use crate::{
    extensions,
    json::{Object, peek, walk},
    kept,
};

/// The keys under which extensions keep a clip's index, or a list of them.
const CLIP_KEYS: [&str; 5] = ["animation", "animations", "animationIndex", "activeClipIndex", "activeClipIndices"];
const POINTER: &str = "/animations/";

/// For each clip of the source, its index in the export. A clip that replaced one of its name takes that one's place.
pub fn new_places(writer: &Writer) -> Vec<Option<usize>> {
    let (mut by_index, mut by_name) = (HashMap::new(), HashMap::new());
    for (place, clip) in writer.scene.clips.iter().enumerate().rev() {
        match clip.remainder.get::<kept::Clip>().filter(|kept| kept.origin == writer.kept.origin) {
            Some(kept) => by_index.insert(kept.index, place),
            None => by_name.insert(&clip.name, place),
        };
    }
    let place = |(index, name)| by_index.get(&index).or(by_name.get(name)).copied();
    writer.kept.clip_names.iter().enumerate().map(place).collect()
}

/// Gives the extensions in `root` the clips' new `places`. One that needs a clip that is gone is dropped, and its
/// name returned.
pub fn clips_in_extensions(root: &mut Object, places: &[Option<usize>], notes: &mut Notes) -> BTreeSet<String> {
    if places.iter().enumerate().all(|(old, new)| *new == Some(old)) {
        return BTreeSet::new();
    }
    let (mut dropped, mut unknown) = (BTreeSet::new(), BTreeSet::new());
    walk(root, &mut |object| {
        let Some(mut all) = object.get_mut("extensions").map(Value::take) else { return };
        if let Some(all) = all.as_object_mut() {
            all.retain(|name, json| {
                let stays = renumber(json, places).is_some();
                if !stays {
                    dropped.insert(name.clone());
                } else if !extensions::ignores_clips(name) {
                    unknown.insert(name.clone());
                }
                stays
            });
        }
        match all.as_object().is_some_and(Object::is_empty) {
            true => drop(object.shift_remove("extensions")),
            false => object["extensions"] = all,
        }
    });
    for name in &dropped {
        notes.add(format!("the glTF extension {name} is dropped where it refers to a clip that was removed"), "");
    }
    for name in unknown.difference(&dropped) {
        notes.add(format!("clips have new indices, so check any that the glTF extension {name} refers to"), "");
    }
    dropped
}

/// `None` if `json` needs a clip that is gone. The extensions within it get their own turn.
fn renumber(json: &mut Value, places: &[Option<usize>]) -> Option<()> {
    // What was no clip's index in the source stays as it is.
    let place = |old: usize| places.get(old).copied().unwrap_or(Some(old));
    match json {
        Value::Array(items) => items.iter_mut().try_for_each(|item| renumber(item, places))?,
        Value::Object(object) => {
            for (key, value) in object.iter_mut().filter(|(key, _)| !["extensions", "extras"].contains(&key.as_str())) {
                let indices = CLIP_KEYS.contains(&key.as_str()).then_some(&*value);
                if let Some(old) = peek(indices) {
                    *value = place(old)?.into();
                } else if let Some(list) = peek::<Vec<usize>>(indices) {
                    *value = list.into_iter().filter_map(place).collect();
                } else {
                    renumber(value, places)?;
                }
            }
        }
        Value::String(text) => {
            let index = text.strip_prefix(POINTER).and_then(|rest| rest.split('/').next());
            if let Some((digits, old)) = index.and_then(|digits| Some((digits.len(), digits.parse().ok()?))) {
                text.replace_range(POINTER.len()..POINTER.len() + digits, &place(old)?.to_string());
            }
        }
        _ => {}
    }
    Some(())
}
