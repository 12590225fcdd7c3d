//! Every option of `rigline generate`, asked for in each of the pipeline's ways.

use super::*;

const FLAGS: &str = "--name go --seed 5 --seconds 1 --takes 2 --loop --root-motion --forward -z \
                     --sampler euler --steps 2 --guidance 2";
const KEYS: &str = "name: go, seed: 5, seconds: 1, takes: 2, loop: true, root_motion: true, forward: -z, \
                    sampler: euler, steps: 2, guidance: 2";
const SHEET: &str = "Clip,Prompt,Seed,Seconds (s),takes,Loop?,Root Motion,Facing,Sampler,Steps,Guidance,Animator\r\n\
                     go,walks,5,1,2,TRUE,x,-Z,Euler,2,2,Ann\r\n";
const FROM_SHEET: &str = "jobs: { a: { generate: { prompts_file: shots.csv, seconds: 3, loop: false } } }";

fn with_lamp(lines: &[&str]) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("art/lamp.glb", fixture("lamp")).configure(&[lines, &[LENIENT, TO_GLB]].concat());
    scratch
}

fn provenances(takes: &Value) -> Vec<Value> {
    let mut all: Vec<Value> = takes.as_array().unwrap().iter().map(|take| take["provenance"].clone()).collect();
    all.sort_by_key(|provenance| provenance["seed"].as_u64());
    all
}

#[test]
fn the_flags_the_configuration_a_sheet_and_the_queue_make_the_same_takes() {
    let by_queue = with_lamp(&[]);
    let direct = by_queue.run(&format!("generate art/lamp.glb walks -o direct.glb --json {FLAGS}")).exits(0).json();
    let expected = provenances(&direct["takes"]);
    assert_eq!([&expected[1]["forward"], &expected[1]["guidance"]], [&Value::from("-z"), &Value::from(2.0)]);
    by_queue.run(&format!("queue add lamp.glb walks {FLAGS}")).exits(0);
    let by_keys = with_lamp(&[&format!("jobs: {{ a: {{ generate: {{ prompt: walks, {KEYS} }} }} }}")]);
    let by_sheet = with_lamp(&[FROM_SHEET]);
    let said = by_sheet.write("shots.csv", SHEET).run("run").exits(0).stderr;
    assert_eq!((said.matches("`Animator`").count(), said.matches("column").count()), (1, 1), "{said}");

    let motion = |scratch: &Scratch, file: &str| {
        let scene = read_glb(&scratch.read(file));
        scene.world(&scene.pose(&scene.clips[0], 0.5))
    };
    for scratch in [&by_queue, &by_keys, &by_sheet] {
        scratch.run("run").exits(0);
        assert_eq!(provenances(&scratch.slot("go")["takes"]), expected);
        scratch.run("approve lamp.glb").exits(0);
        scratch.forget().run("run --require-approved").exits(0);
        assert_eq!(motion(scratch, "out/lamp.glb"), motion(&by_queue, "direct.glb"));
    }
}

#[test]
fn a_row_can_be_an_edit_and_a_job_a_row_or_a_request_can_have_its_own_model() {
    let jobs = "jobs: { a: { generate: { prompts_file: shots.csv, raw: true } }, \
                b: { generate: { prompts: { own: it nods }, model: tiny, raw: true } } }";
    let scratch = with_clips(&[jobs, LENIENT]);
    for file in ["config.json", "motion.safetensors", "text.safetensors"] {
        let model = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases/0.1.0/project/model");
        scratch.write(format!("tiny/{file}"), fs::read(format!("{model}/{file}")).unwrap());
    }
    scratch.write("shots.csv", "name;prompt;edit;keep frames;model\nedited;jumps;sway;0, 5, -1;\nrow;nods;;;tiny\n");
    let tiny = scratch.path("tiny").display().to_string();
    scratch.run_args(["queue", "add", "lamp.glb", "nods", "--raw", "--model", &tiny]).exits(0);
    scratch.run("queue add lamp.glb nods --model absent").exits(2).says(&["no such model"]);
    scratch.run("run").exits(0);
    let made = |clip| scratch.slot(clip)["takes"][0]["provenance"].clone();
    assert_eq!(made("edited")["keep"], serde_json::json!({ "clip": "sway", "frames": [0, 5, -1] }));
    assert_eq!(
        ["edited", "own", "row", "nods"].map(|clip| made(clip)["model"].clone()),
        ["starter", "tiny", "tiny", "tiny"]
    );
    scratch.run("approve lamp.glb nods").exits(0);
    assert_eq!(scratch.slot("nods")["decision"]["settings"]["generate"]["model"], "./tiny");
}

#[test]
fn a_fault_in_an_option_gets_its_line_and_the_nearest_right_word() {
    for (option, words) in [
        ("guidence: 2", &["line 7, column 7", "did you mean `guidance`"][..]),
        ("prompts_fle: a.csv", &["line 7", "did you mean `prompts_file`"]),
        ("sampler: eulr", &["line 7", "did you mean `euler`"]),
        ("guidance: 50", &["line 7", "1 to 20"]),
        ("keep: { clp: sway }", &["line 7", "did you mean `clip`"]),
        ("name: go", &["line 7", "no `prompt`"]),
    ] {
        let job = format!("jobs:\n  a:\n    generate:\n      prompts: {{ x: walks }}\n      {option}\n      seed: 1");
        with_clips(&[&job]).run("run").exits(2).says(words);
    }
}

#[test]
fn status_lists_only_the_states_that_are_asked_for() {
    let scratch = with_clips(&[CONVERT, LENIENT]);
    scratch.run("run").exits(0);
    scratch.run("approve lamp.glb hop").exits(0);
    let listed = |states: &str| -> Vec<Value> {
        let status = scratch.run(&format!("status --json --state {states}")).exits(0).json();
        status["slots"].as_array().unwrap().iter().map(|slot| slot["clip"].clone()).collect()
    };
    assert_eq!(listed("to_review"), ["sway"]);
    assert_eq!(listed("approved,to-review"), ["sway", "hop"]);
    assert!(!scratch.run("status --state stale").exits(0).stdout.contains("hop"));
    scratch.run("status --state aproved").exits(2).says(&["approved"]);
}
