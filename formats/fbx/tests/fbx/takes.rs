use rigline_scene::{Channel, Interpolation, Scene};

use crate::{assert_near, read, rewritten, text::*, world};

fn slide(scene: &Scene, time: f64) -> f64 {
    world(scene, "shoulder", Some((0, time))).translation.x
}

fn slider(keys: &[(f64, f64)], flags: u32, extra: &str) -> Fbx {
    arm(Fbx::new()).take("Take", 0.0, 2.0).curve("Take base", SLIDE, keys, flags, extra)
}

#[test]
fn sparse_linear_keys_stay_as_they_are() {
    let scene = slider(&[(0.0, 0.0), (0.3, 3.0), (2.0, 1.0)], LINEAR, "").scene();
    assert_eq!(scene.clips[0].tracks[0].channel.times()[..], [0.0, 0.3, 2.0]);
}

#[test]
fn a_take_plays_its_stated_range_and_says_what_that_cuts() {
    let imported = read(slider(&[(-1.0, 0.0), (3.0, 4.0)], LINEAR, "").text());
    assert_eq!([0.0, 2.0, 3.0].map(|time| slide(&imported.scene, time)), [1.0, 3.0, 3.0]);
    assert!(imported.notes.mention("outside"));
}

#[test]
fn tangents_are_followed_at_every_frame() {
    let scene = slider(&[(0.0, 0.0), (2.0, 32.0)], EASED, "").scene();
    assert!((slide(&scene, 0.5) - 5.0).abs() < 1e-4);
}

#[test]
fn steps_stay_steps() {
    let scene = slider(&[(0.0, 1.0), (1.0, 2.0)], STEP, "").scene();
    for scene in [rewritten(&scene), scene] {
        let Channel::Translation(curve) = &scene.clips[0].tracks[0].channel else { panic!("a translation") };
        assert_eq!(curve.interpolation, Interpolation::Step);
        assert_eq!([0.999, 1.0].map(|time| slide(&scene, time)), [1.0, 2.0]);
    }
}

#[test]
fn a_step_beside_a_smooth_curve_still_jumps() {
    let file = slider(&[(0.0, 1.0), (1.0, 2.0)], STEP, "");
    let scene = file.keys("Take base", ["shoulder", "Lcl Translation", "Y"], &[(0.0, 0.0), (2.0, 2.0)]).scene();
    assert_near(world(&scene, "shoulder", Some((0, 0.99))).translation, [1.0, 0.99, 0.0]);
    assert_near(world(&scene, "shoulder", Some((0, 1.0))).translation, [2.0, 1.0, 0.0]);
}

#[test]
fn a_curve_repeats_beyond_its_keys() {
    let repeat = "Post-Extrapolation: {\nType: R\nRepetition: -1\n}\n";
    let scene = slider(&[(0.0, 0.0), (0.5, 4.0)], LINEAR, repeat).scene();
    assert!((slide(&scene, 1.25) - 2.0).abs() < 1e-9);
}

#[test]
fn layers_are_blended() {
    let file =
        slider(&[(0.0, 0.0), (2.0, 2.0)], LINEAR, "").layer("Take", "extra", &[p("Weight", 50), p("BlendMode", 0)]);
    let scene = file.keys("extra", SLIDE, &[(0.0, 0.0), (2.0, 8.0)]).scene();
    assert!((slide(&scene, 1.0) - 3.0).abs() < 1e-9);
}

#[test]
fn whole_turns_between_two_keys_are_kept() {
    let scene = arm(Fbx::new()).take("Spin", 0.0, 2.0).keys("Spin base", SWING, &[(0.0, 0.0), (2.0, 720.0)]).scene();
    assert_near(world(&scene, "hand", Some((0, 1.25))).translation, [0.0, 3.0, 0.0]);
}

#[test]
fn what_does_not_move_is_not_keyed() {
    let file = arm(Fbx::new()).take("Still", 0.0, 1.0).keys("Still base", SWING, &[(0.0, 0.0), (1.0, 1e-6)]);
    let scene = file.take("Unkeyed", 0.0, 1.0).scene();
    for scene in [rewritten(&scene), scene] {
        assert_eq!(scene.clips.len(), 1);
        assert_eq!((scene.clips[0].duration, scene.clips[0].tracks.len()), (1.0, 0));
    }
}

#[test]
fn user_properties_keep_their_values_and_curves() {
    let user = |name, kind, value| format!("P: \"{name}\", \"{kind}\", \"\", \"A+U\",{value}\n");
    let properties =
        [user("grip", "Number", "0.5,0,9"), user("armed", "Bool", "1"), user("tag", "KString", "\"left\"")];
    let file = Fbx::new().group("prop", "", &properties).take("Take", 0.0, 1.0);
    let scene = file.keys("Take base", ["prop", "grip", "X"], &[(0.0, 0.0), (1.0, 4.0)]).scene();
    for scene in [rewritten(&scene), scene] {
        let expected = serde_json::json!({"grip": 0.5, "armed": true, "tag": "left"});
        assert_eq!(Some(&scene.nodes[0].properties), expected.as_object());
        let Channel::Property { name, component, curve } = &scene.clips[0].tracks[0].channel else {
            panic!("a property")
        };
        assert_eq!((name.as_str(), *component, curve.sample(0.25)), ("grip", None, 1.0));
    }
}

#[test]
fn what_is_not_read_is_noted() {
    let file = (arm(Fbx::new()).group("lamp", "", &[]).attribute("lamp", "Light", &[p("OuterAngle", 1)]))
        .object(["Constraint", "Aim"], "aim", &[], "")
        .take("Take", 0.0, 1.0);
    let cone = ["lamp attribute", "OuterAngle", "X"];
    let widening = |end| read(file.clone().keys("Take base", cone, &[(0.0, 1.0), (1.0, end)]).text()).notes;
    assert!(["constraints", "animation of"].iter().all(|word| widening(9.0).mention(word)));
    assert!(!widening(1.0).mention("animation of"));
}
