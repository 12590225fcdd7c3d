//! `rigline train`, on a corpus of one clip.

use std::path::Path;

use serde_json::json;

use crate::{
    rigs::{animated, glb, long_bvh},
    scratch::Scratch,
};

const RECIPE: &str = "version: 1
name: tiny
licence: CC0-1.0
network: { width: 64, layers: 1 }
seed: 1
steps: 120
batch: 4
adam_rate: 0.01
muon_rate: 0.02
actions: [{ name: nod, weight: 1 }]
";
const TRAIN: &str = "train corpus --recipe recipe.yaml --json -o";

/// The `val` clip's file does not exist, so any use of it shows.
fn project(recipe: &str) -> Scratch {
    let lamp = animated("lamp");
    let entry = |file: &str, split: &str| {
        json!({ "file": file, "animation": lamp.clips[0].name, "family": "lamps", "category": "rigid", "action": "nod",
                "loops": false, "captions": ["A lamp nods."], "split": split })
    };
    let scratch = Scratch::new();
    scratch
        .write("corpus/clips.jsonl", format!("{}\r\n\r\n{}\r\n", entry("lamp.glb", "train"), entry("gone.glb", "val")));
    scratch.write("corpus/lamp.glb", glb(lamp)).write("recipe.yaml", recipe);
    scratch
}

#[test]
fn a_resumed_run_learns_and_ends_as_an_unbroken_one() {
    let scratch = project(RECIPE);
    let loss = |flags: &str| scratch.run(&format!("{TRAIN} {flags}")).exits(0).json()["loss"].as_f64().unwrap();
    let (early, _, late) = (loss("parts --pause-after 10"), loss("parts --pause-after 90"), loss("parts"));
    assert!(late < 0.8 * early, "the loss went from {early} to {late}");
    loss("whole");
    assert!(scratch.read("parts/motion.safetensors") == scratch.read("whole/motion.safetensors"));

    let report = scratch.run("generate corpus/lamp.glb nods --model whole -o out.glb --json").exits(0).json();
    assert_eq!(["model", "licence"].map(|field| &report["takes"][0]["provenance"][field]), ["tiny", "CC0-1.0"]);
    scratch.run("generate corpus/lamp.glb swims --model whole -o out.glb").exits(2).says(&["knows: nod"]);
}

#[test]
fn a_checkpoint_of_another_recipe_is_left_alone() {
    let scratch = project(RECIPE);
    scratch.run(&format!("{TRAIN} model --steps 1")).exits(0);
    let checkpoint = scratch.read("model/checkpoint.safetensors");
    scratch.run(&format!("{TRAIN} model")).exits(1).says(&["checkpoint.safetensors", "another recipe"]);
    assert!(scratch.read("model/checkpoint.safetensors") == checkpoint);
}

#[test]
fn a_damaged_or_newer_model_is_refused_by_name() {
    let scratch = project(RECIPE);
    scratch.run(&format!("{TRAIN} model --steps 1")).exits(0);
    let generate = || scratch.run("generate corpus/lamp.glb nods --model model -o out.glb").exits(1);
    scratch.write("model/motion.safetensors", &scratch.read("model/motion.safetensors")[..1000]);
    generate().says(&["motion.safetensors"]);
    scratch.write("model/config.json", r#"{"version": 3}"#);
    generate().says(&["config.json", "version 3", "newer"]);
}

#[test]
fn a_bad_recipe_is_refused_before_any_work() {
    let scratch = project(&RECIPE.replace("batch:", "bacth:"));
    scratch.run(&format!("{TRAIN} model")).exits(2).says(&["recipe.yaml", "line 7", "`bacth`", "`batch`"]);
    scratch.write("recipe.yaml", RECIPE.replace("nod", "fly"));
    scratch.run(&format!("{TRAIN} model")).exits(1).says(&["clips.jsonl", "`fly`"]);
    assert!(!scratch.path("model").exists());
}

/// Only a worker is held to a limit.
#[test]
fn a_corpus_file_whose_parser_runs_away_is_left_out() {
    let scratch = project(RECIPE);
    scratch.write("corpus/long.bvh", long_bvh());
    let entry = json!({ "file": "long.bvh", "animation": "", "captions": [], "split": "train" });
    scratch.write("corpus/clips.jsonl", [scratch.read("corpus/clips.jsonl"), entry.to_string().into()].concat());

    let mut train = scratch.command(&format!("{TRAIN} model --steps 1"));
    let run = scratch.run_command(train.env("RIGLINE_MAX_READ_MB", "16"));
    let report = run.exits(1).says(&["long.bvh: reading it took more than 16 MB"]).json();
    let left_out = Path::new(report["errors"][0]["file"].as_str().unwrap());
    assert!(report["steps_done"] == 1 && left_out == "corpus/long.bvh", "{report}");
}

#[test]
fn a_recipe_of_either_kind_states_a_version_that_is_known() {
    let scratch = project(RECIPE);
    let refuses = |recipe: &str, words: &str| {
        scratch.write("recipe.yaml", recipe).run(&format!("{TRAIN} model")).exits(2).says(&["recipe.yaml", words]);
    };
    refuses("version: 2\nepochs: 3", "version 2");
    refuses("version: 2\narchitecture: other", "version 2");
    refuses("architecture: unimate", "`version` is missing");
    // Old Macs end lines so.
    refuses("version: 1\rarchitecture: unimate\rlicense: MIT\rbatch: 0", "`batch` is 0");
}
