use glam::{DAffine3, DVec3};
use rigline_scene::{Node, RawScene};

use crate::{arm, assert_near, checked, node};

fn joint(name: &str, parent: Option<usize>) -> Node {
    Node { is_joint: true, ..node(name, parent, DVec3::Y) }
}

#[test]
fn parents_come_first_and_other_nodes_are_bridged() {
    let nodes =
        vec![joint("hand", Some(2)), joint("arm", None), node("offset", Some(1), DVec3::X), joint("prop", None)];
    let skeletons = checked(RawScene { nodes, ..RawScene::default() }).skeletons();
    let outline = |index: usize| skeletons[index].joints.iter().map(|j| (j.node, j.parent)).collect::<Vec<_>>();
    assert_eq!((skeletons.len(), outline(0), outline(1)), (2, vec![(1, None), (0, Some(0))], vec![(3, None)]));
    assert_near(skeletons[0].joints[1].rest.translation, [1.0, 2.0, 0.0]);
    assert_eq!(skeletons[0].joints[1].bind, None);
}

#[test]
fn a_skin_joins_trees_and_keeps_bind_apart_from_rest() {
    let mut raw = arm();
    raw.nodes[1] = node("elbow", None, DVec3::Z);
    raw.skins[0].inverse_binds[0] = DAffine3::ZERO;
    let skeletons = checked(raw).skeletons();
    let [shoulder, elbow] = &skeletons[0].joints[..] else { panic!("{skeletons:?}") };
    assert_eq!((skeletons.len(), elbow.parent, shoulder.bind), (1, None, None));
    assert_near(elbow.rest.translation, DVec3::Z);
    assert_near(elbow.bind.unwrap().translation, DVec3::X);
}

#[test]
fn a_very_long_chain_needs_no_stack() {
    let nodes = (0..10_000usize).map(|index| joint("", index.checked_sub(1))).collect();
    let skeletons = checked(RawScene { nodes, ..RawScene::default() }).skeletons();
    assert_near(skeletons[0].joints[9_999].rest.translation, [0.0, 1e4, 0.0]);
}
