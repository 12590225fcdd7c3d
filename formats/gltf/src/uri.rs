//! References to buffers and images.

use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rigline_scene::{Error, Resolver, Result, decode_text};

const BASE64: GeneralPurpose = GeneralPurpose::new(
    &alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true),
);

pub fn is_data(uri: &str) -> bool {
    uri.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

/// The content of a data URI or of a file.
pub fn load(uri: &str, resolver: &dyn Resolver) -> Result<Vec<u8>> {
    if !is_data(uri) {
        let path = to_path(uri);
        // Some exporters escape nothing, so `%20` may be part of the file's name.
        return resolver.read(&path).or_else(|error| match uri.contains('%') {
            true => resolver.read(uri).map_err(|_| error),
            false => Err(error),
        });
    }
    let damaged = || Error::invalid("a data URI is damaged");
    let (header, content) = uri.split_once(',').ok_or_else(damaged)?;
    if !header.ends_with(";base64") {
        return Ok(unescape(content));
    }
    let tidied = || unescape(content).into_iter().filter(|byte| !byte.is_ascii_whitespace()).collect::<Vec<_>>();
    BASE64.decode(content).or_else(|_| BASE64.decode(tidied())).map_err(|_| damaged())
}

pub fn to_path(uri: &str) -> String {
    let path = match uri.strip_prefix("file://") {
        Some(path) if path.get(2..3) == Some(":") => path.trim_start_matches('/'),
        path => path.unwrap_or(uri),
    };
    decode_text(&unescape(path)).as_deref().unwrap_or(path).to_owned()
}

pub fn from_path(path: &str) -> String {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
    utf8_percent_encode(&path.replace('\\', "/"), ESCAPED).to_string()
}

fn unescape(text: &str) -> Vec<u8> {
    percent_decode_str(text).collect()
}
