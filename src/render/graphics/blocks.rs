//! Two pixels to a cell: the upper is the colour of a half block, and the lower that of its background.

use glam::IVec3;
use image::{Rgb, RgbImage};
use ratatui::{buffer::Buffer, layout::Rect, style::Color};

use crate::render::palette::{CUBE_LEVELS, indexed_colour};

pub fn draw(image: &RgbImage, area: Rect, buffer: &mut Buffer, has_true_colour: bool) {
    let colour = |&Rgb([r, g, b])| if has_true_colour { Color::Rgb(r, g, b) } else { Color::Indexed(index([r, g, b])) };
    for at in area.positions() {
        let (x, y) = (u32::from(at.x - area.x), 2 * u32::from(at.y - area.y));
        let [upper, lower] = [y, y + 1].map(|y| colour(image.get_pixel(x, y)));
        // A blank takes a third of the bytes.
        buffer[at].set_char(if upper == lower { ' ' } else { '▀' }).set_fg(upper).set_bg(lower);
    }
}

/// The nearest among the cube and the greys of the 256 colours.
fn index(colour: [u8; 3]) -> u8 {
    let level = |value: u8| (0..6).min_by_key(|&at| CUBE_LEVELS[usize::from(at)].abs_diff(value)).unwrap_or(0);
    let vector = |colour: [u8; 3]| IVec3::from(colour.map(i32::from));
    let [r, g, b]: [u8; 3] = colour.map(level);
    let (in_cube, grey) = (16 + 36 * r + 6 * g + b, 232 + ((vector(colour).element_sum() / 3 - 3) / 10).min(23) as u8);
    std::cmp::min_by_key(in_cube, grey, |&index| vector(indexed_colour(index)).distance_squared(vector(colour)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_the_256_colours_is_its_own_nearest() {
        (16..=255).for_each(|known| assert_eq!(index(indexed_colour(known)), known));
    }
}
