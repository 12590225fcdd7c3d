//! The panes in which clips play.

use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Margin, Rect,
    },
    text::Line,
    widgets::{Block, Borders, Widget},
};
use unicode_width::UnicodeWidthStr;

use super::{
    ink::{self, Corner, span},
    lanes::Lanes,
    timeline,
    tree::verdict,
};
use crate::{
    render::{Guides, Picture, Plot},
    review::{
        app::{App, Focus},
        dialog::Placing,
        item::{Item, Subject, file_name},
        remark::{Remark, Tone},
    },
};

/// The columns that a file's name keeps in the title.
const LEAST_NAME: usize = 13;

pub fn draw(buffer: &mut Buffer, area: Rect, app: &mut App) {
    if area.is_empty() {
        return;
    }
    let inside = ink::frame(buffer, area, title(app, ink::room(area)), app.focus == Focus::Viewport);
    let lanes = Lanes::of(app, inside.height);
    let [plots, timeline, below] = Layout::vertical([Fill(1), Length(1), Length(lanes.height())]).areas(inside);
    if app.viewport.panes.is_empty() {
        say(buffer, plots, &emptiness(app));
    }
    let (cells, mut panes) = (grid(plots, app.viewport.panes.len(), app.framing().shape()), Vec::new());
    for (number, (item, mut cell)) in app.viewport.panes.iter().zip(cells).enumerate() {
        if app.viewport.compared.is_some() {
            cell = draw_heading(buffer, cell, cell.right() < plots.right(), number, app);
        }
        let picture = draw_pane(buffer, cell, item, app);
        app.pictures.extend(picture);
        panes.push(cell);
    }
    if let Some(baked) = app.baked() {
        let plot = app.plot(baked);
        let (legend, mut look) = (plot.legend_with(app.graphics), plot.camera.to_string());
        look += if plot.camera.follows { "" } else { ", fixed" };
        look += if plot.camera.is_close && app.viewport.joint_in(baked).is_some() { ", close" } else { "" };
        look += if app.viewport.shows_mesh && !baked.has_mesh() { ", no mesh" } else { "" };
        if legend.width() + look.len() + 2 <= ink::room(area) {
            ink::caption(buffer, area, Corner::BottomRight, span(look, Tone::Faint));
        }
        ink::caption(buffer, area, Corner::BottomLeft, legend);
    }
    (app.mouse.areas.panes, app.mouse.areas.timeline) = (panes, timeline::draw(buffer, timeline, app));
    lanes.draw(buffer, below, app.mouse.areas.timeline, app);
}

/// Where room is short, a long file name gives way to the names of the clip and the take.
fn title(app: &App, room: usize) -> String {
    let Some(shown) = &app.viewport.shown else { return "rigline".into() };
    let clip = app.subject().filter(|subject| subject.asset.scan.done().is_some());
    let clip = clip.map(|subject| format!(" · {}", subject.title())).unwrap_or_default();
    let group = app.viewport.compared.map(|(kind, first, all)| match first + app.viewport.panes.len() {
        last if last - first == all => format!("{}: ", kind.name()),
        last => format!("{} {}-{last} of {all}: ", kind.name(), first + 1),
    });
    let group = group.unwrap_or_default();
    let room = room.saturating_sub(group.width() + clip.width()).max(LEAST_NAME);
    format!("{group}{}{clip}", ink::fit_name(span(file_name(&shown.path), Tone::Plain), room))
}

/// In the number of columns that makes the figures largest. `shape` is their width over their height.
fn grid(area: Rect, panes: usize, shape: f32) -> Vec<Rect> {
    let size = |columns: &usize| {
        let rows = usize::from(area.height) / panes.div_ceil(*columns);
        // A cell is twice as high as it is wide, and a row goes to the heading.
        (usize::from(area.width) * 10 / columns).min((rows.saturating_sub(1) as f32 * 20.0 * shape) as usize)
    };
    let columns = (1..=panes).filter(|&columns| (columns, panes) != (3, 4)).max_by_key(size).unwrap_or(1);
    let rows = Layout::vertical(vec![Fill(1); panes.div_ceil(columns)]).split(area);
    rows.iter().flat_map(|row| Layout::horizontal(vec![Fill(1); columns]).split(*row).to_vec()).collect()
}

/// It names only what tells the panes apart. Gives the area that is left.
fn draw_heading(buffer: &mut Buffer, cell: Rect, has_neighbour: bool, number: usize, app: &App) -> Rect {
    let rule = Block::new().borders(if has_neighbour { Borders::RIGHT } else { Borders::NONE });
    let [heading, rest] = Layout::vertical([Length(1), Fill(1)]).areas(rule.inner(cell));
    rule.border_style(ink::style(Tone::Faint)).render(cell, buffer);
    let (item, subjects) =
        (&app.viewport.panes[number], || app.viewport.panes.iter().filter_map(|item| item.subject(&app.plan)));
    let subject = item.subject(&app.plan);
    let name = match subject {
        Some(subject) if subjects().all(|other| other.asset.path == item.path) => {
            let is_one_slot = subjects().all(|other| other.clip_name() == subject.clip_name());
            subject.take_name().filter(|_| is_one_slot).unwrap_or_else(|| subject.title())
        }
        Some(subject) if subjects().any(|other| other.clip_name() != subject.clip_name()) => {
            let stem = file_name(&item.path).rsplit_once('.').map_or("", |(stem, _)| stem);
            format!("{stem} {}", subject.title())
        }
        _ => file_name(&item.path).to_owned(),
    };
    let mark = if app.tree.marks.contains(item) { "●" } else { " " };
    let name = ink::fit_name(span(format_args!("{mark}{} {name} ", number + 1), Tone::Strong), heading.width.into());
    let verdict = subject.and_then(|subject| verdict(subject, app));
    let verdict = verdict.filter(|verdict| name.width() + verdict.width() <= heading.width.into());
    ink::lines(buffer, heading, [Line::from_iter([name].into_iter().chain(verdict))]);
    if Some(item) == app.viewport.shown.as_ref() {
        ink::select(buffer, heading, 0, true);
    }
    rest
}

fn draw_pane(buffer: &mut Buffer, area: Rect, item: &Item, app: &App) -> Option<Picture> {
    let subject = item.subject(&app.plan);
    let unreadable = subject.and_then(|subject| subject.asset.scan.error()).or(app.bakes.read_error(&item.path));
    let unmade = subject.filter(|subject| !subject.has_motion()).and_then(|subject| subject.slot?.errors().next());
    match (unreadable.or(unmade), subject.and_then(|subject| app.bakes.get(subject))) {
        (Some(error), _) | (_, Some(Err(error))) => say(buffer, area, &Remark::from(error)),
        (None, Some(Ok(baked))) => {
            let findings = subject.and_then(|subject| app.findings(subject)).unwrap_or_default();
            let guides = app.placing().map(Placing::guides).or_else(|| guides_of(subject?));
            let plot = Plot { findings: &findings, guides: guides.as_ref(), ..app.plot(baked) };
            return plot.draw(area, buffer, app.graphics);
        }
        (None, None) => say(buffer, area, &Tone::Faint.says("loading…")),
    }
    None
}

/// The path and the reaches that a take was asked for.
fn guides_of(subject: Subject) -> Option<Guides> {
    let options = subject.options()?;
    let path = options.path.clone().map(|path| path.0).unwrap_or_default();
    Some(Guides { path, goals: options.reach.iter().map(|reach| reach.place.0).collect(), cursor: None })
}

fn emptiness(app: &App) -> Remark {
    match &app.failure {
        Some(error) => Remark::from(error),
        None if !app.is_planned => Tone::Faint.says("looking for assets…"),
        None if !app.tree.paths.is_empty() => Tone::Plain.says("Nothing matches the filter. Esc clears it."),
        None => Tone::Plain.says("There is no FBX, glTF, USD or BVH file here. `rigline init --demo DIR` makes some."),
    }
}

/// In the middle.
fn say(buffer: &mut Buffer, area: Rect, remark: &Remark) {
    let area = area.inner(Margin::new(area.width / 12, 0));
    let lines = ink::wrap([remark], area.width);
    let (width, height) = (lines.iter().map(Line::width).max().unwrap_or(0), lines.len().min(area.height.into()));
    ink::lines(buffer, area.centered(Length(width as u16), Length(height as u16)), lines);
}
