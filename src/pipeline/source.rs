//! Where a slot's motion comes from.

use std::fmt;

use rigline_models::{GenerateOptions, Keep};
use serde::{Deserialize, Serialize};

use super::Digest;

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Source {
    Prompt {
        prompt: String,
        /// Makes it an edit of one of the asset's clips.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        keep: Option<Keep>,
    },
    /// One take of a slot. Another asset's is retargeted.
    Take { asset: String, clip: String, take: Digest },
    /// A clip in an asset's file.
    Clip {
        /// `None` is the slot's own asset.
        asset: Option<String>,
        clip: String,
    },
}

impl Source {
    pub fn of(options: &GenerateOptions) -> Self {
        Self::Prompt { prompt: options.prompt.clone(), keep: options.constraints.keep.clone() }
    }

    pub fn other_asset(&self) -> Option<&str> {
        match self {
            Self::Prompt { .. } => None,
            Self::Take { asset, .. } => Some(asset),
            Self::Clip { asset, .. } => asset.as_deref(),
        }
    }

    /// The stored take that it starts from.
    pub fn take(&self) -> Option<Digest> {
        if let Self::Take { take, .. } = self { Some(*take) } else { None }
    }

    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Prompt { .. })
    }

    /// Whether a slot of this name stands for one of the asset's own clips.
    pub fn is_own_clip(&self, name: &str) -> bool {
        matches!(self, Self::Clip { asset: None, clip } if clip == name)
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prompt { prompt, keep: None } => write!(f, "\"{prompt}\""),
            Self::Prompt { prompt, keep: Some(keep) } => write!(f, "\"{prompt}\" over parts of `{}`", keep.clip),
            Self::Take { asset, clip, take } => write!(f, "take {} of `{clip}` of {asset}", take.short()),
            Self::Clip { asset: None, clip } => write!(f, "its own `{clip}`"),
            Self::Clip { asset: Some(asset), clip } => write!(f, "`{clip}` of {asset}"),
        }
    }
}
