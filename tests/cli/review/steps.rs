//! Repairing and retargeting start from the take that is playing.

use std::fs;

use glam::DAffine3;

use super::*;
use crate::scratch::fixture;

const WIDE: [u16; 2] = [140, 40];
const WALK: &str =
    "jobs: { a: { assets: hero.glb, generate: { prompts: { walk: walks }, root_motion: true, seconds: 1 } } }";

fn project(jobs: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(
        "pipeline.yaml",
        format!("version: 1\nassets: {{ root: art }}\nexports: [{{ path: 'out/{{asset}}.glb' }}]\n{jobs}"),
    );
    scratch
}

fn open(scratch: &Scratch) -> Terminal {
    Terminal::open(&scratch.path(""), "review", &[], WIDE)
}

fn clone_afresh(scratch: &Scratch) -> &Scratch {
    [".rigline", "out"].iter().for_each(|folder| drop(fs::remove_dir_all(scratch.path(folder))));
    scratch
}

fn last_pose(scratch: &Scratch, file: &str) -> Vec<DAffine3> {
    let scene = read_glb(&scratch.read(file));
    scene.world(&scene.pose(&scene.clips[0], scene.clips[0].duration))
}

#[test]
fn a_repaired_clip_takes_its_original_s_place_and_name() {
    for jobs in ["jobs: { all: { convert: { clips: sway } } }", ""] {
        let scratch = project(jobs);
        scratch.write("art/desk.glb", flawed("lamp"));
        let mut terminal = open(&scratch);
        terminal.sees(&["hop", "▶", "!working"]).keys("gj");
        terminal.sees(&["desk.glb · sway", "f finding"]).keys("F").sees(&["[x] Smooth", "[ ] Play in place"]);
        terminal.keys("\r").sees(&["before and after", "sway, repaired", "1 sway", "2 repaired", "!working"]);
        terminal.keys("a").sees(&["1 approved"]).quit();
        clone_afresh(&scratch).run("run --require-approved").exits(0);
        assert_eq!(clips(&scratch, "out/desk.glb")[0], "sway");
        assert!(clips(&scratch, "out/desk.glb").iter().all(|clip| clip == "sway" || clip == "hop"));
        let pops = |file: &str| scratch.run(&format!("check {file} --json")).stdout.contains("\"pop\"");
        assert!(pops("art/desk.glb") && !pops("out/desk.glb"));
    }
}

#[test]
fn an_approved_take_is_repaired_in_a_fresh_clone_with_no_model() {
    let scratch = project(WALK);
    scratch.write("art/hero.glb", fixture("humanoid")).run("run").exits(0);
    scratch.run("approve hero.glb --by Ada").exits(0);
    scratch.run("export").exits(0);
    let travelling = read_glb(&scratch.read("out/hero.glb")).clips[0].clone();
    let config = String::from_utf8(scratch.read("pipeline.yaml")).unwrap();
    clone_afresh(&scratch).write("pipeline.yaml", format!("{config}\nmodel: absent"));

    let mut terminal = open(&scratch);
    terminal.sees(&["walk, seed 0", "▶", "!working"]).keys("FG \r").sees(&["seed 0, repaired", "before and after"]);
    // Until it is approved, the original is what ships.
    assert_eq!(slots(&scratch)[0]["approved"], decisions(&scratch)[0].1["take"]);
    terminal.keys("a").sees(&["approved walk, seed 0, repaired"]).quit();
    clone_afresh(&scratch).run("run --require-approved").exits(0);
    let exported = read_glb(&scratch.read("out/hero.glb"));
    let [clip] = exported.clips.as_slice() else { panic!("{} clips", exported.clips.len()) };
    assert_eq!(
        (&clip.name, clip.duration, &clip.properties),
        (&travelling.name, travelling.duration, &travelling.properties)
    );
    let end =
        |clip| exported.world(&exported.pose(clip, travelling.duration))[exported.skins[0].joints[1]].translation.z;
    assert!(end(clip).abs() < 0.1 && end(&travelling) > 0.3, "{} and {}", end(clip), end(&travelling));
}

#[test]
fn a_take_is_retargeted_then_repaired_and_can_be_made_again_from_its_approval() {
    let scratch = project(WALK);
    scratch.write("art/hero.glb", fixture("humanoid")).write("art/twin.glb", fixture("humanoid")).run("run").exits(0);
    let mut terminal = open(&scratch);
    terminal.sees(&["walk, seed 0", "▶", "!working"]).keys("R\r");
    terminal.sees(&["before and after", "1 hero.glb", "2 twin.glb", "2 to review", "!working"]).quit();
    scratch.run("approve * --by Ada").exits(0);
    scratch.run("export").exits(0);
    let [hero, twin] = ["out/hero.glb", "out/twin.glb"].map(|file| last_pose(&scratch, file));
    assert!(hero.iter().zip(twin).all(|(a, b)| a.abs_diff_eq(b, 1e-4)), "it is the very same motion");

    let mut terminal = open(&scratch);
    terminal.sees(&["2 approved", "!working"]).keys("G").sees(&["twin.glb · walk"]).keys("FG \r");
    terminal.sees(&["walk, repaired", "!working"]).keys("a").sees(&["approved walk, repaired"]).quit();
    let approved = slots(&scratch)[1]["approved"].clone();
    // The source take is gone from the store and from reviews/, and no model could make it again.
    scratch.run("reject hero.glb --by Ada").exits(0);
    clone_afresh(&scratch).write(
        "pipeline.yaml",
        "version: 1\nassets: { root: art }\nmodel: absent\nexports: [{ path: 'out/{asset}.glb' }]",
    );
    scratch.run("run --require-approved").exits(0);
    assert_eq!(clips(&scratch, "out/twin.glb"), ["walk"]);
    scratch.write("art/twin.glb.anatomy.yaml", "version: 1\nforward: +z").run("run").exits(0).prints(&["1 stale"]);
    assert_eq!(slots(&scratch)[0]["takes"][0]["id"], approved);
}

#[test]
fn a_body_that_cannot_take_the_motion_gets_its_own_from_the_same_options_and_is_told_so() {
    let scratch = project(WALK);
    scratch.write("art/hero.glb", fixture("humanoid")).write("art/wolf.glb", fixture("quadruped")).run("run").exits(0);
    let mut terminal = open(&scratch);
    terminal.sees(&["walk, seed 0", "▶", "!working"]).keys("R\r").sees(&["2 to review", "do not correspond"]).quit();
    let slots = slots(&scratch);
    assert_eq!(slots[1]["takes"][0]["provenance"], slots[0]["takes"][0]["provenance"]);
}

#[test]
fn a_repair_ships_only_by_a_person_s_approval_and_goes_with_its_request() {
    let scratch = project(&format!("approval: automatic\n{WALK}"));
    scratch.write("art/hero.glb", fixture("humanoid")).run("run").exits(0);
    let original = slots(&scratch)[0]["approved"].clone();
    let mut terminal = open(&scratch);
    terminal.sees(&["walk, seed 0", "▶", "!working"]).keys("FG \r").sees(&["seed 0, repaired", "!working"]);
    let slot = slots(&scratch).remove(0);
    assert!(slot["approved"] == original && slot["takes"][0]["id"] != original, "{slot:#}");

    // The queue holds all that the repair needs.
    ["results", "takes"].iter().for_each(|folder| fs::remove_dir_all(scratch.path(".rigline").join(folder)).unwrap());
    scratch.run("run").exits(0);
    assert_eq!(slots(&scratch)[0]["takes"], slot["takes"]);
    let config = String::from_utf8(scratch.read("pipeline.yaml")).unwrap();
    scratch.write("pipeline.yaml", config.replace("seconds: 1", "seconds: 2")).run("run").exits(0);
    assert_eq!(slots(&scratch)[0]["takes"].as_array().unwrap().len(), 1);
    terminal.sees(&["2.00 s", "!seed 0, repaired", "!working"]);

    scratch.write("pipeline.yaml", config).run("run").exits(0);
    terminal.sees(&["seed 0, repaired", "!working"]).keys("gjj").sees(&["walk, seed 0, repaired"]);
    terminal.keys("x").sees(&["cancelled", "!repaired"]).quit();
    assert!(scratch.files(".rigline/queue").iter().all(|file| file.ends_with(".json")));
}
