//! Every key, in two columns where there is room.

use ratatui::text::Line;

use super::ink::span;
use crate::review::{
    keys::{SECTIONS, Section},
    remark::Tone,
};

const COLUMN: usize = 38;

pub fn lines(width: u16) -> Vec<Line<'static>> {
    let (left, right) =
        SECTIONS.split_at(if usize::from(width) >= 2 * COLUMN { SECTIONS.len() / 2 } else { SECTIONS.len() });
    let (mut lines, right) = (column(left), column(right));
    lines.resize(lines.len().max(right.len()), Line::default());
    for (line, other) in lines.iter_mut().zip(right) {
        line.push_span(" ".repeat(usize::from(width / 2).saturating_sub(line.width())));
        line.extend(other);
    }
    lines
}

fn column(sections: &[Section]) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for section in sections {
        lines.push(span(section.title, Tone::Strong).into());
        lines.extend(section.lines.iter().map(|(keys, what, _)| {
            Line::from(vec![span(format_args!("{keys:>9} "), Tone::Accent), span(what, Tone::Plain)])
        }));
    }
    lines
}
