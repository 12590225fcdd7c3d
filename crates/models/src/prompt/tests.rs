use std::sync::LazyLock;

use proptest::{prelude::*, test_runner::RngSeed};
use rigline_testing::mutation::assert_tensors_survive;

use super::{scores::describe, *};

static MODEL: &[u8] = rigline_weights::TEXT;
static READER: LazyLock<PromptReader> = LazyLock::new(|| PromptReader::from_bytes(MODEL).unwrap());

/// The lines are a reading as [`describe`] gives it, a `|`, a prompt, and a `|` before each ignored phrase.
#[track_caller]
fn assert_reads(lines: &str) {
    let read = |prompt: &str| {
        let reading = READER.read(prompt);
        [describe(&reading.wishes), prompt.to_owned()]
            .into_iter()
            .chain(reading.ignored)
            .collect::<Vec<_>>()
            .join(" | ")
    };
    let lines = lines.lines().map(str::trim);
    let wrong: Vec<_> =
        lines.map(|line| (line, read(line.split(" | ").nth(1).unwrap()))).filter(|(a, b)| a != b).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn motions_are_chained_in_the_order_in_which_they_happen() {
    assert_reads(
        "walk:; jump: | walks, then jumps
        run:; die: | runs and then falls dead
        jump:; wave: | after a jump she waves
        jump:; wave: | she waves after jumping
        sit:; get_up: | sits down, gets up
        jump:; jump: | jumps, then jumps again
        walk:; run: | walk → run
        walk: slow; jump: high | slowly walks and then leaps high
        walk:; run: fast | walks, then quickly runs",
    );
}

#[test]
fn the_parts_of_one_motion_are_not_chained() {
    assert_reads(
        "jump: | leaps into the air and lands
        die: | collapses and lies dead
        attack: | strikes and pulls back
        idle: | stands and waits
        punch: | winds up and throws a punch",
    );
}

#[test]
fn manners_come_from_free_wording() {
    assert_reads(
        "walk: slow | creeps
        walk: slow | walks at a snail's pace
        run: fast | sprints
        walk: backward | backs away
        walk: sideways left | strafes left
        wave: left | waves with her left hand
        turn: right | turns right
        jump: high | leaps high
        jump: low | a small hop
        kick: low | a low kick
        jump: | jump right now
        walk: | he left the room
        walk: | she walks forward with a bag on her back
        run: | runs in place",
    );
}

#[test]
fn what_else_is_asked_for_is_listed_as_ignored() {
    assert_reads(
        "wave: | waves while walking | walking
        walk: | walks while waving with the left hand | waving with the left
        walk: | a man walks sadly | sadly
        jump: | jumps 3 times | 3 times
        walk: | walks, then juggles | juggles
        run: slow | slowly sprints | sprints
        - | salutes | salutes
        - | does push-ups | does push-ups",
    );
}

#[test]
fn words_are_quoted_as_written() {
    let reading = READER.read("The ogre Takes A Swing, at a SNAIL’S pace");
    let manners = vec![(Manner::Slow, "SNAIL’S pace".to_owned())];
    assert_eq!(reading.wishes, [Wish { action: "attack".to_owned(), words: "Takes A Swing".to_owned(), manners }]);
}

#[test]
fn nouns_and_negated_verbs_are_not_actions() {
    assert_reads(
        "walk: | a fly walks
        walk: | a duck waddles
        - | the fox doesn’t run",
    );
}

#[test]
fn clip_names_are_read() {
    assert_reads(
        "run: | Run_Fwd_Loop
        walk: backward | mixamo.com|WalkBack
        die: | ANIM_Death01
        run: | NPCRun_02
        walk: backward | walkback
        run: left | RUNLEFT.001
        - | jumpsuit",
    );
}

#[test]
fn a_misspelt_verb_is_corrected_but_a_real_word_or_name_is_not() {
    assert_reads(
        "walk: | a man wlaks
        run: | a fox is runing
        attack: | the orc atacks
        jump: | jumpp
        - | a dunce
        - | Dave",
    );
}

#[test]
fn case_and_symbols_do_not_matter() {
    for prompt in ["A FOX RUNS!!!", "🦊 runs 💨", "\u{feff}a fox\truns\r\n", "'run'"] {
        assert_eq!(describe(&READER.read(prompt).wishes), "run:", "{prompt}");
    }
}

#[test]
fn text_without_words_names_no_action() {
    for prompt in ["", " \n", "...", "🦊💨", "42", "'", "\0", &"a".repeat(100_000), &"up".repeat(50_000)] {
        assert_eq!(READER.read(prompt), Reading::default());
    }
}

#[test]
fn a_very_long_prompt_says_that_its_end_was_not_read() {
    let reading = READER.read(&"a fox runs. ".repeat(50_000));
    assert_eq!((&*reading.wishes[0].action, reading.ignored.last().unwrap().as_str()), ("run", UNREAD));
}

fn refusal(from: &str, to: &str) -> String {
    let at = MODEL.windows(from.len()).position(|window| window == from.as_bytes()).unwrap();
    let bytes = [&MODEL[..at], to.as_bytes(), &MODEL[at + from.len()..]].concat();
    PromptReader::from_bytes(&bytes).err().unwrap().to_string()
}

#[test]
fn a_newer_file_asks_for_an_upgrade() {
    assert!(refusal(r#"version":"1""#, r#"version":"2""#).ends_with("use a newer rigline"));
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
    fn quoted_words_come_from_the_prompt(prompt in "(walks |Slowly|JUMP|'s|, | then |runleft|-|->|1.|İ|\\PC){0,12}") {
        let Reading { wishes, mut ignored } = READER.read(&prompt);
        for wish in wishes {
            prop_assert!(wish.manners.is_sorted_by(|a, b| a.0 < b.0));
            ignored.extend(wish.manners.into_iter().map(|(_, words)| words).chain([wish.words]));
        }
        prop_assert!(ignored.iter().all(|words| !words.is_empty() && prompt.contains(words)));
    }
}

#[test]
fn a_damaged_text_model_reads_or_is_refused() {
    assert_tensors_survive(MODEL, |bytes| Ok(PromptReader::from_bytes(bytes)?.read("runleft, then jumps")));
}
