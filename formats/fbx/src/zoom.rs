//! The properties that zoom a camera. Which of them counts depends on its `ApertureMode`.

pub const ORTHOGRAPHIC: &str = "OrthoZoom";
pub const FOCAL_LENGTH: &str = "FocalLength";
pub const PERSPECTIVE: [&str; 4] = [FOCAL_LENGTH, "FieldOfView", "FieldOfViewY", "FieldOfViewX"];

/// The properties that give the view its height and width. A camera without a mode has the vertical one.
pub fn deciding(aperture_mode: Option<f64>) -> &'static [&'static str] {
    match aperture_mode.map(|mode| mode as i64) {
        Some(0) => &PERSPECTIVE[2..],
        Some(3) => &PERSPECTIVE[..1],
        _ => &PERSPECTIVE[1..2],
    }
}

/// How many times wider the view is when `property` has `value` than when it has `rest`.
pub fn widening(property: &str, rest: f64, value: f64) -> f64 {
    match property {
        ORTHOGRAPHIC => value / rest,
        FOCAL_LENGTH => rest / value,
        _ => (value.to_radians() / 2.0).tan() / (rest.to_radians() / 2.0).tan(),
    }
}

/// The inverse of [`widening`].
pub fn value(property: &str, rest: f64, widening: f64) -> f64 {
    match property {
        ORTHOGRAPHIC => rest * widening,
        FOCAL_LENGTH => rest / widening,
        _ => widen(rest.to_radians(), widening).to_degrees(),
    }
}

/// A field of view, in radians, that sees so many times as much.
pub fn widen(angle: f64, widening: f64) -> f64 {
    2.0 * ((angle / 2.0).tan() * widening).atan()
}
