//! `rigline convert`.

use std::path::PathBuf;

use super::{Outcome, print};
use crate::{
    asset::{self, FileType, LoadOptions, SaveOptions},
    error::Result,
};

/// Convert an asset to another format
#[derive(clap::Args)]
pub struct Args {
    /// An FBX, glTF, USD or BVH file
    input: PathBuf,
    /// The file to write; its extension names the format
    output: PathBuf,
}

pub fn run(args: Args) -> Result<Outcome> {
    FileType::of_output(&args.output)?;
    let imported = asset::load(&args.input, &LoadOptions::default())?;
    print::warnings(&args.input, imported.notes.iter());
    let options = SaveOptions { sources: vec![args.input.clone()], ..SaveOptions::default() };
    let saved = asset::save(&imported.scene, &args.output, &options)?;
    print::warnings(&args.input, saved.notes.iter());
    print::line(args.output.display());
    Ok(Outcome::AllWell)
}
