//! Reads the YAML files that users write.

use std::{fs, path::Path};

use serde::{Deserialize, de::DeserializeOwned};
use serde_saphyr::{Error as YamlError, UserMessageFormatter};

use crate::{
    error::{Error, Kind, Result},
    text,
};

/// The text of a file that configures a command, however it was saved.
pub fn read(path: &Path) -> Result<String> {
    let bytes = fs::read(path).map_err(|error| Error::io("read it", path, &error).of_kind(Kind::Usage))?;
    Ok(text::decode(&bytes, path).map_err(|error| error.of_kind(Kind::Usage))?.into_owned())
}

/// Parses a document whose `version` is at most `newest`. A fault gets its line and column, and a misspelt key or
/// choice the nearest right one.
pub fn parse<T: DeserializeOwned>(text: &str, newest: u32) -> Result<T> {
    #[derive(Deserialize)]
    struct Versioned {
        version: u32,
    }
    // A newer file has keys that this version lacks, which must not pass for misspellings.
    if let Ok(Versioned { version }) = serde_saphyr::from_str(text)
        && !(1..=newest).contains(&version)
    {
        let Error { cause, remedy, .. } = Error::unknown_version(version.into(), newest.into());
        return Err(Error::usage(cause, if version > newest { remedy } else { format!("write `version: {newest}`") }));
    }
    serde_saphyr::from_str(text).map_err(|error| explain(error.without_snippet(), text))
}

fn explain(error: &YamlError, text: &str) -> Error {
    let place = error.location().map(|at| format!("line {}, column {}: ", at.line(), at.column())).unwrap_or_default();
    let line = error.location().and_then(|at| text.lines().nth((at.line() as usize).checked_sub(1)?));
    let (cause, remedy) = match error {
        _ if line.is_some_and(|line| line.starts_with('\u{a0}') || line.contains(":\u{a0}")) => {
            ("this line has a no-break space, as from a web page".into(), "type a plain space there".into())
        }
        YamlError::Eof { .. } if text.trim().is_empty() => {
            return Error::usage("it is empty", "restore it, or remove it");
        }
        YamlError::InvalidScalar { ty: "u32" | "u64" | "usize", .. } => {
            ("this is not a whole number from 0 up".into(), "write one, with no quotes".into())
        }
        YamlError::SerdeUnknownField { field, expected, .. } => {
            (format!("unknown key `{field}`"), suggest(field, expected))
        }
        YamlError::SerdeUnknownVariant { variant, expected, .. } => {
            (format!("unknown choice `{variant}`"), suggest(variant, expected))
        }
        YamlError::SerdeMissingField { field, .. } => (format!("the key `{field}` is missing"), "add it".into()),
        other => {
            let message = other.render_with_formatter(&UserMessageFormatter);
            let cause = message.lines().next().unwrap_or_default().split(" at line ").next().unwrap_or_default();
            (cause.to_owned(), "correct the YAML there".into())
        }
    };
    Error::usage(place + &cause, remedy)
}

fn suggest(written: &str, choices: &[&str]) -> String {
    let likeness = |choice: &&&str| strsim::jaro_winkler(&written.to_lowercase(), choice);
    match choices.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))).filter(|best| likeness(best) > 0.7) {
        Some(nearest) => format!("did you mean `{nearest}`?"),
        None => format!("use one of {}", choices.join(", ")),
    }
}
