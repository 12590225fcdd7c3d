//! The floor view, in which a path and reaches are placed for the next prompt.

use glam::{DVec3, Vec3Swizzles};
use ratatui::layout::{Position, Rect};
use rigline_anim::anatomy::{Role, Segment};
use rigline_base::error::{Error, Result};
use rigline_models::{FloorPath, Place, Reach, When};

use crate::{
    render::{BakedClip, Camera, Framing, Guides, Plot, View},
    review::{app::App, commands::ZOOM},
};

/// For a path and for a reach, in body sizes: a step of the cursor, and the least radius of the floor in sight.
const STEPS: [f64; 2] = [0.25, 0.05];
const RADII: [f32; 2] = [2.0, 0.8];
/// So many steps out reach the end of the camera's range.
const MOST_ZOOMS: usize = 13;
/// In body sizes a second. It gives a length to a clip that has both a path and a reach.
const WALKING_PACE: f64 = 0.7;

/// Places are in the world, in metres.
#[derive(Clone)]
pub struct Placing {
    pub rig: String,
    /// That of the take that was playing, if it had one.
    pub prompt: String,
    path: Vec<[f64; 2]>,
    reaches: Vec<Reach>,
    /// The hands, feet and head, and where each is in the pose that is shown.
    ends: Vec<(Role, DVec3)>,
    /// Which of those the next point is for. With none, it is for the path.
    end: Option<usize>,
    cursor: DVec3,
    /// When the next reach is, in tenths of a second.
    tenths: u32,
    camera: Camera,
    home: DVec3,
    /// Of the body.
    size: f64,
}

impl Placing {
    /// It starts from the path and the reaches of the take that is playing.
    pub fn new(app: &App) -> Result<Self> {
        let no_rig = || Error::new("there is no rig to direct", "select one, and wait until it shows");
        let (subject, baked) =
            app.subject().zip(app.baked().filter(|baked| !baked.joints.is_empty())).ok_or_else(no_rig)?;
        let options = subject.options().cloned().unwrap_or_default();
        let is_end = |role: Role| matches!(role, Role::Head | Role::Limb(_, Segment::Extremity));
        let joints = baked.joints.iter().enumerate().filter(|(_, joint)| is_end(joint.role) && !joint.is_control);
        let mut ends: Vec<_> = joints.map(|(index, joint)| (joint.role, baked.position(index, 0.0))).collect();
        // Hands come first, as they reach most often.
        ends.sort_by_key(|&(role, _)| (role == Role::Head, role));
        ends.dedup_by_key(|(role, _)| *role);
        let mut placing = Self {
            rig: subject.asset.path.clone(),
            prompt: options.prompt,
            path: options.path.map(|path| path.0).unwrap_or_default(),
            reaches: options.reach,
            ends,
            end: None,
            cursor: DVec3::ZERO,
            tenths: 0,
            camera: Camera::default(),
            home: baked.home(),
            size: baked.size(),
        };
        placing.camera.follows = false;
        placing.choose(None);
        placing.keep_cursor_in_sight(baked, app);
        Ok(placing)
    }

    pub fn press(&mut self, key: &str, app: &App) {
        let Some(baked) = app.baked() else { return };
        let [right, up] = self.plot(baked, app).axes();
        // The path comes after the last of the ends.
        let (tool, tools) = (self.end.unwrap_or(self.ends.len()), self.ends.len() + 1);
        let is_reach = self.end.is_some();
        match key {
            "left" | "h" => self.step(-right),
            "right" | "l" => self.step(right),
            "up" | "k" => self.step(up),
            "down" | "j" => self.step(-up),
            "shift-up" | "K" if is_reach => self.step(DVec3::Y),
            "shift-down" | "J" if is_reach => self.step(DVec3::NEG_Y),
            "space" => self.put(),
            "enter" if self.path.is_empty() && self.reaches.is_empty() => self.put(),
            "backspace" | "u" if is_reach => drop(self.reaches.pop()),
            "backspace" | "u" => _ = self.path.pop(),
            "tab" => self.choose(Some((tool + 1) % tools)),
            "backtab" => self.choose(Some((tool + tools - 1) % tools)),
            "," => self.tenths = self.tenths.saturating_sub(1),
            "." => self.tenths += 1,
            "v" if is_reach => {
                self.camera
                    .set_view(Some(self.camera.next_view()).filter(|it| *it != View::Angled).unwrap_or(View::Front));
            }
            "+" | "=" => self.camera.zoom(ZOOM),
            "-" | "_" => self.camera.zoom(ZOOM.recip()),
            _ => {}
        }
        self.keep_cursor_in_sight(baked, app);
    }

    /// Puts a point on a cell of the `pane`.
    pub fn click(&mut self, pane: Rect, cell: Position, app: &App) {
        if let Some(baked) = app.baked() {
            self.cursor = self.plot(baked, app).place_at(pane, cell, app.graphics, self.cursor);
            self.put();
        }
    }

    pub fn guides(&self) -> Guides {
        let goals = self.reaches.iter().map(|reach| reach.place.0).collect();
        Guides { path: self.path.clone(), goals, cursor: Some(self.cursor) }
    }

    pub fn plot<'a>(&self, baked: &'a BakedClip, app: &App) -> Plot<'a> {
        let framing = Framing::around([baked]).widened(RADII[usize::from(self.end.is_some())]);
        Plot { framing, shows_mesh: app.viewport.shows_mesh, ..Plot::new(baked, 0.0, self.camera, app.palette) }
    }

    /// What Space would add, as the option would spell it.
    pub fn next(&self) -> String {
        match self.reach() {
            Some(reach) => format!("reach {reach}"),
            None => format!("path point {}", FloorPath(vec![self.rounded().xz().to_array()])),
        }
    }

    pub fn is_reach(&self) -> bool {
        self.end.is_some()
    }

    /// The options that ask for what has been placed, each with its value.
    pub fn values(&self) -> Vec<(&'static str, String)> {
        let seconds = |reach: &Reach| if let When::Seconds(seconds) = reach.when { seconds } else { 0.0 };
        let last = self.reaches.iter().map(seconds).reduce(f64::max).filter(|_| !self.path.is_empty());
        let length = last.map(|last| last.max(f64::from(self.walking_tenths()) / 10.0).to_string());
        let reaches = self.reaches.iter().map(Reach::to_string).collect::<Vec<_>>().join(";");
        let path = FloorPath(self.path.clone()).to_string();
        let all = [("path", path), ("reach", reaches), ("seconds", length.unwrap_or_default())];
        all.into_iter().filter(|(_, value)| !value.is_empty()).collect()
    }

    /// The cursor starts at the end of the path, or where that hand or foot would be there.
    fn choose(&mut self, end: Option<usize>) {
        self.end = end.filter(|&end| end < self.ends.len());
        let start = self.end.map_or(self.home, |end| self.ends[end].1);
        let travel = self.path.last().map(|&[x, z]| (DVec3::new(x, 0.0, z) - self.home).with_y(0.0));
        (self.cursor, self.tenths) = (start + travel.unwrap_or_default(), self.walking_tenths());
        self.camera.set_view(View::Top);
    }

    fn keep_cursor_in_sight(&mut self, baked: &BakedClip, app: &App) {
        let Some(&pane) = app.mouse.areas.panes.first().filter(|pane| !pane.is_empty()) else { return };
        for _ in 0..MOST_ZOOMS {
            if !self.plot(baked, app).shows(pane, app.graphics, self.cursor) {
                self.camera.zoom(ZOOM.recip());
            }
        }
    }

    fn step(&mut self, way: DVec3) {
        self.cursor += way * STEPS[usize::from(self.end.is_some())] * self.size;
    }

    /// A reach replaces one of the same joint at the same time.
    fn put(&mut self) {
        let point = self.rounded().xz().to_array();
        match self.reach() {
            Some(reach) => {
                self.reaches.retain(|other| (&other.role, other.when) != (&reach.role, reach.when));
                self.reaches.push(reach);
            }
            None if self.path.last() != Some(&point) => self.path.push(point),
            None => {}
        }
    }

    fn reach(&self) -> Option<Reach> {
        let (place, when) = (Place(self.rounded().to_array()), When::Seconds(f64::from(self.tenths) / 10.0));
        self.end.map(|end| Reach { role: self.ends[end].0.to_string(), place, when })
    }

    /// The cursor, with no more decimals than tell a hundredth of the body apart.
    fn rounded(&self) -> DVec3 {
        let scale = 10_f64.powf((2.0 - self.size.log10()).ceil().clamp(0.0, 9.0));
        // Adding zero takes the sign off a negative one.
        (self.cursor * scale).round() / scale + 0.0
    }

    /// How long the path takes at a walk, and at least a second.
    fn walking_tenths(&self) -> u32 {
        let points: Vec<_> = [self.home.xz()].into_iter().chain(self.path.iter().map(|&point| point.into())).collect();
        let length: f64 = points.windows(2).map(|leg| leg[0].distance(leg[1])).sum();
        ((length / self.size / WALKING_PACE * 10.0).ceil() as u32).clamp(10, 6000)
    }
}
