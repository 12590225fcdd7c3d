//! Reels in pixels: a strip of frames as a PNG, or a loop as a GIF.

mod body;
mod caption;
mod film;
mod floor;
mod shot;

use glam::UVec2;
use image::{RgbImage, imageops};
use rayon::prelude::*;
use rigline_base::error::{Error, Result};

use self::shot::Shot;
use super::{Camera, Reel};
use crate::guard::Document;

/// A GIF can be no larger, and few viewers open a PNG that is.
const LONGEST_SIDE: u64 = u16::MAX as u64;
const MOST_PIXELS: u64 = 100_000_000;

/// Reels to be pictured together.
pub struct Gallery<'a> {
    /// Each with its caption.
    pub reels: &'a [(String, Reel)],
    pub camera: Camera,
    /// Of one frame of one reel, in pixels.
    pub size: UVec2,
}

impl Gallery<'_> {
    /// A row for each reel, of up to `count` frames.
    pub fn png(&self, count: usize) -> Result<Vec<u8>> {
        let columns = self.reels.iter().map(|(_, reel)| reel.spread(count).len()).max().unwrap_or(1);
        let mut sheet = self.blank(columns, self.reels.len())?;
        for (row, (name, reel)) in self.reels.iter().enumerate() {
            let frames = reel.spread(count);
            let times: Vec<f64> = frames.iter().map(|&frame| reel.time_of(frame)).collect();
            let shot = Shot::fitted(reel, self.camera_for(reel), self.size, &times);
            let pictures: Vec<RgbImage> = times.par_iter().map(|&time| shot.take(time)).collect();
            for (column, (mut picture, frame)) in pictures.into_iter().zip(frames).enumerate() {
                if reel.frames > 1 {
                    caption::below(&mut picture, &frame.to_string());
                }
                self.paste(&mut sheet, &picture, column, row);
            }
            caption::at(&mut sheet, UVec2::new(0, self.size.y * row as u32), self.size.y, name);
        }
        encode_png(&sheet).map_err(cannot_encode)
    }

    fn camera_for(&self, reel: &Reel) -> Camera {
        self.camera.matching(&self.reels[0].1, reel)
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

fn encode_png(picture: &RgbImage) -> Result<Vec<u8>, png::EncodingError> {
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
