//! Planted feet, loops, root motion, and the choice among takes.

use glam::DVec3;

use super::{frames, generate, path, take};
use crate::{rigs::read_glb, scratch::fixture};

/// How far the part of the left foot that is on the floor moves in each frame in which it stays there.
fn planted_steps(glb: &[u8]) -> Vec<DVec3> {
    let scene = read_glb(glb);
    let toe = scene.nodes.iter().position(|node| node.name == "toe_l").unwrap();
    let (floor, path) = (scene.world(&scene.rest_pose())[toe].translation.y, path(&scene, "toe_l"));
    let steps = path.windows(2).filter(|step| step.iter().all(|place| place.y < floor + 0.01));
    steps.map(|step| (step[1] - step[0]).with_y(0.0)).collect()
}

fn median_length(steps: &[DVec3]) -> f64 {
    let mut lengths: Vec<f64> = steps.iter().map(|step| step.length()).collect();
    lengths.sort_by(f64::total_cmp);
    lengths[lengths.len() / 2]
}

#[test]
fn a_walk_with_root_motion_travels_while_its_planted_foot_stays() {
    let (in_place, travelling) =
        (take(fixture("humanoid"), "walks", ""), take(fixture("humanoid"), "walks", "--root-motion"));
    let travel = |glb: &[u8]| {
        let head = path(&read_glb(glb), "head");
        head[head.len() - 1] - head[0]
    };
    assert!(travel(&in_place).length() < 1e-4 && travel(&travelling).z > 1.0, "{}", travel(&travelling));
    let [belt, slip] = [in_place, travelling].map(|glb| median_length(&planted_steps(&glb)));
    assert!(slip < 0.1 * belt, "it slips {slip} a frame, where the floor moves {belt}");
}

#[test]
fn an_idle_body_does_not_move_its_feet_unless_it_is_raw() {
    let drift = |flags: &str| {
        let scene = read_glb(&take(fixture("insect"), "stands still", flags));
        let frames = frames(&scene);
        let moved = |node: usize| {
            frames.iter().map(|w| w[node].translation.distance(frames[0][node].translation)).fold(0.0, f64::max)
        };
        let lowest = (0..scene.nodes.len()).filter(|&n| scene.nodes[n].is_joint && scene.children(n).is_empty());
        let height = |node: &usize| scene.world(&scene.rest_pose())[*node].translation.y;
        moved(lowest.min_by(|a, b| height(a).total_cmp(&height(b))).unwrap())
    };
    let (planted, raw) = (drift(""), drift("--raw"));
    assert!(planted < 0.5 * raw, "{planted} against {raw}");
}

#[test]
fn any_action_loops_when_asked_and_says_so() {
    let scene = read_glb(&take(fixture("humanoid"), "waves the right hand", "--loop --seconds 5"));
    let frames = frames(&scene);
    assert_eq!(frames.len(), 151);
    assert!(frames[0].iter().zip(&frames[150]).all(|(first, last)| first.abs_diff_eq(*last, 1e-4)));
    assert_eq!(scene.clips[0].properties["rigline"]["loop"], true);
    // It is still waving, not holding its last pose.
    let hand = path(&scene, "hand_r");
    assert!(hand[90..120].iter().any(|place| place.distance(hand[90]) > 0.03));
}

#[test]
fn several_takes_are_named_in_order_and_each_can_be_made_again() {
    let (scratch, run) = generate(fixture("lamp"), "jumps", "--takes 3 --seed 5 --name hop --json");
    let (report, all) = (run.exits(0).json(), read_glb(&scratch.read("out.glb")));
    assert_eq!(all.clips.iter().map(|clip| clip.name.as_str()).collect::<Vec<_>>(), ["hop", "hop_2", "hop_3"]);
    let mut seeds = [0, 1, 2].map(|take| report["takes"][take]["provenance"]["seed"].as_u64().unwrap());
    let again = read_glb(&take(fixture("lamp"), "jumps", &format!("--seed {}", seeds[2])));
    assert!(frames(&again) == frames(&all));
    seeds.sort();
    assert_eq!(seeds, [5, 6, 7]);
}

#[test]
fn a_swimmer_has_no_steps_to_travel_by() {
    generate(fixture("fish"), "swims", "--root-motion").1.exits(0).says(&["plays in place"]);
}
