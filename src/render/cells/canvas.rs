//! A grid of cells, each of two by four dots, which makes the dots about square.

use glam::{Vec2, Vec3};
use ratatui::{buffer::Buffer, layout::Rect, style::Style};

pub const CELL: Vec2 = Vec2::new(2.0, 4.0);
/// The bit of each dot in a braille pattern, by row and column.
const BITS: [[u8; 2]; 4] = [[0x01, 0x08], [0x02, 0x10], [0x04, 0x20], [0x40, 0x80]];

/// A cell has one colour, so it shows only its highest layer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Layer {
    #[default]
    Blank,
    Floor,
    Shadow,
    Trail,
    Contact,
    Body,
    Label,
}

#[derive(Clone, Copy)]
pub struct Pen {
    pub layer: Layer,
    pub style: Style,
    pub stroke: Stroke,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stroke {
    Dotted,
    Thin,
    Thick,
}

#[derive(Clone, Copy, Default)]
struct Cell {
    layer: Layer,
    /// Of the nearest thing in it, which gives it its style and its glyph.
    nearness: f32,
    style: Style,
    /// Shown in place of the dots.
    glyph: Option<char>,
    dots: u8,
}

/// Places are in dots, with Z growing towards the eye.
pub struct Canvas {
    cells: Vec<Cell>,
    area: Rect,
    pub is_ascii: bool,
}

impl Pen {
    pub fn thin(layer: Layer, style: Style) -> Self {
        Self { layer, style, stroke: Stroke::Thin }
    }
}

impl Canvas {
    pub fn new(area: Rect, is_ascii: bool) -> Self {
        Self { cells: vec![Cell::default(); area.area() as usize], area, is_ascii }
    }

    pub fn size(&self) -> Vec2 {
        size_in_dots(self.area)
    }

    pub fn dot(&mut self, at: Vec3, pen: Pen) {
        let glyph = self.is_ascii.then(|| if at.y % CELL.y < 1.5 { '\'' } else { '.' });
        self.put(at, pen, glyph);
    }

    pub fn glyph(&mut self, at: Vec3, pen: Pen, glyph: char) {
        self.put(at, pen, Some(glyph));
    }

    pub fn line(&mut self, from: Vec3, to: Vec3, pen: Pen) {
        let Some([from, to]) = clipped(from, to, self.size()) else { return };
        let (way, unit) = (to - from, if self.is_ascii { CELL } else { Vec2::ONE });
        // One mark for each row or column whose middle the line passes.
        let axis = usize::from((way.y / unit.y).abs() > (way.x / unit.x).abs());
        let [first, last] = [f32::min, f32::max].map(|pick| pick(from[axis], to[axis]) / unit[axis]);
        let inset = if self.is_ascii { 0.3 } else { 0.0 };
        for step in (first + inset) as usize..=(last - inset) as usize {
            let share = ((step as f32 + 0.5) * unit[axis] - from[axis]) / way[axis];
            let at = from + way * if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 };
            match pen.stroke {
                Stroke::Dotted if self.is_ascii => self.glyph(at, pen, ':'),
                _ if self.is_ascii => self.glyph(at, pen, slanted(way, at)),
                Stroke::Dotted if step % 2 == 1 => {}
                Stroke::Dotted | Stroke::Thin => self.dot(at, pen),
                Stroke::Thick => {
                    let half = [Vec3::Y, Vec3::X][axis] * 0.5;
                    self.dot(at - half, pen);
                    self.dot(at + half, pen);
                }
            }
        }
    }

    /// Leaves blank cells as they are.
    pub fn show(&self, buffer: &mut Buffer) {
        for (position, cell) in self.area.positions().zip(&self.cells).filter(|(_, cell)| cell.layer != Layer::Blank) {
            let glyph = cell.glyph.or(char::from_u32(0x2800 + u32::from(cell.dots))).unwrap_or(' ');
            if let Some(shown) = buffer.cell_mut(position) {
                shown.set_char(glyph).set_style(cell.style);
            }
        }
    }

    fn put(&mut self, at: Vec3, pen: Pen, glyph: Option<char>) {
        if !(at.truncate().cmpge(Vec2::ZERO) & at.truncate().cmplt(self.size())).all() {
            return;
        }
        let (x, y) = (at.x as usize, at.y as usize);
        let cell = &mut self.cells[y / 4 * usize::from(self.area.width) + x / 2];
        if pen.layer < cell.layer {
            return;
        }
        if pen.layer > cell.layer || at.z >= cell.nearness {
            let dots = if pen.layer == cell.layer { cell.dots } else { 0 };
            *cell = Cell { layer: pen.layer, nearness: at.z, style: pen.style, glyph, dots };
        }
        cell.dots |= BITS[y % 4][x % 2];
    }
}

pub fn size_in_dots(area: Rect) -> Vec2 {
    Vec2::new(area.width.into(), area.height.into()) * CELL
}

/// The ASCII character that looks most like a line through a cell.
fn slanted(way: Vec3, at: Vec3) -> char {
    match (way.y / way.x).abs() {
        slope if slope > 3.5 => '|',
        slope if slope > 1.0 => ['/', '\\'][usize::from(way.x * way.y > 0.0)],
        _ => ['\'', '-', '.', '_'][at.y as usize % 4],
    }
}

/// The part of a line that is within a canvas of `size`.
fn clipped(from: Vec3, to: Vec3, size: Vec2) -> Option<[Vec3; 2]> {
    let (way, mut enters, mut leaves) = (to - from, 0.0_f32, 1.0_f32);
    for axis in 0..2 {
        let [a, b] = [0.0, size[axis]].map(|edge| (edge - from[axis]) / way[axis]);
        (enters, leaves) = (enters.max(a.min(b)), leaves.min(a.max(b)));
    }
    let ends = [enters, leaves].map(|share| from + way * share);
    (way.is_finite() && enters <= leaves).then(|| ends.map(|end| end.truncate().clamp(Vec2::ZERO, size).extend(end.z)))
}
