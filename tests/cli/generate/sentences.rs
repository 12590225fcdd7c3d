//! Manners and chains.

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
fn a_high_jump_clears_a_low_one() {
    let [high, low] = ["jumps high", "a low jump"].map(|prompt| peak(&humanoid(prompt, "foot_l", "")));
    assert!(high > 1.3 * low, "{high} {low}");
}

#[test]
fn a_turn_ends_facing_its_side() {
    let hips = humanoid("walks and turns left", "head", "");
    assert!(hips[hips.len() - 1].x > 0.2, "{hips:?}");
}

#[test]
fn two_actions_follow_each_other_without_a_jolt() {
    let (scratch, run) = generate(fixture("humanoid"), "he walks, then drops dead", "--seconds 5 --json");
    assert_eq!(run.exits(0).json()["takes"][0]["provenance"]["action"], "walk, then die");
    let scene = read_glb(&scratch.read("out.glb"));
    let (head, foot) = (path(&scene, "head"), path(&scene, "foot_l"));
    assert_eq!(head.len(), 151);
    assert!(foot[..45].iter().any(|place| place.distance(foot[0]) > 0.25) && head[45].y > 1.1 && head[150].y < 0.6);
    assert!(head.windows(2).all(|step| step[0].distance(step[1]) < 0.3));
}

#[test]
fn a_short_chain_has_the_asked_length_or_is_refused() {
    for prompt in ["walks, then jumps", "walks, then jumps, then runs, then dies"] {
        assert_eq!(humanoid(prompt, "head", "--seconds 0.3 --raw").len(), 10, "{prompt}");
        generate(fixture("humanoid"), prompt, "--seconds 0.1").1.exits(2).says(&["too short", "0.3 seconds"]);
    }
}
