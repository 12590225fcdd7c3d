//! `rigline train --from starter` and `rigline eval`, on a studio's folder.

use glam::DVec3;
use rigline_anim::anatomy::bounds;

use crate::{
    rigs::{animated, glb, read_glb},
    scratch::Scratch,
};

/// Three files with the same odd way of nodding, and a file that is no asset.
fn studio() -> Scratch {
    let scratch = Scratch::new();
    for name in ["a", "b", "c"] {
        scratch.write(format!("clips/{name}.glb"), glb(animated("lamp")));
    }
    scratch.write("clips/captions.csv", "\u{feff}Clip;Caption\r\nsway;A lamp nods.\r\nhop;Take 001\r\n");
    scratch
}

#[test]
fn fine_tuning_lowers_the_error_on_held_out_clips_and_keeps_the_other_actions() {
    let scratch = studio();
    scratch.write("clips/cut.glb", &glb(animated("lamp"))[..500]);
    let run = scratch.run("train clips --from starter --steps 20 -o ours --json").exits(1);
    let report = run.says(&["cut.glb", "left out"]).json();
    let [before, after] = ["before", "after"].map(|when| report["held_out_error"][when].as_f64().unwrap());
    assert!(after < 0.98 * before, "{before} to {after}");
    let run = scratch.run("generate clips/a.glb jumps --model ours -o out.glb --json").exits(0);
    assert_eq!(run.json()["takes"][0]["provenance"]["model"], "starter, fine-tuned");
}

#[test]
fn fine_tuning_teaches_an_action_that_has_no_name_in_english() {
    let scratch = Scratch::new();
    scratch.write("lamp.glb", glb(animated("lamp"))).write("clips/a.glb", glb(animated("lamp")));
    scratch.write("clips/captions.csv", "clip,caption\nsway,zorbulate\nhop,hop\n");
    let generate = "generate lamp.glb zorbulates --seconds 2 --raw -o out.glb";
    scratch.run(generate).exits(2).says(&["no action"]);
    scratch.run("train clips --from starter --steps 120 -o ours").exits(0);
    scratch.run(&format!("{generate} --model ours")).exits(0);

    // How far the lamp's joints range along each axis.
    let scene = read_glb(&scratch.read("out.glb"));
    let [taught, other, made] = [0, 1, 2].map(|clip| {
        let clip = &scene.clips[clip];
        let frames: Vec<_> = clip.frame_times().iter().map(|&time| scene.world(&scene.pose(clip, time))).collect();
        let range = |node: usize| bounds(frames.iter().map(|world| world[node].translation));
        (0..scene.nodes.len()).map(range).map(|(low, high)| high - low).sum::<DVec3>()
    });
    assert!(made.distance(taught) < 0.5 * other.distance(taught), "{made} is not like {taught}, beside {other}");
}

#[test]
fn a_model_is_measured_beside_the_real_clips() {
    let report = studio().run("eval clips --takes 2 --raw --json").exits(0).json();
    assert_eq!([&report["real"]["clips"], &report["generated"]["clips"]], [1, 2]);
    assert_eq!([&report["real"]["diversity"], &report["real"]["prompt_agreement"]], [0.0, 1.0]);
    assert!(report["generated"]["diversity"].as_f64().unwrap() > 0.1);
    assert!(report["frechet_distance"].as_f64().unwrap() > 1.0);
}

#[test]
fn a_caption_for_no_clip_names_its_line() {
    let scratch = studio();
    scratch.write("clips/captions.csv", "file,clip,caption\nA.GLB,sway,nods\nb.glb,swya,nods");
    scratch.run("train clips --from starter -o ours").exits(2).says(&["captions.csv: line 3", "did you mean `sway`"]);
}
