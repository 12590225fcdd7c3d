//! Users' text: read from a file, and made safe for a terminal.

use std::{borrow::Cow, fmt::Display, path::Path};

use crate::error::{Error, Result};

/// The text in the bytes of `file`, in whatever encoding it was saved.
pub fn decode<'a>(bytes: &'a [u8], file: &Path) -> Result<Cow<'a, str>> {
    rigline_scene::decode_text(bytes).map_err(|error| Error::from(error).in_file(file))
}

/// "1 clip", "2 clips".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Text that cannot move the cursor, start a line or reverse what follows it.
pub fn clean(text: impl Display) -> String {
    escape(&text.to_string(), |c| c.escape_default().to_string())
}

pub fn escape(text: &str, spell: impl Fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}') {
            escaped += &spell(c);
        } else {
            escaped.push(c);
        }
    }
    escaped
}
