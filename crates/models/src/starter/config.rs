//! `config.json` of a starter model's folder.

use rigline_base::error::{Error, Result};
use rigline_nn::version::refuse_newer;
use serde::{Deserialize, Serialize};

use crate::prompt::Manner;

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
    SpecRope,
    SkeletonConditioner,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Action {
    pub name: String,
    /// For a loop, of which the network makes one turn, what sets its rhythm. Any other action has a start and an end.
    pub cycle: Option<Beat>,
    pub traits: Vec<Trait>,
    /// Those that it can be asked for.
    pub manners: Vec<Manner>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Beat {
    Steps,
    Wings,
    Tail,
    Breath,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Trait {
    /// The body does not stand on the floor.
    Airborne,
    /// It is quick and bold, as a punch is.
    Brisk,
    /// It goes on for as long as it is wanted, as a dance does.
    Lasting,
    /// It is two strides on a curve.
    Turning,
}

/// What the network is asked to make.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Label {
    /// An index into the config's actions. `None` is no prompt.
    pub action: Option<usize>,
    /// An odd way to do it, such as walking with a box. Those teach the network about bodies without blurring the
    /// plain form.
    pub is_variant: bool,
    pub manners: Vec<Manner>,
}

/// The manners that the network learns. It learns every action to the right, and the left is its mirror image.
const LEARNT: [Manner; 6] = [Manner::Slow, Manner::Fast, Manner::Backward, Manner::Sideways, Manner::High, Manner::Low];
/// Of the table of embeddings: the plain form, the variants and each manner.
const ROWS_AN_ACTION: usize = 2 + LEARNT.len();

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
        let value: serde_json::Value = serde_json::from_str(&rigline_scene::decode_text(bytes)?).map_err(foreign)?;
        refuse_newer(value["version"].as_u64(), Self::VERSION)?;
        let config: Self = serde_json::from_value(value).map_err(foreign)?;
        config.network.check()?;
        Ok(config)
    }

    pub fn label_rows(&self) -> usize {
        1 + ROWS_AN_ACTION * self.actions.len()
    }
}

impl Action {
    pub fn is(&self, quality: Trait) -> bool {
        self.traits.contains(&quality)
    }

    /// The feet carry the body along.
    pub fn is_gait(&self) -> bool {
        self.cycle == Some(Beat::Steps) || self.is(Trait::Turning)
    }
}

impl Label {
    pub fn of(action: usize) -> Self {
        Self { action: Some(action), ..Self::default() }
    }

    /// Its embedding is the sum of these rows of the table.
    pub fn rows(&self) -> Vec<usize> {
        let Some(first) = self.action.map(|action| 1 + ROWS_AN_ACTION * action) else { return vec![0] };
        let manners = (0..LEARNT.len()).filter(|&index| self.manners.contains(&LEARNT[index]));
        manners.map(|index| first + 2 + index).chain([first + usize::from(self.is_variant)]).collect()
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
