//! Editing a take on the screen, notes, undo after quitting, and news from the disk.

use std::fs;

use super::*;
use crate::rigs::with_lamp;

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

/// The keys that lead from the first row of the edit form to the name.
const TO_NAME: &str = "\t\t\t\t\t\t";

fn exported_afresh(scratch: &Scratch, file: &str) -> Vec<String> {
    fs::remove_dir_all(scratch.path(".rigline")).unwrap();
    assert!(!scratch.run("export").exits(0).stderr.contains("no job wants"));
    clips(scratch, file)
}

#[test]
fn a_copy_is_a_new_clip_beside_its_original() {
    let scratch = with_four_clips();
    let mut terminal = paused(&scratch);
    terminal.keys(&format!("E0:9{TO_NAME}hop\t \r")).sees(&["a clip named `hop` already"]).keys("\x1b[A\x15lean\r");
    terminal.sees(&["lean, edited", "!working", "!loading", "a approve"]).keys("a");
    terminal.sees(&["1 approved", "desk.glb · sway"]).keys("a").sees(&["2 approved"]).quit();
    assert_eq!(exported_afresh(&scratch, "out/desk.glb"), ["sway", "lean"]);
    assert_eq!(read_glb(&scratch.read("out/desk.glb")).clips[1].frame_times().len(), 10);
}

#[test]
fn a_renamed_clip_replaces_its_original_while_it_is_approved() {
    let scratch = with_lamp();
    let rename = |terminal: &mut Terminal, name: &str| {
        terminal.keys(&format!("E{TO_NAME}{name}\r"));
        terminal.sees(&[&format!("lamp.glb · {name}"), "1 to review", "!working", "!loading"]).keys("a");
        terminal.sees(&[&format!("approved {name}"), "1 approved", "!to review"]);
    };
    let mut terminal = review(&scratch);
    rename(terminal.sees(&["1 asset ", "lamp.glb · sway", "▶"]), "lean");
    rename(terminal.sees(&["!sway    ", "lamp.glb · lean"]), "tilt");
    terminal.keys(&format!("E{TO_NAME}sway\r")).sees(&["renamed to"]).keys("\x03").sees(&["!Edit"]).quit();
    assert_eq!(exported_afresh(&scratch, "rigline-out/lamp.glb"), ["hop", "tilt"]);
    let [before, after] = [("lamp.glb", 0), ("rigline-out/lamp.glb", 1)].map(|(file, clip)| {
        let scene = read_glb(&scratch.read(file));
        scene.world(&scene.pose(&scene.clips[clip], 0.3))
    });
    assert!(before.iter().zip(after).all(|(before, after)| before.abs_diff_eq(after, 1e-5)));

    review(&scratch).sees(&["1 approved", "!working"]).keys("uu").sees(&["took back", "!approved"]).quit();
    review(&scratch).sees(&["1 asset ", "sway    ", "!tilt"]).quit();
}

#[test]
fn a_job_s_clip_is_renamed_only_in_its_job() {
    let scratch = with_lamp();
    scratch.write("pipeline.yaml", "version: 1\njobs: { new: { generate: { prompts: { leap: it jumps } } } }");
    scratch.run("run").exits(0);
    // The screen opens on the take that waits, and not on the lamp's own first clip.
    let mut terminal = review(&scratch);
    terminal.sees(&["lamp.glb · leap, seed 0", "▶"]).keys(&format!("E{TO_NAME}bound\r"));
    terminal.sees(&["the job `new` names this clip"]).keys("\x03").quit();
    assert_eq!(slots(&scratch).len(), 1);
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
