//! The flags of every command that writes an asset. Add them last, with `#[command(flatten)]`.

use std::path::Path;

use rigline_base::error::{Error, Kind, Result};

use super::print;
use crate::{
    asset::{Claim, FileType},
    export::{Cost, Engine, ExportOptions, ExportReport, Output, Written},
};

#[derive(clap::Args)]
#[command(next_help_heading = "Writing")]
pub struct Writing {
    #[command(flatten)]
    pub options: ExportOptions,
    /// Also replace files that were edited since rigline wrote them, or that it did not write
    #[arg(long)]
    pub overwrite: bool,
}

impl Writing {
    /// To a file that the user named.
    pub fn to_file(&self, input: &Path, path: &Path) -> Result<Output> {
        self.options.check(FileType::of_output(path)?)?;
        let mut output = self.in_folder(&input.file_name().unwrap_or_default().to_string_lossy(), path);
        output.claim.is_named = true;
        Ok(output)
    }

    /// The format that `--to` names for the outputs of a folder.
    pub fn format_of_folder(&self, to: Option<FileType>, folder: &Path) -> Result<FileType> {
        let unnamed = || Error::usage("this is a folder", "name the format to write, as in --to glb").in_file(folder);
        let to = to.or(self.options.engine.map(Engine::file_type)).ok_or_else(unnamed)?;
        self.options.check(to).map(|()| to)
    }

    /// To a file that rigline named. `source` is the input's path in its tree.
    pub fn in_folder(&self, source: &str, path: &Path) -> Output {
        let claim = Claim { overwrite: self.overwrite, source: source.into(), ..Claim::default() };
        Output { path: path.to_owned(), options: self.options.clone(), claim }
    }
}

/// The error, with the flags that would get past it in its remedy.
pub fn with_flags(error: Error) -> Error {
    let remedy = match error.kind {
        Kind::Protected => "move it, write somewhere else, or pass --overwrite",
        Kind::Unverified => "write another format, or accept the difference with --tolerance or --no-verify",
        _ => return error,
    };
    Error { remedy: remedy.into(), ..error }
}

/// A line for each file, and for what each option cost.
pub fn print_files(report: &ExportReport) {
    for Written { file, verification, .. } in &report.outputs {
        match verification {
            Some(found) => print::line(format_args!("wrote {file}, verified to {:.3} mm", found.worst_mm())),
            None => print::line(format_args!("wrote {file}, not verified")),
        }
    }
    print_costs(report);
}

/// For a command that names its output itself: the files if there are others than that, and the costs.
pub fn print_rest(report: &ExportReport, output: &Output) {
    if output.options.splits() { print_files(report) } else { print_costs(report) }
}

fn print_costs(report: &ExportReport) {
    for Cost { option, mm, before, after } in &report.costs {
        let things = if option == "max-influences" { "influences" } else { "keys" };
        print::line(format_args!("  --{option} costs {mm:.3} mm: {before} {things} became {after}"));
    }
}
