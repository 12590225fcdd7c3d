//! FBX to a scene. ufbx parses the file and leaves it in its own unit and axes; the scene converts those last.

mod animated;
mod caches;
mod edges;
mod lights;
mod load;
mod materials;
mod meshes;
mod nodes;
mod properties;
mod shading;
mod shapes;
mod skins;
mod smoothing_groups;
mod split;
mod takes;
mod timeline;
mod transcode;
mod unread;

use std::borrow::Cow;

use glam::{DAffine3, DQuat, DVec3};
use rigline_scene::{
    Allowance, Axis, Error, Format, Imported, Notes, RawScene, Resolver, Result, Scene, Space, Transform,
};

use self::nodes::NodeIndex;
pub use self::properties::width;
use crate::{cameras, inherit};

/// Reads binary or text FBX. `resolver` finds the textures that are not embedded. Bytes that are given away are freed
/// once they are parsed.
pub fn read<'a>(bytes: impl Into<Cow<'a, [u8]>>, resolver: &dyn Resolver) -> Result<Imported> {
    let (bytes, mut notes) = (bytes.into(), Notes::default());
    let file = load::load(&bytes, &mut notes)?;
    let (groups, allowance) = (smoothing_groups::find(&bytes, &file), Allowance::new(bytes.len()));
    drop(bytes);
    let index = NodeIndex::new(&file);
    let mut scene = RawScene { properties: properties::read(&file.metadata.scene_props), ..RawScene::default() };
    scene.source.format = Some(Format::Fbx);
    scene.source.space = space(&file.settings, &mut notes)?;

    nodes::read(&index, &mut scene);
    materials::read(&file, resolver, &mut scene, &mut notes);
    meshes::read(&index, &groups, allowance, &mut scene, &mut notes)?;
    caches::read(&index, resolver, &mut scene, &mut notes);
    skins::read_lone_bind_pose(&file, &index, &mut scene);
    scene.clips = takes::read(&file, &index, &scene, &mut notes)?;
    unread::note(&file, &mut notes);

    inherit::flatten(&mut scene, &index.parents_first(&file), &mut notes);
    cameras::aim_along_z(&mut scene);
    drop(file);
    scene.convert_space(scene.source.space, Space::STANDARD);
    Ok(Imported { scene: Scene::new(scene, &mut notes)?, notes })
}

fn space(settings: &ufbx::SceneSettings, notes: &mut Notes) -> Result<Space> {
    // Exporters round the unit to 32 bits, and an inch should be 0.0254 again.
    let unit_metres: f64 = format!("{:.6e}", settings.unit_meters).parse().unwrap_or(f64::NAN);
    if !Space::UNITS.contains(&unit_metres) {
        return Err(Error::invalid(format!("its unit is {unit_metres:e} metres long, and may be 1e-9 to 1e9")));
    }
    let ufbx::CoordinateAxes { right, up, front } = settings.axes;
    Ok(match [right, up, front].map(axis) {
        [Some(right), Some(up), Some(front)] if right.vector().cross(up.vector()).dot(front.vector()) != 0.0 => {
            Space { unit_metres, right, up, front }
        }
        [None, None, None] => Space::y_up(unit_metres),
        [_, up, _] => {
            notes.add("the file's axes are incomplete, so it is read as right-handed with X to the right", "");
            if up == Some(Axis::Z) { Space::z_up(unit_metres) } else { Space::y_up(unit_metres) }
        }
    })
}

fn axis(axis: ufbx::CoordinateAxis) -> Option<Axis> {
    [Axis::X, Axis::NegativeX, Axis::Y, Axis::NegativeY, Axis::Z, Axis::NegativeZ].get(axis as usize).copied()
}

fn vector(v: ufbx::Vec3) -> DVec3 {
    DVec3::new(v.x, v.y, v.z)
}

fn transform(transform: ufbx::Transform) -> Transform {
    let ufbx::Transform { translation, rotation: q, scale } = transform;
    Transform { translation: vector(translation), rotation: DQuat::from_xyzw(q.x, q.y, q.z, q.w), scale: vector(scale) }
}

fn matrix(m: &ufbx::Matrix) -> DAffine3 {
    DAffine3::from_cols_array(&[m.m00, m.m10, m.m20, m.m01, m.m11, m.m21, m.m02, m.m12, m.m22, m.m03, m.m13, m.m23])
}
