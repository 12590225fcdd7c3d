use glam::DVec3;

use super::*;

fn take(scratch: &Scratch, rank: usize) -> String {
    scratch.slot("walk")["takes"][rank]["id"].as_str().unwrap().to_owned()
}

fn decision_file(scratch: &Scratch) -> String {
    format!("reviews/{}", scratch.files("reviews").into_iter().find(|name| name.ends_with(".json")).unwrap())
}

#[test]
fn nothing_ships_until_it_is_approved_and_then_a_fresh_clone_needs_no_model() {
    let scratch = with_takes();
    assert_eq!(scratch.slot("walk")["state"], "to_review");
    scratch.run("run --require-approved").exits(1).says(&["`walk` has no approved take"]);
    assert!(scratch.exports().is_empty());

    let second = take(&scratch, 1);
    let seed = scratch.slot("walk")["takes"][1]["provenance"]["seed"].clone();
    scratch.run(&format!("approve lamp.glb walk --take {} --by Ann --note good", &second[..8])).exits(0);
    scratch.run("export").exits(0);
    assert_eq!(read_glb(&scratch.read("out/lamp.glb")).clips[0].properties["rigline"]["seed"], seed);
    let exports = scratch.exports();

    scratch.forget().configure(&["model: absent", WALK, TO_GLB]);
    let decision = decision_file(&scratch);
    scratch.write(&decision, String::from_utf8(scratch.read(&decision)).unwrap().replace('\n', "\r\n"));
    scratch.run("run --require-approved").exits(0).prints(&["made 0 takes"]);
    scratch.run("run").exits(0).prints(&["made 0 takes"]);
    scratch.run("gc").exits(0);
    scratch.run("status").exits(0).prints(&["by Ann: good"]);
    assert!(scratch.exports() == exports);
}

#[test]
fn a_rejection_withdraws_the_export_and_its_seed_is_not_offered_again() {
    let scratch = with_takes();
    let best = scratch.slot("walk")["takes"][0]["provenance"]["seed"].as_u64().unwrap();
    scratch.run("approve lamp.glb").exits(0);
    scratch.run("export").exits(0).prints(&["out/lamp.glb"]);
    scratch.run("reject lamp.glb walk").exits(0);
    scratch.run("run").exits(0).prints(&["made 1 take"]);
    assert!(scratch.exports().is_empty());
    scratch.forget().run("run").exits(0);
    assert_eq!(scratch.seeds("walk"), [1 - best, 2]);
}

#[test]
fn an_approval_outlives_noise_but_not_a_new_skeleton_or_prompt() {
    let scratch = with_takes();
    scratch.run("approve lamp.glb").exits(0);
    let state_with = |change: &dyn Fn(&mut rigline_scene::Node)| {
        let mut raw = read_glb(&fixture("lamp")).into_raw();
        let joint = raw.skins[0].joints[1];
        change(&mut raw.nodes[joint]);
        scratch.write("art/lamp.glb", glb(raw)).slot("walk")["state"].clone()
    };
    assert_eq!(state_with(&|joint| joint.name.push('x')), "stale");
    assert_eq!(state_with(&|joint| joint.rest.translation += DVec3::Y * 0.02), "stale");
    scratch.run("run --require-approved").exits(1).says(&["stale", "another rest pose"]);
    assert!(scratch.exports().is_empty());
    assert_eq!(state_with(&|joint| joint.rest.translation += DVec3::Y * 1e-5), "approved");
    scratch.run("run --require-approved").exits(0).prints(&["made 0 takes, wrote 1 file"]);
    scratch.configure(&[&WALK.replace("walks", "jumps"), TO_GLB]);
    assert_eq!(scratch.slot("walk")["state"], "stale");
}

#[test]
fn an_approved_clip_of_the_asset_s_own_goes_stale_when_it_is_edited() {
    let scratch = with_clips(&[CONVERT, LENIENT, TO_GLB]);
    scratch.run("run").exits(0);
    scratch.run("approve art/lamp.glb hop").exits(0);
    scratch.run("reject lamp.glb sway").exits(0);
    scratch.run("run --require-approved").exits(0);
    assert_eq!(scratch.clips("out/lamp.glb"), ["hop"]);
    let mut raw = animated("lamp");
    raw.clips[1].tracks = raw.clips[0].tracks.clone();
    scratch.write("art/lamp.glb", glb(raw)).run("run --require-approved").exits(1).says(&["source clip has changed"]);
}

#[test]
fn a_bad_merge_holds_the_asset_and_loses_no_decision() {
    let scratch = with_takes();
    let [first, second] = [0, 1].map(|rank| take(&scratch, rank));
    scratch.run(&format!("approve lamp.glb --take {first}")).exits(0);
    let files = |scratch: &Scratch| -> Vec<_> {
        scratch.files("reviews").iter().map(|name| format!("reviews/{name}")).map(|n| (scratch.read(&n), n)).collect()
    };
    let ours = files(&scratch);
    scratch.run(&format!("approve lamp.glb --take {second}")).exits(0);
    assert_eq!(files(&scratch).len(), 2);
    for (bytes, name) in &ours {
        scratch.write(name, bytes);
    }
    scratch.run("run").exits(1).says(&["two approved takes"]);
    scratch.forget().run(&format!("approve lamp.glb --take {first}")).exits(0);

    let (decision, text) = (decision_file(&scratch), scratch.read(decision_file(&scratch)));
    let conflict = [b"<<<<<<< ours\n", &text[..], b"=======\n>>>>>>> theirs\n"].concat();
    scratch.write(&decision, &conflict).run("run").exits(1).says(&[&decision, "merge conflict"]);
    assert!(scratch.exports().is_empty() && scratch.read(&decision) == conflict);

    scratch.write(&decision, text).write(decision.replace(".json", ".clip"), "{}");
    scratch.run("export").exits(1).says(&[".clip", "damaged or was edited"]);
}

#[test]
fn decisions_follow_an_asset_that_moved() {
    let scratch = with_takes();
    scratch.run("approve lamp.glb").exits(0);
    fs::rename(scratch.path("art/lamp.glb"), scratch.path("art/light.glb")).unwrap();
    scratch.run("status").exits(0).prints(&["--reattach 'lamp.glb' 'light.glb'"]);
    scratch.run("status --reattach lamp.glb light.glb").exits(0).prints(&["1 approved"]);
    assert!(!scratch.path("reviews/lamp.glb").exists());
}

#[test]
fn a_decision_s_file_is_never_named_as_a_device_of_windows() {
    let scratch = Scratch::new();
    let mut raw = animated("lamp");
    raw.clips[0].name = "aux".into();
    scratch.write("art/lamp.glb", glb(raw)).configure(&[CONVERT, LENIENT]).run("run").exits(0);
    scratch.run("approve lamp.glb aux").exits(0);
    assert!(decision_file(&scratch).starts_with("reviews/lamp.glb/aux_-"));
}
