use std::f64::consts::{FRAC_PI_2, PI, TAU};

use Severity::{Error, Info, Warning};
use glam::{DQuat, DVec3};
use rigline_base::yaml;
use rigline_scene::{Channel, Curve, Image, Influence, Interpolation, Track};
use rigline_testing::{biped, edited, fixture, placed};

use super::*;
use crate::motion::{
    BodyPose, Repair, repair, rotate,
    testing::{Walker, standing, walk},
};

fn check(walker: &Walker, clip: &Clip, settings: &str) -> Vec<Finding> {
    check_clip(&walker.scene, Some(&walker.anatomy), clip, &yaml::parse(settings, 1).unwrap())
}

/// The clip has this one finding, which is returned.
#[track_caller]
fn only(walker: &Walker, clip: &Clip, rule: Rule, severity: Severity, joint: Option<&str>) -> Finding {
    let findings = check(walker, clip, "{}");
    let found: Vec<_> = findings.iter().map(|f| (f.rule, f.severity, f.joint.as_deref())).collect();
    assert_eq!(found, [(rule, severity, joint)], "{findings:#?}");
    findings[0].clone()
}

fn renamed(joint: &str, name: &str) -> Walker {
    Walker::on(edited(biped(), |raw| {
        raw.nodes.iter_mut().filter(|node| node.name == joint).for_each(|node| node.name = name.into());
    }))
}

fn has_error(walker: &Walker, clip: &Clip, name: &str, rule: Rule) -> bool {
    let findings = check(walker, &Clip { name: name.into(), ..clip.clone() }, "{}");
    findings.iter().any(|finding| finding.rule == rule && finding.is_error())
}

fn rig_findings(scene: &Scene, notes: &Notes, settings: &str) -> Vec<(Rule, Severity)> {
    let findings = check_rig(scene, notes, &yaml::parse(settings, 1).unwrap());
    findings.iter().map(|finding| (finding.rule, finding.severity)).collect()
}

#[test]
fn each_fault_is_one_finding_at_any_size_and_heading() {
    for (yaw, size) in [(0.0, 1.0), (FRAC_PI_2, 0.05), (PI, 20.0)] {
        let walker = Walker::on(placed(biped(), yaw, DVec3::splat(size), DVec3::ZERO));
        let is_near = |finding: &Finding, sizes: f64| (finding.value / (1.7 * size * sizes) - 1.0).abs() < 0.05;
        for pace in [0.0, 1.0] {
            assert_eq!(check(&walker, &walker.walk(pace, |_, _| ()), "{}"), []);
            let slide = only(&walker, &walker.sliding(pace, 0.08), Rule::FootSlide, Error, Some("ankle_l"));
            assert!(is_near(&slide, 0.08) && slide.frames == Some([30, 48]), "{slide:?}");
        }
        assert!(is_near(&only(&walker, &walker.raised(0.05), Rule::Hovering, Warning, None), 0.05));
        let sunk = check(&walker, &walker.raised(-0.04), "{}");
        assert!(sunk.len() == 1 && sunk[0].rule == Rule::GroundPenetration && sunk[0].is_error(), "{sunk:?}");
        assert_eq!(only(&walker, &walker.popping(), Rule::Pop, Error, Some("arm_l")).frames, Some([40, 40]));
        only(&walker, &walker.shaking(), Rule::Jitter, Warning, Some("chest"));
        assert_eq!(only(&walker, &walker.unclosed(), Rule::LoopSeam, Warning, Some("chest")).value, 20.0);
    }
}

#[test]
fn a_body_that_outruns_its_legs_or_teleports_is_an_error() {
    let walker = Walker::on(biped());
    for pace in [0.5, 2.0] {
        let findings = check(&walker, &walker.walk(pace, |_, _| ()), "{}");
        assert!(findings.len() == 1 && findings[0].rule == Rule::FootSlide && findings[0].is_error(), "{findings:?}");
    }
    let jolted = walker.walk(1.0, |frame, pose| pose.positions[0].y += if frame == 40 { 0.2 } else { 0.0 });
    only(&walker, &jolted, Rule::Pop, Error, Some("hips"));
}

#[test]
fn a_skeleton_that_rests_with_its_hips_at_the_origin_walks_on_zero() {
    let walker = Walker::on(placed(biped(), 0.0, DVec3::ONE, DVec3::NEG_Y * 0.95));
    assert_eq!(check(&walker, &walker.raised(0.95 / 1.7), "{}"), []);
}

#[test]
fn flight_swimming_wing_beats_blinks_and_stepped_keys_raise_no_alarm() {
    let walker = Walker::on(biped());
    for height in [-0.6, 0.1, 1.0] {
        let adrift = walker.walk(0.0, |frame, pose| {
            *pose = standing(&walker.anatomy);
            let time = frame as f64 / 30.0;
            pose.positions[0] += DVec3::new(0.0, height + 0.03 * (time * TAU).sin(), time);
        });
        assert_eq!(check(&walker, &Clip { name: "Swim_Fwd".into(), ..adrift.clone() }, "{}"), []);
        let unexplained: Vec<_> = check(&walker, &adrift, "{}").iter().map(|f| (f.rule, f.severity)).collect();
        assert_eq!(unexplained, Vec::from_iter((height < 0.0).then_some((Rule::GroundPenetration, Warning))));
    }
    let beating = walker.turned("arm_l", |frame| DVec3::Z * [0.0, 40.0, -40.0][frame % 3]);
    assert_eq!(check(&walker, &beating, "{}"), []);

    let blinking = walker.turned("head", |frame| DVec3::Z * if frame == 40 { 35.0 } else { 0.0 });
    assert_eq!(check(&renamed("head", "Eyelid.L"), &blinking, "{}"), []);
    only(&renamed("head", "Lidia"), &blinking, Rule::Pop, Error, Some("Lidia"));
    only(&renamed("arm_l", "Eye"), &walker.popping(), Rule::Pop, Error, Some("Eye"));

    let mut stepped = walker.popping();
    for track in stepped.tracks.iter_mut().filter(|track| walker.scene.nodes[track.node].name == "arm_l") {
        let Channel::Rotation(curve) = &mut track.channel else { continue };
        curve.interpolation = Interpolation::Step;
    }
    assert_eq!(check(&walker, &stepped, "{}"), []);
}

#[test]
fn a_body_that_walks_or_stands_under_the_ground_is_an_error_by_any_name() {
    let walker = Walker::on(biped());
    for metres in [0.15, 0.4, 2.0] {
        let sink = |pose: &mut BodyPose| pose.shift(DVec3::NEG_Y * metres / 1.7);
        let nodding = walker.walk(0.0, |frame, pose| {
            *pose = standing(&walker.anatomy);
            pose.turns[1] = DQuat::from_rotation_x(0.1 * (frame as f64 / 10.0).sin());
            sink(pose);
        });
        for clip in [walker.walk(1.0, |_, pose| sink(pose)), walker.walk(0.0, |_, pose| sink(pose)), nodding] {
            for name in ["walk", "treadmill_walk", "Airi_Walk", "swim", "jump", "Sit_Idle", "skate", "rest pose"] {
                assert!(has_error(&walker, &clip, name, Rule::GroundPenetration), "{name}, {metres} m under");
            }
        }
    }
}

#[test]
fn a_walk_that_slides_or_hovers_is_not_excused_by_its_name() {
    let walker = Walker::on(biped());
    for name in ["jump", "swimsuit_walk", "Dasher_Walk"] {
        assert!(has_error(&walker, &walker.sliding(1.0, 0.08), name, Rule::FootSlide), "{name}");
        only(&walker, &Clip { name: name.into(), ..walker.raised(0.05) }, Rule::Hovering, Warning, None);
    }
    let skating = Clip { name: "skating".into(), ..walker.sliding(1.0, 0.08) };
    only(&walker, &skating, Rule::FootSlide, Warning, Some("ankle_l"));
}

#[test]
fn a_property_says_what_a_clip_is_meant_to_be_and_outranks_its_name() {
    let walker = Walker::on(biped());
    let stating = |mut clip: Clip, property: &str, value: serde_json::Value| {
        clip.properties.insert(property.into(), value);
        check(&walker, &clip, "{}")
    };
    assert_eq!(stating(walker.raised(-0.1), "airborne", true.into()), []);
    assert_eq!(stating(walker.raised(-0.1), "rigline", serde_json::json!({"airborne": true})), []);
    assert_eq!(stating(walker.unclosed(), "loop", false.into()), []);
    let still = walker.walk(0.0, |_, pose| *pose = standing(&walker.anatomy));
    assert_eq!(stating(still.clone(), "pose", true.into()), []);
    assert_eq!(stating(Clip { name: "pose".into(), ..still }, "pose", false.into())[0].rule, Rule::Frozen);
}

#[test]
fn a_capture_that_drops_out_is_frozen_by_any_name_and_after_any_repair() {
    let walker = Walker::on(biped());
    let held = walk(&walker.anatomy, 1.0).swap_remove(30);
    let clip = walker.walk(1.0, |frame, pose| {
        if (30..55).contains(&frame) {
            *pose = held.clone();
        }
    });
    let clip = Clip { name: "walk_to_rest".into(), ..clip };
    for repairs in [&[][..], &[Repair::Smooth], &[Repair::CloseLoop], &[Repair::LockFeet]] {
        assert!(rules(&walker, &mended(&walker, clip.clone(), repairs)).contains(&Rule::Frozen), "{repairs:?}");
    }
}

#[test]
fn a_body_that_teleports_is_still_found_when_its_travel_is_on_the_root() {
    let walker = Walker::on(biped());
    for frames in [45..usize::MAX, 30..31] {
        let clip = walker.walk(1.0, |frame, pose| pose.shift(DVec3::X * f64::from(frames.contains(&frame))));
        assert!(rules(&walker, &mended(&walker, clip, &[Repair::ExtractRootMotion])).contains(&Rule::Pop));
    }
}

#[test]
fn a_bone_of_the_length_that_it_was_skinned_with_is_not_stretched() {
    let walker = Walker::on(fixture("humanoid"));
    let hand = walker.scene.nodes.iter().position(|node| node.name == "hand_l").unwrap();
    let (bound, mut clip) = (walker.scene.nodes[hand].rest.translation, walker.walk(1.0, |_, _| ()));
    let stretched = Walker::on(edited(walker.scene.clone(), |raw| raw.nodes[hand].rest.translation *= 1.5));
    clip.tracks.push(Track::new(hand, Channel::Translation(Curve::linear([0.0].into(), vec![bound]))));
    assert!(!rules(&stretched, &clip).contains(&Rule::BoneStretch));
    clip.tracks.pop();
    clip.tracks.push(Track::new(hand, Channel::Translation(Curve::linear([0.0].into(), vec![bound * 0.7]))));
    assert!(rules(&stretched, &clip).contains(&Rule::BoneStretch));
}

/// A walk with one joint rotated in the world for a second, which eases in and out.
fn walk_with(scene: Scene, joint: &str, rotation: DVec3) -> (Walker, Clip) {
    let walker = Walker::on(scene);
    let point = walker.anatomy.points.iter().position(|point| walker.scene.nodes[point.node].name == joint).unwrap();
    let clip = walker.walk(1.0, |frame, pose| {
        let share = crate::motion::ease((1.3 - (frame as f64 - 35.0).abs() / 15.0).clamp(0.0, 1.0));
        rotate(&walker.anatomy, pose, point, DQuat::from_scaled_axis(rotation * share));
    });
    (walker, clip)
}

fn mended(walker: &Walker, mut clip: Clip, repairs: &[Repair]) -> Clip {
    repair(&walker.scene, &walker.anatomy, &mut clip, repairs).unwrap();
    clip
}

fn rules(walker: &Walker, clip: &Clip) -> Vec<Rule> {
    check(walker, clip, "{}").iter().map(|finding| finding.rule).collect()
}

#[test]
fn a_long_shoe_under_the_ground_is_found_by_its_skin() {
    let longer = |place: DVec3| if place.y < 0.06 && place.z > 0.05 { place + DVec3::Z * 0.4 } else { place };
    let clown = edited(fixture("humanoid"), |raw| {
        let vertices = raw.meshes.iter_mut().flat_map(|mesh| &mut mesh.surfaces).flat_map(|s| &mut s.positions);
        vertices.for_each(|vertex| *vertex = longer(vertex.as_dvec3()).as_vec3());
    });
    let (plain, clip) = walk_with(fixture("humanoid"), "foot_l", DVec3::X * 0.15);
    assert_eq!(rules(&plain, &clip), []);
    let walker = Walker::on(clown);
    let finding = only(&walker, &clip, Rule::GroundPenetration, Warning, Some("foot_l"));
    assert!(finding.message.contains("skin"), "{finding:?}");
    assert!(!rules(&walker, &mended(&walker, clip, &[Repair::Ground])).contains(&Rule::GroundPenetration));
}

#[test]
fn an_arm_in_the_trunk_or_the_head_is_found_and_one_that_hangs_is_not() {
    for (radians, inside) in [(-1.95, "trunk"), (2.0, "head")] {
        let (walker, clip) = walk_with(fixture("humanoid"), "upper_arm_l", DVec3::Z * radians);
        let findings = check(&walker, &clip, "{}");
        assert!(
            findings.iter().all(|f| f.rule == Rule::SelfIntersection && f.message.contains(inside)),
            "{findings:?}"
        );
        assert_eq!(repairs_for(&findings), [Repair::ClearArms]);
        assert!(!rules(&walker, &mended(&walker, clip, &[Repair::ClearArms])).contains(&Rule::SelfIntersection));
    }
    let (walker, clip) = walk_with(fixture("humanoid"), "upper_arm_l", DVec3::Z * -1.4);
    assert_eq!(check(&walker, &clip, "{}"), []);
}

#[test]
fn a_calibration_pose_is_an_error_that_only_trimming_removes() {
    let walker = Walker::on(biped());
    let arms = ["arm_l", "arm_r"].map(|name| walker.scene.nodes.iter().position(|node| node.name == name).unwrap());
    let with_t_pose = |frames: usize| {
        walker.walk(0.0, |frame, pose| {
            if frame < frames {
                *pose = standing(&walker.anatomy);
                return;
            }
            for (arm, radians) in arms.into_iter().zip([-1.3, 1.3]) {
                rotate(&walker.anatomy, pose, walker.anatomy.point_of(arm).unwrap(), DQuat::from_rotation_z(radians));
            }
        })
    };
    assert_eq!(rules(&walker, &with_t_pose(0)), []);
    let raw = Clip { name: "take".into(), ..with_t_pose(1) };
    assert_eq!(only(&walker, &raw, Rule::CalibrationPose, Error, None).frames, Some([0, 0]));
    for repair in [Repair::Smooth, Repair::CloseLoop, Repair::Ground, Repair::LockFeet] {
        assert!(
            rules(&walker, &mended(&walker, raw.clone(), &[repair])).contains(&Rule::CalibrationPose),
            "{repair:?}"
        );
    }
    assert_eq!(rules(&walker, &mended(&walker, raw, &[Repair::TrimTPose])), []);
}

#[test]
fn a_still_clip_is_frozen_unless_it_is_a_pose() {
    let walker = Walker::on(biped());
    let still = walker.walk(0.0, |_, pose| *pose = standing(&walker.anatomy));
    assert_eq!(only(&walker, &still, Rule::Frozen, Warning, None).value, 3.0);
    assert_eq!(check(&walker, &Clip { name: "T-Pose".into(), ..still.clone() }, "{}"), []);
    for duration in [0.0, 1.0 / 30.0] {
        assert_eq!(check(&walker, &Clip { duration, ..still.clone() }, "{}"), []);
    }
}

#[test]
fn only_a_clip_that_is_marked_as_a_loop_has_a_seam() {
    let walker = Walker::on(biped());
    let mut clip = Clip { name: "bow".into(), ..walker.unclosed() };
    assert_eq!(check(&walker, &clip, "{}"), []);
    clip.properties.insert("loop".into(), true.into());
    only(&walker, &clip, Rule::LoopSeam, Warning, Some("chest"));
}

#[test]
fn a_bone_that_translation_lengthens_is_stretched() {
    let walker = Walker::on(biped());
    let hand = walker.scene.nodes.iter().position(|node| node.name == "hand_l").unwrap();
    let lengths = [1.0, 1.5, 1.0].map(|ratio| walker.scene.nodes[hand].rest.translation * ratio);
    let mut clip = walker.walk(1.0, |_, _| ());
    clip.tracks.push(Track::new(hand, Channel::Translation(Curve::linear([0.0, 1.5, 3.0].into(), lengths.into()))));
    assert_eq!(only(&walker, &clip, Rule::BoneStretch, Warning, Some("hand_l")).value, 1.5);
}

#[test]
fn settings_change_severities_and_limits_and_lie_over_each_other() {
    let walker = Walker::on(biped());
    let clip = walker.popping();
    assert_eq!(check(&walker, &clip, "pop: {severity: off}"), []);
    assert_eq!(check(&walker, &clip, "pop: {limit: 40}"), []);
    assert_eq!(check(&walker, &clip, "pop: {severity: info}")[0].severity, Info);

    let parse = |text| yaml::parse::<Settings>(text, 1);
    let mut settings = parse("{pop: {severity: info, limit: 5}, jitter: {limit: 1}}").unwrap();
    settings.overlay(&parse("pop: {limit: 9}").unwrap());
    assert_eq!(settings, parse("{pop: {severity: info, limit: 9}, jitter: {limit: 1}}").unwrap());
    for (text, complaint) in [
        ("foot_slid: {}", "did you mean `foot_slide`"),
        ("pop: {limt: 1}", "did you mean `limit`"),
        ("pop: {limit: -1}", "0 or more"),
        ("pop: {pattern: a}", "takes no pattern"),
        ("naming: {pattern: '('}", "not a regular expression"),
    ] {
        let error = parse(text).unwrap_err().to_string();
        assert!(error.contains(complaint), "{error}");
    }
}

#[test]
fn each_fault_of_a_rig_is_found() {
    let (lamp, none) = (fixture("lamp"), Notes::default());
    assert_eq!(rig_findings(&lamp, &none, "{}"), []);
    let strict = "{influences: {limit: 0}, joint_budget: {limit: 2}, naming: {pattern: 'j_.*'}}";
    let rules = [Rule::Influences, Rule::JointBudget, Rule::Naming];
    assert_eq!(rig_findings(&lamp, &none, strict), rules.map(|rule| (rule, Warning)));

    let mut raw = placed(lamp, 0.0, DVec3::splat(1000.0), DVec3::ZERO).into_raw();
    let surface = &mut raw.meshes[0].surfaces[0];
    let weights = |vertex: usize| (vertex > 0).then_some(Influence { joint: 0, weight: 0.5 });
    surface.influences = (0..surface.positions.len()).map(weights).collect();
    let mut notes = Notes::default();
    let broken = edited(Scene::new(raw, &mut notes).unwrap(), |raw| {
        raw.skins[0].joints.clone().into_iter().for_each(|joint| raw.nodes[joint].name = "bone".into());
        raw.images.push(Image { path: Some("paint.png".into()), ..Image::default() });
    });
    let expected = [
        (Rule::Weights, Warning),
        (Rule::Weights, Info),
        (Rule::Scale, Warning),
        (Rule::DuplicateNames, Warning),
        (Rule::MissingTextures, Warning),
    ];
    assert_eq!(rig_findings(&broken, &notes, "{}"), expected);
}
