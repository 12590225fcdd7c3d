//! `config.json` of the model's folder.

use serde::{Deserialize, Serialize};

use super::prompt::Manner;
use crate::starter::Sizes;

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
    pub manners: Vec<Manner>,
}

/// The manners that the network learns. It learns every action to the right, and the left is its mirror image.
const LEARNT: [Manner; 6] = [Manner::Slow, Manner::Fast, Manner::Backward, Manner::Sideways, Manner::High, Manner::Low];
/// Of the table of embeddings: the plain form, the variants and each manner.
const ROWS_AN_ACTION: usize = 2 + LEARNT.len();

impl Config {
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
        manners.map(|index| first + 2 + index).chain([first]).collect()
    }
}
