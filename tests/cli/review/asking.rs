use serde_json::json;

use super::*;
use crate::{rigs::with_lamp, scratch::fixture};

#[test]
fn a_prompt_goes_to_every_marked_rig_and_a_refused_one_can_be_mended() {
    let scratch = Scratch::new();
    ["bird", "lamp", "snake"].iter().for_each(|name| _ = scratch.write(format!("{name}.glb"), fixture(name)));
    let mut terminal = review(&scratch);
    terminal.sees(&["3 assets ", "bird.glb · rest pose"]).keys("mjmpit does zzz\r").sees(&["for 2 rigs", "error:"]);
    // Two words are rubbed out, the hint is taken, and eight takes and then one are chosen.
    terminal.keys("\x17\x17jum").sees(&["It knows: jump"]).keys("\t\x14\x14\r").sees(&["2 to review", "!working"]);
    terminal.keys("c").sees(&["rigs: bird.glb", "1 bird.glb", "2 lamp.glb"]);
    terminal.keys("M").sees(&["of 5 ·", "!working"]);
    terminal.keys("p\x1b[A").sees(&["> it jump"]).keys(ESC).sees(&["!> it jump"]).quit();
    let made = |slot: &Value| json!([slot["asset"], slot["source"]["prompt"], slot["takes"].as_array().unwrap().len()]);
    let expected = [json!(["bird.glb", "it jump", 5]), json!(["lamp.glb", "it jump", 1])];
    assert_eq!(slots(&scratch).iter().map(made).collect::<Vec<_>>(), expected);
}

#[test]
fn frames_or_joints_of_a_clip_are_kept_and_a_prompt_fills_in_the_rest() {
    let scratch = with_lamp();
    let mut terminal = review(&scratch);
    terminal.sees(&["lamp.glb · sway", "▶"]).keys(" 0b..B0,b").sees(&["Keeping 4 frames"]);
    terminal.keys("pa lamp jumps\x14\x14").sees(&["keeping 4 frames of sway"]).keys("\r").sees(&["1 to review"]);
    terminal.keys("c").sees(&["before and after", "1 sway", "!loading"]);
    terminal.keys("1ijjm").sees(&["Keeping"]).keys("pa lamp walks\x14\x14\r").sees(&["2 to review"]).quit();
    let [frames, joints] = [0, 1].map(|slot| slots(&scratch)[slot]["source"]["keep"].clone());
    assert_eq!(frames, json!({ "clip": "sway", "frames": [0, 1, 2, 30] }));
    let lamp = animated("lamp");
    assert_eq!(joints, json!({ "clip": "sway", "joints": [lamp.nodes[lamp.skins[0].joints[2]].name] }));
}

#[test]
fn the_prompt_form_has_every_option() {
    let scratch = with_lamp();
    let mut terminal = review(&scratch);
    terminal.sees(&["▶"]).keys("pwalks\x0f").sees(&["root_motion", "1 of ", "The clip's name"]);
    // The name, the seed, the length and the number of takes, and then two switches.
    terminal.keys("go\t5\tlong").sees(&["`long` is not a value for `seconds`"]).keys("\x151,5\t\x151\t \t ");
    terminal
        .keys(&"\t".repeat(12))
        .keys("  \t\t \t2\t2\x0f")
        .sees(&["1 take of 1.5 s", "loop yes, root_motion yes, forward -z"]);
    terminal.keys("\r").sees(&["1 to review", "!working"]).quit();
    let flags = "--seed 5 --seconds 1.5 --loop --root-motion --forward -z --sampler euler --steps 2 --guidance 2";
    let slot = slots(&scratch).remove(0);
    let direct = scratch.run(&format!("generate lamp.glb walks -o direct.glb --json {flags}")).exits(0).json();
    assert_eq!((&slot["clip"], &slot["takes"][0]["provenance"]), (&json!("go"), &direct["takes"][0]["provenance"]));
}

#[test]
fn an_own_clip_is_retargeted_from_its_file() {
    let scratch = Scratch::new();
    scratch.write("desk.glb", flawed("lamp")).write("floor.glb", fixture("lamp")).write("snake.glb", fixture("snake"));
    let mut terminal = review(&scratch);
    terminal.sees(&["3 assets ", "finding"]).keys("Rflo\r");
    terminal.sees(&["before and after", "1 desk.glb", "2 floor.glb", "!loading", "!working"]).quit();
    let slot = slots(&scratch).remove(0);
    assert_eq!([&slot["asset"], &slot["state"]], ["floor.glb", "to_review"]);
    assert_eq!(slot["source"], json!({ "asset": "desk.glb", "clip": "sway" }));
}

#[test]
fn the_queue_shows_a_failure_and_can_retry_and_cancel() {
    let scratch = with_lamp();
    scratch.write("torn.glb", &fixture("lamp")[..500]);
    let mut terminal = review(&scratch);
    terminal.sees(&["failed", "▶"]).keys("w").sees(&["failed    torn.glb", "starter on"]);
    scratch.write("torn.glb", fixture("lamp"));
    terminal.keys("y").sees(&["Nothing is queued", "!failed"]);
    terminal
        .keys("wpa lamp jumps\r")
        .sees(&["1 to review", "!working"])
        .keys("x")
        .sees(&["cancelled", "!to review"])
        .quit();
    assert_eq!(slots(&scratch), [] as [Value; 0]);
}
