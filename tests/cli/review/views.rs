//! Snapshots of each view at 80×24. The figures are blanked, as the plot has snapshots of its own.
//! After a change that is meant, run with `INSTA_UPDATE=always` and read the difference.

use regex::Regex;

use super::*;
use crate::{rigs::with_lamp, scratch::fixture};

fn is_braille(letter: char) -> bool {
    ('\u{2800}'..='\u{28ff}').contains(&letter)
}

fn figure(screen: &str) -> String {
    screen.replace(|letter| !is_braille(letter) && letter != '\n', " ")
}

#[track_caller]
fn snapshot(name: &str, terminal: &mut Terminal, keys: &str, words: &[&str]) {
    let text = terminal.keys(keys).sees(&[words, &["!loading", "!working"]].concat()).seen().text.clone();
    let text = text.replace(|letter| is_braille(letter) || "^@".contains(letter), " ");
    let text = Regex::new(r"\b[0-9a-f]{10}\b|\d{4}-\d\d-\d\d").unwrap().replace_all(&text, "##########");
    // The hints are the model's, and change with it.
    let is_prompt = |line: &&str| {
        name != "prompt" || ["takes for", "> ", "The model", "enter"].iter().any(|word| line.contains(word))
    };
    insta::assert_snapshot!(name, text.lines().filter(is_prompt).map(str::trim_end).collect::<Vec<_>>().join("\n"));
}

#[test]
fn each_view_looks_as_it_did() {
    let scratch = with_four_clips();
    // The stated length is shown, and must not change with the sample.
    let lamp = fixture("lamp");
    scratch.write("art/torn.glb", [&lamp[..8], &93836_u32.to_le_bytes(), &lamp[12..500]].concat());
    let terminal = &mut review(&scratch);
    terminal.sees(&["4 to review", "failed", "▶", "!working"]);
    snapshot("tree", terminal, " 0", &["||", " 0/30"]);
    snapshot("broken", terminal, "G", &["error:", "!/30"]);
    snapshot("filter", terminal, "/flr hp", &["/flr hp", "floor.glb · hop"]);
    snapshot("inspector", terminal, "\x03gjijCC", &["eigenvector 1", "role"]);
    snapshot("finding", terminal, "iCCf", &["1 of ", "planted"]);
    snapshot("details", terminal, "\t\t", &["scroll"]);
    snapshot("compare", terminal, "\t0*c", &["marked:", "●4 "]);
    snapshot("wide", terminal, "\r", &["orbit"]);
    terminal.keys("\r*").sees(&["!marked", "desk.glb · sway"]).keys(ESC);
    snapshot("queue", terminal, "w", &["Queue", "starter on", "!marked"]);
    snapshot("prompt", terminal, "wpa lamp jumps", &["> a lamp jumps", "The model can do this"]);
    snapshot("note", terminal, "\x03Ntoo stiff\t", &["reject instead"]);
    snapshot("repair", terminal, "\x03F", &["Repair"]);
    snapshot("retarget", terminal, "\x03R", &["Retarget"]);
    snapshot("help", terminal, "\x03?", &["Keys"]);
    terminal.keys("?Ntoo stiff\t\r").sees(&["1 approved"]).keys("k ").sees(&["desk.glb · sway", "||"]);
    snapshot("approved", terminal, "0", &["too stiff", " 0/30"]);
    snapshot("export", terminal, "e", &["Export will"]);
    snapshot("exported", terminal, "\r", &["wrote"]);
    terminal.keys("\r").quit();
}

#[test]
fn each_key_and_gesture_for_the_plot_changes_the_figure() {
    let scratch = with_lamp();
    let mut terminal = Terminal::open(&scratch.path(""), "review", &[], [120, 40]);
    terminal.sees(&["▶"]).keys(" 0\t").sees(&["orbit", " 0/30"]);
    let drag = |button: u8| format!("\x1b[<{button};80;10M\x1b[<{};88;12M\x1b[<{button};88;12m", button + 32);
    for keys in [">", "h", "\x1b[A", "L", "+", "v", "v", "V", "t", "s", &drag(0), &drag(2), "\x1b[<65;80;10M"] {
        let before = figure(&terminal.seen().text);
        terminal.keys(keys).until(&format!("{keys:?} to show"), |seen| figure(&seen.text) != before);
    }
    // The far end of the timeline, a hint, and then the joint that the inspector has just shown.
    let [end, row] = place(&terminal, "/30");
    terminal.keys(&click([end - 4, row])).sees(&["30/30"]).keys("Vijj").sees(&["role"]);
    terminal.keys("]").sees(&["1.5x"]);
    let (joint, back) = (click(place(&terminal, "@")), click(place(&terminal, "esc back")));
    terminal.sees(&["name   upper_arm"]).keys("k").sees(&["name   lower_arm"]).keys(&joint).sees(&["name   upper_arm"]);
    terminal.keys(&back).sees(&["!role"]);
    let hop = click(place(&terminal, "hop "));
    terminal.keys(&hop).sees(&["lamp.glb · hop"]).quit();
}

#[test]
fn ascii_and_no_colour_are_honoured_throughout() {
    let scratch = with_four_clips();
    let colour = Regex::new(r"\x1b\[(\d+;)*[349][0-8](;\d+)*m").unwrap();
    for (line, locale) in [("review --ascii", "C.UTF-8"), ("review", "C")] {
        let mut terminal = Terminal::open(&scratch.path(""), line, &[("LC_ALL", locale), ("NO_COLOR", "1")], SMALL);
        terminal.sees(&["4 to review", "/30", "!working"]).keys("jm*cbiCC").sees(&["eigenvector 1", "!loading"]);
        terminal.keys("?").sees(&["Keys"]).keys("?").quit();
        let sent = String::from_utf8(terminal.seen().bytes.clone()).unwrap();
        assert!(sent.is_ascii() && !colour.is_match(&sent));
    }
}
