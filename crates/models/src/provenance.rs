//! What a generated clip records of how it was made.

use rigline_scene::{Clip, Properties};
use serde::{Deserialize, Serialize};

use crate::GenerateOptions;

/// Enough to make a clip again, and to know on what terms it may be used.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Provenance {
    pub version: u32,
    #[serde(flatten)]
    pub options: GenerateOptions,
    /// The body flies or swims, so the checks expect no foot on the ground.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub airborne: bool,
    /// The model finds that it barely moves or does not show its prompt, which the checks then report.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub off_prompt: bool,
    /// What it misses of its path, speed, reaches, look and poses, in words, which the checks then report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub missed: Vec<String>,
    /// What the model took the prompt to ask for, if it can say.
    pub action: Option<String>,
    pub model: String,
    pub model_hash: String,
    pub licence: String,
}

impl Provenance {
    pub const VERSION: u32 = 1;
    /// The clip's custom property that holds it.
    const PROPERTY: &str = "rigline";

    /// What a clip's custom properties record, if that can be read.
    pub fn of(properties: &Properties) -> Option<Self> {
        Self::deserialize(properties.get(Self::PROPERTY)?).ok()
    }

    pub fn record_in(&self, clip: &mut Clip) {
        let mut record = serde_json::json!(self);
        record.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
        clip.properties.insert(Self::PROPERTY.into(), record);
    }
}
