//! The asset tree.

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    text::{Line, Span},
};
use rigline_anim::check::Severity;
use rigline_base::text::count;

use super::ink::{self, Corner, span};
use crate::review::{
    app::{App, Focus},
    badge::Badge,
    dialog::Dialog,
    item::{Part, Subject, file_name},
    remark::Tone,
    tree::Row,
};

pub fn draw(buffer: &mut Buffer, area: Rect, app: &mut App) {
    if area.is_empty() {
        return;
    }
    let has_focus = app.focus == Focus::Tree;
    let is_typing = matches!(app.dialog, Some(Dialog::Filter));
    let title = format!("{}{}", count(app.tree.paths.len(), "asset"), if app.is_planned { "" } else { "…" });
    let mut inside = ink::frame(buffer, area, title, has_focus);
    if !app.tree.marks.is_empty() {
        ink::caption(
            buffer,
            area,
            Corner::TopRight,
            span(format_args!("{} marked", app.tree.marks.len()), Tone::Accent),
        );
    }
    ink::caption(buffer, area, Corner::BottomLeft, totals(app, ink::room(area)));
    if (is_typing || !app.tree.filter.text().is_empty()) && !inside.is_empty() {
        let width = usize::from(inside.width) - 1;
        let text = if is_typing {
            ink::input(&app.tree.filter, width)
        } else {
            vec![span(app.tree.filter.text(), Tone::Accent)]
        };
        ink::lines(buffer, inside, [[span("/", Tone::Accent)].into_iter().chain(text).collect()]);
        inside = Rect { y: inside.y + 1, height: inside.height - 1, ..inside };
    }
    let window = app.tree.cursor.window(app.tree.rows.len(), inside.height.into());
    ink::lines(buffer, inside, app.tree.rows[window.clone()].iter().map(|row| line(row, app, inside.width.into())));
    if !window.is_empty() {
        ink::select(buffer, inside, app.tree.cursor.index - window.start, has_focus);
    }
    app.mouse.areas.tree = inside;
}

/// As many as fit, most pressing first.
fn totals(app: &App, width: usize) -> Line<'static> {
    let mut line = Line::default();
    for (badge, number) in &app.totals {
        let total =
            span(format_args!("{}{number} {}", if line.width() > 0 { "  " } else { "" }, badge.word()), badge.tone());
        if line.width() + total.width() > width {
            break;
        }
        line.push_span(total);
    }
    line
}

fn line(row: &Row, app: &App, width: usize) -> Line<'static> {
    let (item, subject) = (&row.item, row.item.subject(&app.plan));
    let badge = |badge: Badge| span(badge.word(), badge.tone());
    let (name, state) = match (&item.part, subject) {
        (Part::Folder, _) => {
            let assets = &app.plan.assets[app.plan.assets.partition_point(|asset| asset.path < item.path)..];
            let hidden =
                assets.iter().take_while(|asset| row.is_open == Some(false) && asset.path.starts_with(&item.path));
            (span(file_name(&item.path), Tone::Strong), hidden.map(Badge::of_asset).min().map(badge))
        }
        (Part::Asset, _) => {
            (span(file_name(&item.path), Tone::Strong), subject.map(|s| badge(Badge::of_asset(s.asset))))
        }
        (Part::Clip(name), _) => (span(name, Tone::Plain), Some(span("in file", Tone::Faint))),
        (Part::Slot(name), _) => (span(name, Tone::Plain), subject.and_then(|s| s.slot).map(Badge::of_slot).map(badge)),
        (Part::Take(_, id), _) => {
            let name = subject.and_then(|subject| subject.take_name()).unwrap_or_else(|| id.short());
            (span(name, Tone::Plain), subject.and_then(|subject| verdict(subject, app)))
        }
    };
    // A slot's row shows the mark of its best take only while that has no row in sight.
    let exact = subject.filter(|_| matches!(item.part, Part::Slot(_)) && row.is_open != Some(true)).map(|s| s.item());
    let mark = span(if app.tree.marks.contains(exact.as_ref().unwrap_or(item)) { "●" } else { " " }, Tone::Accent);
    let fold = row.is_open.map_or(" ", |is_open| if is_open { "▾" } else { "▸" });
    let lead = span(format_args!("{}{fold} ", " ".repeat(row.depth.min(width / 5))), Tone::Faint);
    let state = state.filter(|_| width >= 20).unwrap_or_default();
    let room = width.saturating_sub(1 + lead.width() + state.width());
    // Blender puts the armature's name before each clip's.
    let bare = name.content.rsplit_once('|').filter(|_| name.width() >= room).map(|(_, end)| format!("…{end}"));
    let name = ink::fit_name(bare.map_or(name.clone(), |bare| name.content(bare)), room.saturating_sub(1));
    let gap = Span::from(" ".repeat(room.saturating_sub(name.width())));
    Line::from(vec![mark, lead, name, gap, state])
}

/// Whether a take is approved, or else the worst that is wrong with it.
pub fn verdict(subject: Subject, app: &App) -> Option<Span<'static>> {
    if subject.approval().is_some() {
        let badge = if subject.slot?.staleness.is_some() { Badge::Stale } else { Badge::Approved };
        return Some(span(badge.word(), badge.tone()));
    }
    let findings = app.findings(subject).filter(|_| subject.has_motion())?;
    let Some(worst) = findings.iter().map(|finding| finding.severity).max().filter(|worst| *worst > Severity::Info)
    else {
        return Some(span("clean", Tone::Faint));
    };
    let number = findings.iter().filter(|finding| finding.severity == worst).count();
    Some(span(count(number, &worst.to_string()), Tone::of(worst)))
}
