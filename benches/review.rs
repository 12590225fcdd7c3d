//! Drives `rigline review` in a pseudo-terminal: how soon it opens, what a frame costs, and what a pause costs.
//!
//! `cargo bench --bench review`, with `-- pictures` for the mesh alone. CPU time is read from /proc, so it shows on Linux only.

#![allow(clippy::print_stdout, clippy::unwrap_used, reason = "the timings are the result")]

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod common;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../tests/cli/review/terminal.rs"]
mod terminal;

use std::{
    env, fs,
    io::Cursor,
    path::Path,
    thread,
    time::{Duration, Instant},
};

use glam::Vec2;
use image::{ImageFormat, Rgb, RgbImage};
use rigline_scene::{Attribute, Image, Notes, Scene, Surface, Texture, TextureSlot};
use terminal::Terminal;

const OPENINGS: usize = 9;
const WATCHED: Duration = Duration::from_secs(4);
const FRAME_MS: f64 = 1000.0 / 30.0;
const SIZES: [[u16; 2]; 2] = [[80, 24], [200, 50]];
const TRIANGLES: usize = 20_000;
/// Cells of 10 by 20 pixels, and sixels.
const ANSWER: &str = "\x1b[6;20;10t\x1b[?62;4c";
const JOBS: &str = "version: 1\njobs: { busy: { generate: { prompts: { walk: it walks }, takes: 1000 } } }";

fn main() {
    pictures();
    if env::args().any(|argument| argument == "pictures") {
        return;
    }
    opening();
    unanswered();
    for has_jobs in [false, true] {
        SIZES.into_iter().for_each(|size| drawing(size, has_jobs));
    }
}

/// Each time with nothing cached, and the two trees in turn, so that both meet the same noise.
fn opening() {
    let trees = [10, 10_000].map(|assets| (assets, tree(assets, 2)));
    let mut times = [const { [const { Vec::new() }; 2] }; 2];
    for _ in 0..OPENINGS {
        for ((_, folder), [drawn, playing]) in trees.iter().zip(&mut times) {
            let start = Instant::now();
            let mut terminal = Terminal::answering(ANSWER, folder.path(), "review --graphics auto", &[], SIZES[0]);
            terminal.sees(&["▶"]);
            playing.push(start.elapsed());
            drawn.push(terminal.seen().first_frame.unwrap() - start);
            terminal.quit();
            [".rigline", ".cache"].iter().for_each(|cache| drop(fs::remove_dir_all(folder.path().join(cache))));
        }
    }
    let [small, large] = times.map(|times| times.map(median_ms));
    for (index, what) in ["first screen", "first clip playing"].into_iter().enumerate() {
        let (few, many, ratio) = (small[index], large[index], large[index] / small[index]);
        println!("{what}: {few:.1} ms on {} assets, {many:.1} ms on {} ({ratio:.2} times)", trees[0].0, trees[1].0);
    }
}

/// The first frame waits for nothing, and the second for the terminal's answer.
fn unanswered() {
    let folder = tree(1, 2);
    let wait = |_| {
        let mut terminal = Terminal::open(folder.path(), "review --graphics auto", &[], SIZES[0]);
        let first = terminal.until("the second frame", |seen| seen.frames > 1).seen().first_frame.unwrap();
        let waited = first.elapsed();
        terminal.quit();
        waited
    };
    println!("a terminal that never answers: {:.0} ms lost", median_ms((0..OPENINGS).map(wait).collect()));
}

fn drawing(size: [u16; 2], has_jobs: bool) {
    let folder = tree(4, 9);
    if has_jobs {
        fs::write(folder.path().join("pipeline.yaml"), JOBS).unwrap();
    }
    let mut terminal = Terminal::open(folder.path(), "review", &[], size);
    terminal.sees(&["4 assets ", "▶", if has_jobs { "working" } else { "!working" }]).keys("/clip\r");
    terminal.until("the four clips", |seen| seen.text.matches("in file").count() == 4);
    // `*` marks what is like the selection, which must be a clip.
    terminal.keys("*ci").sees(&["100 joints"]).keys("it\r").sees(&["marked:", "4 3.bvh", "orbit", "!loading"]);
    let used = watch(&terminal);
    terminal.sees(&[if has_jobs { "working" } else { "!working" }]);
    let (cost, seconds) = (used.screen_ms / used.frames, WATCHED.as_secs_f64());
    println!(
        "four 100-joint panes, {}x{}, {}: {cost:.2} ms of CPU a frame ({:.1}% of one), {:.1} frames and {:.0} kB a second",
        size[0],
        size[1],
        if has_jobs { "while takes are made" } else { "with no jobs" },
        cost / FRAME_MS * 100.0,
        used.frames / seconds,
        used.bytes / seconds / 1000.0,
    );
    if !has_jobs {
        terminal.keys(" ").sees(&["||"]);
        thread::sleep(Duration::from_secs(1));
        let used = watch(&terminal);
        println!("  paused for {seconds} s: {:.3} ms of CPU in all its threads, {} bytes", used.process_ms, used.bytes);
    }
    terminal.quit();
}

/// The whole cost of a frame: skinning, shading, encoding and writing. The pane of `preview` is 640 by 480 pixels.
fn pictures() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("hero.glb"), character()).unwrap();
    for protocol in ["kitty", "sixel", "blocks"] {
        let line = format!("preview hero.glb --graphics {protocol}");
        let mut terminal = Terminal::answering(ANSWER, folder.path(), &line, &[("COLORTERM", "truecolor")], [64, 27]);
        let used = watch(terminal.sees(&["hero.glb"]));
        let (cost, size) = (used.screen_ms / used.frames, used.bytes / used.frames / 1000.0);
        let share = cost / FRAME_MS * 100.0;
        println!("{TRIANGLES} triangles, {protocol}: {cost:.1} ms of CPU a frame ({share:.0}% of one), {size:.0} kB");
        terminal.quit();
    }
}

/// The humanoid with a texture, and its faces quartered until there are enough.
fn character() -> Vec<u8> {
    let mut raw = common::swaying(common::fixture("humanoid").unwrap(), 2.0, 30.0).unwrap().into_raw();
    let before: usize = raw.meshes[0].surfaces.iter().map(Surface::face_count).sum();
    for surface in &mut raw.meshes[0].surfaces {
        let wanted = (surface.face_count() * TRIANGLES).div_ceil(before);
        while surface.face_count() < wanted {
            let [a, b, c] = [0, 1, 2].map(|corner| surface.corners[corner]);
            let [ab, bc, ca] = [[a, b], [b, c], [c, a]].map(|edge| add_midpoint(surface, edge.map(|end| end as usize)));
            surface.corners.drain(..3);
            surface.corners.extend([a, ab, ca, ab, b, bc, ca, bc, c, ab, bc, ca]);
        }
        surface.colour_sets.clear();
        surface.uv_sets =
            vec![Attribute::per_vertex(surface.positions.iter().map(|at| Vec2::new(at.x + at.z, at.y)).collect())];
    }
    let mut png = Cursor::new(Vec::new());
    RgbImage::from_fn(512, 512, |x, y| Rgb([(x ^ y) as u8, (x / 2) as u8, (y / 2) as u8]))
        .write_to(&mut png, ImageFormat::Png)
        .unwrap();
    raw.images = vec![Image { bytes: Some(png.into_inner().into()), ..Image::default() }];
    raw.materials
        .iter_mut()
        .for_each(|material| _ = material.textures.insert(TextureSlot::BaseColour, Texture::default()));
    rigline_gltf::write(&Scene::new(raw, &mut Notes::default()).unwrap(), rigline_gltf::Container::Glb, "")
        .unwrap()
        .bytes
}

fn add_midpoint(surface: &mut Surface, [a, b]: [usize; 2]) -> u32 {
    surface.positions.push(surface.positions[a].midpoint(surface.positions[b]));
    surface.normals.iter_mut().for_each(|normals| normals.values.push(normals.values[a] + normals.values[b]));
    surface.influences.push(surface.influences.of(a).to_vec());
    surface.positions.len() as u32 - 1
}

struct Used {
    /// By the thread that draws, which also takes in the jobs' news.
    screen_ms: f64,
    process_ms: f64,
    frames: f64,
    bytes: f64,
}

fn watch(terminal: &Terminal) -> Used {
    let process = terminal.child.process_id().unwrap();
    let tasks = Path::new("/proc").join(process.to_string()).join("task");
    let read = || {
        let threads = fs::read_dir(&tasks).into_iter().flatten().flatten();
        let all = threads.map(|thread| cpu_ms(&thread.path())).reduce(|a, b| a + b).unwrap_or(f64::NAN);
        let seen = terminal.seen();
        [cpu_ms(&tasks.join(process.to_string())), all, seen.frames as f64, seen.bytes.len() as f64]
    };
    let before = read();
    thread::sleep(WATCHED);
    let after = read();
    let [screen_ms, process_ms, frames, bytes] = std::array::from_fn(|index| after[index] - before[index]);
    Used { screen_ms, process_ms, frames, bytes }
}

fn cpu_ms(thread: &Path) -> f64 {
    let text = fs::read_to_string(thread.join("schedstat")).unwrap_or_default();
    text.split(' ').next().and_then(|nanoseconds| nanoseconds.parse().ok()).unwrap_or(f64::NAN) / 1e6
}

fn median_ms(mut times: Vec<Duration>) -> f64 {
    times.sort();
    times[times.len() / 2].as_secs_f64() * 1000.0
}

/// In folders of 100.
fn tree(assets: usize, arms: usize) -> tempfile::TempDir {
    let root = tempfile::tempdir().unwrap();
    for number in 0..assets {
        let folder = root.path().join((number / 100).to_string());
        fs::create_dir_all(&folder).unwrap();
        fs::write(folder.join(format!("{number}.bvh")), octopus(number, arms)).unwrap();
    }
    root
}

/// A root with arms of 11 joints, which all wave for 2 s. No two are alike.
fn octopus(number: usize, arms: usize) -> String {
    const LINKS: usize = 11;
    const CHANNELS: &str = "CHANNELS 3 Zrotation Xrotation Yrotation";
    let arm = |arm: usize| {
        let (x, z) = (arm as f64 / arms as f64 * std::f64::consts::TAU).sin_cos();
        let offset = format!("OFFSET {:.2} -8 {:.2}", 6.0 * x, 6.0 * z);
        let joints: String =
            (0..LINKS).map(|link| format!("JOINT arm{arm}_{link}\n{{\n{offset}\n{CHANNELS}\n")).collect();
        format!("{joints}End Site\n{{\n{offset}\n}}\n{}", "}\n".repeat(LINKS))
    };
    let frame = |frame: u32| {
        let angle = |joint: usize| 8.0 * (f64::from(frame) * 0.2 + joint as f64 * 0.5 + number as f64).sin();
        (0..=arms * LINKS).map(|joint| format!("{:.1} 0 0 ", angle(joint))).collect::<String>() + "\n"
    };
    let (arms, frames): (String, String) = ((0..arms).map(arm).collect(), (0..60).map(frame).collect());
    format!(
        "HIERARCHY\nROOT body\n{{\nOFFSET 0 96 0\n{CHANNELS}\n{arms}}}\nMOTION\nFrames: 60\nFrame Time: 0.0333333\n{frames}"
    )
}
