//! The bar under the panes: the frame, the findings, the notes, the in and out points and the frames to keep.

use ratatui::{
    buffer::Buffer,
    layout::{
        Constraint::{Fill, Length},
        Layout, Rect,
    },
    text::Line,
};
use rigline_anim::check::Severity;

use super::ink::{self, span};
use crate::review::{app::App, remark::Tone};

/// Gives the area of the bar itself.
pub fn draw(buffer: &mut Buffer, area: Rect, app: &App) -> Rect {
    let (clock, seconds) = (&app.viewport.clock, app.seconds());
    let Some((subject, baked)) = app.subject().zip(app.baked()).filter(|_| seconds > 0.0) else { return Rect::ZERO };
    let last = (baked.frames - 1).to_string();
    let counter = format!(" {:>2$}/{last} {}x ", baked.frame_at(clock.time), clock.speed(), last.len());
    let [state, bar, end] = Layout::horizontal([Length(4), Fill(1), Length(counter.len() as u16)]).areas(area);
    ink::lines(buffer, state, [span(if clock.is_playing { " ▶" } else { " ||" }, Tone::Accent).into()]);
    ink::lines(buffer, end, [span(counter, Tone::Plain).into()]);
    if bar.is_empty() {
        return bar;
    }

    let column = |time: f64| ((time / seconds).clamp(0.0, 1.0) * f64::from(bar.width - 1)).round() as usize;
    let head = column(clock.time);
    let track = |cell| if cell <= head { ("━", Tone::Plain) } else { ("─", Tone::Faint) };
    let mut cells: Vec<_> = (0..usize::from(bar.width)).map(track).collect();
    // The worst is drawn last.
    for finding in app.findings(subject).unwrap_or_default().into_iter().rev() {
        let symbol = match finding.severity {
            Severity::Info => "i",
            Severity::Warning => "!",
            Severity::Error => "X",
        };
        if let Some([first, last]) = finding.frames.map(|frames| frames.map(|frame| column(baked.time_of(frame)))) {
            cells[first..=last.max(first)].fill((symbol, Tone::of(finding.severity)));
        }
    }
    for &frame in app.viewport.kept.iter().flat_map(|kept| &kept.frames) {
        cells[column(baked.time_of(frame))] = ("◆", Tone::Good);
    }
    for frame in subject.notes().filter_map(|note| note.frame) {
        cells[column(baked.time_of(frame))] = ("\"", Tone::Accent);
    }
    if let Some(range) = app.viewport.range {
        let [first, last] = [range.first, range.last.unwrap_or(baked.frames)].map(|frame| column(baked.time_of(frame)));
        cells[..first].fill(("·", Tone::Faint));
        cells[last..].fill(("·", Tone::Faint));
        (cells[first], cells[last]) = (("[", Tone::Accent), ("]", Tone::Accent));
    }
    // It must not hide that its own frame is kept.
    cells[head] = (if cells[head].0 == "◆" { "◆" } else { "●" }, Tone::Accent);
    ink::lines(buffer, bar, [cells.into_iter().map(|(symbol, tone)| span(symbol, tone)).collect::<Line>()]);
    bar
}
