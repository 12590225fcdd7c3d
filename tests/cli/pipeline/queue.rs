use std::process::Stdio;

use super::*;

fn queued(scratch: &Scratch, line: &str) -> Vec<String> {
    let steps = scratch.run(&format!("queue {line} --json")).exits(0).json();
    steps["steps"].as_array().unwrap().iter().filter_map(|step| Some(step["clip"].as_str()?.to_owned())).collect()
}

#[test]
fn the_queue_can_be_hurried_cancelled_and_retried() {
    let scratch = with_clips(&["jobs: { a: { generate: { prompts: { jump: it jumps, walk: it walks } } } }", LENIENT]);
    assert_eq!(queued(&scratch, ""), ["jump", "walk"]);
    assert_eq!(queued(&scratch, "priority lamp.glb walk --to 5"), ["walk", "jump"]);
    assert_eq!(queued(&scratch, "cancel lamp.glb walk"), ["jump"]);
    scratch.run("run").exits(0).prints(&["made 1 take", "1 cancelled"]);
    assert_eq!(queued(&scratch, "retry lamp.glb walk"), ["walk"]);
    assert_eq!(queued(&scratch, "more lamp.glb jump --takes 2"), ["walk", "jump", "jump"]);
}

#[test]
fn a_clip_asked_for_by_hand_lives_on_in_its_approval() {
    let scratch = with_clips(&[AUTOMATIC, LENIENT, TO_GLB]);
    scratch.run("queue add lamp.glb taxes").exits(2).says(&["the nearest that it knows"]);
    assert_eq!(queued(&scratch, "add lamp.glb jumps"), ["jumps"]);
    assert_eq!(queued(&scratch, "add lamp.glb walks --name go"), ["go", "jumps"]);
    assert_eq!(queued(&scratch, "cancel lamp.glb jumps"), ["go"]);
    scratch.run("run").exits(0).prints(&["1 clip: 1 to review"]);
    scratch.run("approve lamp.glb go").exits(0);
    scratch.forget().run("run --require-approved").exits(0).prints(&["made 0 takes"]);
    assert_eq!(scratch.clips("out/lamp.glb"), ["sway", "hop", "go"]);
}

#[test]
fn several_runs_can_share_a_project() {
    let scratch = with_all_kinds();
    scratch.run("run").exits(0);
    let alone = scratch.exports();
    scratch.forget();
    let runs = [(); 3].map(|()| scratch.command("run").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap());
    for run in runs.map(|run| run.wait_with_output().unwrap()) {
        assert!(run.status.success(), "{}", String::from_utf8_lossy(&run.stderr));
    }
    assert!(scratch.exports() == alone);
}
