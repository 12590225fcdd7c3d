//! The second half of a file: a row of numbers for each frame.

use rigline_scene::{Clip, Error, Notes, Result};

use crate::words::Words;

/// The most seconds by which taking a rounded frame time for a usual rate may move the last frame.
const MOST_DRIFT: f64 = 1e-4;

pub struct Timing {
    pub frames: usize,
    pub rate: f64,
}

/// Reads what follows `MOTION`, and hands each row of `width` numbers to `take`.
pub fn read(words: &mut Words, width: usize, notes: &mut Notes, take: impl FnMut(&[f64])) -> Result<Timing> {
    expect(words, words.clone().skip("FRAMES"), "`Frames:`")?;
    let declared = words.next_number()?;
    let has_time = words.clone().skip("FRAMETIME") || (words.skip("FRAME") && words.clone().skip("TIME"));
    expect(words, has_time, "`Frame Time:`")?;
    let step = words.next_number()?;

    let frames = if width == 0 { declared as usize } else { rows(words, width, declared, take)? };
    if frames == 0 && declared > 0.0 {
        return Err(Error::truncated(format!("it declares {declared} frames and has none")));
    }
    if frames as f64 != declared {
        notes.add(format!("the header declares {declared} frames, and the {frames} that follow are read"), "");
    }
    if step <= 0.0 && frames > 1 {
        notes.add(format!("the frame time is {step}, so {} frames a second are assumed", Clip::DEFAULT_FRAME_RATE), "");
    }
    Ok(Timing { frames, rate: if step > 0.0 { rate(step, frames) } else { Clip::DEFAULT_FRAME_RATE } })
}

/// Takes the next word, which `is_there` says is the right one.
fn expect(words: &mut Words, is_there: bool, wanted: &str) -> Result<()> {
    match words.next() {
        Some(_) if is_there => Ok(()),
        Some(word) => Err(words.unexpected(word, wanted)),
        None => Err(Error::truncated(format!("it ends before {wanted}"))),
    }
}

/// Rows may be wrapped or run together, but only if they add up to the declared frames: otherwise one missing number
/// would shift all that follow it into the wrong joints.
fn rows(words: &mut Words, width: usize, declared: f64, mut take: impl FnMut(&[f64])) -> Result<usize> {
    let (mut row, mut frames, mut first_misfit) = (Vec::with_capacity(width), 0, None);
    loop {
        let mut count = 0;
        while let Some(word) = words.next_in_line() {
            row.push(words.number(word)?);
            count += 1;
            if row.len() == width {
                take(&row);
                row.clear();
                frames += 1;
            }
        }
        if count != 0 && count != width && first_misfit.is_none() {
            first_misfit = Some((words.clone(), count));
        }
        if !words.next_line() {
            break;
        }
    }
    match first_misfit.filter(|_| frames as f64 != declared || !row.is_empty()) {
        None => Ok(frames),
        Some((there, count)) if count < width && there.clone().next().is_none() => {
            Err(Error::truncated(format!("frame {} of {declared} has {count} of its {width} numbers", frames + 1)))
        }
        Some((there, count)) => Err(there.error(format!("has {count} numbers for the {width} channels of a frame"))),
    }
}

/// `0.0333333` means 30 frames a second.
fn rate(step: f64, frames: usize) -> f64 {
    let stated = 1.0 / step;
    let usual = [stated.round(), (stated * 1.001).round() / 1.001];
    usual.into_iter().find(|rate| (1.0 / rate - step).abs() * frames.max(2) as f64 <= MOST_DRIFT).unwrap_or(stated)
}
