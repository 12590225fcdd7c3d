//! `rigline review`: the screen on which takes are asked for, watched and approved.
//!
//! One thread owns an [`App`], takes each [`Message`] to it, and draws it. Whatever is slow runs in the
//! [`background`], and reports by message. With nothing moving and no message, that thread sleeps.
//!
//! | part | job |
//! |---|---|
//! | [`item`], [`tree`], [`viewport`], [`bakes`], [`dialog`] | What is listed, selected, playing and being typed. |
//! | [`keys`], [`commands`], [`mouse`] | From the user's hands to a change. |
//! | [`triage`], [`requests`], [`export`] | The changes that reach the disk, through the pipeline's own functions. |
//! | [`view`] | Draws, and notes where things are for the mouse. |

mod app;
mod background;
mod badge;
mod bakes;
mod clock;
mod commands;
mod compare;
mod cursor;
mod dialog;
mod export;
mod filter;
mod item;
mod jobs;
mod keys;
mod mouse;
mod notes;
mod remark;
mod requests;
mod text_field;
mod tree;
mod triage;
mod view;
mod viewport;

use std::{
    mem,
    path::Path,
    sync::mpsc,
    time::{Duration, Instant},
};

use rigline_base::error::Result;

use self::{app::App, background::Message};
use crate::render::{Graphics, Palette, Screen};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);

/// `place` is a project, a bare folder, or a folder or asset in either.
pub fn run(place: &Path, palette: Palette, graphics: Graphics) -> Result<()> {
    let (sender, inbox) = mpsc::channel();
    let mut app = App::open(place, palette, sender.clone())?;
    let mut screen = Screen::open(graphics, palette)?;
    // The first screen does not wait for the terminal's answer.
    draw(&mut screen, &mut app)?;
    app.graphics = screen.listen(move |event| sender.send(Message::Input(event)).is_ok());
    app.viewport.shows_mesh = app.graphics.is_some();
    let (mut next_frame, mut has_changed) = (Instant::now(), true);
    while !app.has_ended() {
        let now = Instant::now();
        if screen.is_behind() {
            next_frame = now + Screen::RETRY;
        } else if now >= next_frame && (has_changed || app.is_moving()) {
            app.tick(now);
            draw(&mut screen, &mut app)?;
            (next_frame, has_changed) = ((next_frame + FRAME).max(now + FRAME / 2), false);
        }
        let first = if has_changed || app.is_moving() {
            inbox.recv_timeout(next_frame.saturating_duration_since(Instant::now())).ok()
        } else {
            inbox.recv().ok()
        };
        for message in first.into_iter().chain(inbox.try_iter()) {
            match message {
                Message::Input(Err(error)) => return Err(Screen::error(error)),
                // A key is answered at once, and news waits for the next frame.
                Message::Input(Ok(_)) => next_frame = Instant::now(),
                _ => {}
            }
            app.receive(message);
            has_changed = true;
            if mem::take(&mut app.is_suspending) {
                screen.suspend()?;
            }
            if app.has_ended() {
                break;
            }
        }
    }
    Ok(())
}

fn draw(screen: &mut Screen, app: &mut App) -> Result<()> {
    screen.show(|buffer, graphics| {
        app.graphics = graphics;
        view::draw(buffer, app);
        mem::take(&mut app.pictures)
    })
}
