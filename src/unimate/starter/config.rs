//! `config.json` of a starter model's folder.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Config {
    /// Of the folder's layout, and of the features that the network was trained on.
    pub version: u32,
    pub name: String,
    /// The terms on which the model, and so what it makes, may be used.
    pub licence: String,
    pub network: Sizes,
    pub actions: Vec<Action>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sizes {
    pub width: usize,
    pub layers: usize,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    /// The network makes one turn of a loop, not a motion with a start and an end.
    pub is_cycle: bool,
    /// The body does not stand on the floor.
    pub is_airborne: bool,
}

impl Config {
    pub const VERSION: u32 = 1;

    /// That of the model in the binary.
    pub fn embedded() -> Result<Self> {
        super::folder::Files::embedded().config.parse(Self::parse)
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let foreign = |error: serde_json::Error| {
            Error::new(
                format!("this is not a starter model's config: {error}"),
                "name a folder that `rigline train` wrote",
            )
        };
        let value: serde_json::Value = serde_json::from_str(&rigline_scene::decode_text(bytes)).map_err(foreign)?;
        if let Some(version) = value["version"].as_u64().filter(|&version| version > Self::VERSION.into()) {
            return Err(Error::new(format!("the model has format version {version}"), "use a newer rigline"));
        }
        let config: Self = serde_json::from_value(value).map_err(foreign)?;
        config.network.check()?;
        Ok(config)
    }

    /// Label 0 is no prompt. Then each action has two: its plain form, and its variants, such as walking backward,
    /// which teach the network about bodies without blurring the plain form.
    pub fn label(action: usize, is_variant: bool) -> u32 {
        1 + 2 * action as u32 + u32::from(is_variant)
    }

    pub fn label_count(&self) -> usize {
        1 + 2 * self.actions.len()
    }
}

impl Sizes {
    /// The width of an attention head.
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
