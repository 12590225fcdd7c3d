//! glTF states no frame rate, but its keys usually lie on frames.

/// In the order in which they are tried.
const USUAL: [f64; 11] = [30.0, 24.0, 25.0, 60.0, 50.0, 48.0, 120.0, 100.0, 30.0 / 1.001, 24.0 / 1.001, 60.0 / 1.001];
/// Keys that are sparser than this are taken to skip frames.
const SLOWEST: f64 = 20.0;
const FASTEST: f64 = 1000.0;

/// `lists` count from the clip's first key. `latest` is the largest time in the file, which sets their precision.
pub fn infer(lists: &[&[f64]], latest: f64) -> Option<f64> {
    let slack = 2e-5 + latest * 2e-7;
    let is_on_frame = |time: f64, rate: f64| (time - (time * rate).round() / rate).abs() <= slack;
    let fits = |rate: &f64| lists.iter().copied().flatten().all(|&time| is_on_frame(time, *rate));
    let densest = lists.iter().max_by_key(|list| list.len())?;
    let even = densest.len().saturating_sub(1) as f64 / (densest.last()? - densest.first()?);
    let is_near = |rate: &f64| (rate / even - 1.0).abs() < 0.002;
    let baked = [even.round()].into_iter().chain(USUAL).chain([even]).filter(is_near);
    let baked = baked.filter(|rate| densest.len() > 2 && (SLOWEST..=FASTEST).contains(rate));
    // Sixths of a second are frames at most usual rates, so they show none.
    if fits(&6.0) {
        return None;
    }
    let skipping = Some(even * (SLOWEST / even).ceil()).filter(|_| densest.len() > 2 && (1.0..SLOWEST).contains(&even));
    baked.chain(USUAL).chain(skipping).find(fits)
}
