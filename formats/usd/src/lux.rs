//! How bright a UsdLux light is. Its `intensity` is that of its surface, so its size counts too.

use std::f64::consts::PI;

pub const DISTANT: &str = "DistantLight";
pub const SPHERE: &str = "SphereLight";
/// The types that become a scene's lights.
pub const TYPES: [&str; 5] = [DISTANT, SPHERE, "DiskLight", "RectLight", "CylinderLight"];

/// The lux of a distant light, or the candela of another, for an intensity of 1 and an exposure of 0.
/// `input` finds one of the light's numbers by its name.
pub fn gain(type_name: &str, unit_metres: f64, input: impl Fn(&str) -> Option<f64>) -> f64 {
    let radius = input("radius").unwrap_or(0.5);
    let side = |name| input(name).unwrap_or(1.0);
    // How large it looks from the front, and that as a share of its whole surface.
    let (front, share) = match type_name {
        DISTANT => (PI * (input("angle").unwrap_or(0.53).min(180.0).to_radians() / 2.0).sin().powi(2), 1.0),
        SPHERE => (PI * radius * radius, 0.25),
        "DiskLight" => (PI * radius * radius, 1.0),
        "RectLight" => (side("width") * side("height"), 1.0),
        _ => (2.0 * radius * side("length"), 1.0 / PI),
    };
    let is_normalised = input("normalize").is_some_and(|flag| flag != 0.0) || front <= 0.0;
    let square_metres = if type_name == DISTANT { 1.0 } else { unit_metres * unit_metres };
    square_metres * if is_normalised { share } else { front }
}
