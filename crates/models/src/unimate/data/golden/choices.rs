//! Labels, the facing pair and pruning.

use std::path::PathBuf;

use glam::{DQuat, DVec3};
use rigline_anim::motion::BodyPose;
use rigline_nn::golden;
use serde_json::Value;

use super::{field, tree};
use crate::unimate::{
    data::{
        heading::Heading,
        labels,
        outline::{Joint, Outline},
        prune::prune,
    },
    files::read_json,
};

/// The entries of every list that have `key`.
fn cases(key: &str) -> Vec<Value> {
    let paths = golden::find("data-path", |path| path.extension().is_some_and(|found| found == "json"));
    let entries = |path: PathBuf| read_json(&path).unwrap().as_array().cloned().unwrap_or_default();
    paths.into_iter().flat_map(entries).filter(|case| case.get(key).is_some()).collect()
}

pub fn heading(json: &Value) -> Option<Heading> {
    let joints = || ["a", "b"].map(|key| field(json, key));
    (json["kind"] != "none").then(|| Heading { joints: joints(), is_lateral: json["kind"] == "lateral" })
}

/// With the exact labels.
pub fn outline(json: &Value, rest: &[DVec3]) -> Outline {
    let (names, skinned): (Vec<String>, Vec<bool>) = (field(json, "names"), field(json, "skinned"));
    let joint = |((name, is_skinned), &rest): ((String, bool), _)| Joint {
        label: labels::exact(&name),
        name,
        rest,
        is_skinned,
        twin: None,
    };
    Outline::new(names.into_iter().zip(skinned).zip(rest).map(joint).collect(), &tree(json, "parents"))
}

pub fn names(outline: &Outline) -> Vec<String> {
    outline.alive.iter().map(|&joint| outline.joints[joint].name.clone()).collect()
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_labels() {
    let (mut wrong, mut agreeing, cases) = (Vec::new(), 0, cases("raw"));
    for case in &cases {
        let name = case["raw"].as_str().unwrap();
        let (exact, usual) = (labels::exact(name), labels::of_name(name));
        wrong.extend((exact != case["label"]).then(|| format!("{name}: {exact}, not {}", case["label"])));
        assert!(labels::is_in_vocabulary(&usual), "{name}: {usual}");
        match usual == *case.get("preferred").unwrap_or(&case["label"]) {
            true => agreeing += 1,
            false => eprintln!("by its name alone, {name} is {usual}"),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    eprintln!("{agreeing} of {} labels are the preferred ones", cases.len());
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_facing_pairs() {
    for case in cases("kind") {
        let names: Vec<&str> = case["names"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        let labels: Vec<String> = names.iter().map(|name| labels::exact(name)).collect();
        assert_eq!(
            Heading::pick(&names, &labels.iter().map(String::as_str).collect::<Vec<_>>()),
            heading(&case),
            "{case}"
        );
    }
}

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN"]
fn golden_pruning() {
    for case in cases("kept_parents") {
        let vectors = |key| field::<Vec<[f64; 3]>>(&case, key).into_iter().map(DVec3::from).collect::<Vec<_>>();
        let (tree, degrees) = (tree(&case, "parents"), field::<Vec<f64>>(&case, "turn_x_degrees"));
        let pose = |share: f64| {
            let mut pose = BodyPose { turns: Vec::new(), positions: Vec::new() };
            for (joint, (bone, shift)) in vectors("rest_translation").into_iter().zip(vectors("shift")).enumerate() {
                let (turn, at) =
                    tree.parent(joint).map_or((DQuat::IDENTITY, DVec3::ZERO), |p| (pose.turns[p], pose.positions[p]));
                pose.turns.push(turn * DQuat::from_rotation_x(share * degrees[joint].to_radians()));
                pose.positions.push(at + turn * (bone + share * shift));
            }
            pose
        };
        let mut outline = outline(&case, &pose(0.0).positions);
        prune(&mut outline, &[vec![pose(0.0), pose(1.0)]]);
        assert_eq!(names(&outline), field::<Vec<String>>(&case, "kept"), "{}", case["note"]);
        let parents = super::tree(&case, "kept_parents");
        for ((index, &joint), bone) in outline.alive.iter().enumerate().zip(vectors("kept_translation")) {
            assert_eq!(outline.parent(joint), parents.parent(index).map(|parent| outline.alive[parent]));
            assert!(bone.distance(if index == 0 { outline.joints[joint].rest } else { outline.bone(joint) }) < 1e-7);
        }
    }
}
