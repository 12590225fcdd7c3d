//! Names with places for an asset's folder, its name and a clip's.

use std::path::Path;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, de};

use crate::asset::FileType;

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
