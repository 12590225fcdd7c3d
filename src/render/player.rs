//! Plays baked clips in the terminal, side by side, until the user quits.

use std::{
    io,
    time::{Duration, Instant},
};

use ratatui::{
    Frame,
    crossterm::event::{self, Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind},
    layout::{Constraint, Layout, Position, Rect},
    style::Stylize,
    text::Line,
};
use rigline_base::error::Result;

use super::{BakedClip, Camera, Colouring, Framing, Palette, Plot, Screen, grid_for};

const FRAME: Duration = Duration::from_millis(33);
/// In degrees, for a key.
const TURN: f32 = 15.0;
const KEYS: &str =
    "q quit  space pause  , . step  arrows orbit  + - zoom  v view  s mesh  t trails  o follow  C colour";

pub struct Player<'a> {
    /// Each with its caption.
    baked_clips: &'a [(String, BakedClip)],
    camera: Camera,
    palette: Palette,
    colouring: Colouring,
    shows_mesh: bool,
    shows_trails: bool,
    clock: f64,
    is_playing: bool,
    dragged_from: Position,
}

impl<'a> Player<'a> {
    pub fn new(baked_clips: &'a [(String, BakedClip)], camera: Camera, palette: Palette) -> Self {
        Self {
            baked_clips,
            camera,
            palette,
            colouring: Colouring::default(),
            shows_mesh: false,
            shows_trails: false,
            clock: 0.0,
            is_playing: true,
            dragged_from: Position::ORIGIN,
        }
    }

    pub fn run(mut self) -> Result<()> {
        let mut screen = Screen::open()?;
        loop {
            let started = Instant::now();
            screen.draw(|frame| self.draw(frame)).map_err(Screen::error)?;
            let is_moving = self.is_playing && self.baked_clips.iter().any(|(_, baked)| baked.frames > 1);
            for event in events(is_moving.then(|| FRAME.saturating_sub(started.elapsed()))).map_err(Screen::error)? {
                match event {
                    Event::Key(KeyEvent { code, modifiers, .. }) if !event.is_key_release() => {
                        match (code, modifiers.contains(KeyModifiers::CONTROL)) {
                            (KeyCode::Char('q') | KeyCode::Esc, _) | (KeyCode::Char('c'), true) => return Ok(()),
                            (KeyCode::Char('z'), true) => screen.suspend()?,
                            _ => self.press(code),
                        }
                    }
                    Event::Mouse(mouse) => self.point(mouse),
                    _ => {}
                }
            }
            if is_moving && self.is_playing {
                self.clock += started.elapsed().as_secs_f64();
            }
        }
    }

    fn press(&mut self, key: KeyCode) {
        match key {
            KeyCode::Char(' ') => self.is_playing ^= true,
            KeyCode::Char(',') => self.step(-1.0),
            KeyCode::Char('.') => self.step(1.0),
            KeyCode::Left | KeyCode::Char('h') => self.camera.orbit(-TURN, 0.0),
            KeyCode::Right | KeyCode::Char('l') => self.camera.orbit(TURN, 0.0),
            KeyCode::Up | KeyCode::Char('k') => self.camera.orbit(0.0, TURN),
            KeyCode::Down | KeyCode::Char('j') => self.camera.orbit(0.0, -TURN),
            KeyCode::Char('+' | '=') => self.camera.zoom(1.25),
            KeyCode::Char('-') => self.camera.zoom(0.8),
            KeyCode::Char('v') => self.camera.set_view(self.camera.next_view()),
            KeyCode::Char('s') => self.shows_mesh ^= true,
            KeyCode::Char('t') => self.shows_trails ^= true,
            KeyCode::Char('C') => self.colouring = self.colouring.next(),
            KeyCode::Char('o') => self.camera.follows ^= true,
            _ => {}
        }
    }

    fn point(&mut self, MouseEvent { kind, column, row, .. }: MouseEvent) {
        let from = std::mem::replace(&mut self.dragged_from, Position::new(column, row));
        let (right, down) = (f32::from(column) - f32::from(from.x), f32::from(row) - f32::from(from.y));
        match kind {
            MouseEventKind::Drag(MouseButton::Left) => self.camera.orbit(3.0 * right, 5.0 * down),
            MouseEventKind::Drag(_) => self.camera.pan(right / 80.0, down / 24.0),
            MouseEventKind::ScrollUp => self.camera.zoom(1.1),
            MouseEventKind::ScrollDown => self.camera.zoom(1.0 / 1.1),
            _ => {}
        }
    }

    /// By frames of the first baked clip.
    fn step(&mut self, frames: f64) {
        let rate = self.baked_clips.first().map_or(1.0, |(_, baked)| baked.rate);
        (self.clock, self.is_playing) = (((self.clock * rate).round() + frames) / rate, false);
    }

    fn draw(&self, frame: &mut Frame) {
        let [stage, legend, keys] = frame.area().layout(&Layout::vertical([Constraint::Fill(1), 1.into(), 1.into()]));
        let (columns, rows) = grid_for(self.baked_clips.len());
        let split = |count: usize| vec![Constraint::Fill(1); count];
        let rows = stage.layout_vec(&Layout::vertical(split(rows)));
        let panes =
            rows.into_iter().flat_map(|row: Rect| row.layout_vec(&Layout::horizontal(split(columns)).spacing(1)));
        let framing = Framing::around(self.baked_clips.iter().map(|(_, baked)| baked));
        let Self { colouring, shows_mesh, shows_trails, .. } = *self;
        for (index, (pane, (name, baked))) in panes.zip(self.baked_clips).enumerate() {
            let [title, picture] = pane.layout(&Layout::vertical([1.into(), Constraint::Fill(1)]));
            let plot = Plot::new(
                baked,
                baked.looped(self.clock),
                self.camera.matching(&self.baked_clips[0].1, baked),
                self.palette,
            );
            let plot = Plot { framing, colouring, shows_mesh, shows_trails, ..plot };
            let position = format!("{}/{}  ", baked.frame_at(plot.time), baked.frames - 1);
            frame.render_widget(Line::from(vec![format!("{position:>11}").into(), name.as_str().bold()]), title);
            frame.render_widget(plot, picture);
            if index == 0 {
                frame.render_widget(plot.legend(), legend);
            }
        }
        let state = format!("{}{}", if self.is_playing { "" } else { "paused  " }, self.camera);
        frame.render_widget(Line::from(state).right_aligned(), legend);
        frame.render_widget(Line::styled(KEYS, self.palette.faint()), keys);
    }
}

/// All that have come, after waiting for the first for so long, or for ever.
fn events(patience: Option<Duration>) -> io::Result<Vec<Event>> {
    let mut events = Vec::new();
    if patience.map_or(Ok(true), event::poll)? {
        events.push(event::read()?);
        while event::poll(Duration::ZERO)? {
            events.push(event::read()?);
        }
    }
    Ok(events)
}
