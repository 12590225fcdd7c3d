//! The boxes that open over the screen.

use ratatui::{
    buffer::Buffer,
    layout::{Margin, Rect},
    style::Style,
    text::Line,
    widgets::{Clear, Widget},
};
use rigline_base::text::count;
use rigline_models::Keep;

use super::{
    help,
    ink::{self, Corner, span},
};
use crate::review::{
    app::App,
    cursor::Cursor,
    dialog::{Dialog, PromptForm, REPAIRS},
    export::Exporting,
    input::Input,
    item::{Item, file_name},
    remark::Tone,
};

const WIDEST: u16 = 100;
const RIGS_IN_SIGHT: usize = 8;

pub fn draw(buffer: &mut Buffer, body: Rect, app: &mut App) {
    let Some(mut dialog) = app.dialog.take() else { return };
    let width = body.width.min(WIDEST).saturating_sub(4);
    let title_of = |item: &Item| item.subject(&app.plan).map(|subject| subject.title()).unwrap_or_default();
    match &mut dialog {
        Dialog::Filter => {}
        Dialog::Prompt(form) => {
            let rigs = if let [one] = form.rigs.as_slice() {
                file_name(one).to_owned()
            } else {
                count(form.rigs.len(), "rig")
            };
            let kept = form.keep.as_ref().map(|keep| format!(", keeping {} of {}", kept(keep), keep.clip));
            let length = form.seconds.map(|seconds| format!(" of {seconds} s")).unwrap_or_default();
            let title = format!("{}{length} for {rigs}{}", count(form.takes, "take"), kept.unwrap_or_default());
            sheet(buffer, body, title, prompt(form, app, width), &mut 0);
        }
        Dialog::Note { on, note, verdict } => {
            let title = format!("{} is {verdict}, with this note", title_of(on));
            sheet(buffer, body, title, vec![field(note, width)], &mut 0);
        }
        Dialog::Rigs { from, search, found, cursor } => {
            let mut lines = vec![field(search, width)];
            lines.extend(choices(found, cursor, width));
            lines.resize(1 + RIGS_IN_SIGHT.min(app.tree.paths.len()), Line::default());
            sheet(buffer, body, format!("Retarget {} to", title_of(from)), lines, &mut 0);
        }
        Dialog::Repairs { of, is_chosen, cursor } => {
            let tick = |(&(_, name), &is_chosen): (&(_, &str), &bool)| {
                format!("[{}] {name}", if is_chosen { 'x' } else { ' ' })
            };
            let ticks: Vec<String> = REPAIRS.iter().zip(is_chosen.iter()).map(tick).collect();
            sheet(buffer, body, format!("Repair {}", title_of(of)), choices(&ticks, cursor, width), &mut 0);
        }
        Dialog::Export(state, top) => {
            let (title, lines) = match state {
                Exporting::Planning(_) => ("Export", vec![span("looking at what is approved…", Tone::Faint).into()]),
                Exporting::Preview(remarks, _) => ("Export will", ink::wrap(remarks.iter(), width)),
                Exporting::Writing(_) => ("Export", vec![span("writing…", Tone::Faint).into()]),
                Exporting::Done(remarks) => ("Exported", ink::wrap(remarks.iter(), width)),
            };
            sheet(buffer, body, title.into(), lines, top);
        }
        Dialog::Help(top) => sheet(buffer, body, "Keys".into(), help::lines(width), top),
    }
    app.dialog = Some(dialog);
}

/// As in "3 frames".
pub fn kept(keep: &Keep) -> String {
    if keep.joints.is_empty() { count(keep.frames.len(), "frame") } else { keep.joints.join(", ") }
}

/// A box at the foot of the screen, by the key bar, which leaves the figure in sight.
fn sheet(buffer: &mut Buffer, body: Rect, title: String, lines: Vec<Line<'static>>, top: &mut usize) {
    let (width, height) = (body.width.min(WIDEST), (lines.len() + 2).min(body.height.into()) as u16);
    let area = Rect::new(body.x + (body.width - width) / 2, body.bottom() - height, width, height);
    Clear.render(area, buffer);
    let inside = ink::frame(buffer, area, title, true).inner(Margin::new(1, 0));
    let below = lines.len().saturating_sub(inside.height.into());
    *top = below.min(*top);
    if below > *top && height > 0 {
        ink::caption(buffer, area, Corner::BottomRight, span(format_args!("↓ {} more", below - *top), Tone::Accent));
    }
    ink::lines(buffer, inside, lines.into_iter().skip(*top));
}

fn field(input: &Input, width: u16) -> Line<'static> {
    [span("> ", Tone::Accent)].into_iter().chain(ink::input(input, width.saturating_sub(2).into())).collect()
}

fn choices(names: &[String], cursor: &mut Cursor, width: u16) -> Vec<Line<'static>> {
    let window = cursor.window(names.len(), RIGS_IN_SIGHT);
    let line = |index: usize| {
        let name = ink::fit(span(&names[index], Tone::Plain), width.into());
        Line::from(name).style(if index == cursor.index { Style::new().reversed() } else { Style::new() })
    };
    window.map(line).collect()
}

/// Its height stays the same as the hints narrow, so that the field does not jump.
fn prompt(form: &PromptForm, app: &App, width: u16) -> Vec<Line<'static>> {
    let hints =
        |actions: Vec<&str>| ink::wrap([&Tone::Faint.says(format_args!("It knows: {}", actions.join(", ")))], width);
    let all = || app.actions().iter().map(String::as_str).collect();
    let mut lines = vec![field(&form.input, width)];
    lines.extend(ink::wrap([&form.verdict(app)], width));
    if !app.actions().is_empty() && form.refusal.is_none() {
        let height = lines.len() + hints(all()).len();
        lines.extend(hints(Some(form.completions(app)).filter(|some| !some.is_empty()).unwrap_or_else(all)));
        lines.resize(height, Line::default());
    }
    lines
}
