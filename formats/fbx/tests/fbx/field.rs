//! What breaks real pipelines.

use rigline_scene::{Scene, Space};

use crate::{assert_near, read, rewritten, text::*, world};

/// As read, and as written and read again.
fn both(file: &Fbx) -> [Scene; 2] {
    let scene = file.scene();
    [rewritten(&scene), scene]
}

#[test]
fn centimetres_and_z_up_become_metres_and_y_up_and_are_restored() {
    let axes = [
        ("UpAxis", 2),
        ("UpAxisSign", 1),
        ("FrontAxis", 1),
        ("FrontAxisSign", -1),
        ("CoordAxis", 0),
        ("CoordAxisSign", 1),
    ];
    let file = Fbx::with_settings(&axes.map(|(name, value)| p(name, value)))
        .joint("Bip01 Pelvis", "", &[p("Lcl Translation", "0,-20,100")])
        .joint("Bip01 L Hand", "Bip01 Pelvis", &[p("Lcl Translation", "50,0,30")]);
    for scene in both(&file) {
        assert_eq!(scene.source.space, Space::z_up(0.01));
        assert_near(world(&scene, "Bip01 L Hand", None).translation, [0.5, 1.3, 0.2]);
        assert_near(scene.nodes[1].rest.translation, [0.5, 0.0, 0.3]);
        assert_near(scene.nodes[0].rest.scale, [1.0; 3]);
    }
}

#[test]
fn a_skeleton_with_no_mesh_keeps_its_namespace_joint_orient_and_dotted_take() {
    let file = Fbx::new()
        .joint("rig:Hips", "", &[p("RotationActive", 1), p("PreRotation", "0,0,90")])
        .joint("rig:Spine", "rig:Hips", &[p("Lcl Translation", "0,1,0")])
        .take("shop.example", 0.0, 1.0)
        .keys("shop.example base", ["rig:Hips", "Lcl Rotation", "X"], &[(0.0, 0.0), (1.0, 90.0)]);
    for scene in both(&file) {
        assert_eq!(scene.clips[0].name, "shop.example");
        assert_eq!(scene.skeletons()[0].joints.len(), 2);
        assert_near(world(&scene, "rig:Spine", None).translation, [-1.0, 0.0, 0.0]);
        assert_near(world(&scene, "rig:Spine", Some((0, 1.0))).translation, [0.0, 0.0, 1.0]);
    }
}

#[test]
fn takes_on_one_timeline_do_not_inherit_each_others_pose() {
    let file = (arm(Fbx::new()).take("Run", 0.0, 1.0).keys("Run base", SLIDE, &[(0.0, 0.0), (1.0, 5.0)]))
        .take("Wave", 2.0, 2.5)
        .keys("Wave base", SWING, &[(2.0, 0.0), (2.5, 90.0)]);
    for scene in both(&file) {
        let wave = &scene.clips[1];
        assert_eq!((wave.name.as_str(), wave.start, wave.duration, wave.tracks.len()), ("Wave", 2.0, 0.5, 1));
        assert_near(world(&scene, "hand", Some((1, 0.5))).translation, [0.0, 3.0, 0.0]);
    }
}

#[test]
fn a_take_may_start_before_frame_zero() {
    let file = arm(Fbx::new()).take("Windup", -0.5, 1.0).keys("Windup base", SWING, &[(-0.5, 90.0), (1.0, 0.0)]);
    for scene in both(&file) {
        let clip = &scene.clips[0];
        assert_eq!((clip.start, clip.duration, clip.frame_rate), (-0.5, 1.5, Some(24.0)));
        assert_near(world(&scene, "hand", Some((0, 0.0))).translation, [0.0, 3.0, 0.0]);
    }
}

#[test]
fn the_ntsc_rate_is_exact() {
    let file = arm(Fbx::with_settings(&[p("UnitScaleFactor", 100), p("TimeMode", 9)]));
    let file = file.take("Long", 0.0, 10.01).keys("Long base", SWING, &[(0.0, 0.0), (10.01, 180.0)]);
    for scene in both(&file) {
        let clip = &scene.clips[0];
        assert_eq!(clip.frame_rate, Some(30000.0 / 1001.0));
        assert!((clip.duration - 10.01).abs() < 1e-9);
        assert_eq!(clip.tracks[0].channel.times().len(), 301);
        assert_near(world(&scene, "hand", Some((0, 5.005))).translation, [0.0, 3.0, 0.0]);
    }
}

#[test]
fn the_names_in_a_binary_file_may_be_in_shift_jis() {
    let scene = Fbx::new().joint("hips_bone", "", &[]).joint("left_leg", "hips_bone", &[]).scene();
    let mut bytes = rigline_fbx::write(&scene, Space::STANDARD).unwrap().bytes;
    let names: [[&[u8]; 2]; 2] =
        [[b"hips_bone", b"\x83\x5a\x83\x93\x83\x5e\x81\x5b1"], [b"left_leg", b"\x8d\xb6\x82\xd0\x82\xb4_1"]];
    for [old, new] in names {
        while let Some(at) = bytes.windows(old.len()).position(|window| window == old) {
            bytes[at..at + old.len()].copy_from_slice(new);
        }
    }
    let imported = read(bytes);
    let names: Vec<&str> = imported.scene.nodes.iter().map(|node| node.name.as_str()).collect();
    assert_eq!(names, ["センター1", "左ひざ_1"]);
    assert!(imported.notes.is_empty());
}

#[test]
fn text_is_read_however_it_was_saved() {
    let text = Fbx::new().joint("épaule {;", "", &[p("Lcl Translation", "1,2,3")]).text();
    let utf16 = |bytes: fn(u16) -> [u8; 2]| format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect();
    let forms: [Vec<u8>; 6] = [
        format!("\u{feff}{text}").into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        text.chars().map(|latin| latin as u8).collect(),
    ];
    for bytes in forms {
        let imported = read(bytes);
        assert_near(world(&imported.scene, "épaule {;", None).translation, [1.0, 2.0, 3.0]);
        assert!(imported.notes.is_empty());
    }
}
