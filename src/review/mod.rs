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
    io, mem,
    path::Path,
    sync::mpsc::{self, Sender},
    thread,
    time::{Duration, Instant},
};

use ratatui::crossterm::{
    event, execute, queue,
    terminal::{BeginSynchronizedUpdate, EndSynchronizedUpdate},
};
use rigline_base::error::Result;

use self::{app::App, background::Message};
use crate::render::{Palette, Screen};

const FRAME: Duration = Duration::from_nanos(1_000_000_000 / 30);

/// `place` is a project, a bare folder, or a folder or asset in either.
pub fn run(place: &Path, palette: Palette) -> Result<()> {
    let (sender, inbox) = mpsc::channel();
    let mut app = App::open(place, palette, sender.clone())?;
    let mut screen = Screen::open()?;
    thread::spawn(move || listen(&sender));
    let (mut next_frame, mut has_changed) = (Instant::now(), true);
    while !app.has_ended() {
        let now = Instant::now();
        if now >= next_frame && (has_changed || app.is_moving()) {
            app.tick(now);
            draw(&mut screen, &mut app).map_err(Screen::error)?;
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

fn listen(sender: &Sender<Message>) {
    loop {
        let event = event::read();
        let is_last = event.is_err();
        if sender.send(Message::Input(event)).is_err() || is_last {
            return;
        }
    }
}

/// A terminal that can shows the frame all at once.
fn draw(screen: &mut Screen, app: &mut App) -> io::Result<()> {
    queue!(screen.backend_mut(), BeginSynchronizedUpdate)?;
    screen.draw(|frame| view::draw(frame.buffer_mut(), app))?;
    execute!(screen.backend_mut(), EndSynchronizedUpdate)
}
