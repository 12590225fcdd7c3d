//! What can be asked of an edit.

use std::{fmt, path::PathBuf, str::FromStr};

use rigline_base::error::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::mirror::names::other_side;

// Each field is a flag of `rigline edit`, and a key of a job's `edit`. They are made in this order.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, clap::Args)]
#[serde(default, deny_unknown_fields)]
pub struct Edits {
    /// Add an event on a frame of the source clip, as NAME=FRAME. Frames count from 0
    #[arg(long = "marker", value_name = "NAME=FRAME")]
    #[schemars(with = "Vec<String>")]
    pub markers: Vec<Marker>,
    /// Keep these frames, as FIRST:LAST, both included and counted from 0
    #[arg(long, value_name = "FIRST:LAST")]
    #[schemars(with = "Option<String>")]
    pub trim: Option<FrameRange>,
    /// Cut takes into the clips that a CSV file lists, with the columns name, first and last
    #[arg(long, value_name = "SHEET", conflicts_with = "trim")]
    pub cut: Option<PathBuf>,
    /// One of the asset's own clips, to play next
    #[arg(skip)]
    pub join: Option<String>,
    #[arg(skip)]
    pub blend: Option<Blend>,
    /// Find the best whole cycle, keep only that, and make it loop
    #[arg(long)]
    pub find_loop: bool,
    /// Swap left and right, in the motion and in the clip's name
    #[arg(long)]
    pub mirror: bool,
    /// Play backwards
    #[arg(long)]
    pub reverse: bool,
    /// Play this many times as fast
    #[arg(long, value_name = "FACTOR")]
    #[schemars(range(min = 0.01, max = 100))]
    pub speed: Option<f64>,
    /// Start at the origin, facing forward
    #[arg(long, alias = "recenter")]
    #[serde(alias = "recenter")]
    pub recentre: bool,
    /// Make an additive clip. The reference is a clip, CLIP:FRAME, or the number of one of the clip's own frames
    #[arg(long, value_name = "REFERENCE")]
    pub additive: Option<String>,
    /// Rename the edited clips; {clip} stands for the old name
    #[arg(long)]
    pub name: Option<String>,
}

/// A mix with another clip.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Blend {
    /// One of the asset's own clips.
    pub with: String,
    /// Its share, from 0 to 1.
    #[schemars(range(min = 0, max = 1))]
    pub weight: f64,
    /// Blend only these joints or roles, and all that hangs from them.
    #[serde(default)]
    pub joints: Vec<String>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// What is done to each clip. The sheet and the name are for the caller, which has the files and the other clips.
    pub fn of_each_clip(&self) -> Self {
        Self { cut: None, name: None, ..self.clone() }
    }

    pub fn new_name(&self, old: &str) -> String {
        self.name.as_ref().map_or(old.into(), |name| name.replace("{clip}", old))
    }

    /// As [`Self::new_name`], for a name that describes the motion before the edit: a mirrored `turn_left` turns right.
    pub fn name_of_edited(&self, source: &str) -> String {
        if self.mirror && self.name.is_none() { other_side(source) } else { self.new_name(source) }
    }

    pub fn check(&self) -> Result<()> {
        if self.cut.is_some() && self.trim.is_some() {
            return Err(Error::usage("a cut sheet and a trim both choose the frames", "use one of the two"));
        }
        if self.name.as_ref().is_some_and(|name| name.trim().is_empty()) {
            return Err(Error::usage("the name is empty", "give the clips a name"));
        }
        if self.speed.is_some_and(|speed| !(0.01..=100.0).contains(&speed)) {
            return Err(Error::usage("the speed is out of range", "use a factor from 0.01 to 100"));
        }
        if self.blend.as_ref().is_some_and(|blend| !(0.0..=1.0).contains(&blend.weight)) {
            return Err(Error::usage("the blend's weight is out of range", "use a number from 0 to 1"));
        }
        Ok(())
    }

    /// The other clips that it names. An additive reference counts with and without what may be a frame.
    pub fn other_clips(&self) -> impl Iterator<Item = &str> {
        let reference = self.additive.iter().flat_map(|text| text.rsplit_once(':').map(|(clip, _)| clip));
        let named = self.join.iter().chain(self.blend.iter().map(|blend| &blend.with)).chain(&self.additive);
        named.map(String::as_str).chain(reference)
    }

    /// Whether the result depends on the rig's anatomy.
    pub fn needs_body(&self) -> bool {
        self.join.is_some() || self.blend.is_some() || self.find_loop || self.mirror || self.recentre
    }

    /// Whether the clip's moments come at other times afterwards.
    pub fn retimes(&self) -> bool {
        let Self { trim, join, blend, find_loop, reverse, speed, .. } = self;
        trim.is_some() || join.is_some() || blend.is_some() || *find_loop || *reverse || speed.is_some()
    }
}

/// Both ends are included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct FrameRange {
    pub first: usize,
    /// `None` is the clip's last.
    pub last: Option<usize>,
}

impl FrameRange {
    pub fn new(first: usize, last: Option<usize>) -> Result<Self, &'static str> {
        if last.is_some_and(|last| last < first) {
            Err("put the earlier frame first")
        } else {
            Ok(Self { first, last })
        }
    }

    pub fn overlaps(self, other: Self) -> bool {
        self.last.is_none_or(|last| other.first < last) && other.last.is_none_or(|last| self.first < last)
    }
}

impl FromStr for FrameRange {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        const FORM: &str = "write it as FIRST:LAST, in whole frames from 0";
        let frame = |text: &str| Some(text.trim()).filter(|text| !text.is_empty()).map(str::parse).transpose();
        let (first, last) = text.split_once(':').ok_or(FORM)?;
        Self::new(frame(first).map_err(|_| FORM)?.unwrap_or(0), frame(last).map_err(|_| FORM)?)
    }
}

impl fmt::Display for FrameRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.first, self.last.map(|last| last.to_string()).unwrap_or_default())
    }
}

/// An event that a user asks for.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Marker {
    pub name: String,
    pub frame: usize,
}

impl FromStr for Marker {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.rsplit_once('=').filter(|(name, _)| !name.trim().is_empty());
        let marker =
            |(name, frame): (&str, &str)| Some(Self { name: name.trim().into(), frame: frame.trim().parse().ok()? });
        parts.and_then(marker).ok_or("write it as NAME=FRAME, with a whole frame from 0")
    }
}

impl fmt::Display for Marker {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}={}", self.name, self.frame)
    }
}

/// Both are stored as they are typed.
macro_rules! as_text {
    ($($kind:ty),*) => {$(
        impl TryFrom<String> for $kind {
            type Error = &'static str;

            fn try_from(text: String) -> Result<Self, Self::Error> {
                text.parse()
            }
        }

        impl From<$kind> for String {
            fn from(value: $kind) -> Self {
                value.to_string()
            }
        }
    )*};
}

as_text!(FrameRange, Marker);
