//! The mesh in a terminal. The tests decode what is sent as a terminal would.

use std::{
    process::Command,
    thread,
    time::{Duration, Instant},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use glam::DVec4;
use image::{Rgb, RgbImage, imageops};
use regex::Regex;

use super::{terminal::Seen, *};

const SIZE: [u16; 2] = [80, 24];
/// The size of a cell, and then the attributes, of which 4 is sixel.
const KITTY: &str = "\x1b_Gi=1;OK\x1b\\\x1b[6;20;10t\x1b[?62;c";
const SIXEL: &str = "\x1b[6;20;10t\x1b[?62;4c";
const NAME: &str = "\x1bP>|a rare terminal\x1b\\";

fn with_bright_lamp() -> Scratch {
    let (scratch, mut raw) = (Scratch::new(), animated("lamp"));
    for (material, colour) in raw.materials.iter_mut().zip([DVec4::X, DVec4::Z].iter().cycle()) {
        material.base_colour = (*colour * 0.8).with_w(1.0);
    }
    raw.meshes[0].surfaces.iter_mut().for_each(|surface| surface.colour_sets.clear());
    scratch.write("lamp.glb", glb(raw));
    scratch
}

fn open(scratch: &Scratch, line: &str, answer: &str, variables: &[(&str, &str)]) -> Terminal {
    Terminal::answering(answer, &scratch.path(""), line, &[variables, &[("RIGLINE_GRAPHICS", "")]].concat(), SIZE)
}

fn paused_on_frame_6(mut terminal: Terminal) -> Terminal {
    terminal.sees(&["▶", "!loading", "!working"]).keys(" 0......").sees(&["||", " 6/30"]);
    terminal
}

/// Up to the end of the last whole frame.
fn sent(seen: &Seen) -> String {
    let text = String::from_utf8_lossy(&seen.bytes);
    text.rsplit_once("\x1b[?2026l").unwrap_or_default().0.to_owned()
}

fn png(base64: &str) -> RgbImage {
    image::load_from_memory(&BASE64_STANDARD.decode(base64).unwrap()).unwrap().into_rgb8()
}

fn last_of_kitty(sent: &str) -> RgbImage {
    let chunks = sent[sent.rfind("\x1b_Ga=T").unwrap()..].split("\x1b_G").skip(1);
    let chunks: Vec<_> = chunks.map(|chunk| chunk.split_once("\x1b\\").unwrap().0.split_once(';').unwrap()).collect();
    assert!(chunks.iter().all(|(_, data)| data.len() <= 4096));
    assert_eq!(chunks.iter().position(|(keys, _)| keys.ends_with("m=0")), Some(chunks.len() - 1));
    png(&chunks.into_iter().map(|(_, data)| data).collect::<String>())
}

fn last_of_sixel(sent: &str) -> RgbImage {
    let mut data = sent.rsplit_once("\x1bP0;1q").unwrap().1.split_once("\x1b\\").unwrap().0;
    let (mut image, mut palette) = (RgbImage::new(0, 0), [Rgb([0; 3]); 256]);
    let (mut colour, mut repeats, mut x, mut top) = (0, 1, 0, 0);
    while let Some(command) = data.bytes().next() {
        let end = 1 + data[1..].bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b';').count();
        let numbers: Vec<u32> = data[1..end].split(';').filter_map(|number| number.parse().ok()).collect();
        match (command, &numbers[..]) {
            (b'"', &[1, 1, width, height]) => image = RgbImage::new(width, height),
            (b'#', &[index, 2, r, g, b]) => palette[index as usize] = Rgb([r, g, b].map(|it| (it * 255 / 100) as u8)),
            (b'#', &[index]) => colour = index as usize,
            (b'!', &[count]) => repeats = count,
            (b'$', []) => x = 0,
            (b'-', []) => (x, top) = (0, top + 6),
            (b'?'..=b'~', []) => {
                for down in (0..6).filter(|down| (command - b'?') >> down & 1 == 1) {
                    (x..x + repeats).for_each(|x| image.put_pixel(x, top + down, palette[colour]));
                }
                (x, repeats) = (x + repeats, 1);
            }
            _ => panic!("no sixel command: {}", &data[..end]),
        }
        data = &data[end..];
    }
    image
}

fn is_vivid(pixel: &Rgb<u8>) -> bool {
    pixel.0.iter().max().unwrap() - pixel.0.iter().min().unwrap() > 80
}

/// The box around the lamp at one size, as a file frames it more tightly than the screen does.
fn lamp_in(picture: &RgbImage) -> RgbImage {
    let vivid = picture.enumerate_pixels().filter(|(.., pixel)| is_vivid(pixel)).map(|(x, y, _)| glam::uvec2(x, y));
    let (low, high) = vivid.map(|at| (at, at)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap();
    let lamp = imageops::crop_imm(picture, low.x, low.y, high.x + 1 - low.x, high.y + 1 - low.y).to_image();
    imageops::resize(&lamp, 24, 24, imageops::Triangle)
}

/// The mean over all channels, from 0 to 255.
fn difference(a: &RgbImage, b: &RgbImage) -> f64 {
    assert_eq!(a.dimensions(), b.dimensions());
    a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>() / a.len() as f64
}

#[test]
fn each_protocol_sends_the_picture_that_preview_writes_for_that_frame() {
    let scratch = with_bright_lamp();
    let stream = |line: &str, answer: &str| sent(&paused_on_frame_6(open(&scratch, line, answer, &[])).seen());
    let (kitty, sixel) = (last_of_kitty(&stream("review", KITTY)), last_of_sixel(&stream("review", SIXEL)));
    let iterm = stream("review --graphics iterm", SIXEL);
    assert!(png(iterm.rsplit_once("doNotMoveCursor=1:").unwrap().1.split_once('\x07').unwrap().0) == kitty);
    assert_eq!(kitty.dimensions(), (480, 300));
    assert!(difference(&kitty, &sixel) < 2.0, "{}", difference(&kitty, &sixel));

    scratch.run("preview lamp.glb -o strip.png --frames 5 --size 300").exits(0);
    let strip = image::load_from_memory(&scratch.read("strip.png")).unwrap().into_rgb8();
    for shown in [kitty, sixel].iter().map(lamp_in) {
        let written = |column: u32| lamp_in(&imageops::crop_imm(&strip, 300 * column, 0, 300, 300).to_image());
        let [before, same, after] = [0, 1, 2].map(|column| difference(&shown, &written(column)));
        assert!(
            same < 3.0 && before.min(after) > 2.0 * same,
            "frames 0, 6 and 12 are off by {before}, {same}, {after}"
        );
    }
}

#[test]
fn a_picture_is_sent_when_it_changes_and_gives_way_to_a_dialog_and_the_plot() {
    let scratch = with_bright_lamp();
    let terminal = &mut paused_on_frame_6(open(&scratch, "review", KITTY, &[]));
    let pictures = |seen: &Seen| sent(seen).matches("_Ga=T").count();
    let before = pictures(&terminal.seen());
    let whole = last_of_kitty(&sent(&terminal.seen()));
    assert_eq!(pictures(&terminal.keys("]").sees(&["1.5x"]).seen()), before);

    let cut = last_of_kitty(&sent(&terminal.keys("F").sees(&["Repair"]).seen()));
    assert!(cut.height() < whole.height() && whole.starts_with(&cut));
    terminal.keys(ESC).sees(&["!Repair"]);
    for (keys, words) in [("S", "angled"), ("T", "angled"), ("i", "rotation"), ("Z", "close")] {
        let before = pictures(&terminal.seen());
        terminal.keys(keys).until(keys, |seen| seen.text.contains(words) && pictures(seen) > before);
    }
    let all = sent(&terminal.keys("s").sees(&["@"]).seen());
    assert!(all.rfind("_Ga=T") < all.rfind("_Ga=d"));
    terminal.keys("s").sees(&["!@"]);
    for size in [[1, 1], [2, 40], [5, 3], [21, 14], SIZE] {
        terminal.resize(size);
    }
    terminal.quit();
}

#[test]
fn a_finding_is_ringed_on_its_frames() {
    let scratch = Scratch::new();
    scratch.write("lamp.glb", flawed("lamp"));
    let terminal = &mut paused_on_frame_6(open(&scratch, "review", KITTY, &[]));
    let red = |seen: &Seen| last_of_kitty(&sent(seen)).pixels().filter(|pixel| pixel.0 == [225, 30, 40]).count();
    assert_eq!(red(&terminal.sees(&["X"]).seen()), 0);
    assert!(red(&terminal.keys("f").sees(&["20/30"]).seen()) > 30);
}

#[test]
fn every_way_out_clears_the_images() {
    let scratch = with_bright_lamp();
    let shown = Regex::new(r"a=T,f=100,(i=\d+),").unwrap();
    for (line, signal) in [("review", ""), ("review", "TERM"), ("preview lamp.glb", ""), ("preview lamp.glb", "HUP")] {
        let mut terminal = open(&scratch, line, KITTY, &[]);
        let process = terminal.until("a picture", |seen| sent(seen).contains("_Ga=T")).child.process_id().unwrap();
        if signal.is_empty() {
            terminal.keys("q");
        } else {
            assert!(Command::new("sh").args(["-c", &format!("kill -{signal} {process}")]).status().unwrap().success());
        }
        assert_eq!(terminal.ends().success(), signal.is_empty());
        let all = String::from_utf8_lossy(&terminal.seen().bytes).into_owned();
        let id = &shown.captures(&all).unwrap()[1];
        assert!(all.rfind("_Ga=T") < all.rfind(&format!("_Ga=d,d=I,{id},")), "{line} {signal}");
    }
}

#[test]
fn a_terminal_that_never_answers_gets_half_blocks_or_else_the_plot() {
    let scratch = with_bright_lamp();
    let terminal = paused_on_frame_6(open(&scratch, "review", "", &[("COLORTERM", "truecolor")]));
    let screen = terminal.seen().parser.screen().clone();
    let is_lamp = |colour| matches!(colour, vt100::Color::Rgb(r, g, b) if is_vivid(&Rgb([r, g, b])));
    let cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
    assert!(cells.filter(|&(row, column)| is_lamp(screen.cell(row, column).unwrap().bgcolor())).count() > 10);

    for variable in [("TERM", "xterm"), ("NO_COLOR", "1")] {
        let text = paused_on_frame_6(open(&scratch, "review", "", &[variable])).seen().text.clone();
        assert!(!text.contains('▀') && text.contains(|letter| ('⠁'..='⣿').contains(&letter)), "{text}");
    }
    let mut command = scratch.command("preview lamp.glb");
    scratch.run_command(command.env("RIGLINE_GRAPHICS", "braille")).exits(2).says(&["RIGLINE_GRAPHICS", "sixel"]);
}

#[test]
fn an_answer_that_comes_late_still_gets_pictures_and_no_key_is_lost() {
    let scratch = with_bright_lamp();
    let (start, mut terminal) = (Instant::now(), open(&scratch, "review", "", &[]));
    terminal.until("a frame that did not wait for the answer", |seen| seen.frames > 1).keys(&format!("{KITTY}?"));
    // It listens for two seconds, which a busy machine may have let pass.
    if start.elapsed() < Duration::from_millis(1500) {
        terminal.sees(&["Keys"]).keys("?").until("a picture", |seen| sent(seen).contains("_Ga=T"));
    }
    open(&scratch, "review", &format!("?{KITTY}"), &[]).sees(&["Keys"]).keys("?").quit();
}

#[test]
fn a_click_on_a_picture_places_a_point_under_it() {
    let scratch = with_bright_lamp();
    let terminal = &mut paused_on_frame_6(open(&scratch, "review", KITTY, &[]));
    let sent = sent(&terminal.keys("P").sees(&["A path or"]).keys(&click([70, 4])).sees(&["┃ path "]).seen());
    let picture = last_of_kitty(&sent);
    // The pane's first cell is in column 31 of row 1, and the point is the end of a line from the lamp.
    let (x, y, _) = picture.enumerate_pixels().filter(|(.., it)| it.0 == [200, 30, 190]).max_by_key(|it| it.0).unwrap();
    assert_eq!([31 + x / 10, 1 + y / 20], [70, 4]);
}

#[test]
fn inside_tmux_the_image_passes_through_and_text_places_it() {
    let scratch = with_bright_lamp();
    let terminal = paused_on_frame_6(open(&scratch, "review", KITTY, &[("TMUX", "1")]));
    let all = sent(&terminal.seen());
    assert_eq!(all.matches("\x1b_G").count(), all.matches("\x1bPtmux;\x1b\x1b_G").count());
    assert!(all.find("_Ga=q").unwrap() < all.find("\x1b[?1049h").unwrap(), "tmux would drop the question");
    assert_eq!(last_of_kitty(&all.replace("\x1b\x1b", "\x1b")).dimensions(), (480, 300));
    let text = terminal.seen().text.clone();
    assert!(all.contains("c=48,r=15,U=1") && text.contains("\u{10eeee}\u{30d}\u{305}\u{10eeee}"), "{text}");
    assert_eq!(text.matches('\u{10eeee}').count(), 48 * 15);
}

#[test]
fn frames_wait_for_a_slow_link_and_its_replies_are_no_keys() {
    let scratch = with_bright_lamp();
    let (start, mut terminal) = (Instant::now(), open(&scratch, "review", &format!("{NAME}{KITTY}"), &[]));
    // One is part of the first query.
    let questions = |seen: &Seen| sent(seen).matches("\x1b[>q").count() - 1;
    let mut answered = 0;
    while !terminal.seen().text.contains('▶') || answered < 10 {
        terminal.until("a question", |seen| seen.frames > 0 && questions(seen) > answered).keys(NAME);
        answered += 1;
    }
    terminal.until("three frames on their way", |seen| questions(seen) >= answered + 3);
    thread::sleep(Duration::from_millis(300));
    // After five seconds a receipt counts as lost.
    assert!(questions(&terminal.seen()) == answered + 3 || start.elapsed() > Duration::from_secs(5));
    terminal.keys(&NAME.repeat(3)).quit();
    assert!(verdicts(&scratch).is_empty());
}

#[test]
fn each_foot_has_a_contact_bar_and_a_selected_joint_its_curves() {
    let walker = rigline_anim::motion::testing::Walker::on(rigline_testing::biped());
    let scratch = Scratch::new();
    let clips = vec![walker.walk(1.0, |_, _| {})];
    scratch.write("walker.glb", glb(rigline_scene::RawScene { clips, ..walker.scene.clone().into_raw() }));
    let mut terminal = Terminal::open(&scratch.path(""), "review", &[], [120, 40]);
    let text = terminal.sees(&["▶", "│ L ", "│ R ", "!rotation"]).seen().text.clone();
    let lane = |side: &str| text.lines().find_map(|line| line.split_once(side)).unwrap().1.chars().map(|it| it == '▀');
    let pairs: Vec<(bool, bool)> = lane("│ L ").zip(lane("│ R ")).collect();
    for feet in [(true, false), (false, true)] {
        assert!(pairs.iter().filter(|pair| **pair == feet).count() > 15, "{text}");
    }
    terminal.keys("ij").sees(&["position", " X", " Z"]).quit();
}
