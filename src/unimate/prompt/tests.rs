use std::sync::LazyLock;

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;

const MODEL: &[u8] = include_bytes!("../../../models/starter/text.safetensors");
static READER: LazyLock<PromptReader> = LazyLock::new(|| PromptReader::from_bytes(MODEL).unwrap());

#[track_caller]
fn assert_reads(prompt: &str, action: &str, ignored: &[&str]) {
    let reading = READER.read(prompt);
    assert!(reading.wishes[0].action == action && reading.ignored == ignored, "{prompt}: {reading:?}");
}

/// How many held-out prompts, of those with or without a known action, are read rightly, and how many there are.
fn held_out_score(has_action: bool) -> (usize, usize) {
    let lines = include_str!("../../../models/text/held_out.tsv").lines().filter_map(|line| line.split_once('\t'));
    let cases: Vec<_> = lines.filter(|(action, _)| (*action != "-") == has_action).collect();
    let right = cases
        .iter()
        .filter(|(action, prompt)| READER.read(prompt).wishes.first().map_or("-", |wish| &wish.action) == *action);
    (right.count(), cases.len())
}

#[test]
fn held_out_prompts_get_their_action() {
    let (right, all) = held_out_score(true);
    assert!(right == 200 && all == 200, "{right} of {all}");
}

#[test]
fn held_out_prompts_without_a_known_action_are_refused() {
    let (right, all) = held_out_score(false);
    assert!(right >= 48 && all == 50, "{right} of {all}");
}

#[test]
fn manner_direction_and_a_second_action_are_listed_as_ignored() {
    assert_reads("a fox walks forward", "walk", &[]);
    assert_reads("a man walks slowly backward", "walk", &["slowly", "backward"]);
    assert_reads("walks, then jumps", "walk", &["jumps"]);
    assert_reads("a hare leaps and lands", "jump", &[]);
    assert_reads("a cat leaps into the air and lands", "jump", &[]);
}

#[test]
fn nouns_and_negated_verbs_are_not_actions() {
    assert_reads("a fly walks", "walk", &[]);
    assert_reads("a duck waddles", "walk", &[]);
    assert_eq!(READER.read("the fox doesn’t run"), Reading::default());
}

#[test]
fn case_symbols_and_clip_name_spellings_do_not_matter() {
    for prompt in ["A FOX RUNS!!!", "🦊 runs 💨", "\u{feff}a fox\truns\r\n", "RunCycle", "NPCRun_02", "'run'"] {
        assert_reads(prompt, "run", &[]);
    }
}

#[test]
fn text_without_words_names_no_action() {
    for prompt in ["", " \n", "...", "🦊💨", "42", "'", "\0", &"a".repeat(100_000)] {
        assert_eq!(READER.read(prompt), Reading::default());
    }
}

#[test]
fn a_very_long_prompt_says_that_its_end_was_not_read() {
    assert_reads(&"a fox runs. ".repeat(50_000), "run", &[UNREAD]);
}

fn refusal(from: &str, to: &str) -> String {
    let at = MODEL.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    let bytes = [&MODEL[..at], to.as_bytes(), &MODEL[at + from.len()..]].concat();
    PromptReader::from_bytes(&bytes).err().unwrap().to_string()
}

#[test]
fn a_newer_file_asks_for_an_upgrade() {
    assert!(refusal(r#"version":"1""#, r#"version":"2""#).ends_with("upgrade rigline"));
}

#[test]
fn a_damaged_file_is_refused() {
    for length in [0, 7, 100, MODEL.len() - 1] {
        assert!(PromptReader::from_bytes(&MODEL[..length]).is_err());
    }
    assert!(refusal("hidden.bias", "hidden.bios").contains("`hidden.bias` is missing"));
    assert!(refusal("\nwaddle\n", "\nzaddle\n").contains("`words` does not fit"));
    assert!(refusal("pick_up", "pick\nup").contains("`actions` does not fit"));
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn ignored_words_come_from_the_prompt(prompt in "(walks |Slowly|JUMP|'s|, |\\PC){0,12}") {
        prop_assert!(READER.read(&prompt).ignored.iter().all(|word| prompt.contains(word)));
    }
}
