//! An entry of `exports`.

use std::{fmt, sync::LazyLock};

use schemars::{JsonSchema, Schema};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};

use super::{Globs, Template, template};
use crate::export::ExportOptions;

#[derive(Debug, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Target {
    /// Such as out/{folder}/{asset}.glb. The extension names the format. With {clip}, each clip gets its own file.
    pub path: Template,
    /// The assets to write. Without it, all that have a job.
    #[schemars(default)]
    pub assets: Globs,
    #[schemars(flatten)]
    pub options: ExportOptions,
    /// Where the asset goes without its clips, for an engine that takes those apart.
    #[schemars(skip)]
    pub mesh_path: Option<Template>,
}

// serde's own `flatten` would lose the line and column of a fault, and pass over a misspelt key.
impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(TargetVisitor)
    }
}

struct TargetVisitor;

impl<'de> Visitor<'de> for TargetVisitor {
    type Value = Target;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an export with a `path`")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Target, A::Error> {
        let mut keys = Keys { map, path: None, assets: Globs::default() };
        let mut options = ExportOptions::deserialize(MapAccessDeserializer::new(&mut keys))?;
        let path = keys.path.ok_or_else(|| de::Error::missing_field("path"))?;
        // The plan must know each file by its path, so it does the splitting.
        let mesh_path = options.has_mesh_file().then(|| path.clone());
        let path = if options.splits() { path.split_by_clip() } else { path };
        options.split_clips = false;
        Ok(Target { path, assets: keys.assets, options, mesh_path })
    }
}

/// Takes a target's own keys out of its entry, and passes on those of the options.
struct Keys<A> {
    map: A,
    path: Option<Template>,
    assets: Globs,
}

#[derive(Deserialize)]
struct ExportPath(#[serde(deserialize_with = "template::of_export")] Template);

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Keys<A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        static SCHEMA: LazyLock<Schema> = LazyLock::new(|| schemars::schema_for!(Target));
        static KNOWN: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let properties = SCHEMA.get("properties").and_then(|properties| properties.as_object());
            properties.into_iter().flatten().map(|(key, _)| key.as_str()).collect()
        });
        while let Some(key) = self.map.next_key::<String>()? {
            match key.as_str() {
                "path" => self.path = Some(self.map.next_value::<ExportPath>()?.0),
                "assets" => self.assets = self.map.next_value()?,
                option if KNOWN.contains(&option) => return seed.deserialize(key.into_deserializer()).map(Some),
                unknown => return Err(de::Error::unknown_field(unknown, &KNOWN)),
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
