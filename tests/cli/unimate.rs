//! The paper's architecture: trained at a tiny size, with a stand-in for its text encoder, and then used.

use std::{collections::BTreeMap, process::Command};

use safetensors::{Dtype, tensor::TensorView};
use serde_json::{Value, json};

use crate::{
    rigs::{animated, glb, read_glb},
    scratch::{RIGLINE, Run, Scratch},
};

const RECIPE: &str = "version: 1
architecture: unimate
name: tiny
licence: CC-BY-NC-4.0
network: { width: 32, layers: 1, heads: 2, frames: 12, joints: 20 }
steps: 60
batch: 2
rate: 0.01
";
const TRAIN: &str = "train corpus --recipe recipe.yaml --json -o";
const T5: &str = "hub/models--google--flan-t5-base/snapshots/7bcac572ce56db69c1ea7c8af255c5d7c9672fc2";

struct Project(Scratch);

impl Project {
    fn new() -> Self {
        let (scratch, rig) = (Scratch::new(), animated("humanoid"));
        let entry = json!({ "file": "hero.glb", "animation": rig.clips[0].name, "captions": ["An object sways."], "split": "train" });
        scratch
            .write("corpus/clips.jsonl", entry.to_string())
            .write("corpus/hero.glb", glb(rig))
            .write("recipe.yaml", RECIPE);
        write_text_encoder(&scratch);
        Self(scratch)
    }

    fn trained() -> Self {
        let project = Self::new();
        project.run(&format!("{TRAIN} model --steps 10")).exits(0);
        project
    }

    /// `~` in `line` stands for a space within an argument.
    fn run(&self, line: &str) -> Run {
        let args = line.split(' ').map(|arg| arg.replace('~', " "));
        self.0.run_command(Command::new(RIGLINE).args(args).env("HF_HUB_CACHE", self.0.path("hub")))
    }

    fn generate(&self, rest: &str) -> Run {
        self.run(&format!("generate corpus/hero.glb --model model --steps 2 --json {rest}"))
    }
}

/// A T5 of no layers, which knows a few words.
pub fn write_text_encoder(scratch: &Scratch) {
    let words = ["<unk>", "sways", "jumps", "Left", "Right", "Spine"];
    let vocabulary: BTreeMap<_, _> = words.into_iter().zip(0..).collect();
    let model = json!({ "type": "WordLevel", "vocab": vocabulary, "unk_token": "<unk>" });
    let tokenizer = json!({ "pre_tokenizer": { "type": "Whitespace" }, "model": model });
    let config = json!({ "d_model": 768, "d_kv": 4, "d_ff": 4, "num_heads": 1, "num_layers": 0, "layer_norm_epsilon": 1e-6,
                         "relative_attention_num_buckets": 32, "relative_attention_max_distance": 128 });
    let numbers: Vec<u8> = (0..words.len() * 768).flat_map(|n| ((n * n) as f32).sin().to_le_bytes()).collect();
    let shapes = [
        ("shared.weight", vec![words.len(), 768]),
        ("encoder.block.0.layer.0.SelfAttention.relative_attention_bias.weight", vec![32, 1]),
        ("encoder.final_layer_norm.weight", vec![768]),
    ];
    let view =
        |shape: Vec<usize>| TensorView::new(Dtype::F32, shape.clone(), &numbers[..4 * shape.iter().product::<usize>()]);
    let weights = safetensors::serialize(shapes.map(|(name, shape)| (name, view(shape).unwrap())), None).unwrap();
    scratch
        .write(format!("{T5}/tokenizer.json"), tokenizer.to_string())
        .write(format!("{T5}/config.json"), config.to_string());
    scratch.write(format!("{T5}/model.safetensors"), weights);
}

fn take(run: Run) -> Value {
    run.exits(0).json()["takes"][0].clone()
}

#[test]
fn a_resumed_run_learns_and_ends_as_an_unbroken_one() {
    let project = Project::new();
    let loss = |flags: &str| project.run(&format!("{TRAIN} {flags}")).exits(0).json()["loss"].as_f64().unwrap();
    let (early, _, late) = (loss("parts --pause-after 10"), loss("parts --pause-after 35"), loss("parts"));
    assert!(late < 0.85 * early, "the loss went from {early} to {late}");
    loss("whole");
    assert!(project.0.read("parts/weights.safetensors") == project.0.read("whole/weights.safetensors"));
    project.run(&format!("{TRAIN} whole --steps 61")).exits(1).says(&["another recipe"]);

    project.0.write("more.yaml", "version: 1\narchitecture: unimate\nlicence: MIT\nsteps: 10\nbatch: 2");
    let tuned = project.run("train corpus --from whole --recipe more.yaml --json -o model").exits(0).json();
    // The seed is the same, so these are the first ten steps' samples. The average lags behind the last weights.
    assert!(tuned["loss"].as_f64().unwrap() < 0.95 * early, "{tuned} after {early}");
    let licence = take(project.generate("sways -o out.glb"))["provenance"]["licence"].to_string();
    assert!(licence.contains("MIT") && licence.contains("CC-BY-NC-4.0"), "{licence}");
}

#[test]
fn the_seed_and_the_words_decide_the_clip_and_the_cache_does_not() {
    let project = Project::trained();
    let clip = |rest: &str| {
        project.generate(&format!("{rest} --raw -o out.bvh")).exits(0).says(&["do not bend"]);
        project.0.read("out.bvh")
    };
    let first = clip("jumps");
    assert!(first != clip("jumps --seed 5") && first != clip("sways"));
    project.0.write(format!("{T5}/model.safetensors"), "");
    assert!(first == clip("jumps"));
    project.generate("new~words -o out.glb").exits(1).says(&["model.safetensors", "cut short"]);
    std::fs::remove_dir_all(project.0.path("hub")).unwrap();
    project.generate("jumps -o out.glb").exits(2).says(&["rigline model pull flan-t5-base"]);
}

#[test]
fn prompts_are_chained_and_any_length_is_met() {
    let project = Project::trained();
    let frames = |rest: &str| {
        (take(project.generate(&format!("{rest} -o out.glb")))["seconds"].as_f64().unwrap() * 30.0).round()
    };
    assert_eq!(frames("sways"), 11.0);
    assert_eq!(frames("sways,~then~jumps"), 20.0);
    assert_eq!([0.2, 0.4, 1.5].map(|seconds| frames(&format!("sways --seconds {seconds}"))), [6.0, 12.0, 45.0]);
    project.generate("a~then~b~then~c~then~d --seconds 0.1 -o out.glb").exits(2).says(&["too short for 4 motions"]);
}

#[test]
fn an_edit_longer_than_a_window_keeps_its_frames_and_changes_the_rest() {
    let project = Project::trained();
    project.generate("jumps --edit sway --keep-frames 0,20,-1 --raw -o out.glb").exits(0);
    let scene = read_glb(&project.0.read("out.glb"));
    let gap = |frame: f64| {
        let [old, new] = ["sway", "generated"].map(|name| {
            scene.world(&scene.pose(scene.clips.iter().find(|clip| clip.name == name).unwrap(), frame / 30.0))
        });
        old.iter().zip(new).map(|(old, new)| old.translation.distance(new.translation)).fold(0.0, f64::max)
    };
    assert!([0.0, 20.0, 30.0].map(gap).iter().all(|&gap| gap < 1e-4) && gap(10.0) > 1e-2);
}

#[test]
fn bad_recipes_and_folders_are_refused_by_cause() {
    let project = Project::trained();
    project.run("train corpus --from model --recipe recipe.yaml -o other").exits(2).says(&["`network`"]);
    project.0.write("recipe.yaml", RECIPE.replace("heads: 2", "heads: 3"));
    project.run(&format!("{TRAIN} other")).exits(2).says(&["recipe.yaml", "`width`", "3 heads"]);
    project.0.write("recipe.yaml", RECIPE.replace("width: 32, layers: 1", "width: 8192, layers: 256"));
    project.run(&format!("{TRAIN} other")).exits(1).says(&["GB of memory"]);
    assert!(!project.0.path("other").exists());

    std::fs::remove_file(project.0.path("model/checkpoint.safetensors")).unwrap();
    project.run("train corpus --from model -o model").exits(2).says(&["holds a model"]);
    project.0.write("model/weights.safetensors", &project.0.read("model/weights.safetensors")[..20_000]);
    project.generate("sways -o out.glb").exits(1).says(&["weights.safetensors", "cut short"]);
    project.0.write("model/config.json", r#"{"model": {}, "rigline": {"version": 2}}"#);
    project.generate("sways -o out.glb").exits(1).says(&["config.json", "version 2", "newer"]);
}
