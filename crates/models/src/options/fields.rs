//! Sets options from text, as a sheet's cells and a form's fields hold them. Each goes through its own flag's parser.

use std::{any::TypeId, sync::LazyLock};

use clap::{
    Arg, ArgAction, Args, Command, FromArgMatches,
    error::{ContextKind, ErrorKind},
};
use rigline_base::error::{Error, Result};

use super::GenerateOptions;

// A spreadsheet saves TRUE and FALSE in its user's language.
const YES: [&str; 11] = ["yes", "true", "y", "on", "1", "x", "✓", "wahr", "vrai", "verdadero", "vero"];
const NO: [&str; 8] = ["no", "false", "n", "off", "0", "falsch", "faux", "falso"];
/// What people put in a cell that they have nothing for.
const BLANK: [&str; 4] = ["", "-", "n/a", "N/A"];

/// The flags with no defaults, and with a value for each switch, so that only what is given changes.
static FLAGS: LazyLock<Command> = LazyLock::new(|| {
    let flags = GenerateOptions::augment_args_for_update(Command::new("options").no_binary_name(true));
    flags.mut_args(|flag| flag.default_value(None)).mut_args(|flag| match flag.get_action() {
        ArgAction::SetTrue => flag.action(ArgAction::Set),
        _ => flag,
    })
});
static FIELDS: LazyLock<Vec<OptionField>> =
    LazyLock::new(|| FLAGS.get_arguments().filter_map(OptionField::of).collect());

/// One option that has a flag.
#[derive(Debug)]
pub struct OptionField {
    /// As in `root_motion`.
    pub name: String,
    pub help: String,
    /// The values that it takes, if they are few.
    pub choices: Vec<String>,
    flag: String,
    shape: Shape,
}

#[derive(Debug, PartialEq)]
enum Shape {
    Switch,
    Decimal,
    Whole,
    /// Its items stand apart by this, or by `;`.
    List(char),
    Text,
}

impl OptionField {
    /// In the order of the help.
    pub fn all() -> &'static [Self] {
        &FIELDS
    }

    fn of(flag: &Arg) -> Option<Self> {
        let holds = |wanted: TypeId| flag.get_value_parser().type_id() == wanted;
        let shape = match flag.get_value_delimiter() {
            Some(delimiter) => Shape::List(delimiter),
            None if holds(TypeId::of::<bool>()) => Shape::Switch,
            None if holds(TypeId::of::<f64>()) => Shape::Decimal,
            None if holds(TypeId::of::<u64>()) || holds(TypeId::of::<usize>()) => Shape::Whole,
            None => Shape::Text,
        };
        let choices = match shape {
            Shape::Switch => vec![YES[0].to_owned(), NO[0].to_owned()],
            _ => flag.get_possible_values().iter().map(|choice| choice.get_name().to_owned()).collect(),
        };
        let (long, help) = (flag.get_long()?, flag.get_help()?.to_string());
        Some(Self { name: long.replace('-', "_"), help, choices, flag: format!("--{long}"), shape })
    }

    /// The flag, with `text` spelt as its parser wants it.
    fn argument(&self, text: &str) -> String {
        let word = text.to_lowercase();
        let value = match self.shape {
            Shape::Switch if YES.contains(&word.as_str()) => "true".into(),
            Shape::Switch if NO.contains(&word.as_str()) => "false".into(),
            Shape::Decimal => {
                let bare =
                    ["m/s", "seconds", "second", "secs", "sec", "s"].iter().find_map(|unit| word.strip_suffix(unit));
                bare.unwrap_or(&word).trim().replace(',', ".")
            }
            // "1,000" and "1.000" may mean one or a thousand, so they are left to be refused.
            Shape::Whole => {
                [".0", ",0", ".00", ",00"].iter().find_map(|zeros| text.strip_suffix(zeros)).unwrap_or(text).into()
            }
            Shape::List(delimiter) => {
                let items = text.split([delimiter, ';']).map(str::trim).filter(|item| !item.is_empty());
                items.collect::<Vec<_>>().join(&delimiter.to_string())
            }
            Shape::Switch | Shape::Text => text.into(),
        };
        format!("{}={value}", self.flag)
    }

    fn refuse(&self, text: &str) -> Error {
        let remedy = match self.shape {
            _ if !self.choices.is_empty() => format!("write one of {}", self.choices.join(", ")),
            Shape::Decimal => "write a number".into(),
            Shape::Whole => "write a whole number from 0 up".into(),
            _ => self.help.to_lowercase(),
        };
        Error::usage(format!("`{text}` is not a value for `{}`", self.name), remedy)
    }
}

impl GenerateOptions {
    /// These options, with `values` in the place of their own. A blank value changes nothing.
    pub fn with_values(&self, values: &[(&OptionField, &str)]) -> Result<Self> {
        let given: Vec<_> = values
            .iter()
            .map(|&(field, text)| (field, text.trim()))
            .filter(|(_, text)| !BLANK.contains(text))
            .collect();
        let mut options = self.clone();
        if !given.is_empty() {
            let matches = FLAGS.clone().try_get_matches_from(given.iter().map(|(field, text)| field.argument(text)));
            let updated = matches.and_then(|matches| options.update_from_arg_matches(&matches));
            updated.map_err(|error| explain(&error, &given))?;
        }
        options.check().map(|()| options)
    }
}

/// In the words of a sheet or a form, which have no flags.
fn explain(error: &clap::Error, given: &[(&OptionField, &str)]) -> Error {
    let flag = error.get(ContextKind::InvalidArg).map(ToString::to_string).unwrap_or_default();
    let is_named = |field: &OptionField| flag.split(' ').next() == Some(&field.flag);
    match (given.iter().find(|(field, _)| is_named(field)), FIELDS.iter().find(|field| is_named(field))) {
        (Some((field, text)), _) => field.refuse(text),
        (None, Some(field)) if error.kind() == ErrorKind::MissingRequiredArgument => {
            Error::usage(format!("`{}` is missing, and another option needs it", field.name), "give it too")
        }
        _ => Error::usage(error.kind().to_string(), "correct the options"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with(base: &GenerateOptions, values: &[(&str, &str)]) -> Result<GenerateOptions> {
        let field = |name: &str| OptionField::all().iter().find(|field| field.name == name).unwrap();
        base.with_values(&values.iter().map(|&(name, text)| (field(name), text)).collect::<Vec<_>>())
    }

    #[test]
    fn only_what_is_given_changes() {
        let base = GenerateOptions { prompt: "walks".into(), seed: 7, is_loop: true, ..GenerateOptions::default() };
        let changed = with(&base, &[("seconds", "1,5 s"), ("root_motion", "X"), ("takes", "3.0"), ("steps", "-")]);
        let expected = GenerateOptions { seconds: Some(1.5), root_motion: true, takes: Some(3), ..base.clone() };
        assert_eq!(changed.unwrap(), expected);
        assert!(!with(&base, &[("loop", "FALSE")]).unwrap().is_loop);
    }

    #[test]
    fn an_edit_is_put_together_from_its_three_fields() {
        let options = with(&GenerateOptions::default(), &[("edit", "walk"), ("keep_frames", "-1; 0, 15")]).unwrap();
        let keep = options.constraints.keep.unwrap();
        assert_eq!((keep.clip.as_str(), keep.frames), ("walk", vec![-1, 0, 15]));
    }

    #[test]
    fn a_bad_value_is_named_with_its_option() {
        for (name, text, words) in [
            ("seconds", "long", "`long` is not a value for `seconds`"),
            ("seed", "1,000", "`1,000` is not a value for `seed`"),
            ("loop", "maybe", "yes, no"),
            ("sampler", "rk4", "euler, midpoint, dopri5"),
            ("keep_joints", "spine", "`edit` is missing"),
            ("guidance", "50", "1 to 20"),
        ] {
            let error = with(&GenerateOptions::default(), &[(name, text)]).unwrap_err().to_string();
            assert!(error.contains(words), "{error}");
        }
    }
}
