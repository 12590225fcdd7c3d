//! A GIF of baked clips in a grid, on one clock.

use std::borrow::Cow;

use gif::{DisposalMethod, Encoder, Extension, Frame, Repeat};
use image::RgbImage;
use rayon::prelude::*;
use rigline_base::error::Result;

use super::{Gallery, cannot_encode, caption, shot::Shot};
use crate::{guard::Document, render::grid_for};

/// In the hundredths of a second that a GIF counts in.
const DELAY: u16 = 4;
/// The frames that the camera is fitted to, and those that the colours are chosen from.
const FITTED: usize = 24;
const SAMPLED: usize = 4;
/// The index of a pixel that is as in the frame before.
const UNCHANGED: u8 = 255;

impl Gallery<'_> {
    /// A GIF shows no more of a clip than this.
    pub const MOST_SECONDS: f64 = 30.0;

    /// It lasts as long as the longest baked clip, and the others loop. `progress` gets the frames done and those in all.
    pub fn gif(&self, progress: impl Fn(usize, usize)) -> Result<Vec<u8>> {
        let seconds =
            self.baked_clips.iter().map(|(_, baked)| baked.duration).fold(0.0, f64::max).min(Self::MOST_SECONDS);
        let count = ((seconds * 100.0 / f64::from(DELAY)).round() as usize).max(1);
        let (columns, rows) = grid_for(self.baked_clips.len());
        let blank = self.blank(columns, rows)?;
        let shots = self.baked_clips.iter().map(|(name, baked)| {
            let time = |probe: usize| baked.duration.min(seconds) * probe as f64 / FITTED as f64;
            (
                name,
                baked,
                Shot::fitted(baked, self.camera_for(baked), self.size, &(0..=FITTED).map(time).collect::<Vec<_>>()),
            )
        });
        let shots: Vec<_> = shots.collect();
        let draw = |frame: usize| {
            let mut sheet = blank.clone();
            for (index, (name, baked, shot)) in shots.iter().enumerate() {
                let mut picture = shot.take(baked.looped(seconds * frame as f64 / count as f64));
                if shots.len() > 1 {
                    caption::below(&mut picture, name);
                }
                self.paste(&mut sheet, &picture, index % columns, index / columns);
            }
            sheet
        };

        let samples: Vec<RgbImage> = (0..count).into_par_iter().step_by(count.div_ceil(SAMPLED)).map(draw).collect();
        let mut colours = GifPalette::of(&samples);
        let (width, height) = (blank.width() as u16, blank.height() as u16);
        let mut encoder =
            Encoder::new(Vec::new(), width, height, colours.palette.as_flattened()).map_err(cannot_encode)?;
        encoder.set_repeat(Repeat::Infinite).map_err(cannot_encode)?;
        let (comment, mark) = (Extension::Comment.into(), Document::PREVIEW_MARK.as_bytes());
        encoder.write_raw_extension(comment, &[mark]).map_err(cannot_encode)?;
        let mut shown = vec![UNCHANGED; usize::from(width) * usize::from(height)];
        let batch = rayon::current_num_threads();
        for first in (0..count).step_by(batch) {
            progress(first, count);
            for picture in (first..count.min(first + batch)).into_par_iter().map(draw).collect::<Vec<_>>() {
                let change = |(pixel, shown): (&[u8; 3], &mut u8)| {
                    let index = colours.nearest(*pixel);
                    if std::mem::replace(shown, index) == index { UNCHANGED } else { index }
                };
                let buffer = Cow::Owned(picture.as_chunks().0.iter().zip(&mut shown).map(change).collect());
                let (dispose, transparent) = (DisposalMethod::Keep, Some(UNCHANGED));
                let frame = Frame { width, height, buffer, delay: DELAY, dispose, transparent, ..Frame::default() };
                encoder.write_frame(&frame).map_err(cannot_encode)?;
            }
        }
        encoder.into_inner().map_err(cannot_encode)
    }
}

/// One palette for all the frames, as one each would flicker.
struct GifPalette {
    palette: Vec<[u8; 3]>,
    /// For each of the 2^24 colours, 1 more than its index, or 0 until it is met.
    known: Vec<u8>,
}

impl GifPalette {
    fn of(pictures: &[RgbImage]) -> Self {
        let mut pixels: Vec<[u8; 3]> = pictures.iter().flat_map(|picture| picture.as_chunks().0).copied().collect();
        // The backdrop would take most of the palette if it counted by its area.
        pixels.dedup();
        let backdrop = super::shot::pixel(super::floor::BACKDROP).0;
        let step = pixels.len().div_ceil(usize::from(u16::MAX));
        let pixels: Vec<u8> = pixels.into_iter().step_by(step).flatten().collect();
        let chosen = Frame::from_rgb_speed((pixels.len() / 3) as u16, 1, &pixels, 1).palette.unwrap_or_default();
        let mut palette = chosen.as_chunks().0.to_vec();
        // Two entries are needed for the backdrop and for `UNCHANGED`. Those that go have a close neighbour.
        while palette.len() > 254 {
            let twin = (1..palette.len()).min_by_key(|&index| difference(palette[index], palette[index - 1]));
            palette.remove(twin.unwrap_or(0));
        }
        palette.resize(256, backdrop);
        Self { palette, known: vec![0; 1 << 24] }
    }

    fn nearest(&mut self, colour @ [r, g, b]: [u8; 3]) -> u8 {
        let known = &mut self.known[u32::from_le_bytes([r, g, b, 0]) as usize];
        if *known == 0 {
            *known = 1 + (0..UNCHANGED).min_by_key(|&i| difference(self.palette[usize::from(i)], colour)).unwrap_or(0);
        }
        *known - 1
    }
}

fn difference(a: [u8; 3], b: [u8; 3]) -> u32 {
    (0..3).map(|channel| u32::from(a[channel].abs_diff(b[channel])).pow(2)).sum()
}
