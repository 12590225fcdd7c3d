//! Splits sentences and clip names (`idle_loop`, `RunCycle`) into words.

/// Stands for any punctuation that parts two clauses.
pub const PAUSE: &str = ",";
const APOSTROPHES: [char; 2] = ['\'', '’'];

/// Words as they were written, with a [`PAUSE`] between clauses. Digits and symbols only part words.
pub fn split(text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for clause in text.split([',', '.', ';', ':', '!', '?', '\n']) {
        let runs = clause.split(|letter: char| !letter.is_alphabetic() && !APOSTROPHES.contains(&letter));
        let mut runs = runs.map(|run| run.trim_matches(APOSTROPHES)).filter(|run| !run.is_empty()).peekable();
        if runs.peek().is_some() && !words.is_empty() {
            words.push(PAUSE);
        }
        runs.for_each(|run| split_camel_case(run, &mut words));
    }
    words
}

fn split_camel_case<'a>(run: &'a str, words: &mut Vec<&'a str>) {
    let bytes = run.as_bytes();
    let mut start = 0;
    for at in 1..bytes.len() {
        let ends_acronym = bytes[at - 1].is_ascii_uppercase() && bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        if bytes[at].is_ascii_uppercase() && (bytes[at - 1].is_ascii_lowercase() || ends_acronym) {
            words.push(&run[start..at]);
            start = at;
        }
    }
    words.push(&run[start..]);
}

/// The word as the lexicon spells it: "Fox's" is "fox", and "don't" is "dont".
pub fn spelling(word: &str) -> String {
    let word = word.to_lowercase();
    let owner = word.strip_suffix('s').and_then(|rest| rest.strip_suffix(APOSTROPHES));
    owner.unwrap_or(&word).replace(APOSTROPHES, "")
}
