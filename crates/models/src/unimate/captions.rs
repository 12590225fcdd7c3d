//! A prompt as the sentences that the model was trained on, one for each motion.

use rigline_base::error::{Error, Result};

/// The released captions all begin so.
const SUBJECT: &str = "An object";
const SUBJECTS: [&str; 10] = ["a", "an", "the", "he", "she", "it", "they", "this", "his", "its"];

/// Splits at the word "then". A part that starts with its verb gets a subject.
pub fn captions(prompt: &str) -> Result<Vec<String>> {
    let bare = |word: &str| word.trim_matches(|letter: char| !letter.is_alphanumeric()).to_lowercase();
    let spaced = prompt.replace(',', ", ").replace(';', "; ");
    let words: Vec<&str> = spaced.split_whitespace().collect();
    let caption = |mut words: &[&str]| {
        while let [rest @ .., last] = words
            && matches!(bare(last).as_str(), "and" | "")
        {
            words = rest;
        }
        let (first, sentence) = (bare(words.first()?), words.join(" "));
        let sentence = sentence.trim_end_matches([',', ';', '.']);
        let is_verb = (first.ends_with('s') || first.ends_with("ly")) && !SUBJECTS.contains(&first.as_str());
        let mut letters = sentence.chars();
        let (initial, end) = (letters.next()?, if sentence.ends_with(['!', '?']) { "" } else { "." });
        Some(match is_verb {
            true => format!("{SUBJECT} {}{}{end}", initial.to_lowercase(), letters.as_str()),
            false => format!("{}{}{end}", initial.to_uppercase(), letters.as_str()),
        })
    };
    let captions: Vec<String> = words.split(|word| bare(word) == "then").filter_map(caption).collect();
    if captions.is_empty() {
        return Err(Error::usage("the prompt is empty", "describe a motion, as in \"An object walks forward.\""));
    }
    Ok(captions)
}

#[cfg(test)]
mod tests {
    use rigline_testing::mutation::assert_survives;

    use super::*;

    #[test]
    fn a_prompt_becomes_a_sentence_for_each_motion() {
        let read = |prompt| captions(prompt).unwrap();
        assert_eq!(read("A dragon flaps its wings."), ["A dragon flaps its wings."]);
        assert_eq!(read("strengthens  its grip"), ["An object strengthens its grip."]);
        assert_eq!(
            read("Walks,then slowly turns, and THEN it sits. Then"),
            ["An object walks.", "An object slowly turns.", "It sits."]
        );
        assert!(captions(" then. ").is_err());
    }

    #[test]
    fn a_garbled_prompt_is_split_or_refused() {
        assert_survives("İt walks,then slowly turns; and THEN sits!".as_bytes(), |bytes| {
            captions(&String::from_utf8_lossy(bytes))
        });
    }
}
