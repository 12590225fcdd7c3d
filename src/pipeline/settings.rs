//! All that shapes a slot's clip, beside its prompt or source clip. An approval holds while these stay as they were.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::Path,
};

use rigline_anim::{anatomy::Facing, edit::Edits, motion::Repair};
use rigline_base::yaml;
use rigline_models::GenerateOptions;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::Digest;
use crate::asset;

/// The options that an approval outlives. The first two are compared as its source, and the others only decide which
/// takes are on offer.
const NOT_SETTINGS: [&str; 4] = ["prompt", "keep", "seed", "model"];

/// The entries of an anatomy file. A list or a mapping is there by its digest.
pub type AnatomyEntries = BTreeMap<String, Value>;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ClipSettings {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub generate: Option<GenerateOptions>,
    #[serde(skip_serializing_if = "Edits::is_empty")]
    pub edit: Edits,
    /// Of the motion of the other clips that the edits name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit_sources: Option<Digest>,
    pub repairs: Vec<Repair>,
    /// Of the joint map's entries.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub map: Option<Digest>,
    /// Of the file that gives the source's rest pose.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_rest: Option<Digest>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub keep_t_pose: bool,
    /// `None` if the clip does not depend on it, or if its file cannot be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub anatomy: Option<AnatomyEntries>,
    /// The same for the asset that the clip is retargeted from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source_anatomy: Option<AnatomyEntries>,
}

impl ClipSettings {
    /// Names each setting that differs, as in "`seconds` changed from 2 to 6".
    pub fn changes_since(&self, then: &Self) -> Option<String> {
        if self == then {
            return None;
        }
        let (before, now) = (then.by_name(self), self.by_name(then));
        let names: BTreeSet<&String> = before.keys().chain(now.keys()).collect();
        let changes = names.into_iter().filter(|name| before.get(*name) != now.get(*name));
        let changes: Vec<String> = changes.map(|name| describe(name, before.get(name), now.get(name))).collect();
        (!changes.is_empty()).then(|| changes.join(", and "))
    }

    /// The settings that are set. An anatomy file counts only if `other` knows of it too.
    fn by_name(&self, other: &Self) -> BTreeMap<String, Value> {
        let mut all = BTreeMap::from([("`repairs`".into(), json!(self.repairs)), ("`map`".into(), json!(self.map))]);
        all.insert("`source_rest`".into(), json!(self.source_rest));
        all.insert("`keep_t_pose`".into(), json!(self.keep_t_pose));
        let label = |key: &str| if key == "forward" { "facing (`forward`)".into() } else { format!("`{key}`") };
        for (key, value) in self.anatomy.iter().filter(|_| other.anatomy.is_some()).flatten() {
            all.insert(format!("the {}", label(key)), value.clone());
        }
        for (key, value) in self.source_anatomy.iter().filter(|_| other.source_anatomy.is_some()).flatten() {
            all.insert(format!("the source's {}", label(key)), value.clone());
        }
        all.extend(json!(self.edit).as_object().into_iter().flatten().map(|(key, value)| (label(key), value.clone())));
        all.insert(
            "a clip that its edit uses".into(),
            json!(self.edit_sources.filter(|_| other.edit_sources.is_some())),
        );
        let options = json!(self.generate);
        for (key, value) in
            options.as_object().into_iter().flatten().filter(|(key, _)| !NOT_SETTINGS.contains(&&***key))
        {
            // The option beats the anatomy file's entry.
            all.insert(if key == "forward" { format!("the {}", label(key)) } else { label(key) }, value.clone());
        }
        all.retain(|_, value| !matches!(value, Value::Null | Value::Bool(false)) && *value != json!([]));
        all
    }
}

/// What the anatomy file beside an asset says, however it is laid out. `None` if it cannot be read.
pub fn anatomy_entries(asset: &Path) -> Option<AnatomyEntries> {
    let file = asset::anatomy_file(asset);
    if !file.exists() {
        return Some(AnatomyEntries::new());
    }
    let mut entries: AnatomyEntries = serde_saphyr::from_str(&yaml::read(&file).ok()?).ok()?;
    entries.retain(|key, value| key != "version" && *value != json!({}));
    for (key, value) in &mut entries {
        *value = match &*value {
            Value::String(_) if key == "forward" => json!(Facing::deserialize(&*value).ok()?),
            Value::Number(number) => json!(number.as_f64()),
            Value::Array(_) | Value::Object(_) => json!(Digest::of_settings(value)),
            plain => plain.clone(),
        };
    }
    Some(entries)
}

fn describe(name: &str, before: Option<&Value>, now: Option<&Value>) -> String {
    let unset = match before.or(now) {
        Some(Value::String(text)) if Digest::parse(text).is_some() => return format!("{name} changed"),
        Some(Value::Bool(_)) => "false",
        Some(Value::Array(_)) => "none",
        _ => "the default",
    };
    let [before, now] = [before, now].map(|value| value.map_or(unset.to_owned(), in_words));
    format!("{name} changed from {before} to {now}")
}

fn in_words(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) => number.as_f64().unwrap_or_default().to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(in_words).collect::<Vec<_>>().join(", ")),
        other => other.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_facing_is_the_same_from_the_options_and_from_the_anatomy_file() {
        let settings = |forward, anatomy: Value| ClipSettings {
            generate: Some(GenerateOptions { forward, ..GenerateOptions::default() }),
            anatomy: serde_json::from_value(anatomy).unwrap(),
            ..ClipSettings::default()
        };
        let (by_option, by_file) =
            (settings(Some(Facing::MinusZ), json!({})), settings(None, json!({"forward": "-z"})));
        assert_eq!(by_option.changes_since(&by_file), None);
        let change = by_file.changes_since(&settings(None, json!({})));
        assert_eq!(change.as_deref(), Some("the facing (`forward`) changed from the default to -z"));
        assert_eq!(settings(None, Value::Null).changes_since(&by_file), None, "an unreadable file tells nothing");
    }
}
