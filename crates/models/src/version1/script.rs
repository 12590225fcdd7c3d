//! What a prompt asks of this model: its actions in order, each with the manners that the model has learnt for it.

use glam::DVec3;
use rigline_base::error::{Error, Result};

use super::prompt::{Manner, Reading, Wish};
use super::{Action, Config, Label};

pub struct Script<'a> {
    /// Never empty.
    pub cues: Vec<Cue<'a>>,
    /// Words of the prompt that ask for more.
    pub ignored: Vec<String>,
}

pub struct Cue<'a> {
    pub action: &'a Action,
    pub label: Label,
}

impl<'a> Script<'a> {
    pub fn of(config: &'a Config, prompt: &str, reading: Reading) -> Result<Self> {
        let mut script = Self { cues: Vec::new(), ignored: reading.ignored };
        for wish in &reading.wishes {
            match config.actions.iter().position(|action| action.name == wish.action) {
                Some(index) => script.add(&config.actions[index], index, wish),
                None => script.ignored.push(wish.words.clone()),
            }
        }
        let cause = match reading.wishes.first() {
            _ if !script.cues.is_empty() => return Ok(script),
            Some(wish) => format!("\"{prompt}\" asks to {}, which the model has not learnt", spelt(&wish.action)),
            None if prompt.trim().is_empty() => "the prompt is empty".to_owned(),
            None => format!("the model knows no action in \"{prompt}\""),
        };
        let known: Vec<String> = config.actions.iter().map(|action| spelt(&action.name)).collect();
        Err(Error::usage(cause, format!("describe one that it knows: {}", known.join(", "))))
    }

    fn add(&mut self, action: &'a Action, index: usize, wish: &Wish) {
        let mut label = Label::of(index);
        for (manner, words) in &wish.manners {
            // To walk left is to walk sideways.
            let is_aside = matches!(manner, Manner::Left | Manner::Right) && action.manners.contains(&Manner::Sideways);
            let meant: Vec<Manner> = [*manner].into_iter().chain(is_aside.then_some(Manner::Sideways)).collect();
            let clashes = meant.iter().any(|&manner| label.manners.contains(&manner.opposite()));
            if (is_aside || action.manners.contains(manner)) && !clashes {
                label.manners.extend(meant);
            } else if !self.ignored.contains(words) && *words != wish.words {
                self.ignored.push(words.clone());
            }
        }
        label.manners.sort();
        label.manners.dedup();
        // A cycle that is named twice, as in "flight loop, steady wingbeats", is one.
        if action.cycle.is_none() || self.cues.last().is_none_or(|last| last.label != label) {
            self.cues.push(Cue { action, label });
        }
    }

    /// As in "slow walk, then high jump".
    pub fn summary(&self) -> String {
        let words = |cue: &Cue| {
            let manners = cue.label.manners.iter().map(|manner| format!("{manner:?} ").to_lowercase());
            manners.chain([spelt(&cue.action.name)]).collect::<String>()
        };
        self.cues.iter().map(words).collect::<Vec<_>>().join(", then ")
    }
}

impl Cue<'_> {
    pub fn has(&self, manner: Manner) -> bool {
        self.label.manners.contains(&manner)
    }

    /// The way that a gait goes, as its body sees it.
    pub fn course(&self) -> Option<DVec3> {
        self.action.is_gait().then(|| match (self.has(Manner::Backward), self.has(Manner::Sideways)) {
            (true, _) => DVec3::NEG_Z,
            (_, true) if self.has(Manner::Left) => DVec3::X,
            (_, true) => DVec3::NEG_X,
            _ => DVec3::Z,
        })
    }
}

pub fn spelt(action: &str) -> String {
    action.replace('_', " ")
}
