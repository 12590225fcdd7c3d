//! Plays baked clips in the terminal, side by side, until the user quits.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use ratatui::{
    buffer::Buffer,
    crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, MouseButton, MouseEvent, MouseEventKind},
    layout::{Constraint, Layout, Position, Rect},
    style::Stylize,
    text::Line,
    widgets::Widget,
};
use rigline_base::error::Result;

use super::{BakedClip, Camera, Capabilities, Colouring, Framing, Graphics, Palette, Picture, Plot, Screen, grid_for};

const FRAME: Duration = Duration::from_millis(33);
/// In degrees, for a key.
const TURN: f32 = 15.0;
const KEYS: &str = "q quit  space pause  , . step  arrows orbit  + - zoom  v view  s mesh  S bones  t trails  T onion skins  o follow  C colour";

pub struct Player<'a> {
    /// Each with its caption.
    baked_clips: &'a [(String, BakedClip)],
    camera: Camera,
    palette: Palette,
    colouring: Colouring,
    shows_mesh: bool,
    shows_skeleton: bool,
    shows_trails: bool,
    shows_onion_skins: bool,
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
            shows_skeleton: false,
            shows_trails: false,
            shows_onion_skins: false,
            clock: 0.0,
            is_playing: true,
            dragged_from: Position::ORIGIN,
        }
    }

    pub fn run(mut self, graphics: Graphics) -> Result<()> {
        let (sender, inbox) = mpsc::channel();
        let mut screen = Screen::open(graphics, self.palette)?;
        self.shows_mesh = screen.listen(move |event| sender.send(event).is_ok()).is_some();
        loop {
            let (started, is_behind) = (Instant::now(), screen.is_behind());
            if !is_behind {
                screen.show(|buffer, graphics| self.draw(buffer, graphics))?;
            }
            let is_moving = self.is_moving();
            let first = match (is_behind, is_moving) {
                (true, _) => inbox.recv_timeout(Screen::RETRY).ok(),
                (false, true) => inbox.recv_timeout(FRAME.saturating_sub(started.elapsed())).ok(),
                (false, false) => inbox.recv().ok(),
            };
            for event in first.into_iter().chain(inbox.try_iter()) {
                match event.map_err(Screen::error)? {
                    Event::Key(KeyEvent { code, modifiers, kind, .. }) if kind != KeyEventKind::Release => {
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

    fn is_moving(&self) -> bool {
        self.is_playing && self.baked_clips.iter().any(|(_, baked)| baked.frames > 1)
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
            KeyCode::Char('S') => self.shows_skeleton ^= true,
            KeyCode::Char('T') => self.shows_onion_skins ^= true,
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

    fn draw(&self, buffer: &mut Buffer, graphics: Option<Capabilities>) -> Vec<Picture> {
        let [stage, legend, keys] = buffer.area.layout(&Layout::vertical([Constraint::Fill(1), 1.into(), 1.into()]));
        let (columns, rows) = grid_for(self.baked_clips.len());
        let split = |count: usize| vec![Constraint::Fill(1); count];
        let rows = stage.layout_vec(&Layout::vertical(split(rows)));
        let panes =
            rows.into_iter().flat_map(|row: Rect| row.layout_vec(&Layout::horizontal(split(columns)).spacing(1)));
        let framing = Framing::around(self.baked_clips.iter().map(|(_, baked)| baked));
        let Self { colouring, shows_skeleton, shows_trails, shows_onion_skins, .. } = *self;
        let (shows_mesh, is_moving, mut pictures) = (self.shows_mesh, self.is_moving(), Vec::new());
        for (index, (pane, (name, baked))) in panes.zip(self.baked_clips).enumerate() {
            let [title, picture] = pane.layout(&Layout::vertical([1.into(), Constraint::Fill(1)]));
            let plot = Plot::new(
                baked,
                baked.looped(self.clock),
                self.camera.matching(&self.baked_clips[0].1, baked),
                self.palette,
            );
            let plot = Plot {
                framing,
                colouring,
                shows_mesh,
                shows_skeleton,
                shows_trails,
                shows_onion_skins,
                is_moving,
                ..plot
            };
            let position = format!("{}/{}  ", baked.frame_at(plot.time), baked.frames - 1);
            Line::from(vec![format!("{position:>11}").into(), name.as_str().bold()]).render(title, buffer);
            pictures.extend(plot.draw(picture, buffer, graphics));
            if index == 0 {
                plot.legend_with(graphics).render(legend, buffer);
            }
        }
        let state = format!("{}{}", if self.is_playing { "" } else { "paused  " }, self.camera);
        Line::from(state).right_aligned().render(legend, buffer);
        Line::styled(KEYS, self.palette.faint()).render(keys, buffer);
        pictures
    }
}
