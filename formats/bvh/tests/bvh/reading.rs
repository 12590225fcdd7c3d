use glam::{DQuat, DVec3};
use rigline_scene::{Notes, Space};

use crate::{LEG, assert_near, position, read};

/// Reads a spelling of `LEG`.
#[track_caller]
fn same_leg(text: impl AsRef<[u8]>) -> Notes {
    let imported = read(text);
    let (scene, clip) = (&imported.scene, &imported.scene.clips[0]);
    assert_eq!(scene.nodes.iter().map(|node| node.is_joint).collect::<Vec<_>>(), [true, true, false]);
    assert_eq!((clip.frame_rate, clip.duration), (Some(30.0), 1.0 / 30.0));
    assert_near(position(scene, "Leg_end", 0.0), [0.5, 0.5, 0.0]);
    assert_near(position(scene, "Leg_end", 1.0), [3.0, 2.0, -0.5]);
    imported.notes
}

#[test]
fn dialects_read_alike_without_a_note() {
    let spellings = [
        LEG.to_owned(),
        LEG.replace(' ', "\t").replace('\n', "\t\r\n") + "\r\n\r\n",
        LEG.replace('\n', "\r"),
        LEG.replace(' ', "\u{a0}"),
        LEG.split_whitespace().collect::<Vec<_>>().join(" "),
        LEG.replace("Hips\n{", "Hips {").replace("Site\n    {", "Site{"),
        LEG.replace("End Site", "end site").replace("OFFSET", "Offset").replace("rotation", "ROTATION"),
        LEG.replace("End Site", "End Toe").replace("Frames: ", "Frames:").replace("Frame Time:", "FrameTime :"),
        format!("\u{feff}# a take\n{}\x1a\0\0", LEG.replace("MOTION", "// keys\nMOTION")),
        LEG.replace("0 90 ", "0\n9e1 ").replace("0.5 0", "+.5 0."),
        LEG.replace("1.5 2 0 0", "1.5, 2, 0, 0,"),
        LEG.trim_end().to_owned(),
    ];
    for text in spellings {
        assert!(same_leg(&text).is_empty(), "{text}");
    }
    assert!(
        same_leg(format!("\u{feff}{LEG}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).is_empty()
    );
}

#[test]
fn decimal_commas_are_read_and_noted() {
    assert!(same_leg(LEG.replace('.', ",")).mention("comma"));
}

#[test]
fn the_rows_count_and_not_the_header() {
    assert!(same_leg(LEG.replace("Frames: 2", "Frames: 40")).mention("40 frames, and the 2"));
    assert!(same_leg(LEG.replace("Frames: 2", "Frames: 1")).mention("1 frames, and the 2"));
    assert!(same_leg(LEG.replace("Frames: 2", "Frames: 99999999999999")).mention("the 2"));
    assert!(same_leg(LEG.replace("0.0333333", "0")).mention("frame time"));
}

#[test]
fn rotations_apply_as_listed_in_every_order() {
    for order in ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX", "ZXZ", "YX", "Z"] {
        let names: String = order.chars().map(|axis| format!("{axis}rotation ")).collect();
        let angles = &["20", "50", "-70"][..order.len()];
        let hierarchy = format!(
            "ROOT a {{ OFFSET 1 2 3 CHANNELS {} {names} Yposition End Site {{ OFFSET 1 1 1 }} }}",
            order.len() + 1
        );
        let scene = read(format!("HIERARCHY {hierarchy} MOTION Frames: 1 Frame Time: 1\n{} 7", angles.join(" "))).scene;
        let turns = order.bytes().zip(angles).map(|(axis, angle)| {
            DQuat::from_axis_angle(DVec3::AXES[usize::from(axis - b'X')], angle.parse::<f64>().unwrap().to_radians())
        });
        assert_near(position(&scene, "a_end", 0.0), DVec3::new(1.0, 7.0, 3.0) + turns.product::<DQuat>() * DVec3::ONE);
    }
}

#[test]
fn angles_that_wrap_or_switch_triples_move_smoothly() {
    let text = LEG
        .replace("0 2 0 0 0 0 0 0 0", "0 2 0 0 0 179 0 10 0")
        .replace("1.5 2 0 0 0 90 0 -90 0", "0 2 0 0 0 -179 180 170 180");
    let (sine, cosine) = 10f64.to_radians().sin_cos();
    assert_near(position(&read(text).scene, "Leg_end", 1.0 / 60.0), [-0.5, 2.0 - 1.5 * cosine, 1.5 * sine]);
}

#[test]
fn the_unit_and_axes_are_the_callers() {
    let scene = rigline_bvh::read(LEG.as_bytes(), Space::z_up(0.01)).unwrap().scene;
    assert_near(position(&scene, "Leg_end", 1.0), [0.03, -0.005, -0.02]);
    assert_eq!(scene.source.space, Space::z_up(0.01));
}

#[test]
fn names_scale_channels_and_several_roots() {
    let text = "HIERARCHY\nROOT rig:Left Arm {1}\n{\nCHANNELS 1 Xscale\nEnd Site { OFFSET 1 0 0 } }\nROOT 小道具\n{ CHANNELS 0 }\n\
                MOTION\nFrames: 1\nFrame Time: 1\n3";
    let scene = read(text).scene;
    assert_near(position(&scene, "rig:Left Arm {1}_end", 0.0), [3.0, 0.0, 0.0]);
    assert_eq!((scene.nodes[2].name.as_str(), scene.nodes[2].parent), ("小道具", None));
}

#[test]
fn a_skeleton_needs_no_motion() {
    let (skeleton, _) = LEG.split_once("MOTION").unwrap();
    let [bare, empty] = ["", "MOTION\nFrames: 0\nFrame Time: 0\n"].map(|motion| read(format!("{skeleton}{motion}")));
    assert!(bare.scene.clips.is_empty() && bare.notes.mention("no MOTION"));
    assert!(empty.scene.clips.is_empty() && empty.notes.is_empty());
}

#[test]
fn a_rounded_frame_time_is_a_usual_rate_only_if_that_moves_no_frame() {
    let rate = |step: &str, frames: usize| {
        let text = format!(
            "ROOT a {{ CHANNELS 1 Xrotation }} MOTION Frames: {frames} Frame Time: {step}\n{}",
            "0\n".repeat(frames)
        );
        read(text).scene.clips[0].rate()
    };
    assert_eq!([rate(".0083333", 500), rate("0.0333667", 500)], [120.0, 30.0 / 1.001]);
    assert_eq!(rate("0.033", 500), 1.0 / 0.033);
}
