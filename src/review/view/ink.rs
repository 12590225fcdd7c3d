//! Text and boxes. All text passes through [`span`], so that nobody's file name can steer the terminal.

use std::fmt::Display;

use ratatui::{
    buffer::Buffer,
    layout::Rect,
    style::{Color, Modifier, Style},
    text::{Line, Span},
    widgets::{Block, BorderType, Clear, Widget},
};
use rigline_base::text::clean;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use crate::{
    render::{Colours, Palette},
    review::{
        remark::{Remark, Tone},
        text_field::TextField,
    },
};

/// Each of our own symbols, and what stands for it in ASCII.
const ASCII: [(&str, char); 15] = [
    ("╭╮╰╯┏┓┗┛", '+'),
    ("─", '-'),
    ("━", '='),
    ("│┃", '|'),
    ("▸▶→", '>'),
    ("▾↓", 'v'),
    ("←", '<'),
    ("↑", '^'),
    ("●", '*'),
    ("◆", '#'),
    ("▀", '"'),
    ("▄", '_'),
    ("█", '#'),
    ("…", '~'),
    ("·", '-'),
];

#[derive(Clone, Copy)]
pub enum Corner {
    TopLeft,
    TopRight,
    BottomLeft,
    BottomRight,
}

/// The terminal's own colours, which its theme suits to its background.
pub fn style(tone: Tone) -> Style {
    let plain = Style::new();
    match tone {
        Tone::Plain => plain,
        Tone::Strong => plain.bold(),
        Tone::Faint => plain.dim(),
        Tone::Accent => plain.fg(Color::Cyan).bold(),
        Tone::Good => plain.fg(Color::Green),
        Tone::Warning => plain.fg(Color::Yellow),
        Tone::Bad => plain.fg(Color::Red),
    }
}

pub fn span(text: impl Display, tone: Tone) -> Span<'static> {
    Span::styled(clean(text), style(tone))
}

/// Cut to a width, with a mark where it was cut.
pub fn fit(mut span: Span<'static>, width: usize) -> Span<'static> {
    if span.width() > width {
        let kept = &span.content[..prefix(&span.content, width.saturating_sub(1))];
        span.content = format!("{kept}{}", if width > 0 { "…" } else { "" }).into();
    }
    span
}

/// The same for a name, which loses its middle: those of a pack start alike, and differ at the end.
pub fn fit_name(mut span: Span<'static>, width: usize) -> Span<'static> {
    if span.width() > width && width > 0 {
        let name = &span.content;
        let start = &name[..prefix(name, (width - 1) / 3)];
        let end = &name[name.len() - suffix(name, width - 1 - start.width())..];
        span.content = format!("{start}…{end}").into();
    }
    fit(span, width)
}

/// Draws a box, thick if it has the focus, and gives its inside.
pub fn frame(buffer: &mut Buffer, area: Rect, title: impl Display, has_focus: bool) -> Rect {
    let (border, tone) = if has_focus { (BorderType::Thick, Tone::Accent) } else { (BorderType::Rounded, Tone::Faint) };
    let block = Block::bordered().border_type(border).border_style(style(tone));
    let inside = block.inner(area);
    block.render(area, buffer);
    let title = fit(span(title, if has_focus { Tone::Accent } else { Tone::Strong }), room(area));
    caption(buffer, area, Corner::TopLeft, title);
    inside
}

/// The columns that a box has for its captions.
pub fn room(area: Rect) -> usize {
    usize::from(area.width.saturating_sub(4))
}

/// Writes on a box's border.
pub fn caption(buffer: &mut Buffer, area: Rect, corner: Corner, line: impl Into<Line<'static>>) {
    let mut line = line.into();
    let width = line.width().min(room(area)) as u16 + 2;
    if area.height > 1 && width > 2 {
        let (left, right) = (area.x + 1, area.right() - 1 - width);
        let (x, y) = match corner {
            Corner::TopLeft => (left, area.y),
            Corner::TopRight => (right, area.y),
            Corner::BottomLeft => (left, area.bottom() - 1),
            Corner::BottomRight => (right, area.bottom() - 1),
        };
        let place = Rect::new(x, y, width, 1);
        Clear.render(place, buffer);
        line.spans.insert(0, " ".into());
        line.render(place, buffer);
    }
}

pub fn lines(buffer: &mut Buffer, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
    area.rows().zip(lines).for_each(|(row, line)| line.render(row, buffer));
}

/// Shows a row as selected: in reverse, or only underlined where the focus is elsewhere.
pub fn select(buffer: &mut Buffer, area: Rect, row: usize, has_focus: bool) {
    let mark = if has_focus { Modifier::REVERSED } else { Modifier::UNDERLINED | Modifier::BOLD };
    let style = Style::new().fg(Color::Reset).not_dim().add_modifier(mark);
    area.rows().skip(row).take(1).for_each(|row| buffer.set_style(row, style));
}

/// Scrolled so that its caret is in sight.
pub fn input(input: &TextField, width: usize) -> Vec<Span<'static>> {
    let mut before = clean(input.before_caret());
    before.drain(..before.len() - suffix(&before, width.saturating_sub(2)));
    let mut after = input.text()[input.before_caret().len()..].chars();
    let caret = span(after.next().unwrap_or(' '), Tone::Plain).style(Style::new().reversed());
    vec![before.into(), caret, span(after.as_str(), Tone::Plain)]
}

/// Breaks at spaces where it can. Further lines are set in by two.
pub fn wrap<'a>(remarks: impl IntoIterator<Item = &'a Remark>, width: u16) -> Vec<Line<'static>> {
    let mut lines = Vec::new();
    for Remark { tone, text } in remarks {
        let text = clean(text);
        let (mut rest, mut indent) = (text.as_str(), "");
        loop {
            let most = prefix(rest, usize::from(width).saturating_sub(indent.len()))
                .max(rest.ceil_char_boundary(rest.len().min(1)));
            let is_whole = most == rest.len() || rest[most..].starts_with(' ');
            let space =
                rest[..most].rfind(' ').filter(|&space| !is_whole && rest[..space].width() > usize::from(width / 3));
            let (line, more) = rest.split_at(space.unwrap_or(most));
            lines.push(Line::styled(format!("{indent}{line}"), style(*tone)));
            (rest, indent) = (more.trim_start(), "  ");
            if rest.is_empty() {
                break;
            }
        }
    }
    lines
}

/// Takes out of a finished screen whatever the terminal cannot show.
pub fn suit(buffer: &mut Buffer, palette: Palette) {
    for cell in &mut buffer.content {
        if palette.colours == Colours::None {
            (cell.fg, cell.bg) = (Color::Reset, Color::Reset);
        }
        if palette.is_ascii && !cell.symbol().is_ascii() {
            let twin = ASCII.iter().find(|(symbols, _)| symbols.contains(cell.symbol()));
            cell.set_char(twin.map_or('?', |(_, twin)| *twin));
        }
    }
}

/// The bytes of the longest start that fits a width.
fn prefix(text: &str, width: usize) -> usize {
    fitting(text.chars(), width)
}

fn suffix(text: &str, width: usize) -> usize {
    fitting(text.chars().rev(), width)
}

fn fitting(letters: impl Iterator<Item = char>, width: usize) -> usize {
    let mut used = 0;
    let fits = |letter: &char| {
        used += letter.width().unwrap_or(0);
        used <= width
    };
    letters.take_while(fits).map(char::len_utf8).sum()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_long_name_keeps_its_end() {
        assert_eq!(fit_name(span("Armature|Walk_Forward_02", Tone::Plain), 13).content, "Arma…rward_02");
    }

    proptest! {
        #[test]
        fn wrapping_loses_nothing_and_overruns_nothing(text in "[ a-c狐é\u{1b}\n]{0,60}", width in 4..30_u16) {
            let lines = wrap([&Tone::Plain.says(&text)], width);
            prop_assert!(lines.iter().all(|line| line.width() <= width.into()));
            let joined: String = lines.iter().map(Line::to_string).collect();
            prop_assert_eq!(joined.replace(' ', ""), clean(&text).replace(' ', ""));
        }
    }
}
