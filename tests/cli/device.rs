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

/// `rigline` in a folder with a `rigline-cuda` that is this shell script.
#[cfg(unix)]
fn with_companion(script: &str) -> impl Fn(&str) -> (crate::scratch::Run, String) + use<> {
    use std::process::Command;

    let scratch = with_rig();
    scratch.write("pipeline.yaml", PIPELINE).write("bin/script", format!("#!/bin/sh\n{script}\n"));
    // Another process writes the programs: one that a thread here held open might be too busy to start.
    let install = r#"cd bin && { ln "$0" rigline || cp "$0" rigline; } && install script rigline-cuda"#;
    scratch.run_command(Command::new("sh").args(["-c", install, crate::scratch::RIGLINE])).exits(0);
    move |line| {
        scratch.write("asked", "");
        let run = scratch.run_command(Command::new(scratch.path("bin/rigline")).args(line.split_whitespace()));
        (run, String::from_utf8(scratch.read("asked")).unwrap())
    }
}

#[cfg(unix)]
#[test]
fn work_for_a_gpu_goes_to_rigline_cuda_and_other_work_does_not() {
    let gpus = r#"{"gpus": [{"index": 0, "name": "X1", "capability": 90}], "driver": 13000, "toolkit": 13000, "built_for": 80}"#;
    let run = with_companion(&format!(
        r#"echo "$*" >> asked; [ "$1" = gpus ] || exit 7; echo {}; echo '{{"Ok": {}}}'"#,
        env!("CARGO_PKG_VERSION"),
        gpus
    ));
    for command in ["model bench", "model verify starter", "train corpus -o model", "eval corpus"] {
        let (ran, asked) = run(&format!("{command} --device cuda"));
        assert_eq!((ran.code, asked), (Some(7), format!("gpus\n{command} --device cuda\n")));
    }
    for command in [GENERATE, "run"] {
        let (ran, asked) = run(&format!("{command} --device cuda"));
        assert!(ran.code == Some(1) && asked.starts_with("gpus\nworker\n"), "{asked}: {ran:?}");
    }
    let (ran, asked) = run(&format!("{GENERATE} --raw"));
    ran.exits(0).says(&["device: cpu ("]);
    assert_eq!(asked, "");
}

#[cfg(unix)]
#[test]
fn a_rigline_cuda_that_is_of_no_use_is_refused_by_its_cause() {
    let no_driver = "echo 'libcuda.so.1: cannot open shared object file' >&2; exit 127";
    for (script, cause) in [(no_driver, "libcuda.so.1"), ("echo 0.0.9; echo", "version 0.0.9")] {
        let run = with_companion(script);
        run(&format!("{GENERATE} --device cuda")).0.exits(2).says(&["rigline-cuda", cause]);
        run("model verify starter").0.exits(0);
    }
}
