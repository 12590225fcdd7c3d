//! The scores on the prompt sets in `models/text`, whose README explains their labels. `--nocapture` shows them.

#![allow(clippy::print_stdout, reason = "the scores are for whoever trains the model")]

use std::{fs, path::Path};

use super::{PromptReader, Wish};

/// The corpus has too few clips of these, so the starter refuses them by name.
const UNLEARNT: [&str; 11] =
    ["climb", "roll", "block", "lie", "look", "dodge", "cheer", "roar", "close", "open", "throw"];

/// "walk: slow left; jump:", or "-" for no wish.
pub fn describe(wishes: &[Wish]) -> String {
    let describe = |wish: &Wish| {
        let manners = wish.manners.iter().map(|(manner, _)| format!(" {manner:?}").to_lowercase());
        format!("{}:{}", wish.action, manners.collect::<String>())
    };
    if wishes.is_empty() { "-".to_owned() } else { wishes.iter().map(describe).collect::<Vec<_>>().join("; ") }
}

/// The share that is read rightly of the prompts with one action, of those with none, and of those labelled in full.
/// The files are read as the test runs, so new weights need no build.
fn score(set: &str, shows_mistakes: bool) -> [f64; 3] {
    let models = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../models");
    let reader = PromptReader::from_bytes(&fs::read(models.join("starter/text.safetensors")).unwrap()).unwrap();
    let text = fs::read_to_string(models.join("text").join(set)).unwrap();
    let mut counts = [(0, 0); 3];
    for (label, prompt) in text.lines().filter_map(|line| line.split_once('\t')) {
        let reading = reader.read(prompt);
        let actions: Vec<_> = reading.wishes.iter().map(|wish| wish.action.as_str()).collect();
        let (kind, is_right) = match label {
            "-" => (1, actions.iter().all(|action| UNLEARNT.contains(action))),
            _ if label.contains(':') => (2, describe(&reading.wishes) == label),
            _ => (0, actions == [label]),
        };
        counts[kind] = (counts[kind].0 + u32::from(is_right), counts[kind].1 + 1);
        if shows_mistakes && !is_right {
            println!("{prompt}: is {label}, read as {} ignoring {:?}", describe(&reading.wishes), reading.ignored);
        }
    }
    println!("{set}: right and all, for actions, refusals and full readings: {counts:?}");
    counts.map(|(right, all)| f64::from(right) / f64::from(all))
}

#[test]
fn held_out_prompts_are_read_as_the_readme_says() {
    let [actions, refusals, full] = score("held_out.tsv", false);
    assert!(actions >= 0.95 && refusals >= 0.9 && full >= 0.85);
}

#[test]
fn development_prompts_are_read_as_the_readme_says() {
    assert!(score("development.tsv", true).iter().all(|&share| share >= 0.85));
}
