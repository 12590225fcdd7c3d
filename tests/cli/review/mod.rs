//! `rigline review`, driven through a pseudo-terminal. No test depends on what motion the model makes.

mod asking;
mod bad_input;
mod finishing;
mod pictures;
mod placing;
mod steps;
pub mod terminal;
mod triage;
mod views;

use rigline_scene::Channel;
use serde_json::Value;

use self::terminal::Terminal;
use crate::{
    rigs::{animated, glb, read_glb},
    scratch::Scratch,
};

const SMALL: [u16; 2] = [80, 24];
const ESC: &str = "\x1b";

fn review(scratch: &Scratch) -> Terminal {
    Terminal::open(&scratch.path(""), "review", &[], SMALL)
}

/// Its `sway` has a pop on frame 20.
fn flawed(name: &str) -> Vec<u8> {
    let mut raw = animated(name);
    if let Some(Channel::Rotation(curve)) = raw.clips[0].tracks.get_mut(2).map(|track| &mut track.channel) {
        curve.values[20] *= glam::DQuat::from_rotation_z(1.2);
    }
    glb(raw)
}

/// Four clips to review, on two lamps.
fn with_four_clips() -> Scratch {
    let scratch = Scratch::new();
    let config =
        "version: 1\nassets: { root: art }\njobs: { all: { convert: {} } }\nexports: [{ path: 'out/{asset}.glb' }]";
    scratch.write("art/desk.glb", flawed("lamp")).write("art/props/floor.glb", glb(animated("lamp")));
    scratch.write("pipeline.yaml", config);
    scratch
}

fn clips(scratch: &Scratch, file: &str) -> Vec<String> {
    read_glb(&scratch.read(file)).clips.iter().map(|clip| clip.name.clone()).collect()
}

/// Each as "verdict asset clip", with its JSON.
fn decisions(scratch: &Scratch) -> Vec<(String, Value)> {
    let read = |name: String| {
        let decision: Value = serde_json::from_slice(&scratch.read(format!("reviews/{name}"))).unwrap();
        let [verdict, clip] = ["verdict", "clip"].map(|field| decision[field].as_str().unwrap());
        (format!("{verdict} {} {clip}", name.rsplit_once('/').unwrap().0), decision.clone())
    };
    scratch.files("reviews").into_iter().filter(|name| name.ends_with(".json")).map(read).collect()
}

fn verdicts(scratch: &Scratch) -> Vec<String> {
    decisions(scratch).into_iter().map(|(verdict, _)| verdict).collect()
}

fn slots(scratch: &Scratch) -> Vec<Value> {
    scratch.run("status --json").json()["slots"].as_array().unwrap().clone()
}

/// A press and a release, at a cell counted from 0.
fn click([column, row]: [usize; 2]) -> String {
    format!("\x1b[<0;{0};{1}M\x1b[<0;{0};{1}m", column + 1, row + 1)
}

/// The cell at which some text begins.
fn place(terminal: &Terminal, text: &str) -> [usize; 2] {
    let screen = terminal.seen().text.clone();
    let found =
        screen.lines().enumerate().find_map(|(row, line)| Some([line[..line.find(text)?].chars().count(), row]));
    found.unwrap_or_else(|| panic!("no `{text}` in\n{screen}"))
}
