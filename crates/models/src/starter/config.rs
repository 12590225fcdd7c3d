//! `config.json` of a starter model's folder.

use rigline_base::error::{Error, Result};
use rigline_nn::version::refuse_newer;
use serde::{Deserialize, Serialize, de::DeserializeOwned};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// Of the folder's layout, and of the features that the network was trained on.
    pub version: u32,
    pub name: String,
    /// The terms on which the model, and so what it makes, may be used.
    pub licence: String,
    pub network: Sizes,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    pub width: usize,
    pub layers: usize,
    /// Parts that are switched off, to measure what they add.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub without: Vec<Part>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Part {
    GraphBias,
    /// Only a model of version 1 has it.
    SpecRope,
    SkeletonConditioner,
}

impl Config {
    pub const VERSION: u32 = 2;

    /// That of the model in the binary.
    pub fn embedded() -> Result<Self> {
        super::Files::embedded().config.parse(Self::parse)
    }

    /// A config of any version has these fields.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let config: Self = parse_json(bytes)?;
        config.network.check()?;
        Ok(config)
    }
}

impl Sizes {
    /// The width of the narrowest attention head.
    pub const HEAD: usize = 32;

    pub fn check(&self) -> Result<()> {
        if (Self::HEAD..=2048).contains(&self.width)
            && self.width.is_multiple_of(Self::HEAD)
            && (1..=64).contains(&self.layers)
        {
            return Ok(());
        }
        let cause = format!("a network cannot be {} wide with {} layers", self.width, self.layers);
        Err(Error::usage(cause, "give it a width that is a multiple of 32 up to 2048, and 1 to 64 layers"))
    }
}

/// One of a model's JSON files.
pub fn parse_json<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let foreign = |error: serde_json::Error| {
        Error::new(format!("this is not a starter model's file: {error}"), "name a folder that `rigline train` wrote")
    };
    let value: serde_json::Value = serde_json::from_str(&rigline_scene::decode_text(bytes)?).map_err(foreign)?;
    refuse_newer(value["version"].as_u64(), Config::VERSION)?;
    serde_json::from_value(value).map_err(foreign)
}
