//! `rigline preview`.

use std::io::Cursor;

use glam::{DVec3, DVec4, Vec2};
use image::{ImageFormat, Rgb, RgbImage};
use rigline_scene::{Attribute, Image, Texture, TextureSlot};

use crate::{
    rigs::{animated, glb, with_lamp, write_textured_lamp},
    scratch::{Scratch, fixture},
};

fn picture(scratch: &Scratch, file: &str) -> RgbImage {
    image::load_from_memory(&scratch.read(file)).unwrap().into_rgb8()
}

/// The pixels in which one channel is far above the others.
fn count(picture: &RgbImage, channel: usize) -> usize {
    let leads = |pixel: &&Rgb<u8>| (1..3).all(|other| pixel[channel].saturating_sub(pixel[(channel + other) % 3]) > 60);
    picture.pixels().filter(leads).count()
}

#[test]
fn a_log_gets_frames_as_text() {
    let scratch = with_lamp();
    let run = scratch.run("preview lamp.glb --clip hop --frames 3 --ascii").exits(0);
    let run = run.prints(&["lamp.glb: hop, 31 frames, 1.00 s", "frame 0", "frame 10", "frame 20", "|"]);
    assert!(run.stdout.is_ascii() && !run.stdout.contains('\x1b'));
    let run = scratch.run_command(scratch.command("preview lamp.glb").env("LC_ALL", "C.UTF-8").env_remove("TERM"));
    assert!(run.stdout.chars().filter(|c| ('⠁'..='⣿').contains(c)).count() > 100, "{run:?}");
}

#[test]
fn a_png_has_a_row_for_each_file_and_a_broken_one_stops_nothing() {
    let scratch = with_lamp();
    scratch.write("man.glb", fixture("humanoid")).write("broken.glb", "glTF");
    scratch
        .run("preview lamp.glb broken.glb man.glb -o strip.PNG --frames 4 --size 60x80")
        .exits(1)
        .says(&["broken.glb"]);
    let strip = picture(&scratch, "strip.PNG");
    assert_eq!(strip.dimensions(), (240, 160));
    let frame = |column: u32| image::imageops::crop_imm(&strip, 60 * column, 16, 60, 48).to_image();
    assert_ne!(frame(1), frame(3));

    scratch.run("preview man.glb -o bones.png --skeleton").exits(0);
    let bones = picture(&scratch, "bones.png");
    assert!(count(&bones, 0) > 200 && count(&bones, 2) > 200);
}

#[test]
fn a_picture_has_the_colours_of_the_texture_or_says_why_not() {
    let (scratch, mut raw, mut png) = (Scratch::new(), animated("lamp"), Cursor::new(Vec::new()));
    // Green above and red below, and every vertex is in the upper half.
    let paint = RgbImage::from_fn(8, 8, |_, y| if y < 4 { Rgb([0, 255, 0]) } else { Rgb([255, 0, 0]) });
    paint.write_to(&mut png, ImageFormat::Png).unwrap();
    raw.images.push(Image { bytes: Some(png.into_inner().into()), ..Image::default() });
    for material in &mut raw.materials {
        material.base_colour = DVec4::ONE;
        material.textures.insert(TextureSlot::BaseColour, Texture::default());
    }
    for surface in &mut raw.meshes[0].surfaces {
        surface.colour_sets.clear();
        surface.uv_sets = vec![Attribute::per_vertex(vec![Vec2::splat(0.25); surface.positions.len()])];
    }
    scratch.write("lamp.glb", glb(raw)).run("preview lamp.glb -o green.png --frames 1").exits(0);
    let green = picture(&scratch, "green.png");
    assert!(count(&green, 1) > 1000 && count(&green, 0) == 0);

    write_textured_lamp(&scratch, "bare", "gone.png");
    scratch.run("preview bare/lamp.gltf -o grey.png --frames 1").exits(0).says(&["shown as grey", "gone.png"]);
}

#[test]
fn a_gif_is_a_grid_that_lasts_as_long_as_the_clip() {
    let scratch = with_lamp();
    scratch.run("preview lamp.glb lamp.glb lamp.glb lamp.glb -o loop.gif --size 48").exits(0);
    let decoder = gif::DecodeOptions::new().read_info(Cursor::new(scratch.read("loop.gif"))).unwrap();
    assert_eq!((decoder.width(), decoder.height(), decoder.repeat()), (96, 96, gif::Repeat::Infinite));
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(frames.iter().map(|frame| frame.delay).sum::<u16>(), 100);
    assert!(frames.iter().all(|frame| frame.buffer.iter().any(|&index| Some(index) != frame.transparent)));
}

#[test]
fn mistakes_are_named() {
    let scratch = with_lamp();
    scratch.run("preview lamp.glb --clip run").exits(1).says(&["no clip `run`", "`sway`, `hop`"]);
    scratch.run("preview lamp.glb -o lamp.glb").exits(2).says(&[".png or .gif"]);
    scratch.run("preview lamp.glb -o a.png --size 0x9").exits(2).says(&["640x480"]);
    scratch.run("preview lamp.glb -o a.png --size 2048 --frames 31").exits(2).says(&["too large"]);
    assert_eq!(scratch.files("."), ["lamp.glb"]);
}

#[cfg(unix)]
#[test]
fn it_plays_in_a_terminal_and_gives_it_back_on_a_key_or_a_signal() {
    use std::{
        io::{Read, Write},
        process::Command,
    };

    use portable_pty::{CommandBuilder, PtySize, native_pty_system};

    let scratch = with_lamp();
    for signal in [None, Some("-TERM")] {
        let pty = native_pty_system().openpty(PtySize::default()).unwrap();
        let modes = || format!("{:?}", pty.master.get_termios().unwrap().local_flags);
        let (before, mut command) = (modes(), CommandBuilder::new(crate::scratch::RIGLINE));
        command.arg("preview");
        command.arg(scratch.path("lamp.glb"));
        command.env("TERM", "xterm");
        let mut child = pty.slave.spawn_command(command).unwrap();
        drop(pty.slave);
        let (mut output, mut keys) = (pty.master.try_clone_reader().unwrap(), pty.master.take_writer().unwrap());
        let mut terminal = vt100::Parser::default();
        let mut wait_for = |test: &dyn Fn(&vt100::Screen) -> bool| {
            let mut bytes = [0; 4096];
            while !test(terminal.screen()) {
                let count = output.read(&mut bytes).unwrap_or(0);
                assert!(count > 0, "it ended on\n{}", terminal.screen().contents());
                terminal.process(&bytes[..count]);
            }
        };
        wait_for(&|screen| screen.alternate_screen() && screen.contents().contains("lamp.glb: sway"));
        wait_for(&|screen| !screen.contents().contains(" 0/30"));
        assert_ne!(modes(), before);
        keys.write_all(b" vv").unwrap();
        wait_for(&|screen| screen.contents().contains("paused  side"));
        match signal {
            None => keys.write_all(b"q").unwrap(),
            Some(name) => {
                let line = format!("kill {name} {}", child.process_id().unwrap());
                assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
            }
        }
        wait_for(&|screen| {
            !screen.alternate_screen()
                && !screen.hide_cursor()
                && screen.mouse_protocol_mode() == vt100::MouseProtocolMode::None
        });
        assert_eq!(child.wait().unwrap().success(), signal.is_none());
        assert_eq!(modes(), before);
    }
}

#[test]
fn files_side_by_side_are_seen_from_one_direction() {
    let scratch = Scratch::new();
    let turned = |yaw| {
        glb(rigline_testing::placed(rigline_testing::fixture("humanoid"), yaw, DVec3::ONE, DVec3::ZERO).into_raw())
    };
    scratch.write("ahead.glb", turned(0.0)).write("aside.glb", turned(std::f64::consts::FRAC_PI_2));
    let last_row = |files_and_view: &str| {
        scratch.run(&format!("preview {files_and_view} --skeleton --size 120 -o rows.png")).exits(0);
        let rows = picture(&scratch, "rows.png");
        // Below the caption.
        image::imageops::crop_imm(&rows, 0, rows.height() - 100, 120, 100).to_image()
    };
    let differing =
        |a: &RgbImage, b: &RgbImage| a.pixels().zip(b.pixels()).filter(|(a, b)| a[0].abs_diff(b[0]) > 60).count();
    let beside = last_row("ahead.glb aside.glb --view front");
    assert!(differing(&beside, &last_row("ahead.glb --view side")) < 10);
    assert!(differing(&beside, &last_row("aside.glb --view front")) > 100);
}
