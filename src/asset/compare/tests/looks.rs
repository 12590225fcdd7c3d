//! Each test spoils how a painted rig looks, and leaves its joints and vertices alone.

use glam::{DQuat, DVec3, Vec3, Vec4};
use rigline_scene::*;
use rigline_testing::{checked, painted};

use super::{DEFAULT_TOLERANCE, rotation, surface};
use crate::asset::compare::compare;

fn fault_between(a: RawScene, b: RawScene, warned: &Notes) -> Option<String> {
    let comparison = compare(&checked(a), &checked(b), warned);
    assert_eq!(comparison.fault(DEFAULT_TOLERANCE), None);
    comparison.fault_in_looks(DEFAULT_TOLERANCE)
}

fn fault_after(change: impl FnOnce(&mut RawScene)) -> Option<String> {
    let mut changed = painted();
    change(&mut changed);
    fault_between(painted(), changed, &Notes::default())
}

fn texture(scene: &mut RawScene, slot: TextureSlot) -> &mut Texture {
    scene.materials[0].textures.get_mut(&slot).unwrap()
}

fn drop_tracks(scene: &mut RawScene, wanted: Setting) {
    let is_wanted = |track: &Track| matches!(track.channel, Channel::Setting { setting, .. } if setting == wanted);
    scene.clips.iter_mut().for_each(|clip| clip.tracks.retain(|track| !is_wanted(track)));
}

#[test]
fn each_aspect_of_the_look_is_named_when_it_changes() {
    type Change = fn(&mut RawScene);
    let changes: [(&str, Change); 17] = [
        ("UVs", |scene| surface(scene).uv_sets[1].values.iter_mut().for_each(|uv| uv.y = 1.0 - uv.y)),
        ("normals", |scene| surface(scene).normals.as_mut().unwrap().values.fill(Vec3::NEG_Z)),
        ("normals", |scene| surface(scene).normals = None),
        ("vertex colours", |scene| surface(scene).colour_sets[0].values.fill(Vec4::splat(0.5))),
        ("tint", |scene| scene.materials[0].tint = Some(0)),
        ("base colour", |scene| scene.materials[0].base_colour.y *= 0.9),
        ("base colour", |scene| texture(scene, TextureSlot::BaseColour).image = 1),
        ("base colour", |scene| texture(scene, TextureSlot::BaseColour).uv_set = 0),
        ("tint", |scene| surface(scene).materials = FaceMaterials::Uniform(None)),
        ("normal map", |scene| texture(scene, TextureSlot::Normal).levels = Levels::INVERTED),
        ("opacity", |scene| scene.materials[0].alpha = AlphaMode::Blend),
        ("number of sides", |scene| scene.materials[0].double_sided = true),
        ("visibility", |scene| scene.nodes[4].is_hidden = true),
        ("visibility", |scene| drop_tracks(scene, Setting::Visibility)),
        ("field of view", |scene| drop_tracks(scene, Setting::FieldOfView)),
        ("light intensity", |scene| drop_tracks(scene, Setting::LightIntensity)),
        ("light", |scene| scene.nodes[6].light.as_mut().unwrap().axis = Axis::NegativeY),
    ];
    assert_eq!(fault_after(|_| {}), None);
    for (aspect, change) in changes {
        let fault = fault_after(change).unwrap_or_default();
        assert!(fault.contains(&format!("differs in its {aspect}")), "{aspect}: {fault}");
    }
}

#[test]
fn a_warning_excuses_its_own_aspect_and_no_other() {
    let mut warned = Notes::default();
    warned.add_change(Aspect::DoubleSided, "one side is lost", "");
    let mut changed = painted();
    changed.materials[0].double_sided = true;
    assert_eq!(fault_between(painted(), changed.clone(), &warned), None);
    changed.materials[0].emissive = DVec3::ONE;
    assert_eq!(fault_between(painted(), changed, &warned).unwrap(), "`skin` differs in its emission");
}

#[test]
fn other_ways_to_say_the_same_pass() {
    let fault = fault_after(|scene| {
        scene.aim_lights(Axis::NegativeY);
        scene.materials[0].tint = Some(0);
        let white = Attribute::per_vertex(vec![Vec4::ONE; surface(scene).positions.len()]);
        surface(scene).colour_sets.insert(0, white);
        scene.materials[0].textures.insert(TextureSlot::Metallic, Texture::default());
    });
    assert_eq!(fault, None);
}

#[test]
fn a_step_that_became_a_slope_is_caught_between_frames() {
    let mut stepped = painted();
    let curve = rotation(&mut stepped, 0);
    (curve.values[10], curve.interpolation) = (DQuat::from_rotation_z(1.5), Interpolation::Step);
    let mut sloped = stepped.clone();
    rotation(&mut sloped, 0).interpolation = Interpolation::Linear;
    let fault = fault_between(stepped, sloped, &Notes::default()).unwrap();
    assert!(fault.contains("of clip `wave`, on its way to the next frame"), "{fault}");
}
