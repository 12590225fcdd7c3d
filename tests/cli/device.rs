//! The choice of a device and of a sampler.

use crate::scratch::{Scratch, fixture};

const GENERATE: &str = "generate rig.glb walk -o out.glb";
const PIPELINE: &str = "version: 1\njobs:\n  moves:\n    generate:\n      prompts: {walk: walk}\n";

fn with_rig() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("rig.glb", fixture("humanoid"));
    scratch
}

#[test]
fn each_sampler_gives_its_own_take_and_is_on_record() {
    let scratch = with_rig();
    let takes = ["euler", "midpoint", "dopri5"].map(|sampler| {
        let report = scratch.run(&format!("{GENERATE} --raw --sampler {sampler} --json")).exits(0).json();
        assert_eq!(report["takes"][0]["provenance"]["sampler"], sampler);
        let scene = crate::rigs::read_glb(&scratch.read("out.glb"));
        let clip = scene.clips.last().unwrap();
        scene.world(&scene.pose(clip, 0.5))
    });
    assert!(takes[0] != takes[1] && takes[1] != takes[2]);
    scratch.run(&format!("{GENERATE} --sampler dopri5 --steps 4")).exits(2).says(&["chooses its own steps"]);
}

#[test]
fn auto_says_what_it_chose() {
    let report =
        with_rig().run(&format!("{GENERATE} --raw --device auto --json")).exits(0).says(&["device: cpu ("]).json();
    assert!(report["device"].as_str().unwrap().starts_with("cpu ("));
}

#[test]
fn a_gpu_that_is_not_there_is_refused_by_every_command() {
    let scratch = with_rig();
    scratch.write("pipeline.yaml", PIPELINE);
    for command in [GENERATE, "run", "model verify starter", "model bench", "train corpus -o model"] {
        scratch.run(&format!("{command} --device cuda:999")).exits(2).says(&["cuda"]);
        scratch.run(&format!("{command} --device gpu")).exits(2).says(&["auto, cpu, cuda or cuda:N"]);
    }
    assert!(!scratch.path("out.glb").exists());
}

#[test]
fn a_projects_gpu_is_needed_only_to_generate_and_the_flag_overrides_it() {
    let scratch = with_rig();
    scratch.write("pipeline.yaml", format!("{PIPELINE}      raw: true\ndevice: cuda:999\n"));
    scratch.run("run").exits(2).says(&["cuda"]);
    scratch.run("run --device cpu").exits(0).says(&["device: cpu ("]).prints(&["made 1 take"]);
    scratch.run("run").exits(0);

    // Another sampler makes another take.
    scratch.write("pipeline.yaml", format!("{PIPELINE}      raw: true\n      sampler: midpoint\n"));
    scratch.run("run").exits(0).prints(&["made 1 take"]);
}
