//! Parsers for flags that take a number.

pub use crate::export::frame_rate;

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0).ok_or("use a number, 0 or more")
}
