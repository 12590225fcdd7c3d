//! `rigline find`.

use rigline_base::error::Result;
use rigline_models::{clips::Match, starter::Starter};
use rigline_nn::device::DeviceChoice;
use serde::Serialize;

use super::{
    Outcome, print,
    train::{Data, tell},
};

/// Search a library of clips by the meaning of their names and captions
#[derive(clap::Args)]
pub struct Args {
    /// What the clip shows, such as "a tired walk"
    sentence: String,
    #[command(flatten)]
    data: Data,
    /// List at most this many
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report<'a> {
    /// The best first.
    clips: Vec<Found<'a>>,
    errors: Vec<print::Failure>,
}

#[derive(Serialize)]
struct Found<'a> {
    file: String,
    clip: &'a str,
    text: String,
    likeness: f32,
}

pub fn run(args: Args) -> Result<Outcome> {
    let model = Starter::open(None, DeviceChoice::CPU)?;
    // An empty sentence is refused before a large tree is read.
    model.likeness(&args.sentence, &[])?;
    let clips = args.data.list()?;
    let mut report = Report { clips: Vec::new(), errors: tell(&clips.errors) };
    for Match { file, clip, text, likeness } in clips.search(&model, &args.sentence)?.into_iter().take(args.limit) {
        report.clips.push(Found { file: file.to_string_lossy().into(), clip, text, likeness });
    }
    if args.json {
        print::json(&report)?;
    } else if report.clips.is_empty() {
        print::message("no clip's name or caption is near that; try other words, or caption the clips");
    } else {
        let row = |Found { file, clip, text, likeness }: &Found| {
            [file.clone(), (*clip).to_owned(), format!("{likeness:.2}"), text.clone()]
        };
        print::table(["file", "clip", "likeness", "by"], report.clips.iter().map(row));
    }
    Ok(Outcome::failed_if(!report.errors.is_empty()))
}
