//! DEC's sixel format: a palette, and then bands of six rows, each painted once for every colour in it.

use glam::{U8Vec3, U64Vec3, UVec2};
use image::RgbImage;

/// The bits of a channel that tell colours apart. The format itself counts in hundredths.
const BITS: u8 = 6;

/// `image` is stretched to `size`.
pub fn encode(image: &RgbImage, size: UVec2, most_colours: usize) -> Vec<u8> {
    let (palette, indices) = quantise(image.as_chunks().0, most_colours);
    // The 1 leaves alone what the last band has below the image.
    let mut out = format!("\x1bP0;1q\"1;1;{};{}", size.x, size.y).into_bytes();
    for (index, colour) in palette.iter().enumerate() {
        let [r, g, b] = ((colour * 100 + 127) / 255).to_array();
        out.extend(format!("#{index};2;{r};{g};{b}").bytes());
    }
    let columns: Vec<usize> = (0..size.x).map(|x| (x * image.width() / size.x) as usize).collect();
    let mut passes = vec![Pass::default(); palette.len()];
    for top in (0..size.y).step_by(6) {
        let row = |y: u32| &indices[(y * image.height() / size.y * image.width()) as usize..];
        let rows: [&[u8]; 6] = std::array::from_fn(|down| row((top + down as u32).min(size.y - 1)));
        let sixel_at = |x: usize| rows.map(|row| row[columns[x]]);
        let (all, mut x) = ((1_u8 << (size.y - top).min(6)) - 1, 0);
        while x < columns.len() {
            let sixel = sixel_at(x);
            let length = 1 + (x + 1..columns.len()).take_while(|&next| sixel_at(next) == sixel).count();
            let mut left = all;
            while left != 0 {
                let colour = sixel[left.trailing_zeros() as usize];
                let bits = left & sixel.iter().rev().fold(0, |bits, &other| bits << 1 | u8::from(other == colour));
                passes[usize::from(colour)].add(x, length, bits);
                left &= !bits;
            }
            x += length;
        }
        out.extend((top > 0).then_some(b'-'));
        for (index, pass) in passes.iter_mut().enumerate().filter(|(_, pass)| pass.end > 0) {
            out.push(b'#');
            push_number(&mut out, index);
            pass.flush();
            out.append(&mut pass.text);
            out.push(b'$');
            pass.end = 0;
        }
    }
    out.extend(b"\x1b\\");
    out
}

/// One colour's way along a band.
#[derive(Clone, Default)]
struct Pass {
    text: Vec<u8>,
    /// The run that is not in `text` yet, and the column after it.
    bits: u8,
    length: usize,
    end: usize,
}

impl Pass {
    fn add(&mut self, x: usize, length: usize, bits: u8) {
        if x > self.end || bits != self.bits {
            self.flush();
            (self.bits, self.length) = (0, x - self.end);
            self.flush();
        }
        (self.bits, self.length, self.end) = (bits, self.length + length, x + length);
    }

    fn flush(&mut self) {
        let (letter, length) = (b'?' + self.bits, std::mem::take(&mut self.length));
        if length > 3 {
            self.text.push(b'!');
            push_number(&mut self.text, length);
        }
        (0..if length > 3 { 1 } else { length }).for_each(|_| self.text.push(letter));
    }
}

fn push_number(out: &mut Vec<u8>, number: usize) {
    if number >= 10 {
        push_number(out, number / 10);
    }
    out.push(b'0' + (number % 10) as u8);
}

/// The pixels whose colours agree in their upper bits.
#[derive(Clone, Copy)]
struct Bin {
    colour: U8Vec3,
    pixels: u64,
}

/// A palette, and each pixel's index in it. The box of colours that errs most is halved until there are enough.
fn quantise(pixels: &[[u8; 3]], most_colours: usize) -> (Vec<U64Vec3>, Vec<u8>) {
    let key = |[r, g, b]: [u8; 3]| {
        let upper = |channel: u8| usize::from(channel >> (8 - BITS));
        (upper(r) << BITS | upper(g)) << BITS | upper(b)
    };
    // For each key, 1 more than the place of its bin, and later its index in the palette.
    let (mut table, mut bins) = (vec![0_u32; 1 << (3 * BITS)], Vec::new());
    for run in pixels.chunk_by(|a, b| a == b) {
        let place = &mut table[key(run[0])];
        if *place == 0 {
            bins.push(Bin { colour: run[0].into(), pixels: 0 });
            *place = bins.len() as u32;
        }
        bins[*place as usize - 1].pixels += run.len() as u64;
    }

    let mut boxes = vec![ColourBox::of(bins)];
    while boxes.len() < most_colours {
        let worst = (0..boxes.len()).filter(|&at| boxes[at].bins.len() > 1).max_by_key(|&at| boxes[at].error);
        let Some(ColourBox { bins, axis, middle, .. }) = worst.map(|at| boxes.swap_remove(at)) else { break };
        let (low, high) = bins.into_iter().partition(|bin| bin.colour[axis] <= middle);
        boxes.extend([low, high].map(ColourBox::of));
    }
    let mut palette = Vec::new();
    for (index, ColourBox { bins, .. }) in (0..).zip(&boxes) {
        bins.iter().for_each(|bin| table[key(bin.colour.into())] = index);
        let sum: U64Vec3 = bins.iter().map(|bin| bin.colour.as_u64vec3() * bin.pixels).sum();
        palette.push(sum / bins.iter().map(|bin| bin.pixels).sum::<u64>().max(1));
    }
    (palette, pixels.iter().map(|&pixel| table[key(pixel)] as u8).collect())
}

struct ColourBox {
    bins: Vec<Bin>,
    /// The channel in which it is widest, and where it would be halved.
    axis: usize,
    middle: u8,
    error: u64,
}

impl ColourBox {
    fn of(bins: Vec<Bin>) -> Self {
        let span = |(low, high): (U8Vec3, U8Vec3), bin: &Bin| (low.min(bin.colour), high.max(bin.colour));
        let (low, high) = bins.iter().fold((U8Vec3::MAX, U8Vec3::MIN), span);
        let (width, pixels) = (high.saturating_sub(low), bins.iter().map(|bin| bin.pixels).sum::<u64>());
        // By the root of the area, so that the backdrop does not take the palette from an eye or a mark.
        let (axis, error) = (width.max_position(), u64::from(width.max_element()).pow(2) * pixels.isqrt());
        Self { bins, axis, middle: low[axis].midpoint(high[axis]), error }
    }
}
