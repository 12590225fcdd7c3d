//! A baked clip in a terminal's cells.

mod canvas;
mod curves;
mod floor;
mod silhouette;

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use ratatui::{
    buffer::Buffer,
    layout::{Position, Rect},
    style::Color,
    text::Line,
    widgets::Widget,
};
use rigline_anim::{
    anatomy::{Role, Segment, Side},
    check::Finding,
};

use self::canvas::{CELL, Canvas, Layer, Pen, Stroke, size_in_dots};
pub use self::curves::Curves;
use super::{
    BakedClip, Camera, Colouring, Framing, Guides, Palette,
    camera::Lens,
    colouring::Tints,
    figure::{Ball, Figure},
    guides::Marker,
};

const TRAIL_SECONDS: f64 = 0.6;
const TRAIL_DOTS: usize = 36;
/// The seconds from now to each onion skin, the faintest first.
const ONION_SKINS: [f64; 4] = [-0.2, 0.2, -0.1, 0.1];
/// The least and the most radius of a close-up, in body sizes.
const CLOSE_UP: [f32; 2] = [0.12, 0.3];
/// A limb this far behind the root, in body sizes, is on the far side.
const BEHIND: f32 = 0.015;
/// Dots to a body's size, from which the near side is drawn thick.
const ROOMY: f32 = 56.0;
/// How near a click must be to a joint, in dots.
const PICK_REACH: f32 = 10.0;

/// A widget. Make one for each frame: `Plot { selected, ..Plot::new(baked, time, camera, palette) }`.
#[derive(Clone, Copy)]
pub struct Plot<'a> {
    pub baked: &'a BakedClip,
    /// In seconds.
    pub time: f64,
    pub camera: Camera,
    pub palette: Palette,
    /// The baked clip's own, unless panes share one.
    pub framing: Framing,
    pub colouring: Colouring,
    /// An index into the baked clip's joints.
    pub selected: Option<usize>,
    /// In place of the skeleton: as a picture where the terminal shows them, and else as a silhouette.
    pub shows_mesh: bool,
    /// Of the selected joint, or else of the hands and feet.
    pub shows_trails: bool,
    pub shows_onion_skins: bool,
    /// Over the mesh in a picture, as it is anyway while a joint is selected.
    pub shows_skeleton: bool,
    /// Worst first. A picture marks those of this frame.
    pub findings: &'a [&'a Finding],
    pub guides: Option<&'a Guides>,
    /// Whether another frame follows at once, so that a picture need not be smooth.
    pub is_moving: bool,
}

impl<'a> Plot<'a> {
    pub fn new(baked: &'a BakedClip, time: f64, camera: Camera, palette: Palette) -> Self {
        let (framing, colouring) = (Framing::around([baked]), Colouring::default());
        Self {
            baked,
            time,
            camera,
            palette,
            framing,
            colouring,
            selected: None,
            shows_mesh: false,
            shows_trails: false,
            shows_onion_skins: false,
            shows_skeleton: false,
            findings: &[],
            guides: None,
            is_moving: false,
        }
    }

    /// The joint of the body that is drawn on or near a cell, if the plot fills `area`.
    pub fn pick(&self, area: Rect, cell: Position) -> Option<usize> {
        let ((lens, click), moment) = (self.aim_in_cells(area, cell), self.baked.moment(self.time));
        let body = (0..self.baked.joints.len()).filter(|&joint| !self.baked.joints[joint].is_control);
        let seen = body.map(|joint| (joint, lens.project(self.baked.place(joint, moment))));
        // Of two joints in one place, the nearer wins.
        let gaps = seen.map(|(joint, at)| (joint, at.truncate().distance(click) - at.z));
        let near = gaps.filter(|&(_, gap)| gap < PICK_REACH && area.contains(cell));
        near.min_by(|a, b| a.1.total_cmp(&b.1)).map(|(joint, _)| joint)
    }

    /// One line that says what the colours mean.
    pub fn legend(&self) -> Line<'static> {
        self.tints().legend(self.colouring)
    }

    fn tints(&self) -> Tints<'a> {
        Tints::of(self.baked, self.colouring, self.selected, self.palette)
    }

    /// The lens that it is drawn with in cells, and the dot in the middle of one of them.
    pub(super) fn aim_in_cells(&self, area: Rect, cell: Position) -> (Lens, Vec2) {
        (self.lens(area), share_of(area, cell) * size_in_dots(area))
    }

    fn lens(&self, area: Rect) -> Lens {
        // The last row is kept for the marks under the feet.
        self.lens_for((size_in_dots(area) - Vec2::Y * CELL.y).max(CELL))
    }

    pub(super) fn lens_for(&self, size: Vec2) -> Lens {
        let (baked, moment) = (self.baked, self.baked.moment(self.time));
        let lens = self.camera.lens(baked, moment, self.framing, size);
        let Some(joint) = self.selected_joint().filter(|_| self.camera.is_close) else { return lens };
        let place = baked.place(joint, moment);
        let ends = baked.bones.iter().filter(|bone| bone.from == joint).map(|bone| baked.place(bone.to, moment));
        let longest = ends.map(|end| end.distance(place)).fold(0.0, f32::max);
        self.camera.close_up(lens, place, (1.5 * longest).clamp(CLOSE_UP[0], CLOSE_UP[1]), size)
    }

    pub(super) fn selected_joint(&self) -> Option<usize> {
        self.selected.filter(|&joint| joint < self.baked.joints.len())
    }

    /// Each as its seconds from now, and how far the floor has carried that pose since.
    pub(super) fn onion_skins(&self) -> impl Iterator<Item = (f64, Vec3)> {
        let is_shown =
            |ahead: &f64| self.shows_onion_skins && (0.0..=self.baked.duration).contains(&(self.time + ahead));
        ONION_SKINS.into_iter().filter(is_shown).map(|ahead| (ahead, Vec3::from(self.baked.stage.belt) * -ahead as f32))
    }

    /// The points of each.
    pub(super) fn planted_soles(&self) -> impl Iterator<Item = &[usize]> {
        let sample = self.baked.moment(self.time).nearest();
        self.baked.feet.iter().filter(move |foot| foot.is_planted(sample)).map(|foot| &foot.sole[..])
    }

    fn draw_skeleton(&self, canvas: &mut Canvas, lens: &Lens, figure: &Figure, tints: &Tints) {
        let root = figure.points.first().map_or(0.0, |&root| lens.project(root).z);
        // A whole side is near or far, so that a limb does not flicker as it swings.
        let nearness = |side: Side| {
            let of_side = self.baked.joints.iter().zip(&figure.points).filter(|(j, _)| j.side == side && !j.is_control);
            let depths: Vec<f32> = of_side.map(|(_, &place)| lens.project(place).z - root).collect();
            depths.iter().sum::<f32>() / depths.len().max(1) as f32
        };
        let lead = (nearness(Side::Left) - nearness(Side::Right)) / 2.0;
        let pen = |joint: usize, is_fine: bool| {
            let is_far = [lead, 0.0, -lead][self.baked.joints[joint].side as usize] < -BEHIND;
            let stroke = match () {
                () if tints.is_dotted(joint) => Stroke::Dotted,
                () if is_far || is_fine || lens.scale < ROOMY => Stroke::Thin,
                () => Stroke::Thick,
            };
            let style = if is_far { tints.style(joint).dim() } else { tints.style(joint) };
            Pen { layer: Layer::Body, style, stroke }
        };
        for stick in &figure.sticks {
            let [from, to] = stick.ends.map(|end| lens.project(end));
            canvas.line(from, to, pen(stick.joint, stick.is_fine));
            let [from, to] = stick.ends.map(|end| lens.project(end.with_y(0.0)));
            if !stick.is_fine && !lens.is_level() {
                canvas.line(from, to, floor::shadow_pen(self.palette));
            }
        }
        if let Some(ball) = &figure.head {
            draw_ball(canvas, lens, ball, Pen::thin(Layer::Body, tints.style(ball.joint)));
        }
    }

    fn draw_onion_skins(&self, canvas: &mut Canvas, lens: &Lens) {
        for (ahead, drift) in self.onion_skins() {
            let style = self.palette.ink(if ahead > 0.0 { Color::Green } else { Color::Magenta }).dim();
            for stick in Figure::of(self.baked, self.baked.moment(self.time + ahead), 0.0).sticks {
                let [from, to] = stick.ends.map(|end| lens.project(end + drift));
                canvas.line(from, to, Pen { layer: Layer::Trail, style, stroke: Stroke::Dotted });
            }
        }
    }

    /// Each dot, as a joint and a place where it has been.
    pub(super) fn trails(&self) -> Vec<(usize, Vec3)> {
        let (joints, mut dots) = (&self.baked.joints, Vec::new());
        let mut traced: Vec<usize> = self.selected_joint().into_iter().collect();
        if traced.is_empty() {
            traced.extend((0..joints.len()).filter(|&j| matches!(joints[j].role, Role::Limb(_, Segment::Extremity))));
        }
        if traced.is_empty() {
            traced.extend(joints.iter().rposition(|joint| !joint.is_control));
        }
        let ages = (1..=TRAIL_DOTS).map(|dot| TRAIL_SECONDS * dot as f64 / TRAIL_DOTS as f64);
        for age in ages.filter(|age| self.shows_trails && *age <= self.time) {
            let (moment, drift) = (self.baked.moment(self.time - age), Vec3::from(self.baked.stage.belt) * age as f32);
            dots.extend(traced.iter().map(|&joint| (joint, self.baked.place(joint, moment) + drift)));
        }
        dots
    }

    fn draw_guides(&self, canvas: &mut Canvas, lens: &Lens) {
        let Some(guides) = self.guides else { return };
        let style = self.palette.ink(Color::Magenta).bold();
        for [from, to] in guides.lines(self.baked) {
            canvas.line(lens.project(from), lens.project(to), Pen::thin(Layer::Trail, style));
        }
        for (place, marker) in guides.markers(self.baked) {
            let (glyph, style) = match marker {
                Marker::Waypoint => ('o', style),
                Marker::Goal => ('*', style),
                Marker::Cursor => ('+', style.reversed()),
            };
            canvas.glyph(lens.project(place).with_z(f32::MAX), Pen::thin(Layer::Label, style), glyph);
        }
    }

    fn draw_marks(&self, canvas: &mut Canvas, lens: &Lens, points: &[Vec3], tints: &Tints) {
        for foot in self.planted_soles() {
            let sole = || foot.iter().map(|&point| points[point]);
            let middle = lens.project(sole().sum::<Vec3>() / foot.len() as f32);
            let lowest = sole().map(|place| lens.project(place).y).fold(middle.y, f32::max);
            canvas.glyph(middle.with_y(lowest + CELL.y), Pen::thin(Layer::Contact, tints.planted()), '^');
        }
        for (joint, &place) in points.iter().enumerate().take(self.baked.joints.len()) {
            if let Some(digit) = tints.digit(joint) {
                canvas.glyph(lens.project(place), Pen::thin(Layer::Label, tints.style(joint)), digit);
            }
        }
        if let Some(joint) = self.selected_joint() {
            let pen = Pen::thin(Layer::Label, tints.style(joint).bold().reversed());
            canvas.glyph(lens.project(points[joint]).with_z(f32::MAX), pen, '@');
        }
    }
}

impl Widget for Plot<'_> {
    fn render(self, area: Rect, buffer: &mut Buffer) {
        if area.is_empty() {
            return;
        }
        let (baked, mut canvas) = (self.baked, Canvas::new(area, self.palette.is_ascii));
        let (lens, moment, tints) = (self.lens(area), baked.moment(self.time), self.tints());
        let figure = Figure::of(baked, moment, if canvas.is_ascii { lens.scale / 3.0 } else { lens.scale });
        floor::draw(&mut canvas, &lens, &baked.stage, self.time.clamp(0.0, baked.duration), self.palette);
        match baked.mesh.as_ref().filter(|_| self.shows_mesh || baked.bones.is_empty()) {
            Some(mesh) => silhouette::draw(&mut canvas, &lens, mesh, moment, &tints, self.palette),
            None => self.draw_skeleton(&mut canvas, &lens, &figure, &tints),
        }
        self.draw_onion_skins(&mut canvas, &lens);
        for (joint, place) in self.trails() {
            canvas.dot(lens.project(place), Pen::thin(Layer::Trail, tints.style(joint).dim()));
        }
        self.draw_marks(&mut canvas, &lens, &figure.points, &tints);
        self.draw_guides(&mut canvas, &lens);
        canvas.show(buffer);
    }
}

/// How far across and down an area the middle of a cell is, from 0 to 1.
pub(super) fn share_of(area: Rect, cell: Position) -> Vec2 {
    let from_corner = Vec2::new(cell.x.into(), cell.y.into()) - Vec2::new(area.x.into(), area.y.into());
    (from_corner + 0.5) / Vec2::new(area.width.into(), area.height.into())
}

fn draw_ball(canvas: &mut Canvas, lens: &Lens, ball: &Ball, pen: Pen) {
    const SIDES: usize = 12;
    let (centre, radius) = (lens.project(ball.centre), ball.radius * lens.scale);
    if canvas.is_ascii && radius < 1.5 * CELL.y {
        return canvas.glyph(centre + Vec3::Z * ball.radius, pen, 'O');
    }
    let rim = |corner: usize| centre + (Vec2::from_angle(TAU * corner as f32 / SIDES as f32) * radius).extend(0.0);
    (0..SIDES).for_each(|side| canvas.line(rim(side), rim(side + 1), pen));
}
