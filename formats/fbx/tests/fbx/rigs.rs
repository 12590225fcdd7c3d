//! Pivots, rotation orders and inherit modes, against ufbx's own evaluation of the same file.

use glam::{DAffine3, DQuat, DVec3};
use proptest::{prelude::*, test_runner::RngSeed};
use rigline_scene::{Channel, Clip, Curve, Projection, Scene, Track};

use crate::{assert_near, node, read, rewritten, text::*, world, write};

fn load(bytes: &[u8]) -> ufbx::SceneRoot {
    ufbx::load_memory(bytes, ufbx::LoadOpts::default()).expect("ufbx opens the file")
}

/// In the file's unit and axes.
fn evaluated(file: &ufbx::Scene, name: &str, time: f64) -> DAffine3 {
    let posed = file.evaluate(&file.anim, time, ufbx::EvaluateOpts::default()).expect("the take can be evaluated");
    let m = posed.find_node(name).expect("the node is there").node_to_world;
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}

fn vector(name: &'static str, range: std::ops::Range<f64>) -> impl Strategy<Value = String> {
    let numbers = prop::option::of([range.clone(), range.clone(), range]);
    numbers.prop_map(move |numbers| numbers.map_or(String::new(), |[x, y, z]| p(name, format!("{x},{y},{z}"))))
}

fn properties() -> impl Strategy<Value = Vec<String>> {
    let lengths = ["Lcl Translation", "RotationOffset", "RotationPivot", "ScalingOffset", "ScalingPivot"];
    let lengths = lengths.map(|name| vector(name, -1.0..1.0));
    let angles = ["Lcl Rotation", "PreRotation", "PostRotation"].map(|name| vector(name, -180.0..180.0));
    let scale = prop_oneof![vector("Lcl Scaling", 0.5..2.0), Just(p("Lcl Scaling", "1.5,1.5,1.5"))];
    (lengths, angles, scale, 0..6, 0..3, 0..2).prop_map(|(lengths, angles, scale, order, inherit, active)| {
        let modes = [p("RotationOrder", order), p("InheritType", inherit), p("RotationActive", active), scale];
        [&lengths[..], &angles, &modes].concat()
    })
}

const CHAIN: [&str; 5] = ["", "a", "b", "c", "d"];

/// Which joint, which `Lcl` property and which axis.
fn channels() -> impl Strategy<Value = std::collections::BTreeSet<(usize, usize, usize)>> {
    prop::collection::btree_set((1..CHAIN.len(), 0..3_usize, 0..3_usize), 1..6)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_chain_moves_as_in_ufbx_and_is_written_back_as_it_was(joints in prop::collection::vec(properties(), 4), channels in channels()) {
        let chain = CHAIN.windows(2).zip(&joints);
        let mut file = chain.fold(Fbx::new(), |file, (names, properties)| file.joint(names[1], names[0], properties)).take("Take", 0.0, 0.5);
        for (joint, property, axis) in channels {
            let (property, end) = [("Lcl Translation", 2.0), ("Lcl Rotation", 200.0), ("Lcl Scaling", 1.8)][property];
            file = file.keys("Take base", [CHAIN[joint], property, ["X", "Y", "Z"][axis]], &[(0.0, 1.0), (0.5, end)]);
        }
        let scene = file.scene();
        let (source, copy) = (load(file.text().as_bytes()), load(&write(&scene, scene.source.space).0));
        prop_assert_eq!(copy.nodes.len(), source.nodes.len());
        for name in &CHAIN[1..] {
            for time in [0.0, 0.125, 0.5] {
                let expected = evaluated(&source, name, time);
                prop_assert!(world(&scene, name, Some((0, time))).abs_diff_eq(expected, 1e-4), "{name} read at {time}");
                prop_assert!(evaluated(&copy, name, time).abs_diff_eq(expected, 1e-3), "{name} written at {time}");
            }
            let [before, after] = [&source, &copy].map(|file| file.find_node(name).unwrap());
            prop_assert_eq!(before.inherit_mode, after.inherit_mode);
            for property in ["Lcl Translation", "Lcl Rotation", "Lcl Scaling", "RotationPivot"] {
                let [before, after] = [before, after].map(|node| {
                    let value = node.element.props.find_prop(property).map(|prop| prop.value_vec4);
                    value.map_or(DVec3::splat(f64::from(property == "Lcl Scaling")), |v| DVec3::new(v.x, v.y, v.z))
                });
                prop_assert!(before.abs_diff_eq(after, 1e-6), "{name} {property}: {before} became {after}");
            }
        }
    }
}

/// The elbow compensates for the shoulder's scale.
fn compensated_arm(shoulder_scale: &str) -> Fbx {
    Fbx::new()
        .joint("shoulder", "", &[p("Lcl Scaling", shoulder_scale)])
        .joint("elbow", "shoulder", &[p("InheritType", 2), p("Lcl Translation", "1,0,0"), p("Lcl Rotation", "0,0,90")])
        .joint("hand", "elbow", &[p("InheritType", 2), p("Lcl Translation", "1,0,0")])
}

#[test]
fn only_uneven_scale_needs_a_helper() {
    for (scale, nodes, hand) in
        [("1,1,1", 3, [1.0, 1.0, 0.0]), ("3,3,3", 3, [3.0, 1.0, 0.0]), ("3,2,1", 4, [3.0, 1.0, 0.0])]
    {
        let scene = compensated_arm(scale).scene();
        assert_eq!(scene.nodes.len(), nodes);
        assert_eq!(scene.source.remainder_losses.is_empty(), nodes == 3);
        assert_near(world(&scene, "hand", None).translation, hand);
    }
}

#[test]
fn a_child_stays_whole_while_its_parent_shrinks_to_nothing() {
    let file = compensated_arm("1,1,1").take("Shrink", 0.0, 1.0);
    let shrink =
        |file: Fbx, axis| file.keys("Shrink base", ["shoulder", "Lcl Scaling", axis], &[(0.0, 1.0), (1.0, 0.0)]);
    let scene = ["X", "Y", "Z"].into_iter().fold(file, shrink).scene();
    for time in [0.5, 0.97, 0.99, 1.0] {
        let hand = world(&scene, "hand", Some((0, time))).translation;
        assert!(hand.distance(DVec3::new(1.0 - time, 1.0, 0.0)) < 2e-3, "{hand} at {time}");
    }
}

#[test]
fn a_new_clip_that_compensation_cannot_express_is_still_written_true() {
    let mut scene = compensated_arm("1,1,1").scene();
    let stretch = Curve::linear([0.0, 1.0].into(), vec![DVec3::ONE, DVec3::new(1.0, 3.0, 1.0)]);
    let tracks = vec![Track::new(0, Channel::Scale(stretch))];
    scene.set_clip(Clip { name: "new".into(), duration: 1.0, tracks, ..Clip::default() }).unwrap();
    assert_near(world(&rewritten(&scene), "hand", Some((0, 1.0))).translation, [1.0, 3.0, 0.0]);
}

#[test]
fn a_new_clip_turns_a_node_about_its_origin_whatever_its_pivot() {
    let mut scene = Fbx::new().group("door", "", &[p("RotationPivot", "5,0,0")]).scene();
    let turn = Curve::linear([0.0, 1.0].into(), vec![DQuat::IDENTITY, DQuat::from_rotation_y(2.0)]);
    let tracks = vec![Track::new(0, Channel::Rotation(turn))];
    scene.set_clip(Clip { name: "new".into(), duration: 1.0, tracks, ..Clip::default() }).unwrap();
    assert_near(world(&rewritten(&scene), "door", Some((0, 0.5))).translation, [0.0; 3]);
}

#[test]
fn a_camera_looks_where_it_did_and_its_child_stays_put() {
    let lens = [p("ApertureMode", 2), p("FieldOfView", 30), p("NearPlane", 0.1), p("FarPlane", 50)];
    let file = Fbx::new().group("camera", "", &[p("Lcl Scaling", "2,1,1")]).attribute("camera", "Camera", &lens);
    let scene = read(file.group("flash", "camera", &[p("Lcl Translation", "1,0,0")]).text()).scene;
    let check = |scene: Scene| {
        assert_near(world(&scene, "camera", None).transform_vector3(DVec3::NEG_Z), [2.0, 0.0, 0.0]);
        assert_near(world(&scene, "flash", None).transform_point3(DVec3::Z), [2.0, 0.0, 1.0]);
        let camera = &scene.cameras[scene.nodes[node(&scene, "camera")].camera.unwrap()];
        let Projection::Perspective { vertical_fov, .. } = camera.projection else { panic!("a perspective") };
        assert_near(DVec3::new(vertical_fov.to_degrees(), camera.near, camera.far.unwrap()), [30.0, 0.1, 50.0]);
        assert_eq!(scene.nodes.len(), 2);
    };
    [rewritten(&scene), scene].into_iter().for_each(check);
}
