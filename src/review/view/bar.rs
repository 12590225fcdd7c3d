//! The last row, with the keys that work now, and the notice above it.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    text::Line,
    widgets::{Clear, Widget},
};

use super::ink::{self, span};
use crate::{
    pipeline::{Source, Verdict},
    review::{
        app::{App, Focus},
        badge::Badge,
        dialog::Dialog,
        export::Exporting,
        keys::{self, Command},
        remark::Tone,
    },
};

/// The keys, what they do, and what a click on them does.
type Hint = (&'static str, &'static str, Option<Command>);

/// Over the foot of `body`.
pub fn draw_notice(buffer: &mut Buffer, body: Rect, app: &App) {
    let lines = ink::wrap(&app.notice, body.width.saturating_sub(1));
    let height = lines.len().min(body.height.into()) as u16;
    let area = Rect { y: body.bottom() - height, height, ..body };
    Clear.render(area, buffer);
    ink::lines(
        buffer,
        area,
        lines
            .into_iter()
            .map(|line| Line::from_iter([" ".into()].into_iter().chain(line.spans)).style(line.style.bold())),
    );
}

/// Hints that do not fit are left out, but the way to the rest of them never is.
pub fn draw(buffer: &mut Buffer, area: Rect, app: &mut App) {
    let line = |(key, what, _): &Hint| {
        Line::from(vec![span(format_args!(" {key} "), Tone::Accent), span(format_args!("{what} "), Tone::Plain)])
    };
    let work = match (&app.failure, app.steps_left) {
        (Some(_), _) => Some(span(" stopped, see w ", Tone::Bad)),
        (None, left) if app.background.is_paused() => Some(span(format_args!(" paused: {left} to go "), Tone::Warning)),
        (None, 0) => None,
        (None, left) => Some(span(format_args!(" working: {left} to go "), Tone::Warning)),
    };
    let mut right = area.right();
    if let Some(work) = work {
        right = right.saturating_sub(work.width() as u16).max(area.x);
        work.render(Rect { x: right, width: area.right() - right, ..area }, buffer);
    }
    let (hints, last) = match &app.dialog {
        Some(dialog) => (of_dialog(dialog), None),
        None => (of_panels(app), Some(hint(Command::Help, "keys"))),
    };
    let (mut x, reserved) = (area.x, last.as_ref().map_or(0, |last| line(last).width() as u16));
    for (hint, reserved) in hints.iter().map(|hint| (hint, reserved)).chain(last.iter().map(|last| (last, 0))) {
        let place = Rect { x, width: line(hint).width() as u16, ..area };
        if place.right() + reserved <= right {
            line(hint).render(place, buffer);
            app.mouse.areas.hints.extend(hint.2.map(|command| (place, command)));
            x = place.right();
        }
    }
}

fn hint(command: Command, what: &'static str) -> Hint {
    (keys::of(command), what, Some(command))
}

fn of_dialog(dialog: &Dialog) -> Vec<Hint> {
    let keys: &[(&str, &str)] = match dialog {
        Dialog::Filter => &[("enter", "keep"), ("esc", "clear"), ("↓↑", "move")],
        Dialog::Prompt(form) if form.list.is_open => {
            &[("enter", "make"), ("esc", "back to the sentence"), ("↓↑", "move"), ("space", "next choice")]
        }
        Dialog::Place(placing) if placing.is_reach() => &[
            ("space", "put"),
            ("enter", "prompt"),
            ("tab", "next joint"),
            ("J K", "height"),
            (", .", "time"),
            ("v", "view"),
            ("u", "undo"),
            ("esc", "cancel"),
        ],
        Dialog::Place(_) => &[
            ("←↓↑→", "move"),
            ("space", "put"),
            ("enter", "prompt"),
            ("tab", "reach"),
            ("u", "undo"),
            ("+-", "zoom"),
            ("esc", "cancel"),
        ],
        Dialog::Overrule(..) => &[("y", "replace"), ("n", "keep theirs"), ("↓↑", "scroll")],
        Dialog::Prompt(_) => &[
            ("enter", "make"),
            ("esc", "cancel"),
            ("^o", "options"),
            ("tab", "complete"),
            ("↑↓", "history"),
            ("^t", "takes"),
            ("^l", "length"),
        ],
        Dialog::Note { verdict: Verdict::Approved, .. } => {
            &[("enter", "approve"), ("tab", "reject instead"), ("esc", "cancel")]
        }
        Dialog::Note { .. } => &[("enter", "reject"), ("tab", "approve instead"), ("esc", "cancel")],
        Dialog::Comment { .. } => &[("enter", "save"), ("tab", "this frame, or the whole take"), ("esc", "cancel")],
        Dialog::Edit(_) => &[("enter", "edit"), ("space", "tick"), ("↓↑", "move"), ("esc", "cancel")],
        Dialog::Rigs { .. } => &[("enter", "retarget"), ("↓↑", "move"), ("esc", "cancel")],
        Dialog::Repairs { .. } => &[("enter", "repair"), ("space", "tick"), ("↓↑", "move"), ("esc", "cancel")],
        Dialog::Export(Exporting::Preview(_, assets), _) if !assets.is_empty() => {
            &[("enter", "export"), ("esc", "cancel"), ("↓↑", "scroll")]
        }
        Dialog::Export(Exporting::Writing(_), _) => &[],
        Dialog::Export(..) | Dialog::Help(_) => &[("esc", "close"), ("↓↑", "scroll")],
    };
    keys.iter().map(|&(key, what)| (key, what, None)).collect()
}

/// Most useful first.
fn of_panels(app: &App) -> Vec<Hint> {
    let subject = app.subject();
    let slot = subject.and_then(|subject| subject.slot);
    let is_playing = subject.is_some_and(|subject| subject.has_motion());
    let is_open = subject.is_some_and(|subject| subject.need().is_some());
    let is_own = subject.is_some_and(|subject| subject.own_name().is_some());
    let has_findings = subject.and_then(|subject| app.findings(subject)).is_some_and(|findings| !findings.is_empty());
    let has_failed = subject.is_some_and(|subject| !subject.asset.errors().is_empty()) || app.failure.is_some();
    let is_prompt = slot.is_some_and(|slot| matches!(slot.source, Source::Prompt { .. }) && !slot.is_settled());
    let has_marks = app.tree.marked_clips().next().is_some();
    let has = |badge| app.totals.contains_key(&badge);
    let mut hints = match app.focus {
        Focus::Viewport => {
            vec![("←↓↑→", "orbit", None), ("HJKL", "pan", None), ("+-", "zoom", None), hint(Command::View, "view")]
        }
        Focus::Joints => vec![("↓↑", "joint", None), ("←→", "parent, child", None), hint(Command::Colour, "colours")],
        Focus::Panel if app.selected_job().is_some() => {
            vec![hint(Command::Cancel, "cancel"), hint(Command::Retry, "retry"), hint(Command::Enter, "go to it")]
        }
        Focus::Panel => vec![("↓↑", "scroll", None)],
        Focus::Tree if app.viewport.compared.is_some() => vec![("1-4", "select", None)],
        Focus::Tree => Vec::new(),
    };
    let offers = [
        (app.viewport.kept.is_some(), Command::Prompt, "prompt for the rest"),
        (app.viewport.range.is_some(), Command::Edit, "trim"),
        (app.focus == Focus::Joints && is_own, Command::Mark, "keep"),
        (app.focus != Focus::Tree, Command::Back, "back"),
        (has_failed && app.focus != Focus::Panel, Command::Retry, "retry"),
        (has_marks, Command::ApproveMarked, "approve marked"),
        (is_open, Command::Decide(Verdict::Approved), "approve"),
        (is_playing, Command::Decide(Verdict::Rejected), "reject"),
        (!is_open && (has(Badge::ToReview) || has(Badge::Stale)), Command::NextToReview, "next to review"),
        (app.triage.can_undo(), Command::Undo, "undo"),
        (!is_open && has(Badge::Approved), Command::Export, "export"),
        (has_findings, Command::NextFinding, "finding"),
        (is_playing && (slot.is_some() || has_marks), Command::Compare, "compare"),
        (subject.is_some() && app.viewport.kept.is_none(), Command::Prompt, "prompt"),
        (is_own && !app.viewport.clock.is_playing, Command::KeepFrame, "keep frame"),
        (is_open && has(Badge::ToReview), Command::NextToReview, "next"),
        (is_playing, Command::Play, if app.viewport.clock.is_playing { "pause" } else { "play" }),
        (!app.tree.paths.is_empty(), Command::Filter, "filter"),
        (
            subject.is_some() && app.graphics.is_some(),
            Command::Mesh,
            if app.viewport.shows_mesh { "plot" } else { "mesh" },
        ),
        (is_prompt, Command::MoreTakes, "more"),
        (is_playing, Command::Note, "note"),
        (subject.is_some() && app.focus != Focus::Joints, Command::Mark, "mark"),
        (is_playing, Command::Repair, "repair"),
        (is_playing && app.viewport.range.is_none(), Command::Edit, "edit"),
        (is_playing, Command::Retarget, "retarget"),
        (app.baked().is_some(), Command::Place, "path"),
        (subject.is_some() && app.focus != Focus::Joints, Command::Inspect, "joints"),
        (app.jobs.is_none(), Command::Queue, "queue"),
        (true, Command::Quit, "quit"),
    ];
    hints.extend(offers.into_iter().filter(|(works, ..)| *works).map(|(_, command, what)| hint(command, what)));
    hints
}
