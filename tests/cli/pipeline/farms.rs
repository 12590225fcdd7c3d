use super::*;

#[test]
fn shards_do_all_the_work_once_and_export_what_one_run_does() {
    let scratch = with_all_kinds();
    scratch.run("run").exits(0);
    let whole = scratch.exports();
    scratch.forget();
    let made = |shard| scratch.run(&format!("run --shard {shard}/4 --json")).exits(0).json()["takes_made"].clone();
    assert_eq!([3, 1, 4, 2].map(made), [1, 2, 1, 2]);
    assert!(scratch.exports() == whole && !scratch.path(".cache").exists());
    scratch.run("run").exits(0).prints(&["read 0 assets, made 0 takes, wrote 0 files"]);
    scratch.run("run --shard 0/4").exits(2);
}

#[test]
fn a_shard_can_leave_its_failures_to_the_gather_step() {
    let scratch = with_clips(&[]);
    scratch.write("art/bad.glb", "no").run("run --shard 1/2").exits(1);
    scratch.run("run --shard 1/2 --no-fail").exits(0).says(&["bad.glb"]);
    scratch.run("run").exits(1).says(&["bad.glb"]);
}

#[test]
#[cfg(unix)]
fn the_slurm_scripts_run_in_a_folder_of_any_name() {
    let (scratch, folder) = (Scratch::new(), "it's $(touch oops) 100%");
    scratch.write(format!("{folder}/arm.bvh"), arm(0));
    scratch.write(format!("{folder}/pipeline.yaml"), ["version: 1", AUTOMATIC, CONVERT, LENIENT, TO_GLB].join("\n"));
    let scripts = scratch.run_args(["farm", "slurm", "--dry-run", "--json", "--project", folder]).exits(0).json();
    for (script, work) in [("array", "wrote 1 file"), ("gather", "wrote 0 files")] {
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", scripts[script].as_str().unwrap()]).env("SLURM_ARRAY_TASK_ID", "1");
        scratch.run_command(&mut shell).exits(0).prints(&[work]);
    }
    assert!(!scratch.path("oops").exists());
}

#[test]
#[cfg(unix)]
fn the_gather_step_is_no_array_and_waits_for_no_gpu() {
    use std::os::unix::fs::PermissionsExt;

    let scratch = with_clips(&[]);
    scratch.write("bin/sbatch", "#!/bin/sh\necho \"$SBATCH_GRES $*\" >> calls\necho 7\n");
    std::fs::set_permissions(scratch.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    let submit = |line: &str| {
        scratch.run_command(scratch.command(line).env("PATH", scratch.path("bin")).env("SBATCH_GRES", "gpu:2"))
    };
    let options = "-p render --array=1-16%4 --gres gpu:1 -G1 --mem=8G";
    submit(&format!("farm slurm --shards 16 --gather=--partition=cpu -- {options}")).exits(0);
    submit("farm slurm --shards 4 -- -a 1-16%4").exits(2).says(&["shards 1 to 4", "--shards"]);
    let gather = " -p render --mem=8G --partition=cpu --dependency=afterany:7 --parsable";
    assert_eq!(String::from_utf8(scratch.read("calls")).unwrap(), format!("gpu:2 {options} --parsable\n{gather}\n"));
}

#[test]
fn the_openjd_steps_do_a_run() {
    let scratch = with_clips(&[AUTOMATIC, CONVERT, LENIENT, TO_GLB]);
    let template = scratch.run("farm openjd --shards 2").exits(0).json();
    for (step, work) in [(0, "wrote 1 file"), (1, "wrote 0 files")] {
        let args = template["steps"][step]["script"]["actions"]["onRun"]["args"].as_array().unwrap();
        let fill =
            |arg: &Value| arg.as_str().unwrap().replace("{{Param.Project}}", ".").replace("{{Task.Param.Shard}}", "1");
        scratch.run_args(args.iter().map(fill)).exits(0).prints(&[work]);
    }
}
