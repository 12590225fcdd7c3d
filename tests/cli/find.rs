//! `rigline find`.

use crate::{
    rigs::{animated, glb},
    scratch::Scratch,
};

fn library() -> Scratch {
    let scratch = Scratch::new();
    for name in ["Walk_Exhausted", "Walk_Happy", "Run_Fwd", "Reload_Rifle", "shot_0412", "StrafeL", "StrafeR"] {
        let mut lamp = animated("lamp");
        lamp.clips.truncate(1);
        lamp.clips[0].name = "Take 001".into();
        scratch.write(format!("clips/{name}.glb"), glb(lamp));
    }
    scratch.write("clips/captions.csv", "file,caption\nshot_0412.glb,A man collapses to the floor.\n");
    scratch
}

#[test]
fn clips_are_found_by_the_meaning_of_their_names_and_captions() {
    let scratch = library();
    for (sentence, file) in [
        ("a tired walk", "Walk_Exhausted"),
        ("cheerful stroll", "Walk_Happy"),
        ("sprinting", "Run_Fwd"),
        ("he loads his gun", "Reload_Rifle"),
        ("falls down on the ground", "shot_0412"),
        ("sidestep to the right", "StrafeR"),
    ] {
        let report = scratch.run_args(["find", sentence, "clips", "--json"]).exits(0).json();
        assert!(
            report["clips"][0]["file"].as_str().is_some_and(|found| found.contains(file)),
            "{sentence}: {report:#}"
        );
        assert_eq!(report["clips"][0]["clip"], "Take 001");
    }
}

#[test]
fn nothing_near_is_said_and_a_bad_file_does_not_stop_the_search() {
    let scratch = library();
    assert_eq!(scratch.run("find teapot clips").exits(0).says(&["no clip"]).stdout, "");
    scratch.run("find the clips").exits(2).says(&["no word"]);
    scratch
        .write("clips/cut.glb", "glTF")
        .run("find walk clips")
        .exits(1)
        .says(&["cut.glb"])
        .prints(&["Walk_Happy.glb"]);
}
