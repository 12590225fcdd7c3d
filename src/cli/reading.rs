//! The flags of every command that reads assets. Add them with `#[command(flatten)]`.

use std::path::{Path, PathBuf};

use crate::asset::{LoadOptions, SpaceChoice, Unit, Up};

#[derive(clap::Args)]
#[command(next_help_heading = "Reading")]
pub struct Reading {
    /// The unit of BVH files, which do not state their own: mm, cm, dm, m, in, ft or a length in metres [default: cm]
    #[arg(long)]
    unit: Option<Unit>,
    /// The up axis of BVH files [default: y]
    #[arg(long, value_name = "AXIS", ignore_case = true)]
    up: Option<Up>,
    /// The folder that textures and other side files may be read from [default: the input's folder]
    #[arg(long, value_name = "DIR")]
    root: Option<PathBuf>,
}

impl Reading {
    /// `input` is the file or the tree that the user named.
    pub fn options(&self, input: &Path) -> LoadOptions {
        let root = self.root.clone().or_else(|| input.is_dir().then(|| input.to_owned()));
        LoadOptions { root, bvh: SpaceChoice { unit: self.unit, up: self.up } }
    }
}
