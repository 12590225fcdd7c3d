//! A job's `generate`: its prompts, beside every key of [`GenerateOptions`].
//!
//! Serde's `flatten` would lose each fault's line and its "did you mean", so the options read the mapping themselves,
//! through a filter that sets the job's own keys aside.

use std::{
    collections::{BTreeMap, HashMap},
    fmt,
    path::PathBuf,
    sync::LazyLock,
};

use rigline_base::error::{Error, Result};
use rigline_models::GenerateOptions;
use schemars::{JsonSchema, Schema};
use serde::{
    Deserialize, Deserializer,
    de::{self, DeserializeSeed, IntoDeserializer, MapAccess, Visitor, value::MapAccessDeserializer},
};
use serde_saphyr::{Location, Spanned};

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| schemars::schema_for!(Generate));
static KEYS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    let properties = SCHEMA.get("properties").and_then(|properties| properties.as_object());
    properties.into_iter().flat_map(|properties| properties.keys()).map(String::as_str).collect()
});

/// Makes clips from sentences. The options are those of `rigline generate`, and hold for each prompt.
#[derive(Debug, Default, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct Generate {
    /// Each clip's name, and its sentence.
    #[schemars(default, with = "BTreeMap<String, String>")]
    pub(super) prompts: BTreeMap<String, Spanned<String>>,
    /// A CSV file with a `prompt` column, and perhaps `assets` and a column for any option.
    pub prompts_file: Option<PathBuf>,
    #[schemars(flatten)]
    pub(super) options: GenerateOptions,
    /// Where each option was written.
    #[schemars(skip)]
    pub(super) places: HashMap<String, Location>,
}

impl Generate {
    pub(super) fn check(&self) -> Result<()> {
        let unused_name = (self.options.name.is_some() && self.options.prompt.is_empty())
            .then(|| ("name", Error::usage("`name` has no `prompt` to name", "add one, or take the name out")));
        let Some((key, error)) = self.options.fault().or(unused_name) else { return Ok(()) };
        let place = self.places.get(key).map(|at| format!("line {}, column {}: ", at.line(), at.column()));
        Err(Error { cause: place.unwrap_or_default() + &error.cause, ..error })
    }
}

impl<'de> Deserialize<'de> for Generate {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Generate {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("prompts and their options")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, map: A) -> Result<Self, A::Error> {
        let options = GenerateOptions::deserialize(MapAccessDeserializer::new(OptionKeys { map, job: &mut self }))?;
        Ok(Self { options, ..self })
    }
}

/// The entries of a mapping that are options. The others go into `job`.
struct OptionKeys<'a, A> {
    map: A,
    job: &'a mut Generate,
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for OptionKeys<'_, A> {
    type Error = A::Error;

    fn next_key_seed<K: DeserializeSeed<'de>>(&mut self, seed: K) -> Result<Option<K::Value>, A::Error> {
        while let Some(Spanned { value: key, defined, .. }) = self.map.next_key::<Spanned<String>>()? {
            match key.as_str() {
                "prompts" => self.job.prompts = self.map.next_value()?,
                "prompts_file" => self.job.prompts_file = self.map.next_value()?,
                unknown if !KEYS.contains(&unknown) => return Err(de::Error::unknown_field(unknown, &KEYS)),
                _ => {
                    self.job.places.insert(key.clone(), defined);
                    return seed.deserialize(key.into_deserializer()).map(Some);
                }
            }
        }
        Ok(None)
    }

    fn next_value_seed<V: DeserializeSeed<'de>>(&mut self, seed: V) -> Result<V::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
