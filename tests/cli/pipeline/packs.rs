//! Retarget jobs on a pack whose files rest in a pose.

use super::{AUTOMATIC, LENIENT, TO_GLB};
use crate::{
    packs::{giant, posed, start},
    scratch::{Scratch, fixture},
};

#[test]
fn a_take_is_made_again_when_its_reference_pose_or_its_folders_anatomy_file_changes() {
    let scratch = Scratch::new();
    scratch.write("art/pack/aim.glb", posed()).write("art/giant.glb", giant()).write("hero.glb", fixture("humanoid"));
    let run = |keys: &str| {
        let job = format!("jobs: {{ pack: {{ assets: giant.glb, retarget: {{ from: pack/aim.glb, {keys} }} }} }}");
        scratch.configure(&[AUTOMATIC, &job, LENIENT, TO_GLB]).run("run").exits(0);
        scratch.slot("move")["takes"][0]["warnings"].to_string()
    };
    assert!(run("").contains("is rebuilt"));
    assert_eq!(start(&scratch, "out/giant.glb", "head").0, 0.4);
    scratch.write("art/pack/soldier.glb", fixture("humanoid"));
    assert!(run("").contains("that of soldier.glb"));
    assert!(!run("source_rest: hero.glb").contains("rests in a pose"));

    let before = scratch.exports();
    scratch.write("art/pack/anatomy.yaml", "version: 1\nroles:\n  head: other\n");
    run("source_rest: hero.glb");
    assert!(scratch.exports() != before);
    assert_eq!(start(&scratch, "out/giant.glb", "head").0, 0.0);

    std::fs::remove_file(scratch.path("hero.glb")).unwrap();
    scratch.run("run").exits(2).says(&["hero.glb"]);
}
