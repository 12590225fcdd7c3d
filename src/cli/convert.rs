//! `rigline convert`.

use std::path::PathBuf;

use super::{Outcome, print};
use crate::{
    asset::{Conversion, FileType},
    error::Result,
    worker::Worker,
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
    let job = Conversion { input: args.input, output: args.output };
    print::warnings(&job.input, Worker::default().run(&job)?);
    print::line(job.output.display());
    Ok(Outcome::AllWell)
}
