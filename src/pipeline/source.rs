//! Where a slot's motion comes from.

use std::fmt;

use rigline_models::Keep;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Source {
    Prompt {
        prompt: String,
        /// Makes it an edit of one of the asset's clips.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        keep: Option<Keep>,
    },
    Clip {
        /// `None` is the slot's own asset.
        asset: Option<String>,
        clip: String,
    },
}

impl Source {
    pub fn other_asset(&self) -> Option<&str> {
        if let Self::Clip { asset, .. } = self { asset.as_deref() } else { None }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Prompt { prompt, keep: None } => write!(f, "\"{prompt}\""),
            Self::Prompt { prompt, keep: Some(keep) } => write!(f, "\"{prompt}\" over parts of `{}`", keep.clip),
            Self::Clip { asset: None, clip } => write!(f, "its own `{clip}`"),
            Self::Clip { asset: Some(asset), clip } => write!(f, "`{clip}` of {asset}"),
        }
    }
}
