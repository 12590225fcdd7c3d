//! Rewrites a text layer into the subset that `openusd` reads correctly. Every line keeps its number.
//!
//! That crate's parser refuses `.5`, `5.`, `//` comments, some types and some metadata, leaves escapes in strings,
//! fills a short tuple with whatever is in memory, and recurses without a limit.

use std::{borrow::Cow, mem};

use openusd::usda::parser::Parser;
use rigline_scene::{Error, Result};

use super::names::{check_prim_name, has_stray_brace};
use crate::{deepest_path, too_deep};

/// Characters that a string may hold, and the Unicode non-characters that carry them through the parser.
const STAND_INS: [(char, char); 4] = [('"', '\u{fdd0}'), ('\\', '\u{fdd1}'), ('\n', '\u{fdd2}'), ('\r', '\u{fdd3}')];

/// Metadata that the parser refuses, and that says nothing of what a scene holds.
const UNUSED_METADATA: [&str; 6] = [
    "colorConfiguration",
    "inactiveIds",
    "prefixSubstitutions",
    "suffixSubstitutions",
    "symmetryArguments",
    "symmetryFunction",
];

/// Undoes [`STAND_INS`] in a string that came out of a layer.
pub fn restore(text: &str) -> String {
    text.chars().map(|c| STAND_INS.iter().find(|pair| pair.1 == c).map_or(c, |pair| pair.0)).collect()
}

pub fn normalise(text: &str) -> Result<String> {
    let text =
        if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { Cow::from(text) };
    let body = text.trim_start();
    if body.is_empty() {
        return Err(Error::truncated("it is empty"));
    } else if !body.starts_with("#usda") {
        return Err(Error::new("the content is not USD", "check that the file has the right extension"));
    }
    let out = String::with_capacity(text.len() + text.len() / 16) + "#usda 1.0";
    let out = out + &"\n".repeat(text[..text.len() - body.len()].matches('\n').count());
    let rest = &body[body.find('\n').unwrap_or(body.len())..];
    let mut scanner = Scanner { rest, out, deepest: deepest_path(), ..Scanner::default() };
    while let Some(first) = scanner.rest.chars().next() {
        scanner.step(first)?;
    }
    if scanner.depth > 0 { Err(Error::truncated("a bracket is never closed")) } else { Ok(scanner.out) }
}

/// Where and why a normalised layer does not parse, if it does not.
pub fn syntax_error(text: &str) -> Option<Error> {
    let mut parser = Parser::new(text);
    let reason = parser.parse().err()?.root_cause().to_string();
    let is_from_lexer = reason.starts_with("Logos") || reason == "()";
    let reason = if is_from_lexer { "a character is out of place" } else { &reason };
    let line = parser.last_error_highlight().map_or(1, |highlight| highlight.line);
    Some(Error::invalid(format!("line {line} is not valid USD: {}", restore(reason))))
}

#[derive(Default)]
struct Scanner<'a> {
    rest: &'a str,
    out: String,
    depth: usize,
    deepest: usize,
    /// How many numbers a tuple of the type last named has.
    width: Option<usize>,
    /// How many numbers have come since the last `(`, or 0 if anything else has.
    in_tuple: usize,
    /// Nothing but a type has come since `def`, `over` or `class`.
    awaits_prim_name: bool,
    /// Where in `out` some unused metadata began, and at what depth.
    unused: Option<(usize, usize)>,
}

impl<'a> Scanner<'a> {
    fn step(&mut self, first: char) -> Result<()> {
        let starts_number = |text: &str| text.trim_start_matches('.').starts_with(|c: char| c.is_ascii_digit());
        match first {
            '"' | '\'' => self.string(first)?,
            '@' if self.rest.starts_with("@@@") => self.copy_between("@@@", "@@@")?,
            '@' => self.copy_between("@", "@")?,
            '<' => self.path()?,
            '/' if self.rest.starts_with("/*") => self.copy_between("/*", "*/")?,
            '#' | '/' if first == '#' || self.rest.starts_with("//") => drop(self.take_while(|c| c != '\n')),
            '0'..='9' | '.' if starts_number(self.rest) => self.number(),
            _ if first == '_' || first.is_alphabetic() => self.word(),
            _ => self.punctuation(first)?,
        }
        Ok(())
    }

    fn take_while(&mut self, is_wanted: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.find(|c| !is_wanted(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }

    fn copy_between(&mut self, open: &str, close: &str) -> Result<()> {
        let end = self.rest[open.len()..].find(close);
        let end = end.ok_or_else(|| Error::truncated(format_args!("a `{open}` is never closed")))?;
        let (taken, rest) = self.rest.split_at(open.len() + end + close.len());
        self.out += taken;
        self.rest = rest;
        Ok(())
    }

    fn path(&mut self) -> Result<()> {
        let start = self.out.len();
        self.copy_between("<", ">")?;
        self.check_path(&self.out[start..])
    }

    fn check_path(&self, path: &str) -> Result<()> {
        match has_stray_brace(path.as_bytes()) {
            true => Err(Error::invalid(format!("line {} has a path with a brace out of place", self.line()))),
            false => Ok(()),
        }
    }

    fn line(&self) -> usize {
        self.out.matches('\n').count() + 1
    }

    fn number(&mut self) {
        let digits = self.take_while(|c| c.is_ascii_digit() || c == '.');
        self.out += if digits.starts_with('.') { "0" } else { "" };
        self.out += digits.strip_suffix('.').unwrap_or(digits);
        if self.rest.starts_with(['e', 'E']) {
            let exponent = self.take_while(|c| c.is_ascii_digit() || "eE+-".contains(c));
            self.out += exponent;
        }
        self.in_tuple += 1;
    }

    fn word(&mut self) {
        let word = self.take_while(|c| c.is_alphanumeric() || c == '_' || c == ':');
        self.awaits_prim_name |= matches!(word, "def" | "over" | "class");
        // A type is followed by a name, and a name by `=`, `.` or a new line.
        let is_type = self.rest.trim_start_matches([' ', '\t', '[', ']']).starts_with(|c: char| !"=.(\n".contains(c));
        if matches!(word, "inf" | "nan") {
            self.in_tuple += 1;
        } else {
            self.in_tuple = 0;
            if is_type {
                self.width = tuple_width(word);
            }
        }
        if UNUSED_METADATA.contains(&word) && self.unused.is_none() {
            // An attribute or a dictionary's entry of that name has a type before it.
            let start = self.out.rfind(['\n', '(', ';']).map_or(0, |at| at + 1);
            let is_key = ["", "add", "append", "delete", "prepend", "reorder"].contains(&self.out[start..].trim());
            self.unused = is_key.then_some((start, self.depth));
        }
        let is_unsigned_array = matches!(word, "uint" | "uint64") && self.rest.starts_with("[]");
        match word {
            _ if is_unsigned_array => self.out += "int64",
            "pathExpression" if is_type => self.out += "string",
            "config" | "varying" if is_type => {}
            _ if word.is_ascii() => self.out += word,
            // Property names may be in any script, which the parser does not know.
            _ => {
                self.out.extend(word.chars().map(|c| if c.is_ascii() { c.into() } else { format!("u{:x}", c as u32) }))
            }
        }
    }

    fn punctuation(&mut self, mark: char) -> Result<()> {
        if let Some((start, _)) = self.unused.take_if(|(_, depth)| *depth == self.depth && "\n;)".contains(mark)) {
            let lines = self.out.split_off(start).matches('\n').count();
            self.out += &"\n".repeat(lines);
        }
        match mark {
            '(' | '[' | '{' if self.depth > self.deepest => return Err(too_deep()),
            '(' | '[' | '{' => (self.depth, self.in_tuple) = (self.depth + 1, 0),
            ')' if self.is_short_tuple() => {
                return Err(Error::invalid(format!("line {} has a tuple with too few numbers", self.line())));
            }
            ')' | ']' | '}' => (self.depth, self.in_tuple) = (self.depth.saturating_sub(1), 0),
            '=' => self.in_tuple = 0,
            _ => {}
        }
        self.awaits_prim_name &= mark.is_whitespace();
        self.out.push(mark);
        self.rest = &self.rest[mark.len_utf8()..];
        Ok(())
    }

    /// The brackets round metadata hold a `=`, which those of a tuple do not.
    fn is_short_tuple(&self) -> bool {
        let is_tuple = || self.out.rfind(['(', '=']).is_some_and(|at| self.out[at..].starts_with('('));
        self.in_tuple > 0 && self.width.is_some_and(|width| self.in_tuple < width) && is_tuple()
    }

    fn string(&mut self, quote: char) -> Result<()> {
        let triple = quote.to_string().repeat(3);
        let fence = if self.rest.starts_with(&triple) { &triple[..] } else { &triple[..1] };
        let (mut rest, mut content) = (&self.rest.as_bytes()[fence.len()..], Vec::new());
        while !rest.starts_with(fence.as_bytes()) {
            let (byte, length) = match rest {
                [] | [b'\\'] => return Err(Error::truncated("a string is never closed")),
                [b'\\', escape @ ..] => unescape(escape),
                [byte, ..] => (*byte, 1),
            };
            content.push(byte);
            rest = &rest[length..];
        }
        let (taken, rest) = self.rest.split_at(self.rest.len() - rest.len() + fence.len());
        let content = String::from_utf8_lossy(&content);
        if mem::take(&mut self.awaits_prim_name) {
            check_prim_name(&content)?;
        } else if self.out.trim_end().strip_suffix('=').is_some_and(|key| key.trim_end().ends_with("defaultPrim")) {
            self.check_path(&content)?;
        }
        let stand_in = |c| STAND_INS.iter().find(|pair| pair.0 == c).map_or(c, |pair| pair.1);
        self.out.push('"');
        self.out.extend(content.chars().map(stand_in));
        self.out.push('"');
        self.out.extend(taken.matches('\n'));
        (self.rest, self.in_tuple) = (rest, 0);
        Ok(())
    }
}

/// The byte that the text after a backslash stands for, and the length of the whole escape.
fn unescape(escape: &[u8]) -> (u8, usize) {
    let number = |skip: usize, radix: u32, most: usize| {
        let digits = escape[skip..].iter().take(most).map_while(|&byte| char::from(byte).to_digit(radix));
        digits.fold((0u8, skip + 1), |(value, length), digit| ((u32::from(value) * radix + digit) as u8, length + 1))
    };
    match escape[0] {
        b'x' => number(1, 16, 2),
        b'0'..=b'7' => number(0, 8, 3),
        letter => (b"abtnvfr".iter().position(|&known| known == letter).map_or(letter, |at| 7 + at as u8), 2),
    }
}

/// For a type such as `float3`, `color4f`, `matrix4d` or `quath`.
fn tuple_width(type_name: &str) -> Option<usize> {
    let digit = type_name.bytes().find(|byte| (b'2'..=b'4').contains(byte)).filter(|_| !type_name.ends_with("64"));
    if type_name.starts_with("quat") { Some(4) } else { digit.map(|digit| usize::from(digit - b'0')) }
}
