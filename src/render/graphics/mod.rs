//! Pictures in a terminal: by kitty's or iTerm's protocol, as sixels, or as coloured half blocks.

mod blocks;
mod kitty;
mod probe;
mod sixel;

use std::io::{self, Write};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::{UVec2, Vec2};
use image::RgbImage;
use ratatui::{
    buffer::{Buffer, Cell},
    crossterm::{cursor::MoveTo, queue, terminal},
    layout::{Constraint::Length, Position, Rect},
    style::Modifier,
    text::Line,
    widgets::Widget,
};

pub(super) use self::{
    kitty::delete_all,
    probe::{ASK_NAME, Probe},
};
use super::{Colours, Palette, Plot, camera::Lens, cells::share_of, picture::encode_png};

/// For a terminal that scales pictures itself and does not tell the size of its cells.
const USUAL_CELL: UVec2 = UVec2::new(10, 20);
/// A pane with more pixels than this plays at a half or a third of its resolution.
const MOST_MOVING_PIXELS: u32 = 600_000;
/// The same for a still, which has four samples a pixel if they fit too.
const MOST_STILL_SAMPLES: u32 = 2_500_000;

/// What the user asks for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Graphics {
    /// The best that the terminal says it can show
    Auto,
    /// The graphics protocol of kitty, Ghostty and Konsole
    Kitty,
    /// Sixels, as in foot, xterm and Windows Terminal
    Sixel,
    /// The inline images of iTerm2 and WezTerm
    Iterm,
    /// Coloured half blocks
    Blocks,
    /// The joint plot alone
    Off,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Protocol {
    Kitty,
    Sixel,
    Iterm,
    Blocks,
}

/// How this terminal shows pictures.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Capabilities {
    protocol: Protocol,
    /// In pixels.
    cell: Option<UVec2>,
    /// The terminal would cut off a sixel image of more pixels than these.
    largest: UVec2,
    sixel_colours: usize,
    has_true_colour: bool,
    is_in_tmux: bool,
    /// It answers [`ASK_NAME`], which tells when a frame has arrived.
    pub(super) gives_receipts: bool,
}

/// An image that is stretched over some cells.
#[derive(Default, PartialEq)]
pub struct Picture {
    area: Rect,
    image: RgbImage,
}

impl Graphics {
    /// Without colours or Unicode, only a protocol that is asked for by name shows pictures.
    pub fn suited(self, palette: Palette) -> Self {
        let is_plain = palette.is_ascii || palette.colours == Colours::None;
        if is_plain && matches!(self, Self::Auto | Self::Blocks) { Self::Off } else { self }
    }
}

impl Plot<'_> {
    /// As a picture if it shows the mesh and the terminal can, or else in cells. A picture that comes back has only
    /// had its cells reserved, and is for [`Screen::show`](super::Screen::show) to send.
    pub fn draw(self, area: Rect, buffer: &mut Buffer, graphics: Option<Capabilities>) -> Option<Picture> {
        let Some(graphics) = self.picturing(graphics).filter(|_| !area.is_empty()) else {
            self.render(area, buffer);
            return None;
        };
        if graphics.protocol == Protocol::Blocks {
            blocks::draw(&self.picture(graphics.pixels(area), 3), area, buffer, graphics.has_true_colour);
            return None;
        }
        let area = graphics.largest_within(area);
        let pixels = graphics.pixels(area);
        let most = if self.is_moving { MOST_MOVING_PIXELS } else { MOST_STILL_SAMPLES };
        let shrinking = (pixels.element_product() as f32 / most as f32).sqrt().ceil().max(1.0) as u32;
        let samples = if !self.is_moving && pixels.element_product() <= most / 4 { 2 } else { 1 };
        area.positions().for_each(|at| buffer[at] = reserved());
        Some(Picture { area, image: self.picture((pixels / shrinking).max(UVec2::ONE), samples) })
    }

    /// The legend of what [`Self::draw`] shows. A mesh has its own colours, which need none.
    pub fn legend_with(&self, graphics: Option<Capabilities>) -> Line<'static> {
        let is_bare_mesh = self.picturing(graphics).is_some() && self.baked.has_mesh() && !self.has_bones_over_it();
        if is_bare_mesh { Line::default() } else { self.legend() }
    }

    /// The lens that [`Self::draw`] uses, and the dot in the middle of a cell.
    pub(super) fn aim(&self, area: Rect, cell: Position, graphics: Option<Capabilities>) -> (Lens, Vec2) {
        let Some(graphics) = self.picturing(graphics) else { return self.aim_in_cells(area, cell) };
        let area = graphics.largest_within(area);
        let size = graphics.pixels(area).as_vec2();
        (self.lens_for(size), share_of(area, cell) * size)
    }

    /// `graphics`, if it is drawn as a picture. For bare bones braille is better than half blocks, with four times the dots.
    fn picturing(&self, graphics: Option<Capabilities>) -> Option<Capabilities> {
        graphics.filter(|it| self.shows_mesh && (it.protocol != Protocol::Blocks || self.baked.has_mesh()))
    }
}

impl Capabilities {
    /// The font may have been zoomed since the terminal answered.
    pub(super) fn refreshed(self) -> Self {
        Self { cell: measured_cell().or(self.cell), ..self }
    }

    /// Cuts a picture off above whatever has been drawn over it. `number` is its place among those of the frame.
    pub(super) fn settle(self, Picture { area, image }: Picture, number: usize, buffer: &mut Buffer) -> Picture {
        let is_whole = |row: &Rect| row.positions().all(|at| buffer[at] == reserved());
        let visible = Rect { height: area.rows().take_while(is_whole).count() as u16, ..area };
        for at in area.positions().filter(|at| !visible.contains(*at)) {
            if buffer[at] == reserved() {
                buffer[at].reset();
            }
        }
        if self.protocol == Protocol::Kitty && self.is_in_tmux {
            kitty::place(number, visible, buffer);
        }
        let (width, height) =
            (image.width(), (image.height() * u32::from(visible.height)).div_ceil(area.height.into()));
        let mut bytes = image.into_raw();
        bytes.truncate(3 * (width * height) as usize);
        Picture { area: visible, image: RgbImage::from_raw(width, height, bytes).unwrap_or_default() }
    }

    /// Sends those of `pictures` that differ from what is `shown`.
    pub(super) fn send(self, pictures: &[Picture], shown: &[Picture], out: &mut impl Write) -> io::Result<()> {
        for number in (0..pictures.len().max(shown.len())).filter(|&at| pictures.get(at) != shown.get(at)) {
            let Some(Picture { area, image }) = pictures.get(number).filter(|it| !it.area.is_empty()) else {
                // Text erases sixels and inline images, but kitty's lie over it.
                if self.protocol == Protocol::Kitty {
                    kitty::delete(number, self.is_in_tmux, out)?;
                }
                continue;
            };
            let png = || encode_png(image).map(|png| BASE64_STANDARD.encode(png)).map_err(io::Error::other);
            queue!(out, MoveTo(area.x, area.y))?;
            match self.protocol {
                Protocol::Kitty => kitty::send(&png()?, number, *area, self.is_in_tmux, out)?,
                Protocol::Sixel => out.write_all(&sixel::encode(image, self.pixels(*area), self.sixel_colours))?,
                Protocol::Iterm => {
                    let size = format!("width={};height={};preserveAspectRatio=0", area.width, area.height);
                    let code = format!("\x1b]1337;File=inline=1;{size};doNotMoveCursor=1:{}\x07", png()?);
                    out.write_all(past_tmux(code, self.is_in_tmux).as_bytes())?;
                }
                Protocol::Blocks => {}
            }
        }
        Ok(())
    }

    fn pixels(self, area: Rect) -> UVec2 {
        let cell = if self.protocol == Protocol::Blocks { UVec2::new(1, 2) } else { self.cell.unwrap_or(USUAL_CELL) };
        cell * UVec2::new(area.width.into(), area.height.into())
    }

    fn largest_within(self, area: Rect) -> Rect {
        let most = match self.protocol {
            Protocol::Sixel => (self.largest / self.cell.unwrap_or(USUAL_CELL)).max(UVec2::ONE),
            Protocol::Kitty if self.is_in_tmux => UVec2::new(u32::MAX, kitty::MOST_PLACED_ROWS),
            _ => UVec2::MAX,
        };
        let [width, height] = most.min(UVec2::new(area.width.into(), area.height.into())).to_array();
        area.centered(Length(width as u16), Length(height as u16))
    }
}

/// A cell under a picture. It looks blank but differs from a blank, so it is written again when the picture goes.
fn reserved() -> Cell {
    let mut cell = Cell::EMPTY;
    cell.modifier = Modifier::ITALIC;
    cell
}

fn measured_cell() -> Option<UVec2> {
    let window = terminal::window_size().ok()?;
    let cell = [window.width.checked_div(window.columns)?, window.height.checked_div(window.rows)?];
    Some(UVec2::from(cell.map(u32::from))).filter(is_a_cell)
}

fn is_a_cell(size: &UVec2) -> bool {
    size.min_element() >= 2 && size.max_element() <= 256
}

/// Wraps a code so that tmux hands it to the terminal outside.
fn past_tmux(code: String, is_in_tmux: bool) -> String {
    if is_in_tmux { format!("\x1bPtmux;{}\x1b\\", code.replace('\x1b', "\x1b\x1b")) } else { code }
}
