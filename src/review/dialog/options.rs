//! The prompt form's list of options: a field for each one that `rigline generate` has.

use rigline_base::error::Result;
use rigline_models::{GenerateOptions, OptionField};

use super::Typed;
use crate::review::{cursor::Cursor, text_field::TextField};

pub struct OptionsForm {
    pub fields: Vec<(&'static OptionField, TextField)>,
    pub cursor: Cursor,
    /// It has the keyboard.
    pub is_open: bool,
}

impl OptionsForm {
    pub fn new() -> Self {
        let fields = OptionField::all().iter().map(|field| (field, TextField::default())).collect();
        Self { fields, cursor: Cursor::default(), is_open: false }
    }

    /// `base` with whatever has been typed.
    pub fn apply_to(&self, base: &GenerateOptions) -> Result<GenerateOptions> {
        base.with_values(&self.fields.iter().map(|(field, input)| (*field, input.text())).collect::<Vec<_>>())
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.cycle(name, &[value]);
    }

    /// Gives a field the value that follows its own among `values`.
    pub fn cycle(&mut self, name: &str, values: &[&str]) {
        for (_, input) in self.fields.iter_mut().filter(|(field, _)| field.name == name) {
            let next = values.iter().position(|value| *value == input.text()).map_or(0, |at| (at + 1) % values.len());
            *input = TextField::of(values[next]);
        }
    }

    pub fn press(&mut self, typed: Typed) {
        let field = self.fields[self.cursor.index].0;
        match typed {
            Typed::Key("up" | "ctrl-p" | "backtab") => self.cursor.step(-1, self.fields.len()),
            Typed::Key("down" | "ctrl-n" | "tab") => self.cursor.step(1, self.fields.len()),
            Typed::Key("space") if !field.choices.is_empty() => {
                self.cycle(&field.name, &field.choices.iter().map(String::as_str).chain([""]).collect::<Vec<_>>());
            }
            _ => typed.edit(&mut self.fields[self.cursor.index].1),
        }
    }
}
