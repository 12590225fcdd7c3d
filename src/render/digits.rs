//! Tracks of whole numbers as short text, for a web page. Each number is stored as its difference from what the ones
//! before it predict, in the way that source maps write numbers.

use glam::Vec3;

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// `steps` is how many of them make 1. A track that `is_smooth` is expected to keep its speed, and any other its value.
pub fn put(track: impl Iterator<Item = f32>, steps: f32, is_smooth: bool, text: &mut String) {
    let (mut last, mut speed) = (0, 0);
    for number in track {
        let value = i64::from((number * steps).round() as i32);
        let change = value - last - speed;
        (last, speed) = (value, if is_smooth { value - last } else { 0 });
        let mut bits = change.unsigned_abs() << 1 | u64::from(change < 0);
        while bits >= 32 {
            text.push(DIGITS[32 | (bits & 31) as usize].into());
            bits >>= 5;
        }
        text.push(DIGITS[bits as usize].into());
    }
}

/// A smooth track for each axis.
pub fn put_path(path: impl Iterator<Item = Vec3>, steps: f32, text: &mut String) {
    let path: Vec<Vec3> = path.collect();
    (0..3).for_each(|axis| put(path.iter().map(|place| place[axis]), steps, true, text));
}

/// A track for each of the first `width` numbers of the rows.
pub fn of_columns(rows: usize, width: usize, steps: f32, number: impl Fn(usize, usize) -> f32) -> String {
    let mut text = String::new();
    (0..width).for_each(|column| put((0..rows).map(|row| number(row, column)), steps, false, &mut text));
    text
}
