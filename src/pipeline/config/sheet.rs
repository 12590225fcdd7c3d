//! A prompts sheet: a row for each clip, and a column for any option.

use std::{collections::HashSet, path::Path};

use rigline_base::{
    error::Result,
    sheet::{Sheet, column_headed},
};
use rigline_models::{GenerateOptions, OptionField};

use super::{Globs, Prompt, name_for};

/// Other headings that can mean only one thing, in lower case and without spaces.
const SYNONYMS: [(&str, &[&str]); 10] = [
    ("assets", &["asset"]),
    ("name", &["names", "clipname", "clip", "animationname", "animname", "animation", "anim"]),
    ("seed", &["seeds", "randomseed"]),
    ("seconds", &["second", "secs", "sec", "duration", "length", "cliplength"]),
    ("takes", &["numtakes", "numberoftakes", "takecount", "variations"]),
    ("loop", &["loops", "looped", "looping", "isloop", "cycle", "cyclic"]),
    ("root_motion", &["userootmotion", "hasrootmotion"]),
    ("edit", &["keep", "keepclip"]),
    ("forward", &["facing", "forwardaxis"]),
    ("guidance", &["guidancescale", "cfg", "cfgscale"]),
];
/// Such a column is someone's notes, as in "speed: brisk", unless it has numbers.
const EVERYDAY: [&str; 6] = ["path", "speed", "reach", "look", "pose", "strength"];
/// What may follow a heading and leave its meaning as it is. "Length (frames)" is not a length in seconds.
const GLOSSES: [&str; 13] =
    ["", "s", "sec", "secs", "second", "seconds", "ins", "insec", "inseconds", "ms", "yn", "yesno", "truefalse"];

/// Each row starts from the job's `options`. The columns that mean nothing here are named in one warning.
pub fn read(text: &str, file: &Path, options: &GenerateOptions, warnings: &mut Vec<String>) -> Result<Vec<Prompt>> {
    let sheet = Sheet::parse(text, file, "prompt")?;
    let headings: Vec<&str> = sheet.headings().collect();
    let find = |name: &str| column(&headings, name);
    let mut fields: Vec<_> = OptionField::all().iter().filter_map(|field| Some((field, find(&field.name)?))).collect();
    let has_numbers =
        |at: usize| sheet.rows().flatten().any(|row| row.at(at).is_some_and(|cell| cell.contains(char::is_numeric)));
    let is_blank = |at: usize| sheet.rows().flatten().all(|row| row.at(at).is_none());
    fields.retain(|&(field, at)| !EVERYDAY.contains(&field.name.as_str()) || has_numbers(at) || is_blank(at));
    let (assets, is_name_new) = (find("assets"), sheet.column("name").is_none());

    let used: Vec<usize> = fields.iter().map(|&(_, at)| at).chain(assets).chain(sheet.column("prompt")).collect();
    warnings.extend(sheet.unused_columns(&used));

    let (mut prompts, mut for_all_assets) = (Vec::new(), HashSet::new());
    for row in sheet.rows() {
        let row = row?;
        let prompt = row.cell("prompt").unwrap_or_default().split_whitespace().collect::<Vec<_>>().join(" ");
        let values: Vec<_> = fields.iter().filter_map(|&(field, at)| Some((field, row.at(at)?))).collect();
        let options = GenerateOptions { prompt, ..options.clone() }.with_values(&values);
        let options = options.map_err(|error| row.fault(error.cause, error.remedy))?;
        let patterns = assets.and_then(|at| row.at(at)).into_iter().flat_map(|cell| cell.split(';'));
        let patterns: Vec<String> = patterns.map(str::trim).filter(|one| !one.is_empty()).map(String::from).collect();
        let prompt = Prompt::new(&options, row.place.clone());
        if patterns.is_empty() && !prompt.clip.is_empty() && !for_all_assets.insert(prompt.clip.clone()) {
            return Err(row.fault(format!("an earlier row is named `{}` too", prompt.clip), "give each its own name"));
        }
        prompts.push(Prompt {
            assets: Globs::new(patterns).map_err(|cause| row.fault(cause, "correct it"))?,
            former_name: is_name_new.then(|| name_for(&options.prompt)),
            ..prompt
        });
    }
    Ok(prompts)
}

/// The column that is headed `name`, or else by the first of its synonyms that is there.
fn column(headings: &[&str], name: &str) -> Option<usize> {
    let synonyms = SYNONYMS.iter().filter(|(of, _)| *of == name).flat_map(|(_, synonyms)| synonyms.iter().copied());
    column_headed(headings, [name].into_iter().chain(synonyms), &GLOSSES)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(text: &str) -> Result<(Vec<Prompt>, Vec<String>)> {
        let mut warnings = Vec::new();
        Ok((read(text, Path::new("p.csv"), &GenerateOptions::default(), &mut warnings)?, warnings))
    }

    #[test]
    fn a_sheet_reads_the_same_however_it_was_saved() {
        for text in [
            "name,prompt,seconds\ngo,\"walks, slowly\",1.5\n,It runs,\n",
            "sep=;\r\nShot list;;\r\n;;\r\nName;Prompt;Seconds;Notes\r\ngo;walks, slowly;1,5;ok\r\n;;\r\n;It runs",
            "PROMPTS \tname\tseconds\n\"walks,\nslowly\"\tgo\t1.5\n It runs\n",
            "Clip Name|Prompt|Duration (sec)\ngo|walks, slowly|1.5 s\n|It runs|\n",
        ] {
            let (prompts, _) = rows(text).unwrap();
            let read: Vec<_> = prompts.iter().map(|p| (&*p.clip, &*p.options.prompt, p.options.seconds)).collect();
            assert_eq!(read, [("go", "walks, slowly", Some(1.5)), ("it_runs", "It runs", None)], "{text}");
        }
    }

    #[test]
    fn a_column_that_may_mean_something_else_is_named_and_not_guessed_at() {
        let (prompts, warnings) = rows("Clip,Name,Prompt,Length (frames),Take,Loop?,\nA,b,walks,48,3,y,\n").unwrap();
        let expected = GenerateOptions { prompt: "walks".into(), is_loop: true, ..GenerateOptions::default() };
        assert_eq!(prompts[0].options, GenerateOptions { name: Some("b".into()), ..expected });
        assert_eq!(warnings, ["p.csv: these columns mean nothing to rigline: `Clip`, `Length (frames)`, `Take`"]);
    }

    #[test]
    fn each_synonym_is_that_of_a_column() {
        let is_column = |name: &str| name == "assets" || OptionField::all().iter().any(|field| field.name == name);
        SYNONYMS.iter().for_each(|(name, _)| assert!(is_column(name), "{name}"));
    }

    #[test]
    fn a_fault_names_its_line() {
        for (text, words) in [
            ("prompt\nwalks, slowly", "line 2: it has more cells"),
            ("prompt,seconds\nwalks,1\nruns,long", "line 3: `long`"),
            ("prompt,raw,loop\nwalks,yes,yes", "line 2: raw output"),
            ("prompt\nwalks\nWalks!", "line 3: an earlier row"),
            ("sentence\nwalks", "no `prompt` column"),
        ] {
            assert!(rows(text).unwrap_err().cause.contains(words), "{text}");
        }
    }
}
