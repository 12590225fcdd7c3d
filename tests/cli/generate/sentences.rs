//! Manners, sides, counts and chains.

use glam::DVec3;

use super::{generate, path, take};
use crate::{rigs::read_glb, scratch::fixture};

fn humanoid(prompt: &str, joint: &str, flags: &str) -> Vec<DVec3> {
    path(&read_glb(&take(fixture("humanoid"), prompt, flags)), joint)
}

/// In metres a second.
fn velocity(prompt: &str) -> DVec3 {
    let head = humanoid(prompt, "head", "--root-motion");
    (head[head.len() - 1] - head[0]) * 30.0 / (head.len() - 1) as f64
}

fn peak(path: &[DVec3]) -> f64 {
    path.iter().map(|place| place.y).fold(f64::MIN, f64::max)
}

#[test]
fn a_walk_goes_the_way_and_at_the_pace_that_is_asked() {
    let [slow, fast, back, left] = ["walks slowly", "walks fast", "walks backward", "strafes left"].map(velocity);
    assert!(slow.z > 0.2 && fast.z > 1.3 * slow.z, "{slow} {fast}");
    assert!(back.z < -0.3 && left.x > 0.1, "{back} {left}");
}

#[test]
fn the_named_hand_waves() {
    for (side, up, down) in [("left", "hand_l", "hand_r"), ("right", "hand_r", "hand_l")] {
        let scene = read_glb(&take(fixture("humanoid"), &format!("she waves with her {side} hand"), ""));
        assert!(peak(&path(&scene, up)) > peak(&path(&scene, down)) + 0.2, "{side}");
    }
}

#[test]
fn a_high_jump_clears_a_hop() {
    let [high, low] = ["jumps high", "hops on the spot"].map(|prompt| peak(&humanoid(prompt, "head", "")));
    assert!(high > low + 0.1, "{high} {low}");
}

#[test]
fn a_turn_ends_facing_its_side() {
    let hips = humanoid("walks and turns left", "head", "");
    assert!(hips[hips.len() - 1].x > 0.2, "{hips:?}");
}

#[test]
fn two_actions_follow_each_other_without_a_jolt() {
    let (scratch, run) = generate(fixture("humanoid"), "he walks, then drops dead", "--seconds 5 --json");
    assert_eq!(run.exits(0).json()["takes"][0]["provenance"]["action"], "walk, then drop dead");
    let scene = read_glb(&scratch.read("out.glb"));
    let (head, foot) = (path(&scene, "head"), path(&scene, "foot_l"));
    assert_eq!(head.len(), 151);
    assert!(foot[..45].iter().any(|place| place.distance(foot[0]) > 0.25) && head[45].y > 1.1 && head[150].y < 0.6);
    assert!(head.windows(2).all(|step| step[0].distance(step[1]) < 0.3));
}

#[test]
fn a_short_chain_has_the_asked_length() {
    for prompt in ["walks, then jumps", "walks, then jumps, then runs, then dies"] {
        assert_eq!(humanoid(prompt, "head", "--seconds 0.3 --raw").len(), 10, "{prompt}");
    }
}

#[test]
fn a_clip_name_and_a_slip_of_the_finger_read_as_the_words() {
    let action = |prompt| {
        generate(fixture("lamp"), prompt, "--raw --json").1.exits(0).json()["takes"][0]["provenance"]["action"].clone()
    };
    assert_eq!(action("Run_Fwd_Loop"), "run forward loop");
    assert_eq!(action("the duck jupms backwards"), "jump backward");
    assert_eq!(action("hands on hips"), "hand on hip");
}

#[test]
fn three_times_is_three_jumps() {
    let head = humanoid("jumps up three times", "head", "");
    let level = head[0].y.max(1.65) + 0.12;
    assert_eq!(head.windows(2).filter(|step| step[0].y < level && step[1].y >= level).count(), 3, "{head:?}");
}

#[test]
fn one_who_sits_down_starts_on_their_feet() {
    let head = humanoid("sits down on the floor", "head", "");
    assert!(head[0].y > 1.2 && head[head.len() - 1].y < 1.0, "{head:?}");
}

#[test]
fn a_creature_moves_the_part_that_is_named() {
    let head = |prompt| path(&read_glb(&take(fixture("quadruped"), prompt, "")), "head");
    let [left, right] =
        ["looks to the left", "looks to the right"].map(|prompt| head(prompt).iter().map(|at| at.x).sum::<f64>());
    assert!(left > 0.0 && right < 0.0, "{left} {right}");
}
