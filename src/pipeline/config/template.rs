//! Names with places for an asset's folder, its name and a clip's.

use std::{fmt, path::Path};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::asset::{FileType, slashed};

const FIELDS: [&str; 3] = ["folder", "asset", "clip"];

#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
#[schemars(inline)]
pub struct Template(String);

impl TryFrom<String> for Template {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        let is_field = |rest: &&str| rest.split_once('}').is_some_and(|(name, _)| FIELDS.contains(&name));
        match text.split('{').skip(1).find(|rest| !is_field(rest)) {
            Some(rest) => {
                let written = rest.split_inclusive('}').next().unwrap_or_default();
                Err(format!("`{{{written}` is not one of {{folder}}, {{asset}} and {{clip}}"))
            }
            None => Ok(Self(text.replace('\\', "/"))),
        }
    }
}

impl Template {
    /// Braces in the values stay text.
    pub fn fill(&self, folder: &str, asset: &str, clip: &str) -> String {
        let mut parts = self.0.split('{');
        let mut text = parts.next().unwrap_or_default().to_owned();
        for (name, rest) in parts.filter_map(|part| part.split_once('}')) {
            text += FIELDS.iter().position(|field| *field == name).map_or("", |index| [folder, asset, clip][index]);
            // An asset at the top of the tree has no folder.
            text += if text.ends_with('/') { rest.trim_start_matches('/') } else { rest };
        }
        text
    }

    /// The paths that an asset's exports can have, whatever its clips.
    pub fn places(&self, folder: &str, asset: &str) -> Places {
        Places(slashed(Path::new(&self.fill(folder, asset, "\0"))).split('\0').map(String::from).collect())
    }

    /// Whether some asset and clip would get this path.
    pub fn fits(&self, path: &str) -> bool {
        let pattern = regex::escape(&slashed(Path::new(&self.0))).replace(r"\{folder\}/", "(.*/)?");
        let fields = [(r"\{folder\}", ".*"), (r"\{asset\}", "[^/]+"), (r"\{clip\}", "[^/]+")];
        let pattern = fields.iter().fold(pattern, |pattern, (field, any)| pattern.replace(field, any));
        Regex::new(&format!("^{pattern}$")).is_ok_and(|pattern| pattern.is_match(path))
    }

    /// With a file for each clip, named as `--split-clips` names them.
    pub fn split_by_clip(self) -> Self {
        match self.0.rsplit_once('.') {
            Some((stem, extension)) if !self.has_clip() => Self(format!("{stem}@{{clip}}.{extension}")),
            _ => self,
        }
    }

    pub fn has_clip(&self) -> bool {
        self.0.contains("{clip}")
    }

    /// The folder that every name lies in.
    pub fn folder(&self) -> &str {
        let fixed = self.0.split('{').next().unwrap_or_default();
        fixed.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    pub fn file_type(&self) -> Option<FileType> {
        FileType::of_path(Path::new(&self.0))
    }
}

impl fmt::Display for Template {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// A path in parts, with a clip's name between each two.
pub struct Places(Vec<String>);

impl Places {
    /// How every such path starts.
    pub fn start(&self) -> &str {
        self.0.first().map_or("", String::as_str)
    }

    pub fn has(&self, path: &str) -> bool {
        match &self.0[..] {
            [first, .., last] => path.strip_prefix(first).is_some_and(|rest| rest.ends_with(last)),
            _ => path == self.start(),
        }
    }
}

pub fn of_export<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Template, D::Error> {
    let template = Template::deserialize(deserializer)?;
    if let Err(error) = FileType::of_output(Path::new(&template.0)) {
        Err(de::Error::custom(format!("{}: {}", error.cause, error.remedy)))
    } else if matches!(template.folder(), "" | ".") {
        Err(de::Error::custom("exports need a folder of their own, as in out/{asset}.glb"))
    } else {
        Ok(template)
    }
}
