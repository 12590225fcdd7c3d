//! Paths, speeds, reaches, looks, key poses and variations.

use glam::{DAffine3, DVec3};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rigline_scene::Scene;

use super::{frames, generate, path, take};
use crate::{
    rigs::read_glb,
    scratch::{Scratch, fixture},
};

fn node(scene: &Scene, name: &str) -> usize {
    scene.nodes.iter().position(|node| node.name == name).unwrap()
}

fn at_rest(scene: &Scene, name: &str) -> DVec3 {
    scene.world(&scene.rest_pose())[node(scene, name)].translation
}

/// How near a joint's way over the floor comes to a point.
fn passes(way: &[DVec3], point: DVec3) -> f64 {
    let places = way.windows(2).flat_map(|step| (0..8).map(|part| step[0].lerp(step[1], f64::from(part) / 7.0)));
    places.map(|place| (place - point).with_y(0.0).length()).fold(f64::MAX, f64::min)
}

/// The widest angle, in degrees, between a joint in one pose and in another.
fn widest_angle(a: &[DAffine3], b: &[DAffine3]) -> f64 {
    let rotation = |matrix: &DAffine3| matrix.to_scale_rotation_translation().1;
    a.iter().zip(b).map(|(a, b)| rotation(a).angle_between(rotation(b)).to_degrees()).fold(0.0, f64::max)
}

#[test]
fn a_walk_passes_the_points_of_its_path_and_faces_along_it() {
    let scene = read_glb(&take(fixture("humanoid"), "walks", "--path 0,2;-2,2.5 --speed 1.2"));
    let (hips, last) = (path(&scene, "hips"), frames(&scene).pop().unwrap());
    assert!(passes(&hips, DVec3::new(0.0, 0.0, 2.0)) < 0.03 && passes(&hips, DVec3::new(-2.0, 0.0, 2.5)) < 0.03);
    assert!((100..=112).contains(&hips.len()), "{} frames", hips.len());
    let left = last[node(&scene, "thigh_l")].translation - last[node(&scene, "thigh_r")].translation;
    assert!(left.cross(DVec3::Y).normalize().x < -0.8, "{left}");
}

#[test]
fn cycles_have_the_asked_speed_and_one_phase() {
    for (prompt, speed) in [("walks", 1.0), ("runs", 3.0)] {
        let scene = read_glb(&take(fixture("humanoid"), prompt, &format!("--speed {speed} --root-motion")));
        let (hips, foot) = (path(&scene, "hips"), path(&scene, "foot_l"));
        assert!((hips[hips.len() - 1].distance(hips[0]) / scene.clips[0].duration - speed).abs() < 0.01);
        let leads: Vec<f64> = foot.iter().zip(&hips).map(|(foot, hips)| foot.z - hips.z).collect();
        assert!(leads.iter().all(|lead| *lead < leads[0] + 0.08), "{leads:?}");
    }
}

#[test]
fn hands_and_feet_are_where_they_are_asked_without_a_jolt() {
    let flags =
        "--reach right_hand=-0.3,1.2,0.45@1 --reach left_hand=0.2,0.4,0.4@2.2 --reach right_foot=-0.1,0.5,0.4@3.5";
    let scene = read_glb(&take(fixture("humanoid"), "reaches for something", flags));
    for (joint, frame, goal) in
        [("hand_r", 30, [-0.3, 1.2, 0.45]), ("hand_l", 66, [0.2, 0.4, 0.4]), ("foot_r", 105, [-0.1, 0.5, 0.4])]
    {
        let way = path(&scene, joint);
        assert!(way[frame].distance(goal.into()) < 0.01, "{joint} is at {}", way[frame]);
        assert!(way.windows(2).all(|step| step[0].distance(step[1]) < 0.25), "{joint}");
    }
}

#[test]
fn the_head_follows_a_point_and_one_behind_it_is_a_finding() {
    let scene = read_glb(&take(fixture("humanoid"), "stands idle", "--look 2,1.5,1"));
    let (head, rest) = (node(&scene, "head"), scene.world(&scene.rest_pose()));
    for world in frames(&scene) {
        let gaze = (world[head] * rest[head].inverse()).transform_vector3(DVec3::Z);
        assert!(gaze.angle_between(DVec3::new(2.0, 1.5, 1.0) - world[head].translation) < 0.03);
    }
    let (scratch, run) = generate(fixture("humanoid"), "stands idle", "--look 0,1.5,-3");
    run.exits(0).says(&["further round than the head turns"]);
    scratch.run("check out.glb").exits(1).prints(&["missed_constraint"]);
}

#[test]
fn a_take_starts_and_ends_on_poses_of_other_files() {
    let scratch = Scratch::new();
    scratch.write("rig.glb", fixture("humanoid")).run("generate rig.glb waves --name Idle -o idle.fbx").exits(0);
    scratch.run("convert idle.fbx idle.glb").exits(0);
    scratch.run("generate rig.glb jumps --pose idle.fbx:Idle:20@0 --pose idle.fbx:Idle:-1@end -o out.glb").exits(0);
    let [idle, made] = ["idle.glb", "out.glb"].map(|file| read_glb(&scratch.read(file)));
    let joints =
        |scene: &Scene, frame: &[DAffine3]| ["hips", "head", "hand_l", "foot_r"].map(|name| frame[node(scene, name)]);
    let (wanted, found) = (frames(&idle), frames(&made));
    assert!(widest_angle(&joints(&idle, &wanted[20]), &joints(&made, &found[0])) < 1.0);
    assert!(widest_angle(&joints(&idle, &wanted[wanted.len() - 1]), &joints(&made, &found[found.len() - 1])) < 1.0);
    scratch.run("generate rig.glb jumps --pose idle.fbx:Idel@0 -o out.glb").exits(2).says(&["idle.fbx", "`Idle`"]);
}

#[test]
fn a_variation_departs_from_its_clip_by_its_strength() {
    let walker = take(fixture("humanoid"), "walks", "--name walk --speed 1.2");
    let original = path(&read_glb(&walker), "hand_l");
    let [weak, strong] = [0.1, 0.9].map(|strength| {
        let varied = path(
            &read_glb(&take(walker.clone(), "walks like a zombie", &format!("--from walk --strength {strength}"))),
            "hand_l",
        );
        assert_eq!(varied.len(), original.len());
        varied.iter().zip(&original).map(|(a, b)| a.distance(*b)).sum::<f64>() / varied.len() as f64
    });
    assert!(weak < 0.1 && strong > 2.0 * weak, "{weak} {strong}");
}

#[test]
fn what_cannot_be_done_is_refused_with_what_it_would_take() {
    for (flags, words) in [
        ("--reach left_hand=3,1,0@1", &["out of reach by", " m;"][..]),
        ("--path 0,100 --seconds 2", &["100.0", "m/s"]),
        ("--path 0,4 --seconds 2 --speed 1", &["2.0", "m/s"]),
        ("--reach left_hand=0.3,1,0.3@1 --reach left_hand=0.3,1.5,0.3@1", &["0.50 m"]),
        ("--reach left_hand=0.3,1,0.3@5 --seconds 2", &["ends at 2.00 s"]),
        ("--reach left_paw=0,0,0@1", &["`left_paw`", "`left_hand`"]),
        ("--path 0,1;2", &["X,Z"]),
        ("--strength 0.5", &["`from`"]),
    ] {
        let (scratch, run) = generate(fixture("humanoid"), "walks", flags);
        run.exits(2).says(words);
        assert_eq!(scratch.files(""), ["rig.glb"]);
    }
}

#[test]
fn a_job_is_directed_and_its_approval_goes_with_its_key_pose() {
    let config = "version: 1
assets: { root: art }
jobs:
  moves:
    assets: hero.glb
    generate: { prompts: { go: walks }, path: '0,1.5', seconds: 1.5, pose: ['poses.glb:Idle@0'] }
";
    let scratch = Scratch::new();
    scratch.write("pipeline.yaml", config).write("art/hero.glb", fixture("humanoid"));
    let state = |seed: u32| {
        scratch.run(&format!("generate art/hero.glb waits --raw --name Idle --seed {seed} -o art/poses.glb")).exits(0);
        scratch.run("run").exits(0);
        let slots = scratch.run("status --json").json()["slots"].clone();
        slots.as_array().unwrap().iter().find(|slot| slot["clip"] == "go").unwrap()["state"].clone()
    };
    state(0);
    scratch.run("approve hero.glb go").exits(0);
    assert!(state(0) == "approved" && state(1) != "approved");
}

#[test]
fn a_locomotion_set_is_written_for_what_stands_on_feet_and_runs() {
    let scratch = Scratch::new();
    scratch.write("art/hero.glb", fixture("humanoid")).write("art/fish.glb", fixture("fish"));
    scratch.run("init --set locomotion").exits(0);
    let sheet = String::from_utf8(scratch.read("locomotion.csv")).unwrap();
    assert!(sheet.contains("./hero.glb,walk_loop,walks forward,1.") && !sheet.contains("fish"), "{sheet}");
    scratch.run("run").exits(0).prints(&["9 to review"]);
    scratch.run("init --set locomotion --overwrite").exits(0).prints(&["prompts_file: locomotion.csv"]);
}

/// A role, its joint, the middle of its goals in heights from where it rests, and a prompt.
type End = (&'static str, &'static str, [f64; 3], &'static str);

/// A rig, its pelvis, its speed in metres a second, and what it reaches with.
const BODIES: [(&str, &str, f64, [End; 3]); 3] = [
    (
        "humanoid",
        "hips",
        1.1,
        [
            ("right_hand", "hand_r", [0.15, -0.03, 0.22], "reaches for something"),
            ("left_hand", "hand_l", [-0.2, -0.3, 0.2], "picks something up"),
            ("right_foot", "foot_r", [0.0, 0.3, 0.3], "kicks"),
        ],
    ),
    (
        "quadruped",
        "hips",
        0.45,
        [
            ("left_front_foot", "front_paw_l", [0.0, 0.2, 0.15], "paws"),
            ("head", "head", [0.0, -0.25, 0.0], "sniffs the ground"),
            ("right_hind_foot", "hind_toe_r", [0.0, 0.2, -0.15], "stands idle"),
        ],
    ),
    (
        "insect",
        "body",
        0.05,
        [
            ("front_claw_l", "front_claw_l", [0.0, 0.4, 0.05], "attacks"),
            ("front_claw_r", "front_claw_r", [0.0, 0.3, 0.05], "stands idle"),
            ("middle_claw_l", "middle_claw_l", [0.0, 0.3, 0.0], "stands idle"),
        ],
    ),
];

/// Ten random paths and ten random reaches on each of three bodies, with a key pose on each path.
#[test]
#[ignore = "it takes minutes"]
fn benchmark_of_direction() {
    let (mut rng, mut worst, mut sound) = (ChaCha8Rng::seed_from_u64(0), [0.0_f64; 3], 0);
    for (rig, pelvis, speed, ends) in BODIES {
        let rest = read_glb(&fixture(rig));
        let world = rest.world(&rest.rest_pose());
        let height = world.iter().map(|joint| joint.translation.y).fold(0.0, f64::max);
        let mut make = |prompt: &str, flags: String| {
            let (scratch, run) = generate(fixture(rig), prompt, &format!("{flags} --json"));
            let findings = run.exits(0).json()["takes"][0]["findings"].as_array().unwrap().clone();
            let errors: Vec<_> = findings.iter().filter(|finding| finding["severity"] == "error").collect();
            errors.iter().for_each(|error| println!("{rig} {flags}: {}", error["message"]));
            sound += usize::from(errors.is_empty());
            read_glb(&scratch.read("out.glb"))
        };
        for seed in 0..10 {
            let (mut place, mut heading, mut points) = (DVec3::ZERO, 0.0_f64, Vec::new());
            for _ in 0..3 {
                heading += rng.random_range(-1.0..1.0);
                place += DVec3::new(heading.sin(), 0.0, heading.cos()) * speed * rng.random_range(1.0..2.0);
                points.push(place);
            }
            let listed: Vec<String> = points.iter().map(|point| format!("{},{}", point.x, point.z)).collect();
            let walk =
                make("walks", format!("--path={} --speed {speed} --pose rig.glb@0 --seed {seed}", listed.join(";")));
            worst[0] =
                points.iter().map(|&point| passes(&path(&walk, pelvis), point) / height).fold(worst[0], f64::max);
            worst[2] = worst[2].max(widest_angle(&frames(&walk)[0], &world));

            let (role, joint, around, prompt) = ends[seed % ends.len()];
            let goal = at_rest(&rest, joint)
                + (DVec3::from(around) + 0.16 * (DVec3::from(rng.random::<[f64; 3]>()) - 0.5)) * height;
            let reach = make(prompt, format!("--reach {role}={},{},{}@1 --seed {seed}", goal.x, goal.y, goal.z));
            worst[1] = worst[1].max(path(&reach, joint)[30].distance(goal) / height);
        }
    }
    let [path, reach, pose] = worst;
    println!("worst misses: path {:.2}% and reach {:.2}% of the height, pose {pose:.2}°", 100.0 * path, 100.0 * reach);
    println!("{sound} of 60 takes have no error");
    assert!(path < 0.05 && reach < 0.01 && pose < 1.0 && sound >= 54);
}
