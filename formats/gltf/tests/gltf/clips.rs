//! Key times, frame rates, and curves that glTF cannot hold as they are.

use glam::{DVec3, Vec3};
use proptest::prelude::*;
use rigline_scene::{BlendShape, Channel, Clip, Curve, Interpolation, ShapeOffsets, Track};
use serde_json::json;

use crate::{assert_near, checked, corners, file::File, rigs::foreign_arm, seeded, trip};

fn with_keys(times: &[f32]) -> File {
    let mut file = File::arm();
    file.json["animations"] = json!([{"samplers": [], "channels": []}]);
    file.channel(json!({"node": 0, "path": "scale"}), times, "VEC3", &vec![1.0; times.len() * 3]);
    file
}

#[test]
fn the_start_goes_back_only_to_gltf() {
    let scene = with_keys(&[2.0, 2.5]).read().unwrap().scene;
    assert_eq!((scene.clips[0].start, &**scene.clips[0].tracks[0].channel.times()), (2.0, &[0.0, 0.5][..]));
    assert_eq!(trip(&scene).scene.clips[0].start, 2.0);
    let mut raw = foreign_arm();
    raw.clips[0].start = 2.0;
    assert_eq!(trip(&checked(raw)).scene.clips[0].start, 0.0);
}

#[test]
fn the_frame_rate_shows_in_the_keys() {
    let rate = |times: Vec<f64>| {
        let times: Vec<_> = times.into_iter().map(|time| time as f32).collect();
        with_keys(&times).read().unwrap().scene.clips[0].frame_rate
    };
    for wanted in [24.0, 25.0, 30.0, 30.0 / 1.001, 40.0, 60.0, 120.0] {
        assert_eq!(rate((1001..1100).map(|frame| f64::from(frame) / wanted).collect()), Some(wanted));
    }
    assert_eq!(rate(vec![0.0, 7.0 / 24.0, 1.0]), Some(24.0));
    assert_eq!([rate(vec![0.0, 0.5, 1.0]), rate(vec![0.0, 0.1234, 0.777]), rate(vec![3.0])], [None; 3]);
}

#[test]
fn a_clip_that_gltf_cannot_key_keeps_its_name_and_length() {
    let mut raw = foreign_arm();
    let curve = Curve::linear([0.0].into(), vec![1.0]);
    raw.clips[0].tracks = vec![Track::new(1, Channel::Property { name: "ik".into(), component: None, curve })];
    let back = trip(&checked(raw));
    assert_eq!((back.scene.clips[0].name.as_str(), back.scene.clips[0].duration), ("twist", 1.0));
    assert!(back.exported.notes.mention("custom properties"));
}

/// Keys on tenths of a second from before the clip to after it, some at the same time.
fn curves() -> impl Strategy<Value = Curve<f64>> {
    (prop::collection::vec((-4..16, prop::array::uniform3(-2.0..2.0)), 1..6), 0..3).prop_map(|(mut keys, kind)| {
        keys.sort_by_key(|(tenth, _)| *tenth);
        let slopes = Interpolation::Cubic(keys.iter().map(|(_, [_, a, b])| [*a, *b]).collect());
        Curve {
            times: keys.iter().map(|(tenth, _)| f64::from(*tenth) / 10.0).collect(),
            values: keys.iter().map(|(_, numbers)| numbers[0]).collect(),
            interpolation: [Interpolation::Step, Interpolation::Linear, slopes][kind as usize].clone(),
        }
    })
}

fn along_y(curve: Curve<f64>) -> Curve<DVec3> {
    let interpolation = match curve.interpolation {
        Interpolation::Step => Interpolation::Step,
        Interpolation::Linear => Interpolation::Linear,
        Interpolation::Cubic(slopes) => Interpolation::Cubic(slopes.iter().map(|s| s.map(|s| DVec3::Y * s)).collect()),
    };
    Curve { times: curve.times, values: curve.values.iter().map(|&value| DVec3::Y * value).collect(), interpolation }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_curves_play_the_same(slide in curves(), weights in prop::collection::vec(curves(), 0..4)) {
        let mut raw = foreign_arm();
        raw.meshes[0].shapes = vec![BlendShape { name: String::new(), weight: 0.5 }; 3];
        let shape = |vertex| ShapeOffsets { vertices: vec![vertex], positions: vec![Vec3::X], normals: vec![] };
        raw.meshes[0].surfaces[0].shapes = (0..3).map(shape).collect();
        let weights = weights.into_iter().enumerate().map(|(shape, curve)| Track::new(2, Channel::Weight { shape, curve }));
        let tracks = weights.chain([Track::new(0, Channel::Translation(along_y(slide)))]).collect();
        raw.clips = vec![Clip { duration: 1.0, tracks, ..Clip::default() }];
        let scene = checked(raw);
        let back = trip(&scene).scene;
        prop_assert!(back.clips[0].start == 0.0 && (back.clips[0].duration - 1.0).abs() < 1e-6);
        prop_assert!(back.clips[0].tracks.iter().all(|track| track.channel.times().is_sorted_by(|a, b| a < b)));
        for time in (0..=40).map(|step| f64::from(step) / 40.0) {
            assert_near(&corners(&back, time), &corners(&scene, time));
        }
    }
}
