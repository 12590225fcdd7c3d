//! Splits sentences and clip names (`idle_loop`, `RunCycle`, `walkback`) into words.

use std::ops::Range;

/// Stands for any punctuation that parts two clauses.
pub const PAUSE: &str = ",";
/// Stands for any number.
const NUMBER: &str = "0";
const APOSTROPHES: [char; 2] = ['\'', '’'];
const PAUSES: [char; 9] = [',', '.', ';', ':', '!', '?', '\n', '—', '…'];
const SIGNS: [(&str, &str); 5] = [("->", "then"), ("=>", "then"), ("→", "then"), ("&", "and"), ("+", "and")];
const LONGEST_NAME: usize = 40;

pub struct Word {
    /// Where it is in the text.
    pub span: Range<usize>,
    /// As the lexicon has it: "Fox's" is "fox", and "don't" is "dont".
    pub spelling: String,
}

/// The words, with a [`PAUSE`] between clauses. Other symbols only part words.
pub fn split(text: &str) -> Vec<Word> {
    let (mut words, mut at): (Vec<Word>, _) = (Vec::new(), 0);
    while let Some(first) = text[at..].chars().next() {
        let rest = &text[at..];
        let run = |belongs: fn(char) -> bool| &rest[..rest.find(|letter| !belongs(letter)).unwrap_or(rest.len())];
        let (written, spelling) = if first.is_alphabetic() {
            let word = run(|letter| letter.is_alphabetic() || APOSTROPHES.contains(&letter));
            for span in camel_humps(word.trim_end_matches(APOSTROPHES)) {
                words.push(Word { spelling: spell(&word[span.clone()]), span: at + span.start..at + span.end });
            }
            (word, None)
        } else if first.is_ascii_digit() {
            (run(|digit| digit.is_ascii_digit() || digit == '.').trim_end_matches('.'), Some(NUMBER))
        } else if let Some(&(sign, word)) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign)) {
            (sign, Some(word))
        } else {
            let pauses = PAUSES.contains(&first) && words.last().is_some_and(|last| last.spelling != PAUSE);
            (&rest[..first.len_utf8()], pauses.then_some(PAUSE))
        };
        words.extend(spelling.map(|spelling| Word { span: at..at + written.len(), spelling: spelling.to_owned() }));
        at += written.len();
    }
    words.pop_if(|last| last.spelling == PAUSE);
    words
}

fn camel_humps(run: &str) -> impl Iterator<Item = Range<usize>> {
    let bytes = run.as_bytes();
    let starts_word = move |&at: &usize| {
        let ends_acronym = bytes[at - 1].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym)
    };
    let mut start = 0;
    (1..bytes.len()).filter(starts_word).chain([bytes.len()]).map(move |end| std::mem::replace(&mut start, end)..end)
}

fn spell(word: &str) -> String {
    let word = word.to_lowercase();
    let owner = word.strip_suffix('s').and_then(|rest| rest.strip_suffix(APOSTROPHES));
    owner.unwrap_or(&word).replace(APOSTROPHES, "")
}

impl Word {
    /// The `parts` that this word runs together, if it is nothing else.
    pub fn unjoin(&self, parts: &[String]) -> Option<Vec<Self>> {
        if self.spelling.is_empty() {
            return Some(Vec::new());
        }
        // With equal lengths, a place in the spelling is a place in the text.
        if self.spelling.len() != self.span.len() || self.span.len() > LONGEST_NAME {
            return None;
        }
        parts.iter().filter(|part| !part.is_empty()).find_map(|part| {
            let (spelling, middle) = (self.spelling.strip_prefix(part)?.to_owned(), self.span.start + part.len());
            let mut words = Self { span: middle..self.span.end, spelling }.unjoin(parts)?;
            words.insert(0, Self { span: self.span.start..middle, spelling: part.clone() });
            Some(words)
        })
    }
}
