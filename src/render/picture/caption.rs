//! Captions, in capitals made of strokes.

use glam::{UVec2, Vec2};
use image::RgbImage;

use crate::render::raster::fill_rod;

const INK: [f32; 3] = [78.0, 84.0, 98.0];
/// In the units of a glyph, which is 4 wide and 6 high.
const ADVANCE: f32 = 5.8;

/// At the top left of the frame, `height` pixels high, whose corner is at `corner`.
pub fn at(picture: &mut RgbImage, corner: UVec2, height: u32, text: &str) {
    let unit = unit(height);
    write(picture, corner.as_vec2() + 4.0 * unit, unit, text);
}

/// In the middle of the bottom edge, and smaller or cut short if need be.
pub fn below(picture: &mut RgbImage, text: &str) {
    let (width, height, letters) = (picture.width() as f32, picture.height() as f32, text.chars().count() as f32);
    let unit = unit(picture.height()).min(width / (ADVANCE * (letters + 2.0))).max(1.0);
    let left = ((width - unit * ADVANCE * letters) / 2.0).max(unit);
    write(picture, Vec2::new(left, height - 10.0 * unit), unit, text);
}

fn unit(height: u32) -> f32 {
    (height as f32 / 190.0).max(1.2)
}

fn write(picture: &mut RgbImage, corner: Vec2, unit: f32, text: &str) {
    let (width, radius) = (picture.width() as usize, 0.42 * unit + 0.5);
    let (top, rows) = ((corner.y - radius) as usize, (8.0 * unit + 2.0 * radius) as usize);
    let mut cover = vec![0.0_f32; width * rows];
    for (index, letter) in text.chars().enumerate() {
        let origin = Vec2::new(corner.x + ADVANCE * unit * index as f32, corner.y - top as f32);
        let point = |&[x, y]: &[u8; 2]| origin + Vec2::new((x - b'0').into(), (y - b'0').into()) * unit;
        for stroke in strokes(letter).split(' ') {
            for pair in stroke.as_bytes().as_chunks().0.windows(2) {
                fill_rod([point(&pair[0]), point(&pair[1])], radius, [width, rows], |at, _, off| {
                    cover[at] = cover[at].max(((1.0 - off.length()) * radius).min(1.0));
                });
            }
        }
    }
    for (pixel, cover) in picture.pixels_mut().skip(top * width).zip(cover) {
        pixel.0 = [0, 1, 2].map(|channel| (f32::from(pixel[channel]) * (1.0 - cover) + INK[channel] * cover) as u8);
    }
}

/// Lines through points, each point two digits: across, then down.
fn strokes(letter: char) -> &'static str {
    match letter.to_ascii_uppercase() {
        ' ' => "",
        'A' => "062046 1434",
        'B' => "00304142334445360600 0333",
        'C' => "4130100105163645",
        'D' => "00304145360600",
        'E' => "40000646 0333",
        'F' => "400006 0333",
        'G' => "41301001051636454323",
        'H' => "0006 4046 0343",
        'I' => "1030 2026 1636",
        'J' => "4045361605",
        'K' => "0006 4004 2246",
        'L' => "000646",
        'M' => "0600234046",
        'N' => "06004640",
        'O' | '0' => "103041453616050110",
        'P' => "06003041423303",
        'Q' => "103041453616050110 2446",
        'R' => "06003041423303 2346",
        'S' => "413010010213334445361605",
        'T' => "0040 2026",
        'U' => "000516364540",
        'V' => "002640",
        'W' => "0016223640",
        'X' => "0046 4006",
        'Y' => "002340 2326",
        'Z' => "00400646",
        '1' => "112026 1636",
        '2' => "01103041420646",
        '3' => "0110304142334445361605 2333",
        '4' => "36300444",
        '5' => "4000023243453606",
        '6' => "3010010516364544331304",
        '7' => "004016",
        '8' => "13020110304142331304051636454433",
        '9' => "1636454130100102133342",
        '.' => "2626",
        ',' => "2617",
        ':' => "2222 2525",
        '-' => "1333",
        '_' => "0646",
        '/' => "1630",
        '|' => "2026",
        '\'' => "2021",
        '(' => "30212536",
        ')' => "10212516",
        _ => "1131351511",
    }
}
