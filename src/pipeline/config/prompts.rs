//! A job's prompts, from the configuration and from a spreadsheet.

use std::path::Path;

use rigline_base::{
    error::{Error, Result},
    yaml,
};
use rigline_models::GenerateOptions;
use serde_saphyr::Location;

use super::{Generate, Globs, sheet};

#[derive(Debug, Clone)]
pub struct Prompt {
    pub clip: String,
    /// What rigline 0.1.0 called the clip, if it passed over the column that names it.
    pub former_name: Option<String>,
    /// The job's, with this prompt and whatever its row adds.
    pub options: GenerateOptions,
    /// Narrows the job's assets.
    pub assets: Globs,
    /// The file and line that it comes from.
    pub place: String,
}

impl Generate {
    /// `config` is the file that this job is in.
    pub fn read_prompts(&self, config: &Path, warnings: &mut Vec<String>) -> Result<Vec<Prompt>> {
        let place = |at: &Location| format!("{}: line {}, column {}", config.display(), at.line(), at.column());
        let shared = GenerateOptions { name: None, ..self.options.clone() };
        let mut prompts = Vec::from_iter(self.places.get("prompt").map(|at| Prompt::new(&self.options, place(at))));
        for (clip, text) in &self.prompts {
            let options = GenerateOptions { name: Some(clip.clone()), prompt: text.value.clone(), ..shared.clone() };
            prompts.push(Prompt::new(&options, place(&text.defined)));
        }
        if let Some(file) = &self.prompts_file {
            let file = config.with_file_name("").join(file);
            prompts.extend(sheet::read(&yaml::read(&file)?, &file, &shared, warnings)?);
        }
        prompts.iter().try_for_each(Prompt::check)?;
        Ok(prompts)
    }
}

impl Prompt {
    pub(super) fn new(options: &GenerateOptions, place: String) -> Self {
        Self { clip: clip_name(options), former_name: None, options: options.clone(), assets: Globs::default(), place }
    }

    fn check(&self) -> Result<()> {
        let in_place = |error: Error| Error { cause: format!("{}: {}", self.place, error.cause), ..error };
        if self.options.prompt.trim().is_empty() {
            return Err(in_place(Error::usage("the prompt is empty", "describe a motion, or take the clip out")));
        }
        check_clip_name(&self.clip).map_err(in_place)
    }
}

pub fn check_clip_name(name: &str) -> Result<()> {
    if name.is_empty() {
        Err(Error::usage("the clip has no name", "give it one"))
    } else if name.contains(char::is_control) {
        Err(Error::usage("the clip's name has a line break or another control character", "take it out"))
    } else {
        Ok(())
    }
}

/// The name that the options give, or else one made of their prompt.
pub fn clip_name(options: &GenerateOptions) -> String {
    options.name.clone().unwrap_or_else(|| name_for(&options.prompt))
}

/// "A fox runs!" gives `a_fox_runs`.
pub fn name_for(prompt: &str) -> String {
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}
