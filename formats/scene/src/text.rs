//! Text as people save it.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use crate::{Error, Result};

/// Decodes UTF-8, UTF-16 that has a byte order mark, and legacy encodings such as Shift-JIS and Windows-1252.
pub fn decode_text(bytes: &[u8]) -> Result<Cow<'_, str>> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    // The detector is slow, and takes all valid UTF-8 for what it is.
    detector.feed(if str::from_utf8(bytes).is_ok() { &[] } else { bytes }, true);
    let (text, encoding, is_malformed) = detector.guess(None, Utf8Detection::Allow).decode(bytes);
    let cause = match is_malformed {
        true => format!("it seems to be {} text, but has bytes that are not", encoding.name()),
        // Some programs pad the end of a file with zeros, so only its start can tell.
        false if text.chars().take(2).any(|c| c == '\0') => {
            "it starts with zero bytes, as UTF-16 with no byte order mark does".to_owned()
        }
        false => return Ok(text),
    };
    Err(Error::new(cause, "save it as UTF-8"))
}
