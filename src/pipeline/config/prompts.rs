//! A job's prompts, from the configuration and from a spreadsheet.

use std::{collections::HashSet, path::Path};

use rigline_base::{
    error::{Error, Result},
    sheet::Sheet,
    yaml,
};

use super::{Generate, Globs};

#[derive(Debug, Clone)]
pub struct Prompt {
    pub clip: String,
    pub text: String,
    pub seconds: Option<f64>,
    /// Narrows the job's assets.
    pub assets: Globs,
    /// The file and line that it comes from.
    pub place: String,
}

impl Generate {
    /// `config` is the file that this job is in.
    pub fn read_prompts(&self, config: &Path) -> Result<Vec<Prompt>> {
        let mut prompts = Vec::new();
        for (clip, text) in &self.prompts {
            let at = &text.defined;
            let place = format!("{}: line {}, column {}", config.display(), at.line(), at.column());
            let (clip, text) = (clip.clone(), text.value.clone());
            prompts.push(Prompt { clip, text, seconds: self.seconds, assets: Globs::default(), place });
        }
        if let Some(file) = &self.prompts_file {
            let file = config.with_file_name("").join(file);
            prompts.extend(read_sheet(&yaml::read(&file)?, &file, self.seconds)?);
        }
        prompts.iter().try_for_each(Prompt::check)?;
        Ok(prompts)
    }
}

impl Prompt {
    fn check(&self) -> Result<()> {
        let (cause, remedy) = match self.clip.as_str() {
            _ if self.text.trim().is_empty() => ("the prompt is empty", "describe a motion, or take the clip out"),
            "" => ("the clip has no name", "give it one"),
            name if name.contains(char::is_control) => {
                ("the clip's name has a line break or another control character", "take it out")
            }
            _ => return Ok(()),
        };
        Err(Error::usage(format!("{}: {cause}", self.place), remedy))
    }
}

fn read_sheet(text: &str, file: &Path, seconds: Option<f64>) -> Result<Vec<Prompt>> {
    let (mut prompts, mut for_all_assets) = (Vec::new(), HashSet::new());
    for row in Sheet::parse(text, file, "prompt")?.rows() {
        let row = row?;
        let (cell, fault) = (|name| row.cell(name), |cause: String, remedy: &str| row.fault(cause, remedy));
        let text = cell("prompt").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let length = |cell: &str| {
            let number = cell.replace(',', ".").parse().ok().filter(|number| (0.1..=600.0).contains(number));
            number.ok_or_else(|| fault(format!("`{cell}` is not a length"), "write 0.1 to 600 seconds"))
        };
        let patterns =
            cell("assets").into_iter().flat_map(|cell| cell.split(';')).map(str::trim).filter(|one| !one.is_empty());
        let clip = cell("name").map_or_else(|| name_for(&text), str::to_owned);
        if cell("assets").is_none() && !for_all_assets.insert(clip.clone()) {
            return Err(fault(format!("an earlier row is named `{clip}` too"), "give each row its own name"));
        }
        prompts.push(Prompt {
            seconds: cell("seconds").map(length).transpose()?.or(seconds),
            assets: Globs::new(patterns.map(String::from).collect()).map_err(|cause| fault(cause, "correct it"))?,
            clip,
            text,
            place: row.place.clone(),
        });
    }
    Ok(prompts)
}

/// "A fox runs!" gives `a_fox_runs`.
pub fn name_for(prompt: &str) -> String {
    let words = prompt.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Result<Vec<(String, String, Option<f64>)>> {
        let prompts = read_sheet(text, Path::new("p.csv"), None)?;
        Ok(prompts.into_iter().map(|prompt| (prompt.clip, prompt.text, prompt.seconds)).collect())
    }

    #[test]
    fn a_sheet_reads_the_same_however_it_was_saved() {
        let expected =
            [("go".into(), "walks, slowly".into(), Some(1.5)), ("it_runs".into(), "It runs".into(), None)].to_vec();
        for text in [
            "name,prompt,seconds\ngo,\"walks, slowly\",1.5\n,It runs,\n",
            "sep=;\r\nShot list;;\r\n;;\r\nName;Prompt;Seconds;Notes\r\ngo;walks, slowly;1,5;ok\r\n;;\r\n;It runs",
            "PROMPTS \tname\tseconds\n\"walks,\nslowly\"\tgo\t1.5\n It runs\n",
        ] {
            assert_eq!(read(text).unwrap(), expected, "{text}");
        }
    }

    #[test]
    fn a_fault_names_its_line() {
        for (text, words) in [
            ("prompt\nwalks, slowly", "line 2: it has more cells"),
            ("prompt,seconds\nwalks,1\nruns,long", "line 3: `long`"),
            ("prompt\nwalks\nWalks!", "line 3: an earlier row"),
            ("sentence\nwalks", "no `prompt` column"),
        ] {
            assert!(read(text).unwrap_err().cause.contains(words), "{text}");
        }
    }
}
