//! What takes the keyboard for a while: the filter, the forms, the export and the help.

mod edit;
mod options;
mod place;
mod prompt;

pub use edit::{EditForm, Row};
pub use place::Placing;
pub use prompt::PromptForm;

use rigline_anim::{check::repairs_for, motion::Repair};
use rigline_base::error::Result;

use super::{
    app::{App, Focus},
    cursor::Cursor,
    export::Exporting,
    filter::Filter,
    item::Item,
    keys::{self, Command},
    remark::Tone,
    text_field::TextField,
    triage::Ruling,
};
use crate::pipeline::{HandStep, Verdict};

pub const REPAIRS: [(Repair, &str); 9] = [
    (Repair::TrimTPose, "Cut a T-pose from the start"),
    (Repair::Smooth, "Smooth pops and jitter"),
    (Repair::CloseLoop, "Close the loop"),
    (Repair::ClearArms, "Swing arms out of the body"),
    (Repair::Ground, "Stand on the ground"),
    (Repair::LockFeet, "Hold planted feet still"),
    (Repair::ExtractRootMotion, "Move travel onto the root"),
    (Repair::ExtractHeading, "Move travel and turning onto the root"),
    (Repair::RemoveRootMotion, "Play in place"),
];

pub enum Dialog {
    Filter,
    Prompt(Box<PromptForm>),
    Place(Box<Placing>),
    Note {
        on: Item,
        note: TextField,
        verdict: Verdict,
    },
    /// A note that is no verdict, on a frame or on the whole take.
    Comment {
        on: Item,
        text: TextField,
        frame: usize,
        is_on_frame: bool,
    },
    Edit(Box<EditForm>),
    Rigs {
        from: Item,
        search: TextField,
        found: Vec<String>,
        cursor: Cursor,
    },
    Repairs {
        of: Item,
        is_chosen: [bool; REPAIRS.len()],
        cursor: Cursor,
    },
    /// Asks whether to replace other people's decisions. It and the next two have the first line in sight.
    Overrule(Ruling, usize),
    Export(Exporting, usize),
    Help(usize),
}

impl Dialog {
    /// It stays in the viewport while its sentence is typed.
    pub fn placing(&self) -> Option<&Placing> {
        match self {
            Self::Place(placing) => Some(placing),
            Self::Prompt(form) => form.placing.as_deref(),
            _ => None,
        }
    }

    pub fn note(app: &App) -> Result<Self> {
        let subject = app.playing()?;
        let note = TextField::of(subject.approval().and_then(|approval| approval.note.as_deref()).unwrap_or_default());
        let verdict = subject.approval().map_or(Verdict::Rejected, |approval| approval.verdict);
        Ok(Self::Note { on: subject.item(), note, verdict })
    }

    pub fn rigs(app: &App, from: Item, search: TextField) -> Self {
        let mut filter = Filter::new(search.text());
        let others = app.tree.paths.iter().filter(|path| **path != from.path);
        let mut found: Vec<_> = others.filter_map(|path| Some((filter.score(&[path], "")?, path.clone()))).collect();
        found.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
        Self::Rigs { from, search, found: found.into_iter().map(|(_, path)| path).collect(), cursor: Cursor::default() }
    }

    /// Those that the findings call for are chosen.
    pub fn repairs(app: &App) -> Result<Self> {
        let subject = app.playing()?;
        let wanted = repairs_for(app.findings(subject).unwrap_or_default());
        let is_chosen = REPAIRS.map(|(repair, _)| wanted.contains(&repair));
        Ok(Self::Repairs { of: subject.item(), is_chosen, cursor: Cursor::default() })
    }
}

/// A key, or pasted text.
#[derive(Clone, Copy)]
pub enum Typed<'a> {
    Key(&'a str),
    Paste(&'a str),
}

impl Typed<'_> {
    fn edit(self, input: &mut TextField) {
        match self {
            Self::Key(key) => input.press(key),
            Self::Paste(text) => input.insert(text),
        }
    }
}

impl App {
    /// Gives what is open afterwards.
    pub fn answer(&mut self, mut dialog: Dialog, typed: Typed) -> Result<Option<Dialog>> {
        let key = if let Typed::Key(key) = typed { key } else { "" };
        let arrow = match key {
            "down" | "ctrl-n" => 1,
            "up" | "ctrl-p" => -1,
            _ => 0,
        };
        let step = match keys::command(key, Focus::Tree) {
            Some(Command::Move(rows)) => rows,
            Some(Command::Page(pages)) => pages * self.page(),
            _ => 0,
        };
        match (&mut dialog, key) {
            (Dialog::Prompt(form), "esc") if form.list.is_open => form.press(typed, self),
            (Dialog::Prompt(form), "esc") => return Ok(form.placing.take().map(Dialog::Place)),
            // Neither Enter nor the key that led here answers it, so that it cannot be passed in a hurry.
            (Dialog::Overrule(ruling, _), "y") => {
                self.carry_out(ruling.clone())?;
                return Ok(self.dialog.take());
            }
            (Dialog::Overrule(ruling, _), "n" | "q" | "esc" | "ctrl-c") => {
                self.say(Tone::Plain, "their decision stays");
                return self.changed(ruling.items.iter().map(|item| item.path.clone())).map(|()| None);
            }
            (Dialog::Filter, "esc" | "ctrl-c") => {
                self.clear_filter();
                return Ok(None);
            }
            (Dialog::Export(Exporting::Writing(_), _), "ctrl-c") => self.quits += 1,
            (Dialog::Export(Exporting::Writing(_), _), _) => {}
            (_, "esc" | "ctrl-c")
            | (Dialog::Filter | Dialog::Help(_) | Dialog::Export(Exporting::Done(_), _), "enter")
            | (Dialog::Help(_) | Dialog::Export(..) | Dialog::Repairs { .. }, "q")
            | (Dialog::Help(_), "?" | "f1") => return Ok(None),

            (Dialog::Filter, _) if arrow != 0 => self.tree.cursor.step(arrow, self.tree.rows.len()),
            (Dialog::Filter, _) => {
                typed.edit(&mut self.tree.filter);
                self.tree.list(&self.plan);
                self.tree.select_best_match();
            }

            (Dialog::Prompt(form), "enter") => {
                // The form stays, so that the sentence can be mended.
                form.refusal = form.submit(self).err();
                return Ok(form.refusal.is_some().then_some(dialog));
            }
            (Dialog::Prompt(form), _) => form.press(typed, self),

            (Dialog::Place(placing), _) => {
                placing.press(key, self);
                if key == "enter" {
                    dialog = Dialog::Prompt(Box::new(PromptForm::new(self, Some(placing.clone()))?));
                }
            }

            (Dialog::Note { on, note, verdict }, "enter") => {
                self.decide(on, *verdict, Some(note.text().to_owned()))?;
                return Ok(self.dialog.take());
            }
            (Dialog::Note { verdict, .. }, "tab" | "backtab") => {
                *verdict = if *verdict == Verdict::Approved { Verdict::Rejected } else { Verdict::Approved };
            }
            (Dialog::Note { note, .. }, _) => typed.edit(note),

            (Dialog::Comment { on, text, frame, is_on_frame }, "enter") => {
                self.comment(on, is_on_frame.then_some(*frame), text.text())?;
                return Ok(None);
            }
            (Dialog::Comment { is_on_frame, .. }, "tab" | "backtab") => *is_on_frame ^= true,
            (Dialog::Comment { text, .. }, _) => typed.edit(text),

            (Dialog::Edit(form), "enter") => {
                form.refusal = form.submit(self).err();
                return Ok(form.refusal.is_some().then_some(dialog));
            }
            (Dialog::Edit(form), _) => form.press(typed),

            (Dialog::Rigs { from, found, cursor, .. }, "enter") if !found.is_empty() => {
                self.retarget(from, &found[cursor.index..=cursor.index])?;
                return Ok(None);
            }
            (Dialog::Rigs { found, cursor, .. }, _) if arrow != 0 => cursor.step(arrow, found.len()),
            (Dialog::Rigs { from, search, .. }, _) => {
                typed.edit(search);
                dialog = Dialog::rigs(self, from.clone(), search.clone());
            }

            (Dialog::Repairs { of, is_chosen, cursor }, "enter") => {
                // With none ticked, the one under the cursor is meant.
                is_chosen[cursor.index] |= !is_chosen.contains(&true);
                let chosen = REPAIRS.iter().zip(is_chosen).filter(|(_, is)| **is);
                self.revise(of, &Vec::from_iter(chosen.map(|((repair, _), _)| HandStep::Repair(*repair))))?;
                return Ok(None);
            }
            (Dialog::Repairs { is_chosen, cursor, .. }, "space" | "m") => is_chosen[cursor.index] ^= true,
            (Dialog::Repairs { cursor, .. }, _) => cursor.step(step, REPAIRS.len()),

            (Dialog::Export(Exporting::Preview(_, assets), _), "enter") if assets.is_empty() => return Ok(None),
            (Dialog::Export(Exporting::Preview(_, assets), _), "enter") => {
                self.background.export(&self.project);
                dialog = Dialog::Export(Exporting::Writing(std::mem::take(assets)), 0);
            }
            (Dialog::Overrule(_, top) | Dialog::Export(_, top) | Dialog::Help(top), _) => {
                *top = top.saturating_add_signed(step)
            }
        }
        Ok(Some(dialog))
    }
}
