//! Baked clips in pixels: a strip of frames as a PNG, or a loop as a GIF.

mod body;
mod caption;
mod film;
mod floor;
mod live;
mod shot;
mod window;

use glam::UVec2;
use image::{RgbImage, imageops};
use rayon::prelude::*;
use rigline_base::error::{Error, Result};

use self::shot::Shot;
use super::{BakedClip, Camera};
use crate::guard::Document;

/// A GIF can be no larger, and few viewers open a PNG that is.
const LONGEST_SIDE: u64 = u16::MAX as u64;
const MOST_PIXELS: u64 = 100_000_000;

/// Baked clips to be pictured together.
pub struct Gallery<'a> {
    /// Each with its caption.
    pub baked_clips: &'a [(String, BakedClip)],
    pub camera: Camera,
    /// Of one frame of one baked clip, in pixels.
    pub size: UVec2,
}

impl Gallery<'_> {
    /// A row for each baked clip, of up to `count` frames.
    pub fn png(&self, count: usize) -> Result<Vec<u8>> {
        let columns = self.baked_clips.iter().map(|(_, baked)| baked.spread(count).len()).max().unwrap_or(1);
        let mut sheet = self.blank(columns, self.baked_clips.len())?;
        for (row, (name, baked)) in self.baked_clips.iter().enumerate() {
            let frames = baked.spread(count);
            let times: Vec<f64> = frames.iter().map(|&frame| baked.time_of(frame)).collect();
            let shot = Shot::fitted(baked, self.camera_for(baked), self.size, &times);
            let pictures: Vec<RgbImage> = times.par_iter().map(|&time| shot.take(time)).collect();
            for (column, (mut picture, frame)) in pictures.into_iter().zip(frames).enumerate() {
                if baked.frames > 1 {
                    caption::below(&mut picture, &frame.to_string());
                }
                self.paste(&mut sheet, &picture, column, row);
            }
            caption::at(&mut sheet, UVec2::new(0, self.size.y * row as u32), self.size.y, name);
        }
        encode_png(&sheet).map_err(cannot_encode)
    }

    fn camera_for(&self, baked: &BakedClip) -> Camera {
        self.camera.matching(&self.baked_clips[0].1, baked)
    }

    fn blank(&self, columns: usize, rows: usize) -> Result<RgbImage> {
        let (width, height) = (u64::from(self.size.x) * columns as u64, u64::from(self.size.y) * rows as u64);
        if width.max(height) > LONGEST_SIDE || width * height > MOST_PIXELS {
            let cause = format!("the picture would be {width} by {height} pixels, which is too large");
            return Err(Error::usage(cause, "lower --size or --frames, or name fewer files"));
        }
        Ok(RgbImage::from_pixel(width as u32, height as u32, shot::pixel(floor::BACKDROP)))
    }

    fn paste(&self, sheet: &mut RgbImage, picture: &RgbImage, column: usize, row: usize) {
        imageops::replace(sheet, picture, i64::from(self.size.x) * column as i64, i64::from(self.size.y) * row as i64);
    }
}

pub(super) fn encode_png(picture: &RgbImage) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, picture.width(), picture.height());
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_compression(png::Compression::Fast);
    encoder.add_text_chunk("Software".into(), Document::PREVIEW_MARK.into())?;
    let mut writer = encoder.write_header()?;
    writer.write_image_data(picture)?;
    writer.finish()?;
    Ok(bytes)
}

fn cannot_encode(error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot encode the picture: {error}"), "report this as a bug in rigline")
}
