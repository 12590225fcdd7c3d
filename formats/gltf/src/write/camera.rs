//! Cameras.

use rigline_scene::{Aspect, Camera, Notes, Projection, Setting};

use super::{Put, element};
use crate::json::Object;

/// Stands in for a length or angle that glTF requires to be positive.
const SMALL: f64 = 1e-3;
/// An orthographic camera cannot see to infinity.
const FAR: f64 = 1e5;

pub fn write(camera: &Camera, notes: &mut Notes) -> Object {
    let mut object = element(camera.remainder.get(), &camera.name, &camera.properties);
    let is_flat = matches!(camera.projection, Projection::Orthographic { .. });
    let mut legal = |value: f64, is_legal: bool, instead: f64| {
        if !is_legal {
            let zoom = Aspect::Setting(if is_flat { Setting::ViewHalfHeight } else { Setting::FieldOfView });
            notes.add_change(zoom, "a camera setting outside the range that glTF allows is changed", &camera.name);
        }
        if is_legal { value } else { instead }
    };
    let kind = if is_flat { "orthographic" } else { "perspective" };
    object.put("type", kind);
    object.part(kind, |lens| {
        let near = legal(camera.near, camera.near > 0.0 || (is_flat && camera.near == 0.0), SMALL);
        let far = camera.far.or(is_flat.then_some(near));
        lens.put("znear", near);
        lens.put_some("zfar", far.map(|far| legal(far, far > near, near * 2.0 + FAR)));
        match camera.projection {
            Projection::Perspective { vertical_fov: fov, aspect } => {
                lens.put("yfov", legal(fov, fov > 0.0, SMALL));
                lens.put_some("aspectRatio", aspect.map(|aspect| legal(aspect, aspect > 0.0, 1.0)));
            }
            Projection::Orthographic { half_width, half_height } => {
                lens.put("xmag", legal(half_width, half_width != 0.0, SMALL));
                lens.put("ymag", legal(half_height, half_height != 0.0, SMALL));
            }
        }
    });
    object
}
