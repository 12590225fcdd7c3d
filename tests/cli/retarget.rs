use glam::DVec3;
use rigline_scene::{Channel, RawScene};
use serde_json::json;

use crate::{
    rigs::{animated, glb, long_bvh, read_glb},
    scratch::{Scratch, fixture},
};

/// A fixture with no clips, twice as large and with a namespace.
fn giant(name: &str) -> Vec<u8> {
    let mut raw = read_glb(&fixture(name)).into_raw();
    raw.nodes.iter_mut().for_each(|node| node.name = format!("giant:{}", node.name));
    raw.nodes.iter_mut().filter(|node| node.parent.is_none() && node.is_joint).for_each(|top| {
        (top.rest.scale, top.rest.translation) = (DVec3::splat(2.0), top.rest.translation * 2.0);
    });
    glb(raw)
}

fn with_humanoids() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("dancer.glb", glb(animated("humanoid"))).write("giant.glb", giant("humanoid"));
    scratch
}

fn clip_names(scratch: &Scratch, file: &str) -> Vec<String> {
    read_glb(&scratch.read(file)).clips.iter().map(|clip| clip.name.clone()).collect()
}

#[test]
fn clips_cross_formats_and_bodies() {
    let scratch = with_humanoids();
    scratch.run("convert dancer.glb dancer.fbx").exits(0);
    let run =
        scratch.run("retarget dancer.fbx giant.glb -o out.glb").exits(0).prints(&["2 clips", "2.00 times the stride"]);
    assert_eq!(run.stderr, "");
    assert_eq!(clip_names(&scratch, "out.glb"), ["sway", "hop"]);
    assert_eq!(read_glb(&scratch.read("out.glb")).meshes.len(), 1);
    scratch.run("retarget dancer.fbx giant.glb -o again.glb").exits(0);
    assert_eq!(scratch.read("out.glb"), scratch.read("again.glb"));
    scratch.run("retarget dancer.fbx giant.glb -o giant.glb").exits(2).says(&["never written over"]);
}

#[test]
fn one_body_is_transferred_exactly() {
    let scratch = with_humanoids();
    let report = scratch
        .write("twin.glb", fixture("humanoid"))
        .run("retarget dancer.glb twin.glb -o out.usdc --json")
        .exits(0)
        .json();
    let source = &report["targets"][0]["sources"][0];
    assert_eq!(json!([source["method"], source["target_lacks"]]), json!(["exact", []]));
    assert!(source["vertex_distance_metres"].as_f64().unwrap() < 1e-6);
}

#[test]
fn rigs_that_cannot_correspond_are_refused_with_their_limbs() {
    let scratch = with_humanoids();
    scratch.write("snake.glb", fixture("snake"));
    let run = scratch.run("retarget dancer.glb snake.glb -o out.glb --write-map map.yaml");
    run.exits(1).says(&["cannot correspond", "the source's left arm, right arm, left leg, right leg"]);
    assert_eq!(scratch.files(""), ["dancer.glb", "giant.glb", "map.yaml", "snake.glb"]);
    scratch.run("retarget giant.glb dancer.glb -o out.glb").exits(1).says(&["giant.glb: it has no clips"]);
}

#[test]
fn an_edited_map_is_obeyed_and_its_faults_get_a_line() {
    let scratch = with_humanoids();
    scratch.run("retarget dancer.glb giant.glb --write-map map.yaml").exits(0);
    let map = String::from_utf8(scratch.read("map.yaml")).unwrap();
    let edited = format!("\u{feff}{}", map.replace("source: [head]", "source: []").replace('\n', "\r\n"));
    scratch
        .write("edited.yaml", edited)
        .run("retarget dancer.glb giant.glb -o out.glb --map edited.yaml")
        .exits(0)
        .says(&["`head`"]);
    let out = read_glb(&scratch.read("out.glb"));
    assert!(out.clips[0].tracks.iter().all(|track| out.nodes[track.node].name != "giant:head"));

    let line = map.lines().position(|line| line.contains("[forearm_l]")).unwrap() + 1;
    scratch.write("bad.yaml", map.replace("[forearm_l]", "[forarm_l]"));
    let run = scratch.run("retarget dancer.glb giant.glb -o bad.glb --map bad.yaml").exits(2);
    run.says(&[&format!("bad.yaml: line {line}: the source has no joint `forarm_l`; did you mean `forearm_l`?")]);
    scratch.write("new.yaml", map.replace("version: 1", "version: 2"));
    scratch.run("retarget dancer.glb giant.glb -o bad.glb --map new.yaml").exits(2).says(&["newer rigline"]);
}

#[test]
fn a_folder_of_clips_goes_to_one_target_or_several() {
    let scratch = with_humanoids();
    scratch.run("convert dancer.glb clips/Hip_Hop.fbx --clip hop --animation-only").exits(0);
    scratch.run("convert dancer.glb clips/idle/sway.bvh --clip sway").exits(0);
    scratch.run("retarget clips giant.glb -o clips/all.glb").exits(0);
    // The output of the first run is no source of the second.
    scratch.run("retarget clips giant.glb -o clips/all.glb").exits(0);
    assert_eq!(clip_names(&scratch, "clips/all.glb"), ["Hip_Hop", "idle_sway"]);

    scratch
        .write("clips/all.glb", "broken")
        .write("cast/a.glb", giant("humanoid"))
        .write("cast/b.glb", fixture("humanoid"));
    scratch.write("cast/fox.glb", fixture("quadruped"));
    scratch.run("retarget clips cast -o out --to glb").exits(1).says(&["all.glb", "fox.glb", "left hind leg"]);
    assert_eq!(scratch.files("out"), ["a.glb", "b.glb"]);
    assert_eq!(clip_names(&scratch, "out/b.glb"), ["Hip_Hop", "idle_sway"]);
}

#[test]
fn a_source_that_takes_its_worker_down_does_not_stop_the_others() {
    let scratch = with_humanoids();
    scratch.write("clips/huge.bvh", long_bvh()).write("clips/man.glb", scratch.read("dancer.glb"));
    let mut command = std::process::Command::new(crate::scratch::RIGLINE);
    command.args("retarget clips giant.glb -o out.glb".split(' ')).env("RIGLINE_MAX_READ_MB", "24");
    scratch.run_command(&mut command).exits(1).says(&["huge.bvh: reading it took more than 24 MB"]);
    assert_eq!(clip_names(&scratch, "out.glb"), ["man_sway", "man_hop"]);
}

#[test]
fn renaming_changes_the_names_and_nothing_else() {
    let scratch = with_humanoids();
    scratch.run("rename dancer.glb unreal -o unreal.glb").exits(0).prints(&["upperarm_l"]).says(&["`spine_03`"]);
    let [before, after] = ["dancer.glb", "unreal.glb"].map(|file| read_glb(&scratch.read(file)).into_raw());
    let shin = before.nodes.iter().position(|node| node.name == "shin_r").unwrap();
    assert_eq!(after.nodes[shin].name, "calf_r");
    let motion = |raw: &RawScene| -> Vec<(usize, Channel)> {
        raw.clips.iter().flat_map(|clip| &clip.tracks).map(|track| (track.node, track.channel.clone())).collect()
    };
    assert!(motion(&before) == motion(&after) && before.skins[0].inverse_binds == after.skins[0].inverse_binds);

    scratch.run("rename unreal.glb biped -o biped.fbx").exits(0);
    scratch.run("inspect biped.fbx").prints(&["biped\n", "Bip01 L Clavicle"]);
    scratch.write("fish.glb", fixture("fish")).run("rename fish.glb mixamo -o out.glb").exits(1).says(&["two arms"]);
}

#[test]
fn a_file_beside_the_asset_corrects_its_anatomy_for_every_command() {
    let scratch = with_humanoids();
    scratch.run("inspect dancer.glb").exits(0).prints(&["+z", "foot_l, foot_r", "left_clavicle"]);
    scratch.write("dancer.glb.anatomy.yaml", "version: 1\nforward: -z\n");
    assert_eq!(scratch.run("inspect dancer.glb --json").json()["assets"][0]["anatomy"]["forward"], "-z");
    scratch.write("dancer.glb.anatomy.yaml", "version: 1\nroles:\n  hed: head\n");
    for command in
        ["inspect dancer.glb", "generate dancer.glb walk -o out.glb", "retarget dancer.glb giant.glb -o out.glb"]
    {
        scratch.run(command).exits(1).says(&["dancer.glb.anatomy.yaml: line 3", "`head`"]);
    }
}

#[test]
fn a_facing_that_is_only_a_guess_is_said_until_it_is_stated() {
    let scratch = Scratch::new();
    for (file, length) in [("short.bvh", 10), ("long.bvh", 20)] {
        let chain = format!("JOINT j {{ OFFSET {length} 0 0 CHANNELS 1 Yrotation ").repeat(6) + &"} ".repeat(6);
        let motion = "MOTION\nFrames: 2\nFrame Time: 0.04\n0 0 0 0 0 0\n1 1 1 1 1 1\n";
        scratch.write(file, format!("HIERARCHY ROOT r {{ OFFSET 0 0 0 {chain} }}\n{motion}"));
    }
    let commands = ["generate long.bvh slither -o out.glb", "retarget short.bvh long.bvh -o out.glb"];
    for command in commands {
        scratch.run(command).exits(0).says(&["is guessed to face +x", ".anatomy.yaml", "bind by: `j`\n"]);
    }
    for file in ["short.bvh", "long.bvh"] {
        scratch.write(format!("{file}.anatomy.yaml"), "version: 1\nforward: +x\n");
    }
    commands.iter().for_each(|command| assert!(!scratch.run(command).exits(0).stderr.contains("guessed")));
}
