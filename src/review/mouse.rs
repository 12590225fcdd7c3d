//! Clicks, drags and the wheel.

use ratatui::{
    crossterm::event::{KeyModifiers, MouseButton, MouseEvent, MouseEventKind},
    layout::{Position, Rect},
};
use rigline_base::error::Result;

use super::{
    app::{App, Focus},
    commands::ZOOM,
    dialog::{Dialog, Typed},
    keys::Command,
    viewport::outline,
};

/// For a drag of one column. A row is twice as far.
const ORBIT_DEGREES: f32 = 3.0;

/// Where things were last drawn, without their borders.
#[derive(Default)]
pub struct Areas {
    pub tree: Rect,
    pub joints: Rect,
    pub panel: Rect,
    pub timeline: Rect,
    pub panes: Vec<Rect>,
    pub hints: Vec<(Rect, Command)>,
}

#[derive(Default)]
pub struct Mouse {
    pub areas: Areas,
    /// Where the button went down, and where the pointer was last.
    drag: Option<[Position; 2]>,
    has_dragged: bool,
}

impl App {
    pub fn point(&mut self, event: MouseEvent) -> Result<()> {
        let at = Position::new(event.column, event.row);
        match event.kind {
            MouseEventKind::ScrollDown => self.wheel(at, 1)?,
            MouseEventKind::ScrollUp => self.wheel(at, -1)?,
            MouseEventKind::Down(MouseButton::Left) if matches!(self.dialog, Some(Dialog::Place(_))) => self.place(at),
            _ if self.dialog.is_some() => {}
            MouseEventKind::Down(_) => {
                (self.mouse.drag, self.mouse.has_dragged) = (Some([at, at]), false);
                (self.notice, self.is_untouched) = (None, false);
                self.click(at)?;
            }
            MouseEventKind::Drag(button) => {
                self.drag(at, button != MouseButton::Left || event.modifiers != KeyModifiers::NONE);
            }
            MouseEventKind::Up(MouseButton::Left) if self.mouse.drag.is_some() && !self.mouse.has_dragged => {
                self.pick(at)
            }
            _ => {}
        }
        Ok(())
    }

    fn pane_at(&self, at: Position) -> Option<(usize, Rect)> {
        self.mouse.areas.panes.iter().copied().enumerate().find(|(_, area)| area.contains(at))
    }

    fn wheel(&mut self, at: Position, down: isize) -> Result<()> {
        let Areas { tree, joints, panel, timeline, .. } = self.mouse.areas;
        if let Some(dialog) = &self.dialog {
            let keys = if matches!(dialog, Dialog::Place(_)) { ["+", "-"] } else { ["up", "down"] };
            return self.press(Typed::Key(keys[usize::from(down > 0)]));
        }
        self.is_untouched = false;
        let lists = [(tree, Focus::Tree), (joints, Focus::Joints), (panel, Focus::Panel)];
        match lists.into_iter().find(|(area, _)| area.contains(at)) {
            Some((_, list)) => self.move_in(list, down),
            None if timeline.contains(at) => self.step(down),
            None => self.viewport.camera.zoom(ZOOM.powi(-down as i32)),
        }
        Ok(())
    }

    fn click(&mut self, at: Position) -> Result<()> {
        let Areas { tree, joints, panel, timeline, ref hints, .. } = self.mouse.areas;
        let row = |area: Rect, top: usize| top + usize::from(at.y - area.y);
        if let Some(&(_, command)) = hints.iter().find(|(area, _)| area.contains(at)) {
            self.perform(command)?;
        } else if tree.contains(at) {
            let index = row(tree, self.tree.cursor.top);
            match self.tree.rows.get(index).map(|row| row.is_open) {
                Some(Some(is_open)) if index == self.tree.cursor.index => self.tree.fold(!is_open),
                Some(_) => self.tree.cursor.index = index,
                None => {}
            }
            self.focus = Focus::Tree;
        } else if joints.contains(at) {
            let index = row(joints, self.viewport.inspector.unwrap_or_default().top);
            self.select_joint(self.baked().and_then(|baked| Some(outline(baked).get(index)?.0)));
            self.focus = Focus::Joints;
        } else if panel.contains(at) {
            self.panel.index = if self.jobs.is_some() { row(panel, self.panel.top) } else { self.panel.index };
            self.focus = Focus::Panel;
        } else if timeline.contains(at) {
            self.scrub(at);
        }
        Ok(())
    }

    fn place(&mut self, at: Position) {
        let mut dialog = self.dialog.take();
        if let (Some(Dialog::Place(placing)), Some((_, pane))) = (&mut dialog, self.pane_at(at)) {
            placing.click(pane, at, self);
        }
        self.dialog = dialog;
    }

    fn drag(&mut self, at: Position, pans: bool) {
        let Some([start, last]) = self.mouse.drag else { return };
        (self.mouse.drag, self.mouse.has_dragged) = (Some([start, at]), true);
        let (right, down) = (f32::from(at.x) - f32::from(last.x), f32::from(at.y) - f32::from(last.y));
        match self.pane_at(start) {
            Some((_, pane)) if pans => {
                self.viewport.camera.pan(right / f32::from(pane.width), down / f32::from(pane.height))
            }
            Some(_) => self.viewport.camera.orbit(right * ORBIT_DEGREES, down * 2.0 * ORBIT_DEGREES),
            None if self.mouse.areas.timeline.contains(start) => self.scrub(at),
            None => {}
        }
    }

    fn scrub(&mut self, at: Position) {
        let timeline = self.mouse.areas.timeline;
        let share = f64::from(at.x.saturating_sub(timeline.x)) / f64::from(timeline.width.max(2) - 1);
        self.viewport.clock.pause_at(share.min(1.0) * self.seconds());
    }

    /// A click selects a pane, or in the selected pane a joint.
    fn pick(&mut self, at: Position) {
        let Some((number, area)) = self.pane_at(at) else { return };
        if let Some(other) = self.viewport.panes.get(number).filter(|item| Some(*item) != self.viewport.shown.as_ref())
        {
            return self.reveal(&other.clone());
        }
        match self.baked().and_then(|baked| self.plot(baked).pick(area, at)) {
            Some(joint) => {
                self.select_joint(Some(joint));
                self.inspect(true);
            }
            None => self.focus = Focus::Viewport,
        }
    }
}
