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
    dialog::{Dialog, EditForm, PromptForm, REPAIRS, Row},
    export::Exporting,
    item::{Item, file_name},
    remark::{Remark, Tone},
    text_field::TextField,
};

const WIDEST: u16 = 100;
const RIGS_IN_SIGHT: usize = 8;
const OPTIONS_IN_SIGHT: usize = 8;

pub fn draw(buffer: &mut Buffer, body: Rect, app: &mut App) {
    let Some(mut dialog) = app.dialog.take() else { return };
    let width = body.width.min(WIDEST).saturating_sub(4);
    let title_of = |item: &Item| item.subject(&app.plan).map(|subject| subject.title()).unwrap_or_default();
    match &mut dialog {
        Dialog::Filter => {}
        Dialog::Prompt(form) => {
            let title = prompt_title(form);
            sheet(buffer, body, title, prompt(form, app, width), &mut 0);
        }
        Dialog::Place(placing) => {
            let placed = placing.values().into_iter().map(|(name, value)| format!("{name} {value}"));
            let placed = Some(placed.collect::<Vec<_>>().join(", ")).filter(|placed| !placed.is_empty());
            let placed = placed.map_or_else(
                || span("Click, or move the cursor and press Space.", Tone::Faint),
                |placed| span(placed, Tone::Plain),
            );
            let lines = [span(format_args!("> {}", placing.next()), Tone::Accent), placed];
            let lines = lines.map(|line| ink::fit_name(line, width.into()).into());
            sheet(buffer, body, format!("A path or a reach for {}", file_name(&placing.rig)), lines.into(), &mut 0);
        }
        Dialog::Overrule(ruling, top) => {
            let theirs =
                ruling.overrules.iter().map(|(asset, theirs)| Tone::Warning.says(format_args!("{asset}: {theirs}")));
            let title = format!("Replace {} of someone else's?", count(ruling.overrules.len(), "decision"));
            sheet(buffer, body, title, ink::wrap(&theirs.collect::<Vec<_>>(), width), top);
        }
        Dialog::Note { on, note, verdict } => {
            let title = format!("{} is {verdict}, with this note", title_of(on));
            sheet(buffer, body, title, vec![field(note, width)], &mut 0);
        }
        Dialog::Comment { on, text, frame, is_on_frame } => {
            let place = if *is_on_frame { format!("frame {frame} of ") } else { String::new() };
            sheet(buffer, body, format!("A note on {place}{}", title_of(on)), vec![field(text, width)], &mut 0);
        }
        Dialog::Edit(form) => {
            sheet(buffer, body, format!("Edit {}", title_of(&form.of)), edit_rows(form, width), &mut 0)
        }
        Dialog::Rigs { from, search, found, cursor } => {
            let mut lines = vec![field(search, width)];
            lines.extend(choices(found, cursor, RIGS_IN_SIGHT, width));
            lines.resize(1 + RIGS_IN_SIGHT.min(app.tree.paths.len()), Line::default());
            sheet(buffer, body, format!("Retarget {} to", title_of(from)), lines, &mut 0);
        }
        Dialog::Repairs { of, is_chosen, cursor } => {
            let tick = |(&(_, name), &is_chosen): (&(_, &str), &bool)| {
                format!("[{}] {name}", if is_chosen { 'x' } else { ' ' })
            };
            let ticks: Vec<String> = REPAIRS.iter().zip(is_chosen.iter()).map(tick).collect();
            sheet(
                buffer,
                body,
                format!("Repair {}", title_of(of)),
                choices(&ticks, cursor, ticks.len(), width),
                &mut 0,
            );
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

fn field(input: &TextField, width: u16) -> Line<'static> {
    [span("> ", Tone::Accent)].into_iter().chain(ink::input(input, width.saturating_sub(2).into())).collect()
}

fn choices(names: &[String], cursor: &mut Cursor, rows: usize, width: u16) -> Vec<Line<'static>> {
    let window = cursor.window(names.len(), rows);
    let line = |index: usize| {
        let name = ink::fit_name(span(&names[index], Tone::Plain), width.into());
        Line::from(name).style(if index == cursor.index { Style::new().reversed() } else { Style::new() })
    };
    window.map(line).collect()
}

fn edit_rows(form: &EditForm, width: u16) -> Vec<Line<'static>> {
    const LABELS: usize = 15;
    let line = |(index, (label, row)): (usize, &(&str, Row))| -> Line<'static> {
        let (is_selected, room) = (index == form.cursor.index, usize::from(width).saturating_sub(LABELS));
        let value = match row {
            Row::Tick(is_on) => vec![span(if *is_on { "[x]" } else { "[ ]" }, Tone::Plain)],
            Row::Text(input, hint) => {
                let mut spans =
                    if is_selected { ink::input(input, room) } else { vec![span(input.text(), Tone::Strong)] };
                spans.extend(input.text().is_empty().then(|| span(hint, Tone::Faint)));
                spans
            }
        };
        let (mark, tone) = if is_selected { ('>', Tone::Accent) } else { (' ', Tone::Plain) };
        [span(format_args!("{mark} {label:<0$}", LABELS - 2), tone)].into_iter().chain(value).collect()
    };
    let refusal = ink::wrap(&form.refusal.as_ref().map(Remark::from), width);
    form.rows.iter().enumerate().map(line).chain(refusal).collect()
}

/// As in "4 takes of 2 s for fox.glb".
fn prompt_title(form: &PromptForm) -> String {
    let rigs = if let [one] = form.rigs.as_slice() { file_name(one).to_owned() } else { count(form.rigs.len(), "rig") };
    let Ok(options) = &form.options else { return format!("Takes for {rigs}") };
    let kept = options.constraints.keep.as_ref().map(|keep| format!(", keeping {} of {}", kept(keep), keep.clip));
    let length = options.seconds.map(|seconds| format!(" of {seconds} s")).unwrap_or_default();
    format!("{}{length} for {rigs}{}", count(options.take_count(), "take"), kept.unwrap_or_default())
}

/// A row for each option in sight, and the help of the selected one.
fn option_rows(form: &mut PromptForm, width: u16) -> Vec<Line<'static>> {
    let list = &mut form.list;
    let names = list.fields.iter().map(|(field, _)| field.name.len()).max().unwrap_or(0) + 2;
    let window = list.cursor.window(list.fields.len(), OPTIONS_IN_SIGHT);
    let row = |index: usize| -> Line<'static> {
        let ((field, input), room) = (&list.fields[index], usize::from(width).saturating_sub(names));
        let name = |tone| span(format_args!("{:names$}", field.name), tone);
        if index == list.cursor.index {
            [name(Tone::Accent)].into_iter().chain(ink::input(input, room)).collect()
        } else if input.text().is_empty() {
            Line::from(vec![name(Tone::Plain), ink::fit(span(&field.help, Tone::Faint), room)])
        } else {
            Line::from(vec![name(Tone::Plain), ink::fit(span(input.text(), Tone::Strong), room)])
        }
    };
    let (selected, all) = (list.cursor.index, list.fields.len());
    let help = Tone::Faint.says(format_args!("{} of {all}: {}", selected + 1, list.fields[selected].0.help));
    let mut help = ink::wrap([&help], width);
    help.resize(2, Line::default());
    window.map(row).chain(help).collect()
}

/// The commonest actions of a model that knows hundreds.
const MOST_HINTS: usize = 24;

/// Its height stays the same as the hints narrow, so that the field does not jump.
fn prompt(form: &mut PromptForm, app: &App, width: u16) -> Vec<Line<'static>> {
    if form.list.is_open {
        let sentence = Line::from(ink::fit(span(format_args!("> {}", form.input.text()), Tone::Plain), width.into()));
        let verdict = ink::wrap([&form.verdict(app)], width);
        return [sentence].into_iter().chain(verdict).chain(option_rows(form, width)).collect();
    }
    let hints = |actions: Vec<&str>| {
        ink::wrap(
            [&Tone::Faint.says(format_args!("It knows: {}", actions[..actions.len().min(MOST_HINTS)].join(", ")))],
            width,
        )
    };
    let all = || app.actions().iter().map(String::as_str).collect();
    let mut lines = vec![field(&form.input, width)];
    lines.extend(ink::wrap([&form.verdict(app)], width));
    // The title has these two.
    let others = form.list.fields.iter().filter(|(field, _)| !["takes", "seconds"].contains(&field.name.as_str()));
    let set = others.filter(|(_, input)| !input.text().is_empty());
    let set: Vec<String> = set.map(|(field, input)| format!("{} {}", field.name, input.text())).collect();
    lines.extend(ink::wrap(&(!set.is_empty()).then(|| Tone::Plain.says(set.join(", "))), width));
    if !app.actions().is_empty() && form.refusal.is_none() {
        let height = lines.len() + hints(all()).len();
        lines.extend(hints(Some(form.completions(app)).filter(|some| !some.is_empty()).unwrap_or_else(all)));
        lines.resize(height, Line::default());
    }
    lines
}
