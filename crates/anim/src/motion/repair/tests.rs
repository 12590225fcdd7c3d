use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};
use rigline_testing::{biped, edited, fixture, placed, without_toes};

use super::*;
use crate::motion::{add_root_joint, awaits_root_joint, drift, testing::Walker};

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

/// A walk that starts far from the origin, and turns a corner to the left.
fn cornering(walker: &Walker) -> Clip {
    walker.walk(1.0, |frame, pose| {
        let corner = DVec3::Z * 0.5;
        pose.shift(-corner);
        pose.turn(DQuat::from_rotation_y(FRAC_PI_2 * ease(((frame as f64 - 30.0) / 20.0).clamp(0.0, 1.0))));
        pose.shift(corner + DVec3::X);
    })
}

#[test]
fn the_root_goes_along_the_floor_under_the_pelvis_and_can_take_the_heading() {
    let walker = Walker::on(biped());
    let clip = cornering(&walker);
    for (repair, degrees) in [(Repair::ExtractRootMotion, 0.0), (Repair::ExtractHeading, 90.0)] {
        let (extracted, _) = repaired(&walker, clip.clone(), &[repair]);
        for &time in clip.frame_times().iter() {
            let [root, hips] = ["root", "hips"].map(|joint| place(&walker, &extracted, joint, time));
            assert!(root.y.abs() < 1e-9 && root.distance(hips.with_y(0.0)) < 0.15, "{root} under {hips}");
            assert!(place(&walker, &extracted, "hand_l", time).distance(place(&walker, &clip, "hand_l", time)) < 1e-6);
        }
        let forward = walker.scene.pose(&extracted, clip.duration).locals[0].rotation * DVec3::Z;
        assert!((forward.x.atan2(forward.z).to_degrees() - degrees).abs() < 1e-3, "{forward}");
    }
}

#[test]
fn a_clip_in_place_is_over_the_origin() {
    let walker = Walker::on(biped());
    for repairs in [&[Repair::RemoveRootMotion][..], &[Repair::ExtractRootMotion, Repair::RemoveRootMotion]] {
        let (clip, _) = repaired(&walker, cornering(&walker), repairs);
        for &time in clip.frame_times().iter() {
            assert!(place(&walker, &clip, "hips", time).with_y(0.0).length() < 0.15);
            assert!(place(&walker, &clip, "root", time).length() < 1e-6);
        }
    }
}

#[test]
fn a_rig_with_no_root_joint_can_be_given_one_and_moves_as_before() {
    let walker = Walker::on(edited(biped(), |raw| {
        raw.nodes[0].is_joint = false;
        raw.nodes[1].rest.translation.x = 2.0;
    }));
    let (mut clip, figures) = repaired(&walker, walker.raised(0.0), &[Repair::ExtractRootMotion]);
    assert!(awaits_root_joint(&clip) && (figures[0].after - 2.04).abs() < 1e-6, "{figures:?}");
    let clips = std::slice::from_mut(&mut clip);
    let rooted = Walker::on(add_root_joint(&walker.scene, &walker.anatomy, clips, &mut Default::default()).unwrap());
    assert!(clip.properties.is_empty());
    assert!(place(&rooted, &clip, "root_1", 3.0).distance(DVec3::new(2.0, 0.0, 2.04)) < 1e-6);
    assert!(place(&rooted, &clip, "toe_l", 2.0).distance(place(&walker, &walker.raised(0.0), "toe_l", 2.0)) < 1e-6);
}

#[test]
fn shoes_with_no_toe_joint_are_lifted_out_of_the_ground() {
    let walker = Walker::on(without_toes(fixture("humanoid")));
    let lowest = |clip: &Clip, time| crate::extent(&walker.scene, &walker.scene.pose(clip, time)).unwrap()[0].y;
    let dipping =
        walker.turned("foot_l", |frame| DVec3::X * 30.0 * ease(((frame % 30) as f64 - 12.0).clamp(0.0, 6.0) / 6.0));
    assert!(lowest(&dipping, 0.6) < -0.05);
    let (mended, _) = repaired(&walker, dipping, &[Repair::Ground]);
    assert!(mended.frame_times().iter().all(|&time| lowest(&mended, time).abs() < 0.01));
}

#[test]
fn arms_are_swung_out_of_the_trunk_and_clean_arms_are_left() {
    let walker = Walker::on(fixture("humanoid"));
    let (_, figures) = repaired(&walker, walker.turned("upper_arm_l", |_| DVec3::Z * -105.0), &[Repair::ClearArms]);
    assert!(figures[0].before > 0.05 && figures[0].after < 0.005, "{figures:?}");
    let clean = walker.turned("upper_arm_l", |_| DVec3::Z * -70.0);
    assert_eq!(distance(&walker, &repaired(&walker, clean.clone(), &[Repair::ClearArms]).0, &clean), 0.0);
}

#[test]
fn a_clip_of_one_or_two_frames_survives_every_repair() {
    let walker = Walker::on(biped());
    let all = [&MENDING[..], &[Repair::ClearArms, Repair::ExtractHeading, Repair::RemoveRootMotion]].concat();
    for duration in [0.0, 0.02] {
        let (clip, _) = repaired(&walker, Clip { duration, ..walker.raised(0.05) }, &all);
        walker.scene.clone().set_clip(clip).unwrap();
    }
}
