//! Where a baked clip is seen from.

use std::{
    f32::consts::{FRAC_PI_2, TAU},
    fmt,
};

use glam::{Mat3, Vec2, Vec3};

use super::baked::{BakedClip, Framing, Moment};

/// How far the eye is from what it looks at, in radii of that.
const EYE: f32 = 6.0;
/// Room around the framing, for skin, marks and the floor.
const MARGIN: f32 = 0.06;

/// It knows no baked clip, so any number of panes can share it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Camera {
    /// Whether it travels with the body, or stands back to see the whole path.
    pub follows: bool,
    /// Whether it frames the selected joint, where there is one.
    pub is_close: bool,
    /// `None` once it has been turned by hand.
    view: Option<View>,
    yaw: f32,
    pitch: f32,
    zoom: f32,
    /// In panes, at a zoom of 1.
    pan: Vec2,
}

/// Front, side and top are orthographic, and go by the way that the body faces.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum View {
    #[default]
    Angled,
    Front,
    Side,
    Top,
}

/// A camera on one baked clip at one moment, for a pane of some size in square dots.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lens {
    /// From stage space to X right, Y up and Z towards the eye.
    pub turn: Mat3,
    pub target: Vec3,
    /// One over the eye's distance, so 0 is orthographic.
    pub closeness: f32,
    /// Dots to a unit, at the target.
    pub scale: f32,
    /// The dot that the target is on.
    pub centre: Vec2,
    /// The framing's radius.
    pub radius: f32,
}

impl Default for Camera {
    fn default() -> Self {
        Self::at(View::default())
    }
}

impl Camera {
    pub fn at(view: View) -> Self {
        let (yaw, pitch): (f32, f32) = match view {
            View::Angled => (52.0, 14.0),
            View::Front => (0.0, 0.0),
            View::Side => (90.0, 0.0),
            View::Top => (90.0, 90.0),
        };
        let (yaw, pitch) = (yaw.to_radians(), pitch.to_radians());
        Self { follows: true, is_close: false, view: Some(view), yaw, pitch, zoom: 1.0, pan: Vec2::ZERO }
    }

    /// Also undoes any zoom and pan.
    pub fn set_view(&mut self, view: View) {
        *self = Self { follows: self.follows, is_close: self.is_close, ..Self::at(view) };
    }

    /// The one after this, round and round.
    pub fn next_view(&self) -> View {
        self.view.map_or(View::Angled, |view| [View::Front, View::Side, View::Top, View::Angled][view as usize])
    }

    /// Turns the scene as a drag would, in degrees: its near side goes right and down.
    pub fn orbit(&mut self, right: f32, down: f32) {
        self.yaw = (self.yaw + right.to_radians()).rem_euclid(TAU);
        self.pitch = (self.pitch + down.to_radians()).clamp(-FRAC_PI_2, FRAC_PI_2);
        self.view = None;
    }

    /// Above 1 is closer.
    pub fn zoom(&mut self, factor: f32) {
        self.zoom = (self.zoom * factor).clamp(0.1, 50.0);
    }

    /// Moves the scene as a drag would, by shares of the pane's width and height.
    pub fn pan(&mut self, right: f32, down: f32) {
        self.pan += Vec2::new(right, down) / self.zoom;
    }

    /// The camera for `baked` that looks along the same direction of the world as this one does at `first`. Panes
    /// that went each by its own rig's facing would hide that one of them is turned.
    pub fn matching(self, first: &BakedClip, baked: &BakedClip) -> Self {
        Self { yaw: self.yaw + baked.stage.heading() - first.stage.heading(), ..self }
    }

    pub(super) fn lens(&self, baked: &BakedClip, moment: Moment, framing: Framing, size: Vec2) -> Lens {
        let radius = framing.radii[usize::from(self.follows)] + MARGIN;
        let height = framing.top - framing.bottom + 2.0 * MARGIN;
        let (sin, cos) = self.pitch.abs().sin_cos();
        // A body seldom fills its cylinder to the rim, so the two parts do not add up.
        let seen = Vec2::new(2.0 * radius, (height * cos).hypot(2.0 * radius * sin));
        let is_flat = !matches!(self.view, None | Some(View::Angled));
        Lens {
            turn: Mat3::from_rotation_x(self.pitch) * Mat3::from_rotation_y(self.yaw),
            target: baked.stage.focus(moment, self.follows).with_y(framing.bottom.midpoint(framing.top)),
            closeness: if is_flat { 0.0 } else { (EYE * radius.hypot(height / 2.0)).recip() },
            scale: (size / seen).min_element() * self.zoom * if is_flat { 1.0 } else { 0.94 },
            centre: size * (0.5 + self.pan * self.zoom),
            radius,
        }
    }

    /// The same lens on a ball around `place`.
    pub(super) fn close_up(&self, lens: Lens, place: Vec3, radius: f32, size: Vec2) -> Lens {
        Lens { target: place, scale: size.min_element() / (2.0 * radius) * self.zoom, ..lens }
    }
}

impl fmt::Display for Camera {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.view.map_or("free", |view| ["angled", "front", "side", "top"][view as usize]))
    }
}

impl Lens {
    /// X and Y in dots from the top left, and Z growing towards the eye. Not finite for a place behind the eye.
    pub fn project(&self, place: Vec3) -> Vec3 {
        let seen = self.turn * (place - self.target);
        let distance = 1.0 - seen.z * self.closeness;
        let seen = if distance > 0.05 { seen / distance } else { Vec3::NAN };
        (self.centre + Vec2::new(seen.x, -seen.y) * self.scale).extend(seen.z)
    }

    /// Whether the floor is seen edge on.
    pub fn is_level(&self) -> bool {
        self.closeness == 0.0 && self.turn.y_axis.z.abs() < 1e-3
    }
}
