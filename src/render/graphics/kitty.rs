//! kitty's graphics protocol.
//!
//! An image is put at the cursor. tmux moves text and knows nothing of images, so there it shows wherever
//! *placeholder* characters are, whose colour is its ID.

use std::{
    io::{self, Write},
    ops::RangeInclusive,
    process,
    sync::atomic::{AtomicBool, AtomicUsize, Ordering},
};

use ratatui::{buffer::Buffer, layout::Rect, style::Color};

use super::past_tmux;

/// Asks whether an image of one pixel could be shown.
pub const QUERY: &str = "\x1b_Ga=q,i=1,s=1,v=1,f=24;AAAA\x1b\\";
pub const YES: &str = "_Gi=1;OK";
pub const MOST_PLACED_ROWS: u32 = 91;

const CHUNK_BYTES: usize = 4096;
const PLACEHOLDER: char = '\u{10eeee}';
/// The protocol's combining marks, which count rows and columns from 0.
#[rustfmt::skip]
const MARKS: [RangeInclusive<u32>; 31] = [
    0x305..=0x305, 0x30d..=0x30e, 0x310..=0x310, 0x312..=0x312, 0x33d..=0x33f, 0x346..=0x346, 0x34a..=0x34c,
    0x350..=0x352, 0x357..=0x357, 0x35b..=0x35b, 0x363..=0x36f, 0x483..=0x487, 0x592..=0x595, 0x597..=0x599,
    0x59c..=0x5a1, 0x5a8..=0x5a9, 0x5ab..=0x5ac, 0x5af..=0x5af, 0x5c4..=0x5c4, 0x610..=0x617, 0x657..=0x65b,
    0x65d..=0x65e, 0x6d6..=0x6dc, 0x6df..=0x6e2, 0x6e4..=0x6e4, 0x6e7..=0x6e8, 0x6eb..=0x6ec, 0x730..=0x730,
    0x732..=0x733, 0x735..=0x736, 0x73a..=0x73a,
];

/// What [`delete_all`] needs, which runs on any way out.
static IMAGES_SENT: AtomicUsize = AtomicUsize::new(0);
static WERE_SENT_PAST_TMUX: AtomicBool = AtomicBool::new(false);

/// Replaces the picture of that number. `png` is in base64.
pub fn send(png: &str, number: usize, area: Rect, is_in_tmux: bool, out: &mut impl Write) -> io::Result<()> {
    IMAGES_SENT.fetch_max(number + 1, Ordering::SeqCst);
    WERE_SENT_PAST_TMUX.store(is_in_tmux, Ordering::SeqCst);
    let placing = if is_in_tmux { "U=1" } else { "C=1" };
    let first = format!("a=T,f=100,i={},p=1,c={},r={},{placing},", id(number), area.width, area.height);
    for start in (0..png.len()).step_by(CHUNK_BYTES) {
        let end = png.len().min(start + CHUNK_BYTES);
        let (keys, more) = (if start == 0 { first.as_str() } else { "" }, u8::from(end < png.len()));
        let code = format!("\x1b_G{keys}q=2,m={more};{}\x1b\\", &png[start..end]);
        out.write_all(past_tmux(code, is_in_tmux).as_bytes())?;
    }
    Ok(())
}

pub fn delete(number: usize, is_in_tmux: bool, out: &mut impl Write) -> io::Result<()> {
    out.write_all(past_tmux(format!("\x1b_Ga=d,d=I,i={},q=2\x1b\\", id(number)), is_in_tmux).as_bytes())
}

/// Those that this process has sent, and no other's.
pub fn delete_all(out: &mut impl Write) -> io::Result<()> {
    let is_in_tmux = WERE_SENT_PAST_TMUX.load(Ordering::SeqCst);
    (0..IMAGES_SENT.swap(0, Ordering::SeqCst)).try_for_each(|number| delete(number, is_in_tmux, out))
}

/// By the name that a terminal gives itself, if that is known. One without placeholders would show them as boxes.
pub fn has_placeholders(name: &str) -> bool {
    match name.strip_prefix("kitty(") {
        Some(version) => version.split('.').map_while(|number| number.parse::<u32>().ok()).ge([0, 28]),
        None => name.is_empty() || name.starts_with("ghostty"),
    }
}

/// A placeholder with no marks continues the one to its left.
pub fn place(number: usize, area: Rect, buffer: &mut Buffer) {
    let mut marks = MARKS.into_iter().flatten().filter_map(char::from_u32).peekable();
    let first_column = marks.peek().copied().unwrap_or_default();
    for (row, mark) in area.rows().zip(marks) {
        for at in row.positions() {
            buffer[at].reset();
            buffer[at].set_char(PLACEHOLDER).set_fg(Color::Indexed(id(number)));
        }
        buffer[row.as_position()].set_symbol(&String::from_iter([PLACEHOLDER, mark, first_column]));
    }
}

/// One of the 256 colours, as tmux may round any other. It goes by the process, since tmux's panes share the IDs.
fn id(number: usize) -> u8 {
    16 + ((process::id() as usize % 59 * 4 + number) % 240) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_terminals_that_place_images_by_text_get_placeholders() {
        assert!(["kitty(0.28.0)", "kitty(1.0.2)", "ghostty 1.1.3", ""].into_iter().all(has_placeholders));
        assert!(!["kitty(0.26.5)", "Konsole 23.08.5"].into_iter().any(has_placeholders));
    }

    #[test]
    fn every_row_that_may_be_placed_has_a_mark() {
        assert_eq!(MARKS.into_iter().flatten().count(), MOST_PLACED_ROWS as usize);
    }
}
