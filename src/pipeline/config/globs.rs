//! Patterns that choose assets and clips.

use std::{borrow::Cow, fmt};

use globset::{GlobBuilder, GlobSet};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// No patterns match everything.
#[derive(Debug, Clone, Default)]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
}

impl Globs {
    /// A pattern matches at any depth unless it has a `/`, and a folder stands for all that it holds.
    pub fn new(patterns: Vec<String>) -> Result<Self, String> {
        let mut set = GlobSet::builder();
        for pattern in &patterns {
            let spelt = pattern.replace('\\', "/");
            let depth = if spelt.contains('/') { "" } else { "**/" };
            let spelt = spelt.trim_start_matches("./").trim_matches('/');
            // `Walk [old]` is a name as well as a pattern.
            for form in [globset::escape(spelt), spelt.to_owned()] {
                for glob in [format!("{depth}{form}"), format!("{depth}{form}/**")] {
                    let glob = GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build();
                    set.add(glob.map_err(|error| format!("`{pattern}` is not a pattern: {}", error.kind()))?);
                }
            }
        }
        Ok(Self { set: set.build().map_err(|error| error.to_string())?, patterns })
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.set.is_match(name)
    }
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", if self.patterns.is_empty() { "*".into() } else { self.patterns.join("`, `") })
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged, expecting = "write a pattern, or a list of them, in quotes")]
        enum Written {
            One(String),
            Many(Vec<String>),
        }
        let patterns = match Written::deserialize(deserializer)? {
            Written::One(pattern) => vec![pattern],
            Written::Many(patterns) if patterns.is_empty() => return Err(de::Error::custom("the list is empty")),
            Written::Many(patterns) => patterns,
        };
        Self::new(patterns).map_err(de::Error::custom)
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Patterns".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "minItems": 1 })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_match_as_people_expect() {
        let cases = [
            ("*.fbx", "a/b/HERO.FBX", true),
            ("a/*.fbx", "a/b/hero.fbx", false),
            ("a/**/*.fbx", "a/b/hero.fbx", true),
            ("a\\b", "a/b/hero.fbx", true),
            ("b/", "a/b/hero.fbx", false),
            ("./hero.fbx", "a/hero.fbx", false),
            ("Walk [old]", "Walk [old]", true),
            ("hero.fbx", "superhero.fbx", false),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(Globs::new(vec![pattern.into()]).unwrap().matches(name), expected, "{pattern} on {name}");
        }
    }
}
