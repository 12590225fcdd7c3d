//! The text of a file, word by word.

use rigline_scene::Error;

/// The most of a wrong word that an error shows.
const LONGEST_QUOTE: usize = 40;

#[derive(Clone)]
pub struct Words<'a> {
    text: &'a str,
    at: usize,
    /// Whether some number had a decimal comma.
    pub saw_comma: bool,
}

/// Includes the padding and end marks that old programs leave.
fn is_space(byte: u8) -> bool {
    byte <= b' ' || byte == b';'
}

fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, saw_comma: false }
    }

    /// The next word of this line. A brace is a word of its own, a colon ends one, and a comment runs to the line's end.
    pub fn next_in_line(&mut self) -> Option<&'a str> {
        self.take_while(|byte| (is_space(byte) && !is_line_end(byte)) || byte == b':');
        match self.text.as_bytes()[self.at..] {
            [b'#', ..] | [b'/', b'/', ..] => _ = self.take_while(|byte| !is_line_end(byte)),
            [b'{' | b'}', ..] => {
                self.at += 1;
                return Some(&self.text[self.at - 1..self.at]);
            }
            _ => {}
        }
        Some(self.take_while(|byte| !is_space(byte) && !matches!(byte, b'{' | b'}' | b':'))).filter(|w| !w.is_empty())
    }

    /// Moves past the ends of lines. False at the end of the text.
    pub fn next_line(&mut self) -> bool {
        self.take_while(is_line_end);
        self.at < self.text.len()
    }

    pub fn next(&mut self) -> Option<&'a str> {
        loop {
            let word = self.next_in_line();
            if word.is_some() || !self.next_line() {
                return word;
            }
        }
    }

    /// Takes the next word if `parse` accepts it.
    pub fn next_if<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        let mut ahead = self.clone();
        let value = parse(ahead.next()?)?;
        *self = ahead;
        Some(value)
    }

    pub fn skip(&mut self, keyword: &str) -> bool {
        self.next_if(|word| word.eq_ignore_ascii_case(keyword).then_some(())).is_some()
    }

    /// The rest of the line up to an opening brace. A name may have spaces, colons and `{pairs}` in it.
    pub fn name(&mut self) -> &'a str {
        let rest = &self.text.as_bytes()[self.at..];
        let opens = |at: usize| rest[at] == b'{' && rest.get(at + 1).is_none_or(|&next| is_space(next));
        let length = (0..rest.len()).find(|&at| is_line_end(rest[at]) || opens(at)).unwrap_or(rest.len());
        self.at += length;
        self.text[self.at - length..self.at].trim()
    }

    /// `word` has just been taken.
    pub fn number(&mut self, word: &str) -> Result<f64, Error> {
        let number = word.parse().ok().or_else(|| {
            // A comma after a number only separates it from the next.
            let word = word.trim_end_matches(',');
            self.saw_comma |= word.contains(',');
            word.replace(',', ".").parse().ok()
        });
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| self.unexpected(word, "a number"))
    }

    pub fn next_number(&mut self) -> Result<f64, Error> {
        let word = self.next().ok_or_else(|| Error::truncated("it ends where a number should be"))?;
        self.number(word)
    }

    /// `word` has just been taken.
    pub fn unexpected(&self, word: &str, wanted: &str) -> Error {
        let quote: String = word.chars().take(LONGEST_QUOTE).collect();
        if self.at == self.text.len() {
            return Error::truncated(format!("it ends with `{quote}` where {wanted} should be"));
        }
        self.error(format!("has `{quote}` where {wanted} should be"))
    }

    /// `fault` ends a sentence that starts with the current line.
    pub fn error(&self, fault: impl std::fmt::Display) -> Error {
        let before = &self.text[..self.at];
        let line = 1 + before.bytes().filter(|&byte| is_line_end(byte)).count() - before.matches("\r\n").count();
        Error::new(format!("line {line} {fault}"), "correct that line, or export the file again")
    }

    /// `is_wanted` must treat all bytes above ASCII alike.
    fn take_while(&mut self, is_wanted: impl Fn(u8) -> bool) -> &'a str {
        let rest = &self.text[self.at..];
        let length = rest.bytes().position(|byte| !is_wanted(byte)).unwrap_or(rest.len());
        self.at += length;
        &rest[..length]
    }
}
