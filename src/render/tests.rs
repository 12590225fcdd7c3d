use glam::DVec3;
use proptest::prelude::*;
use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect},
    style::Color,
    widgets::Widget,
};
use rigline_anim::{
    anatomy::{Overrides, Side},
    motion::testing::Walker,
};
use rigline_scene::{Clip, Node, Scene, Transform};
use rigline_testing::{biped, checked, edited, fixture, placed, tentacle};

use super::*;

const BRAILLE: Palette = Palette { colours: Colours::Sixteen, is_ascii: false };
const AREA: Rect = Rect::new(3, 2, 60, 24);

fn baked(scene: &Scene, clip: Option<&Clip>, detail: Detail) -> BakedClip {
    Rigging::of(scene, &Overrides::default()).record(scene, clip, detail)
}

fn walk(scene: Scene, pace: f64) -> BakedClip {
    let walker = Walker::on(scene);
    baked(&walker.scene, Some(&walker.walk(pace, |_, _| {})), Detail::Skeleton)
}

fn drawn(plot: Plot, area: Rect) -> Buffer {
    let mut buffer = Buffer::empty(Rect::new(0, 0, area.right() + 2, area.bottom() + 2));
    plot.render(area, &mut buffer);
    buffer
}

fn cells_where(buffer: &Buffer, test: impl Fn(&ratatui::buffer::Cell) -> bool) -> Vec<Position> {
    buffer.area.positions().filter(|&at| test(&buffer[at])).collect()
}

#[test]
fn a_vertex_follows_all_its_joints() {
    let mut raw = tentacle();
    let (joints, binds) = (raw.skins[0].joints.clone(), raw.skins[0].inverse_binds.clone());
    // The same joints again, so that the weak half of eight influences pulls another way than the strong.
    raw.skins[0].joints.extend(joints);
    raw.skins[0].inverse_binds.extend(binds.iter().map(|bind| glam::DAffine3::from_translation(DVec3::X) * *bind));
    let surface = &mut raw.meshes[0].surfaces[0];
    let pull = |joint| rigline_scene::Influence { joint, weight: if joint < 4 { 0.15 } else { 0.1 } };
    surface.influences = surface.positions.iter().map(|_| (0..8).map(pull)).collect();
    let scene = checked(raw);
    let (baked, pose) = (baked(&scene, Some(&scene.clips[0]), Detail::Full), scene.pose(&scene.clips[0], 0.2));
    let shown = baked.mesh.as_ref().unwrap().skin(baked.moment(0.2)).places;
    for vertex in scene.deform(4, &pose, &scene.world(&pose)).concat() {
        assert!(shown.iter().any(|place| place.distance(baked.stage.to_stage(vertex)) < 5e-3));
    }
}

#[test]
fn a_baked_clip_has_the_scenes_poses_after_the_workers_pipe() {
    let scene = checked(tentacle());
    for clip in &scene.clips {
        let sent = serde_json::to_string(&baked(&scene, Some(clip), Detail::Full)).unwrap();
        let baked: BakedClip = serde_json::from_str(&sent).unwrap();
        assert_eq!((baked.frames, baked.frame_at(0.5), baked.frame_at(9.0)), (31, 15, 30));
        for time in [0.0, 0.2, 0.41, 1.0] {
            let pose = scene.pose(clip, time);
            let world = scene.world(&pose);
            let joint = baked.find_joint("arm 3").unwrap();
            assert!(baked.position(joint, time).distance(world[3].translation) < 5e-3);
            assert!(baked.local(joint, time).rotation.angle_between(pose.locals[3].rotation) < 0.05);
            let shown = baked.mesh.as_ref().unwrap().skin(baked.moment(time)).places;
            for vertex in scene.deform(4, &pose, &world).concat() {
                let staged = baked.stage.map().transform_point3(vertex).as_vec3();
                assert!(shown.iter().any(|place| place.distance(staged) < 5e-3), "{} at {time}", clip.name);
            }
        }
    }
}

#[test]
fn rigs_of_any_size_place_and_facing_meet_on_one_stage() {
    let (usual, giant) = (
        walk(biped(), 1.0),
        walk(placed(biped(), std::f64::consts::FRAC_PI_2, DVec3::splat(40.0), DVec3::X * 900.0), 1.0),
    );
    let poses = [&usual, &giant].map(|baked| baked.pose(baked.moment(1.3)));
    assert!(poses[0].iter().zip(&poses[1]).all(|(a, b)| a.distance(*b) < 1e-3), "{poses:?}");
}

#[test]
fn the_left_side_is_blue_and_on_the_right_from_the_front() {
    let baked = walk(biped(), 1.0);
    assert_eq!(baked.joints[baked.find_joint("knee_l").unwrap()].side, Side::Left);
    let buffer = drawn(Plot::new(&baked, 0.0, Camera::at(View::Front), BRAILLE), AREA);
    let [left, right] = [Color::LightBlue, Color::Red].map(|colour| cells_where(&buffer, |cell| cell.fg == colour));
    assert!(left.len() > 20 && right.len() > 20);
    assert!(left.iter().all(|at| at.x >= 32) && right.iter().all(|at| at.x <= 33));
}

#[test]
fn planted_feet_are_marked_and_the_floor_moves_under_a_walk_in_place() {
    let baked = walk(biped(), 0.0);
    let marks = |frame: usize| {
        let plot = Plot::new(&baked, baked.time_of(frame), Camera::at(View::Side), BRAILLE);
        cells_where(&drawn(plot, AREA), |cell| cell.symbol() == "^").len()
    };
    assert_eq!([marks(9), marks(17), marks(24)], [1, 2, 1]);
    assert!(baked.stage.belt[2] < -0.3);
}

#[test]
fn a_following_camera_keeps_the_body_in_place() {
    let baked = walk(biped(), 1.0);
    let column = |follows: bool, time: f64| {
        let mut camera = Camera::at(View::Side);
        camera.follows = follows;
        let plot = Plot { selected: Some(0), ..Plot::new(&baked, time, camera, BRAILLE) };
        i32::from(cells_where(&drawn(plot, AREA), |cell| cell.symbol() == "@")[0].x)
    };
    assert!((column(true, 3.0) - column(true, 0.0)).abs() <= 2);
    assert!(column(false, 3.0) - column(false, 0.0) > 20);
}

#[test]
fn a_click_on_a_joint_picks_it() {
    let baked = walk(biped(), 1.0);
    let plot = Plot::new(&baked, 0.3, Camera::at(View::Front), BRAILLE);
    for name in ["hips", "knee_l", "hand_r", "head"] {
        let selected = baked.find_joint(name);
        let cell = cells_where(&drawn(Plot { selected, ..plot }, AREA), |cell| cell.symbol() == "@")[0];
        assert_eq!(plot.pick(AREA, cell), selected);
    }
    assert_eq!(plot.pick(AREA, Position::new(4, 3)), None);
}

#[test]
fn controls_are_listed_and_not_drawn() {
    let rest = Transform::from_translation(DVec3::new(0.1, 0.5, 0.6));
    let pole = Node { name: "knee_pole_l".into(), parent: Some(0), rest, is_joint: true, ..Node::default() };
    let [plain, rigged] =
        [biped(), edited(biped(), |raw| raw.nodes.push(pole))].map(|s| baked(&s, None, Detail::Skeleton));
    assert!(rigged.joints[rigged.find_joint("knee_pole_l").unwrap()].is_control);
    let [plain, rigged] = [&plain, &rigged].map(|baked| drawn(Plot::new(baked, 0.0, Camera::default(), BRAILLE), AREA));
    assert_eq!(plain, rigged);
}

#[test]
fn a_sword_is_no_bone_of_the_hand() {
    let bones = |length: f64| {
        let scene = edited(biped(), |raw| {
            let hand = raw.nodes.iter_mut().find(|node| node.name == "hand_r").unwrap();
            hand.properties.insert("tip".into(), [-length, 0.0, 0.0].into());
        });
        baked(&scene, None, Detail::Skeleton).bones.len()
    };
    assert_eq!([bones(0.15), bones(0.6)], [17, 16]);
}

#[test]
fn colourings_follow_the_graph() {
    let baked = baked(&biped(), None, Detail::Skeleton);
    let joint = |name| baked.find_joint(name).unwrap();
    let distances = Colouring::Distance.values(&baked, Some(joint("hand_l")));
    assert_eq!(["hand_l", "chest", "hand_r", "toe_r"].map(|name| distances[joint(name)]), [0.0, 3.0, 6.0, 8.0]);
    // The first eigenvector parts the upper body from the lower.
    let first = Colouring::Eigenvector(1).values(&baked, None);
    assert!(first[joint("hand_l")] * first[joint("toe_l")] < 0.0);
    assert!((first[joint("hand_l")] - first[joint("hand_r")]).abs() < 1e-4);
    let legend =
        |colouring| Plot { colouring, ..Plot::new(&baked, 0.0, Camera::default(), BRAILLE) }.legend().to_string();
    assert_eq!(legend(Colouring::BreadthFirst), "breadth-first index  0 ██████████ 16");
    assert_eq!(legend(Colouring::Eigenvector(99)), "no eigenvector 99 for this rig");
}

#[test]
fn the_palette_follows_the_environment() {
    let palette = |variables: &[(&str, &str)]| {
        Palette::from_variables(false, |wanted| variables.iter().find(|v| v.0 == wanted.name).map(|v| v.1.into()))
    };
    assert_eq!(
        palette(&[("TERM", "xterm-256color"), ("LANG", "de_DE.utf8")]),
        Palette { colours: Colours::Many, ..BRAILLE }
    );
    let plain = palette(&[("NO_COLOR", "1"), ("LC_ALL", "C"), ("LANG", "en_GB.UTF-8")]);
    assert_eq!(plain, Palette { colours: Colours::None, is_ascii: true });
}

#[test]
fn an_endless_clip_is_thinned_and_says_so() {
    let baked = baked(&biped(), Some(&Clip { duration: 1e5, ..Clip::default() }), Detail::Skeleton);
    assert_eq!((baked.frames, baked.warnings.len()), (3_000_001, 1));
    assert!(baked.position(0, 9e4).distance(DVec3::Y * 0.95) < 1e-4);
}

#[test]
fn any_view_of_any_size_stays_within_its_area_and_its_palette() {
    let scene = checked(tentacle());
    let prop = edited(scene.clone(), |raw| {
        raw.skins.clear();
        raw.nodes.iter_mut().for_each(|node| (node.skin, node.is_joint) = (None, false));
    });
    let baked_clips = [
        walk(biped(), 1.0),
        baked(&fixture("quadruped"), None, Detail::Silhouette),
        baked(&scene, scene.clips.get(1), Detail::Silhouette),
        baked(&prop, prop.clips.get(1), Detail::Skeleton),
    ];
    assert!(baked_clips[3].joints.is_empty() && baked_clips[3].has_mesh());
    let config = ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::default() };
    proptest!(config, |(baked in 0..4_usize, size in [0..50_u16, 0..20], turn in [-400.0..400_f32, -99.0..99.0],
                        zoom in -3.0..5_f32, time in -1.0..5.0, selected in 0..30_usize, flags: [bool; 4])| {
        let mut camera = Camera::default();
        camera.orbit(turn[0], turn[1]);
        camera.zoom(zoom.exp());
        camera.follows = flags[0];
        let plot = Plot {
            colouring: (0..selected).fold(Colouring::Sides, |colouring, _| colouring.next()),
            selected: Some(selected),
            shows_mesh: flags[1],
            shows_trails: flags[2],
            ..Plot::new(&baked_clips[baked], time, camera, Palette { colours: Colours::None, is_ascii: flags[3] })
        };
        let area = Rect::new(2, 1, size[0], size[1]);
        let buffer = drawn(plot, area);
        plot.pick(area, Position::new(5, 5));
        prop_assert!(cells_where(&buffer, |cell| cell.symbol() != " ").iter().all(|&at| area.contains(at)));
        prop_assert!(buffer.content.iter().all(|cell| cell.fg == Color::Reset));
        prop_assert!(!flags[3] || buffer.content.iter().all(|cell| cell.symbol().is_ascii()));
        prop_assert!(!flags[3] || plot.legend().to_string().is_ascii());
    });
}
