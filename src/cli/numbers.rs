//! Parsers for flags that take a number.

pub fn not_negative(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0).ok_or("use a number, 0 or more")
}

pub fn frame_rate(text: &str) -> Result<f64, &'static str> {
    let rate: f64 =
        text.parse().ok().filter(|rate| (1.0..=1000.0).contains(rate)).ok_or("use a rate from 1 to 1000")?;
    // 23.976, 29.97 and 59.94 are how people write the television rates.
    let mut television = [24.0, 30.0, 60.0].into_iter().map(|whole| whole / 1.001);
    Ok(television.find(|exact| (rate - exact).abs() < 1e-3).unwrap_or(rate))
}
