use glam::{DQuat, DVec3, Vec2, Vec3};
use rigline_scene::{
    Attribute, BlendShape, Channel, Clip, Curve, FaceMaterials, Notes, RawScene, Scene, Surface, Topology, Track,
};

use crate::{arm, checked, weights};

fn surface(raw: &mut RawScene) -> &mut Surface {
    &mut raw.meshes[0].surfaces[0]
}

fn clip(node: usize, times: &[f64], values: &[f64]) -> Clip {
    let curve = Curve::linear(times.into(), values.iter().map(|&value| DVec3::splat(value)).collect());
    Clip { name: "wave".into(), tracks: vec![Track::new(node, Channel::Scale(curve))], ..Clip::default() }
}

#[test]
fn each_fault_is_named() {
    type Damage = fn(&mut RawScene);
    let faults: [(&str, Damage); 23] = [
        ("node `shoulder` hangs from a cycle", |raw| raw.nodes[0].parent = Some(1)),
        ("node `elbow` has a parent that does not exist", |raw| raw.nodes[1].parent = Some(3)),
        ("node `elbow` has a transform that is not finite", |raw| raw.nodes[1].rest.scale.x = f64::NAN),
        ("shows a mesh that does not exist", |raw| raw.meshes.clear()),
        ("uses a skin that does not exist", |raw| raw.skins.clear()),
        ("a weight too many or few", |raw| raw.nodes[2].weights = vec![1.0]),
        ("a joint that its skin lacks", |raw| raw.skins[0].joints.truncate(1)),
        ("skin 0 has a joint that does not exist", |raw| raw.skins[0].joints[1] = 3),
        ("fewer bind matrices", |raw| raw.skins[0].inverse_binds.clear()),
        ("mesh `cloth` has a vertex that is not finite", |raw| surface(raw).positions[0] = Vec3::INFINITY),
        ("a face on a vertex that does not exist", |raw| surface(raw).corners[0] = 3),
        ("do not add up", |raw| surface(raw).topology = Topology::Polygons(vec![4])),
        ("uses a material that does not exist", |raw| surface(raw).materials = FaceMaterials::Uniform(Some(0))),
        ("UVs that do not match", |raw| surface(raw).uv_sets.push(Attribute::per_vertex(vec![Vec2::ZERO]))),
        ("different numbers of blend shapes", |raw| raw.meshes[0].shapes.push(BlendShape::default())),
        ("clip `wave` animates a node that does not exist", |raw| raw.clips.push(clip(3, &[0.0], &[1.0]))),
        ("node `elbow` has keys out of order", |raw| raw.clips.push(clip(1, &[1.0, 0.0], &[1.0, 1.0]))),
        ("has no keys", |raw| raw.clips.push(clip(1, &[], &[]))),
        ("mesh `cloth` has a number over 1e30", |raw| surface(raw).positions[0].y = -f32::MAX),
        ("node `elbow` has a number over 1e30", |raw| raw.nodes[1].rest.translation.x = 1e38),
        ("has a number over 1e30", |raw| raw.clips.push(clip(1, &[0.0], &[1e300]))),
        ("not a finite number", |raw| raw.clips.push(clip(1, &[0.0], &[f64::NAN]))),
        ("more than 10000000 frames", |raw| raw.clips.push(Clip { duration: 1e9, ..Clip::default() })),
    ];
    for (wanted, damage) in faults {
        let mut raw = arm();
        damage(&mut raw);
        let error = Scene::new(raw, &mut Notes::default()).expect_err(wanted);
        assert!(error.cause.contains(wanted), "{error} does not say: {wanted}");
    }
}

#[test]
fn weights_and_rotations_are_mended_and_only_real_faults_are_noted() {
    let (mut raw, mut notes) = (arm(), Notes::default());
    let given = [&[(0, 0.999)][..], &[(1, 1.0)], &[(0, 0.5), (1, 1.5)]];
    surface(&mut raw).influences = given.map(weights).into_iter().collect();
    (raw.nodes[0].rest.rotation, raw.nodes[1].rest.rotation) = (DQuat::IDENTITY * 2.0, DQuat::IDENTITY * 0.0);
    let scene = Scene::new(raw, &mut notes).unwrap();
    assert_eq!(scene.meshes[0].surfaces[0].influences.of(2), weights(&[(0, 0.25), (1, 0.75)]));
    assert!(scene.nodes[..2].iter().all(|node| node.is_joint && node.rest.rotation == DQuat::IDENTITY));
    let counts: Vec<_> = notes.iter().map(|note| (note.count, note.first.as_deref())).collect();
    assert_eq!(counts, [(1, Some("elbow")), (1, None)]);
}

#[test]
fn a_clip_is_checked_and_replaces_its_namesake() {
    let mut scene = checked(arm());
    assert_eq!(scene.set_clip(clip(0, &[0.0], &[1.0])), Ok(false));
    assert_eq!(scene.set_clip(clip(1, &[0.0], &[1.0])), Ok(true));
    assert!(scene.set_clip(clip(9, &[0.0], &[1.0])).is_err());
    assert_eq!((scene.clips.len(), scene.clips[0].tracks[0].node), (1, 1));
}
