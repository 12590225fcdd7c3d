//! A rejected motion never ships by itself, and nobody's decision is replaced unseen.

use super::*;

fn shipped_seed(scratch: &Scratch, file: &str) -> Value {
    scratch.run("run --require-approved").exits(0);
    read_glb(&scratch.read(file)).clips[0].properties["rigline"]["seed"].clone()
}

#[test]
fn a_rejected_seed_stays_out_under_another_wording_name_repair_or_asset_name() {
    let job =
        |prompt: &str, more: &str| format!("jobs: {{ a: {{ generate: {{ prompts: {{ {prompt} }} }}, {more} }} }}");
    let scratch = Scratch::new();
    let ships = |job: &str, file| shipped_seed(scratch.configure(&[AUTOMATIC, job, LENIENT, TO_GLB]), file);
    scratch.write("art/lamp.glb", fixture("lamp"));
    assert_eq!(ships(&job("hop: a lamp jumps", ""), "out/lamp.glb"), 0);
    scratch.run("reject lamp.glb hop").exits(0);
    for job in [job("hop: a lamp jumps.", ""), job("leap: it is jumping", ""), job("hop: jumps", "repairs: [smooth]")] {
        assert_eq!(ships(&job, "out/lamp.glb"), 1, "{job}");
    }
    assert_eq!(ships(&job("go: it walks", ""), "out/lamp.glb"), 0, "another motion is not barred");
    fs::rename(scratch.path("art/lamp.glb"), scratch.path("art/light.glb")).unwrap();
    scratch.forget().configure(&[AUTOMATIC, &job("hop: a lamp jumps", ""), LENIENT, TO_GLB]).run("run");
    assert_eq!(scratch.seeds("hop"), [1]);
}

#[test]
fn a_rejected_clip_stays_out_until_a_person_approves_it_by_name() {
    let repaired = "jobs: { all: { convert: {}, repairs: [remove_root_motion] } }";
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("reject lamp.glb hop --by Ann --note unlicensed").exits(0);
    scratch.configure(&[AUTOMATIC, repaired, LENIENT, TO_GLB]).run("run --require-approved").exits(0);
    assert_eq!(scratch.clips("out/lamp.glb"), ["sway"]);
    scratch.run("status").exits(0).prints(&["rejected", "by Ann: unlicensed"]);

    fs::rename(scratch.path("art/lamp.glb"), scratch.path("art/light.glb")).unwrap();
    scratch.forget().run("run").says(&["`hop` is left out, as Ann rejected its motion"]);
    assert_eq!(scratch.clips("out/light.glb"), ["sway"]);
    // With no job to convert it, an asset's own clips need no approval either.
    let passing = "jobs: { a: { generate: { prompts: { go: it walks }, raw: true } } }";
    scratch.forget().configure(&[AUTOMATIC, passing, LENIENT, TO_GLB]).run("run");
    assert_eq!(scratch.clips("out/light.glb"), ["sway", "go"]);
    let successor = passing.replace("{ a:", "{ b: { generate: { prompts: { hop: jumps } }, approval: required }, a:");
    scratch.forget().configure(&[AUTOMATIC, &successor, LENIENT, TO_GLB]).run("run");
    assert_eq!(scratch.clips("out/light.glb"), ["sway", "go"], "it stays out while its successor waits for review");

    scratch.configure(&[AUTOMATIC, repaired, LENIENT, TO_GLB]).run("run");
    scratch.run("approve light.glb").exits(0);
    assert_eq!(scratch.slot("hop")["state"], "rejected");
    scratch.run("approve light.glb hop").exits(0);
    scratch.run("run");
    assert_eq!(scratch.clips("out/light.glb"), ["sway", "hop"]);
}

#[test]
fn a_clip_that_was_made_again_after_its_rejection_ships() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("reject lamp.glb hop").exits(0);
    let mut raw = animated("lamp");
    raw.clips[1].tracks = raw.clips[0].tracks.clone();
    scratch.write("art/lamp.glb", glb(raw)).run("run --require-approved").exits(0);
    assert_eq!(scratch.clips("out/lamp.glb"), ["sway", "hop"]);
}

#[test]
fn a_command_shows_a_newer_decision_and_replaces_it_only_when_told_to() {
    let scratch = with_takes();
    let takes = scratch.slot("walk")["takes"].clone();
    let [first, second] = [0, 1].map(|rank| takes[rank]["id"].as_str().unwrap().to_owned());
    scratch.run(&format!("approve lamp.glb --take {second} --by Director --note final")).exits(0);
    let (theirs, mine) = (scratch.files("reviews"), format!("approve lamp.glb --take {first} --by Ann"));
    for line in [&mine, "reject lamp.glb walk --by Ann"] {
        scratch.run(line).exits(1).says(&["Director approved", "\"final\"", "--overwrite"]);
        assert_eq!(scratch.files("reviews"), theirs);
    }
    let mut terminal = crate::review::terminal::Terminal::open(&scratch.path(""), &mine, &[], [120, 24]);
    terminal.until("the question", |seen| seen.parser.screen().contents().contains("[y/N]"));
    assert!(terminal.keys("y\r").ends().success());

    scratch.run(&format!("approve lamp.glb --take {second} --by Director --overwrite")).exits(0);
    assert_eq!(scratch.slot("walk")["decision"]["by"], "Director");
    // That was a look at it.
    scratch.run(&mine).exits(0).says(&["replaced", "Director approved"]);
}
