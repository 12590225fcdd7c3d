use glam::DVec3;
use rigline_testing::{biped, edited, placed};

use super::*;
use crate::motion::{drift, testing::Walker};

const MENDING: [Repair; 4] = [Repair::Smooth, Repair::CloseLoop, Repair::Ground, Repair::LockFeet];

fn repaired(walker: &Walker, mut clip: Clip, repairs: &[Repair]) -> (Clip, Vec<Repaired>) {
    let figures = repair(&walker.scene, &walker.anatomy, &mut clip, repairs).unwrap();
    (clip, figures)
}

/// The farthest that any joint is from its place in the other clip, in metres.
fn distance(walker: &Walker, a: &Clip, b: &Clip) -> f64 {
    drift([(&walker.scene, Some(a)), (&walker.scene, Some(b))]).fold(0.0, f64::max)
}

fn place(walker: &Walker, clip: &Clip, joint: &str, time: f64) -> DVec3 {
    let node = walker.scene.nodes.iter().position(|node| node.name == joint).unwrap();
    walker.scene.world(&walker.scene.pose(clip, time))[node].translation
}

#[test]
fn each_repair_brings_back_the_clean_walk() {
    // The second rig is turned and mirrored.
    for scene in [biped(), placed(biped(), 1.0, DVec3::new(-1.0, 1.0, 1.0), DVec3::X)] {
        let walker = Walker::on(scene);
        let clean = walker.walk(1.0, |_, _| ());
        for (faulty, repair, share_left) in [
            (walker.popping(), Repair::Smooth, 1e-4),
            (walker.shaking(), Repair::Smooth, 0.7),
            (walker.unclosed(), Repair::CloseLoop, 1e-4),
            (walker.raised(0.05), Repair::Ground, 1e-4),
            (walker.raised(-0.05), Repair::Ground, 1e-4),
        ] {
            let before = distance(&walker, &faulty, &clean);
            let (mended, figures) = repaired(&walker, faulty, &[repair]);
            assert!(distance(&walker, &mended, &clean) < share_left * before, "{figures:?}");
            assert!(figures[0].after < figures[0].before, "{figures:?}");
        }
        assert!(distance(&walker, &repaired(&walker, clean.clone(), &MENDING).0, &clean) < 1e-4);
    }
}

#[test]
fn a_locked_foot_stays_put_and_only_its_leg_changes() {
    let walker = Walker::on(biped());
    let faulty = walker.sliding(1.0, 0.08);
    let (mended, figures) = repaired(&walker, faulty.clone(), &[Repair::LockFeet]);
    assert!((figures[0].before - 0.136).abs() < 1e-3 && figures[0].after < 1e-4, "{figures:?}");
    for frame in 30..=48 {
        let toe = |time| place(&walker, &mended, "toe_l", time);
        assert!(toe(f64::from(frame) / 30.0).distance(toe(1.0)) < 1e-4);
    }
    let changed = mended.tracks.iter().zip(&faulty.tracks).filter(|(new, old)| new.channel != old.channel);
    let names: Vec<&str> = changed.map(|(track, _)| walker.scene.nodes[track.node].name.as_str()).collect();
    assert_eq!((names, mended.tracks.len()), (vec!["thigh_l", "knee_l", "ankle_l"], faulty.tracks.len()));
}

#[test]
fn root_motion_moves_to_the_root_and_comes_out() {
    let walker = Walker::on(biped());
    let (travelling, in_place) = (walker.walk(1.0, |_, _| ()), walker.walk(0.0, |_, _| ()));
    let (extracted, figures) = repaired(&walker, travelling.clone(), &[Repair::ExtractRootMotion]);
    assert!(figures[0].before == 0.0 && (figures[0].after - 2.04).abs() < 1e-6, "{figures:?}");
    assert!(place(&walker, &extracted, "toe_l", 2.0).distance(place(&walker, &travelling, "toe_l", 2.0)) < 1e-6);
    for clip in [travelling, extracted] {
        assert!(distance(&walker, &repaired(&walker, clip, &[Repair::RemoveRootMotion]).0, &in_place) < 1e-5);
    }
}

#[test]
fn root_motion_needs_a_root_joint() {
    let walker = Walker::on(edited(biped(), |raw| raw.nodes[0].is_joint = false));
    let result = repair(&walker.scene, &walker.anatomy, &mut walker.raised(0.0), &[Repair::ExtractRootMotion]);
    assert!(result.unwrap_err().cause.contains("no root joint above `hips`"));
}

#[test]
fn a_clip_of_one_or_two_frames_survives_every_repair() {
    let walker = Walker::on(biped());
    let all = [&MENDING[..], &[Repair::ExtractRootMotion, Repair::RemoveRootMotion]].concat();
    for duration in [0.0, 0.02] {
        let (clip, _) = repaired(&walker, Clip { duration, ..walker.raised(0.05) }, &all);
        walker.scene.clone().set_clip(clip).unwrap();
    }
}
