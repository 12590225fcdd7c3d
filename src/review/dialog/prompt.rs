//! The form for a sentence, with its history and hints.

use std::collections::BTreeSet;

use rigline_base::error::{Error, Result};
use rigline_models::Keep;

use super::Typed;
use crate::{
    pipeline::Source,
    review::{
        app::App,
        ask::USUAL_TAKES,
        input::Input,
        remark::{Remark, Tone},
    },
};

const TAKES: [usize; 4] = [1, 2, USUAL_TAKES, 8];
const SECONDS: [Option<f64>; 4] = [None, Some(2.0), Some(4.0), Some(8.0)];

pub struct PromptForm {
    pub input: Input,
    pub rigs: Vec<String>,
    pub keep: Option<Keep>,
    pub takes: usize,
    pub seconds: Option<f64>,
    /// Why the last try was not queued.
    pub refusal: Option<Error>,
    /// The project's prompts, then those typed here, then what is being typed.
    history: Vec<String>,
    place: usize,
}

impl PromptForm {
    pub fn new(app: &App) -> Result<Self> {
        let kept = app.stage.kept.as_ref();
        let rigs = kept.map_or_else(|| app.targets(), |kept| vec![kept.path.clone()]);
        if rigs.is_empty() {
            return Err(Error::new("there is no rig to animate", "select one in the tree"));
        }
        let prompts = app.plan.slots().filter_map(|(_, slot)| match &slot.source {
            Source::Prompt { prompt, .. } => Some(prompt).filter(|prompt| !app.prompts.contains(prompt)),
            Source::Clip { .. } => None,
        });
        let mut history: Vec<String> =
            prompts.collect::<BTreeSet<_>>().into_iter().chain(&app.prompts).cloned().collect();
        history.push(String::new());
        let (input, keep, place) = (Input::default(), kept.map(|kept| kept.keep()), history.len() - 1);
        Ok(Self { input, rigs, keep, takes: USUAL_TAKES, seconds: None, refusal: None, history, place })
    }

    pub fn submit(&self, app: &mut App) -> Result<()> {
        app.prompt(self.input.text().trim(), self.keep.clone(), &self.rigs, self.seconds, self.takes)
    }

    pub fn press(&mut self, typed: Typed, app: &App) {
        self.refusal = None;
        match typed {
            Typed::Key("up" | "ctrl-p") => self.recall(-1),
            Typed::Key("down" | "ctrl-n") => self.recall(1),
            Typed::Key("ctrl-t") => self.takes = after(&TAKES, self.takes),
            Typed::Key("ctrl-l") if self.keep.is_none() => self.seconds = after(&SECONDS, self.seconds),
            Typed::Key("tab") => {
                if let Some(rest) = self.completions(app).first().map(|action| action[self.word().len()..].to_owned()) {
                    self.input.insert(&rest);
                }
            }
            _ => typed.edit(&mut self.input),
        }
    }

    /// The model's actions that begin with the word being typed.
    pub fn completions<'a>(&self, app: &'a App) -> Vec<&'a str> {
        let word = self.word().to_ascii_lowercase();
        app.actions().iter().map(String::as_str).filter(|action| action.starts_with(&word)).collect()
    }

    /// What the model makes of the sentence so far.
    pub fn verdict(&self, app: &App) -> Remark {
        match (&self.refusal, &app.model) {
            (Some(error), _) | (None, Some(Err(error))) => Remark::from(error),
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
        self.input = Input::of(&self.history[self.place]);
    }
}

fn after<T: Copy + PartialEq>(choices: &[T], now: T) -> T {
    choices[choices.iter().position(|choice| *choice == now).map_or(0, |place| (place + 1) % choices.len())]
}
