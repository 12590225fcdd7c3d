//! Skeletons and skins as real exporters leave them.

use glam::{DAffine3, DQuat, DVec3, Mat4, Vec3};
use rigline_scene::{Influence, Node, RawScene, Skinning, Transform};
use serde_json::json;

use crate::{assert_near, checked, corners, file::File, trip};

const TWISTED: [[f64; 3]; 3] = [[0.0, 1.0, 0.0], [2.0, -1.0, 0.0], [1.0, 0.5, 0.5]];

/// Checks the triangle at the end of the clip, as read and after a round trip.
#[track_caller]
fn assert_ends_at(file: &File, wanted: [[f64; 3]; 3]) {
    let scene = file.read().unwrap().scene;
    let back = trip(&scene).scene;
    assert_near(&corners(&scene, 1.0), &wanted);
    assert_near(&corners(&back, 1.0), &wanted);
    let outline = |node: &Node| (node.name.clone(), node.parent, node.rest, node.is_joint);
    assert!(back.nodes.iter().map(outline).eq(scene.nodes.iter().map(outline)));
}

/// The arm, as if it had come from another format.
pub fn foreign_arm() -> RawScene {
    let read = File::arm().read().unwrap().scene.into_raw();
    let mut raw =
        RawScene { nodes: read.nodes, meshes: read.meshes, skins: read.skins, clips: read.clips, ..<_>::default() };
    raw.skins[0].remainder = Default::default();
    raw
}

#[test]
fn an_ordinary_file_raises_no_note() {
    let imported = File::arm().read().unwrap();
    assert!(imported.notes.is_empty() && imported.scene.source.remainder_losses.is_empty());
    assert!(trip(&imported.scene).exported.notes.is_empty());
    assert_ends_at(&File::arm(), TWISTED);
}

#[test]
fn an_armature_that_is_scaled_and_turned() {
    let (mut file, half) = (File::arm(), std::f64::consts::FRAC_1_SQRT_2);
    file.push("nodes", json!({"children": [0, 2], "scale": [0.01, 0.01, 0.01], "rotation": [half, 0, 0, half]}));
    assert_ends_at(&file, TWISTED.map(|[x, y, z]| [x / 100.0, -z / 100.0, y / 100.0]));
}

#[test]
fn a_bind_pose_that_differs_from_the_nodes() {
    let mut file = File::arm();
    file.json["nodes"][1]["translation"] = json!([1, 0, 4]);
    assert_ends_at(&file, [[0.0, 1.0, 0.0], [2.0, -1.0, 4.0], [1.0, 0.5, 2.5]]);
    let elbow = &trip(&file.read().unwrap().scene).scene.skeletons()[0].joints[1];
    assert_near(&[elbow.bind.unwrap().translation], &[DVec3::X]);
}

#[test]
fn names_that_repeat_or_are_not_ascii() {
    let mut file = File::arm();
    (0..2).for_each(|node| file.json["nodes"][node]["name"] = json!("腕/Рука é"));
    assert_ends_at(&file, TWISTED);
}

#[test]
fn a_mirrored_joint() {
    let mut file = File::arm();
    file.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    assert_ends_at(&file, TWISTED.map(|[x, y, z]| [-x, y, z]));
}

#[test]
fn several_roots_and_a_matrix_between_joints() {
    let mut file = File::arm();
    let matrix = Mat4::from_translation(Vec3::Z * 4.0).to_cols_array();
    file.json["nodes"][0]["children"] = json!([file.push("nodes", json!({"matrix": matrix, "children": [1]}))]);
    assert_ends_at(&file, [[0.0, 1.0, 0.0], [2.0, -1.0, 4.0], [1.0, 0.5, 2.5]]);
    file.json["nodes"][0]["children"] = json!([]);
    file.push("nodes", json!({"children": [3, 0]}));
    assert_ends_at(&file, [[0.0, 1.0, 0.0], [2.0, -1.0, 4.0], [1.0, 0.5, 2.5]]);
}

#[test]
fn eight_influences_with_the_heaviest_last() {
    let mut file = File::arm();
    (0..6).for_each(|_| _ = file.push("nodes", json!({})));
    file.json["nodes"][0]["children"] = json!([1, 3, 4, 5, 6, 7, 8]);
    file.json["skins"][0] = json!({"joints": [3, 4, 5, 6, 7, 8, 0, 1]});
    for (set, weights) in [[0.05; 4], [0.1, 0.1, 0.1, 0.5]].into_iter().enumerate() {
        let joints = [0, 1, 2, 3].map(|joint| joint + 4 * set as u8).repeat(3);
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.accessor("VEC4", 5121, 3, &joints).into();
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.floats("VEC4", &weights.repeat(3)).into();
    }
    assert_ends_at(&file, [[0.5, 0.5, 0.5], [2.5, -0.5, 0.5], [1.5, 0.5, 0.5]]);
    let back = trip(&file.read().unwrap().scene).scene;
    let influences = back.meshes[0].surfaces[0].influences.of(0);
    assert_eq!((influences.len(), influences[0].joint), (8, 7));
}

#[test]
fn weights_that_do_not_sum_to_one() {
    let mut file = File::arm();
    file.primitive()["attributes"]["WEIGHTS_0"] =
        file.floats("VEC4", &[0.6, 0., 0., 0., 1.5, 0., 0., 0., 2., 2., 0., 0.]).into();
    assert!(file.read().unwrap().notes.mention("normalised"));
    assert_ends_at(&file, TWISTED);
}

#[test]
fn rotation_keys_whose_signs_flip() {
    let (mut file, half) = (File::arm(), std::f32::consts::FRAC_1_SQRT_2);
    file.channel(json!({"node": 1, "path": "rotation"}), &[0.0, 1.0], "VEC4", &[0., 0., 0., 1., -half, 0., 0., -half]);
    let back = trip(&file.read().unwrap().scene).scene;
    assert_near(&corners(&back, 0.5), &corners(&File::arm().read().unwrap().scene, 0.5));
    assert_eq!(back.clips[0].tracks.len(), 1);
}

#[test]
fn the_mesh_bind_goes_into_the_vertices_so_that_joints_keep_their_bind_pose() {
    let mut raw = foreign_arm();
    raw.skins[0].mesh_bind =
        DAffine3::from_scale_rotation_translation(DVec3::splat(2.0), DQuat::from_rotation_y(1.0), DVec3::Z);
    raw.nodes.push(Node { mesh: Some(0), ..Node::default() });
    let scene = checked(raw);
    let back = trip(&scene).scene;
    assert_near(&corners(&back, 1.0), &corners(&scene, 1.0));
    assert_eq!(back.skins[0].inverse_binds, scene.skins[0].inverse_binds);
}

#[test]
fn odd_weights_become_legal() {
    let mut raw = foreign_arm();
    let given = [&[][..], &[(1, 0.5), (2, 0.25), (1, 0.25)], &[(0, 1.5), (1, -0.5)]];
    let influences = given.map(|all| all.iter().map(|&(joint, weight)| Influence { joint, weight }));
    raw.meshes[0].surfaces[0].influences = influences.into_iter().collect();
    raw.nodes[2].rest = Transform::from_translation(DVec3::Z);
    let skin = &mut raw.skins[0];
    (skin.mesh_bind, skin.skinning) = (DAffine3::from_translation(DVec3::X), Skinning::DualQuaternion);
    skin.joints.push(1);
    skin.inverse_binds.push(skin.inverse_binds[1]);
    let back = trip(&checked(raw));
    assert_near(&corners(&back.scene, 1.0), &[[0.0, 1.0, 1.0], [3.0, -1.0, 0.0], [2.0, 1.0, 0.0]]);
    assert_eq!(back.json["skins"][0]["joints"], json!([0, 1, 3, 4]));
    assert_eq!(back.json["scenes"][0]["nodes"], json!([5]));
    assert!(
        ["without skin weights", "negative", "dual-quaternion"].iter().all(|loss| back.exported.notes.mention(loss))
    );
}

#[test]
fn joints_without_a_skin_stay_joints() {
    let mut raw = foreign_arm();
    let joint =
        |parent| Node { parent, is_joint: true, rest: Transform::from_translation(DVec3::X), ..Node::default() };
    raw.nodes.extend([joint(Some(1)), joint(None)]);
    raw.nodes[1].rest.translation.y = 5.0;
    let back = trip(&checked(raw)).scene;
    assert_eq!(back.skins.iter().map(|skin| &skin.joints[..]).collect::<Vec<_>>(), [&[0, 1, 3][..], &[4]]);
    assert_near(&[back.skins[0].inverse_binds[2].inverse().translation], &[[2.0, 0.0, 0.0]]);
}
