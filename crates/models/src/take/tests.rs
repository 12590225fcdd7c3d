//! Takes from a model whose samples are known.

use glam::DVec3;
use rigline_anim::motion::{Playback, testing::walk};
use rigline_nn::device::DeviceChoice;
use rigline_testing::biped;

use super::*;
use crate::{Card, Travel};

/// It walks over the floor, a little sunk into it and a little faster than its legs. With seed 0 it teleports too.
struct Walks;

impl MotionModel for Walks {
    fn card(&self) -> Card<'_> {
        Card { name: "walks", licence: "none", hash: "0" }
    }

    fn device(&self) -> DeviceChoice {
        DeviceChoice::CPU
    }

    fn is_small(&self) -> bool {
        false
    }

    fn understand(&self, _: &str) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn sample(&self, request: &Request, seeds: &[u64], _: &dyn Fn(usize, usize)) -> Result<Vec<Sample>> {
        let sample = |&seed: &u64| {
            let mut poses = walk(request.anatomy, 1.15);
            poses.iter_mut().for_each(|pose| pose.shift(DVec3::NEG_Y * 0.05));
            if seed == 0 {
                poses[45..].iter_mut().for_each(|pose| pose.shift(DVec3::X * 5.0));
            }
            let travel = Travel::InPoses;
            let segment = Segment { poses, is_cycle: false, is_airborne: false, is_turning: false, travel };
            Sample { segments: vec![segment], ..Sample::default() }
        };
        Ok(seeds.iter().map(sample).collect())
    }

    fn probe(&self) -> Result<Vec<f32>> {
        Ok(Vec::new())
    }
}

/// The take, its poses and its longest foot slide.
fn make(options: GenerateOptions) -> (GeneratedTake, Vec<BodyPose>, f64) {
    let scene = biped();
    let anatomy = Anatomy::of(&scene, None).unwrap();
    let actor = Actor { scene: &scene, anatomy: &anatomy, checks: &Settings::default(), key_poses: &[] };
    let take = make_takes(&Walks, actor, &options, &[options.seed], "take", &|_, _| {}).unwrap().remove(0);
    let playback = Playback::new(&scene, &anatomy, &take.clip);
    let (poses, slide) = (playback.poses.clone(), playback.contacts.longest_slide());
    (take, poses, slide)
}

fn travel(poses: &[BodyPose]) -> f64 {
    (poses[poses.len() - 1].positions[0] - poses[0].positions[0]).with_y(0.0).length()
}

#[test]
fn a_model_that_travels_is_grounded_and_planted_and_plays_in_place_unless_asked() {
    let usual = GenerateOptions { seed: 1, ..GenerateOptions::default() };
    let (_, raw, raw_slide) = make(GenerateOptions { raw: true, ..usual.clone() });
    let (take, moving, slide) = make(GenerateOptions { root_motion: true, ..usual.clone() });
    let lowest = |poses: &[BodyPose]| poses.iter().flat_map(|pose| &pose.positions).map(|at| at.y).fold(1.0, f64::min);
    assert!(lowest(&raw) < -0.04 && lowest(&moving).abs() < 0.01);
    assert!(slide < raw_slide / 2.0 && !has_error(&take), "{slide} of {raw_slide}: {:?}", take.findings);
    assert!((travel(&moving) - travel(&raw)).abs() < 0.02 && travel(&raw) > 1.0);
    assert!(travel(&make(usual).1) < 0.02);
}

#[test]
fn any_model_can_loop() {
    let (take, poses, _) = make(GenerateOptions { seed: 1, is_loop: true, ..GenerateOptions::default() });
    let ends = poses[0].positions.iter().zip(&poses[poses.len() - 1].positions);
    assert!(take.provenance.options.is_loop && ends.into_iter().all(|(first, last)| first.distance(*last) < 1e-6));
}

#[test]
fn a_sample_that_fails_a_check_gives_way_to_another() {
    assert!(has_error(&make(GenerateOptions { raw: true, ..GenerateOptions::default() }).0));
    let (take, poses, _) = make(GenerateOptions { root_motion: true, ..GenerateOptions::default() });
    assert!(!has_error(&take) && travel(&poses) < 2.0, "{}: {:?}", travel(&poses), take.findings);
    assert_eq!(take.provenance.options.seed, 0);
}
