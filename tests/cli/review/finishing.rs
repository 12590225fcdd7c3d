//! Editing a take on the screen, notes, undo after quitting, and news from the disk.

use std::fs;

use super::*;

/// It is paused on the first frame of `sway` of `desk.glb`.
fn paused(scratch: &Scratch) -> Terminal {
    let mut terminal = review(scratch);
    terminal.sees(&["desk.glb · sway", "▶", "!working", "!loading"]).keys(" 0").sees(&["||", " 0/30"]);
    terminal
}

#[test]
fn a_take_is_trimmed_between_its_points_and_can_be_made_again() {
    let scratch = with_four_clips();
    let mut terminal = paused(&scratch);
    terminal.keys(">I>>>O").sees(&["·[", "E trim"]).keys("E").sees(&["Edit sway", "4:16"]);
    terminal.keys("\t\t\t\tx\r").sees(&["the speed is no number"]).keys("\x7f0.5\r");
    terminal.sees(&["before and after", "sway, edited", "!working"]).keys("a").sees(&["approved sway, edited"]).quit();
    let seconds = || {
        scratch.run("export").exits(0);
        read_glb(&scratch.read("out/desk.glb")).clips[0].duration
    };
    assert!((seconds() - 0.8).abs() < 1e-6);

    // With another source the approval is stale, and the same edit of that is on offer.
    fs::remove_dir_all(scratch.path(".rigline")).unwrap();
    scratch.write("art/desk.glb", glb(animated("lamp"))).run("run").exits(0).prints(&["1 stale"]);
    assert!((slots(&scratch)[0]["takes"][0]["seconds"].as_f64().unwrap() - 0.8).abs() < 1e-6);
}

#[test]
fn a_name_makes_the_result_a_new_clip() {
    let scratch = with_four_clips();
    let mut terminal = paused(&scratch);
    terminal.keys("E0:9\t\t\t\t\t\thop\r").sees(&["a clip named `hop` already"]).keys("\x15lean\r");
    terminal.sees(&["lean, edited", "!working"]).keys("E\t\t\t\t\t\ttilt\r");
    terminal.sees(&["desk.glb · tilt", "!working", "!loading", "a approve"]).keys("a").sees(&["approved tilt"]).quit();
    fs::remove_dir_all(scratch.path(".rigline")).unwrap();
    scratch.run("export").exits(0);
    let clip = &read_glb(&scratch.read("out/desk.glb")).into_raw().clips[0];
    assert_eq!((clip.name.as_str(), clip.frame_times().len()), ("tilt", 10));
}

#[test]
fn a_note_decides_nothing_and_undo_survives_quitting() {
    let scratch = with_four_clips();
    let mut terminal = paused(&scratch);
    terminal.keys(">>\"").sees(&["A note on frame 8 of sway"]).keys("elbow <pops>\r0'");
    terminal.sees(&["Ada, frame 8: elbow <pops>", " 8/30", "4 to review"]).keys("a").sees(&["1 approved"]).quit();
    scratch.run("report").exits(0);
    assert!(crate::rigs::contains(&scratch.read("report.html"), br#""frame":8,"text":"elbow \u003cpops>""#));

    let mut terminal = review(&scratch);
    terminal.sees(&["1 approved", "u undo"]).keys("u").sees(&["took back 1 decision", "4 to review"]);
    assert!(verdicts(&scratch).is_empty() && scratch.files("reviews").len() == 1);
    terminal.keys("u").sees(&["took back a note", "!elbow"]).quit();
    assert!(scratch.files("reviews").is_empty());
}

#[test]
fn the_screen_notices_the_disk_and_its_work_can_be_paused() {
    let scratch = with_four_clips();
    let mut terminal = paused(&scratch);
    scratch.run("approve props/floor.glb hop --by Bo").exits(0);
    terminal.sees(&["1 approved"]).keys("W").sees(&["paused: 0 to go"]);
    scratch.write("art/new.glb", glb(animated("lamp")));
    terminal.sees(&["3 assets", "paused: ", "!paused: 0"]).keys("W").sees(&["5 to review", "!paused", "!working"]);
    scratch.write("pipeline.yaml", "version: 1\nassets: { root: art }\njobs: { all: { convert: { clips: hop } } }");
    terminal.sees(&["2 to review"]).quit();
}
