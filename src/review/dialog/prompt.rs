//! The form for a sentence, with its history, hints and options.

use std::collections::BTreeSet;

use rigline_base::error::{Error, Result};
use rigline_models::{Constraints, GenerateOptions};

use super::{Placing, Typed, options::OptionsForm};
use crate::{
    pipeline::Source,
    review::{
        app::App,
        remark::{Remark, Tone},
        text_field::TextField,
    },
};

/// The first is the usual number, which fills the compare view.
const TAKES: [&str; 4] = ["4", "8", "1", "2"];
const SECONDS: [&str; 4] = ["", "2", "4", "8"];

pub struct PromptForm {
    pub input: TextField,
    pub rigs: Vec<String>,
    pub list: OptionsForm,
    /// What the list and the marks ask for. It has no prompt.
    pub options: Result<GenerateOptions>,
    /// Why the last try was not queued.
    pub refusal: Option<Error>,
    /// The floor view that it was opened from, and that Esc goes back to.
    pub placing: Option<Box<Placing>>,
    /// The frames or joints that were marked before the form opened.
    marked: GenerateOptions,
    /// The project's prompts, then those typed here, then what is being typed.
    history: Vec<String>,
    place: usize,
}

impl PromptForm {
    pub fn new(app: &App, placing: Option<Box<Placing>>) -> Result<Self> {
        let kept = app.viewport.kept.as_ref();
        let only = kept.map(|kept| &kept.path).or(placing.as_ref().map(|placing| &placing.rig));
        let rigs = only.map_or_else(|| app.targets(), |rig| vec![rig.clone()]);
        if rigs.is_empty() {
            return Err(Error::new("there is no rig to animate", "select one in the tree"));
        }
        let prompts = app.plan.slots().filter_map(|(_, slot)| match &slot.source {
            Source::Prompt { prompt, .. } => Some(prompt).filter(|prompt| !app.prompts.contains(prompt)),
            _ => None,
        });
        let mut history: Vec<String> =
            prompts.collect::<BTreeSet<_>>().into_iter().chain(&app.prompts).cloned().collect();
        history.push(String::new());
        let constraints = Constraints { keep: kept.map(|kept| kept.keep()) };
        let (marked, mut list) = (GenerateOptions { constraints, ..GenerateOptions::default() }, OptionsForm::new());
        list.cycle("takes", &TAKES);
        placing.iter().flat_map(|placing| placing.values()).for_each(|(name, value)| list.set(name, &value));
        let input = TextField::of(placing.as_ref().map_or("", |placing| &placing.prompt));
        let (options, place) = (list.apply_to(&marked), history.len() - 1);
        Ok(Self { input, rigs, list, options, refusal: None, placing, marked, history, place })
    }

    pub fn submit(&self, app: &mut App) -> Result<()> {
        app.prompt(GenerateOptions { prompt: self.input.text().trim().to_owned(), ..self.options.clone()? }, &self.rigs)
    }

    pub fn press(&mut self, typed: Typed, app: &App) {
        self.refusal = None;
        match typed {
            Typed::Key("ctrl-o" | "esc") => self.list.is_open ^= true,
            Typed::Key("ctrl-t") => self.list.cycle("takes", &TAKES),
            Typed::Key("ctrl-l") if self.marked.constraints.keep.is_none() => self.list.cycle("seconds", &SECONDS),
            _ if self.list.is_open => self.list.press(typed),
            Typed::Key("up" | "ctrl-p") => self.recall(-1),
            Typed::Key("down" | "ctrl-n") => self.recall(1),
            Typed::Key("tab") => {
                if let Some(rest) = self.completions(app).first().map(|action| action[self.word().len()..].to_owned()) {
                    self.input.insert(&rest);
                }
            }
            _ => typed.edit(&mut self.input),
        }
        self.options = self.list.apply_to(&self.marked);
    }

    /// The model's actions that begin with the word being typed.
    pub fn completions<'a>(&self, app: &'a App) -> Vec<&'a str> {
        let word = self.word().to_ascii_lowercase();
        app.actions().iter().map(String::as_str).filter(|action| action.starts_with(&word)).collect()
    }

    /// What is wrong with the options, or else what the model makes of the sentence so far.
    pub fn verdict(&self, app: &App) -> Remark {
        match (self.refusal.as_ref().or(self.options.as_ref().err()), &app.model) {
            (Some(error), _) => Remark::from(error),
            // A name that is half typed is no model to open.
            _ if self.options.iter().any(|options| options.model.is_some()) => {
                Tone::Faint.says("Enter asks that model.")
            }
            (None, Some(Err(error))) => Remark::from(error),
            (None, None) => Tone::Faint.says("The model is loading."),
            _ if self.input.text().trim().is_empty() => Tone::Faint.says("As in \"a fox walks, then jumps\"."),
            _ => match app.project.model().and_then(|model| model.understand(self.input.text())) {
                Ok(ignored) if ignored.is_empty() => Tone::Good.says("The model can do this."),
                Ok(ignored) => Tone::Warning.says(format_args!("The model will ignore: {}", ignored.join(", "))),
                Err(_) => Tone::Faint.says("So far there is nothing that the model can do."),
            },
        }
    }

    fn word(&self) -> &str {
        self.input.before_caret().rsplit(' ').next().unwrap_or_default()
    }

    fn recall(&mut self, step: isize) {
        let last = self.history.len() - 1;
        if self.place == last {
            self.history[last] = self.input.text().to_owned();
        }
        self.place = self.place.saturating_add_signed(step).min(last);
        self.input = TextField::of(&self.history[self.place]);
    }
}
