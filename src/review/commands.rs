//! What each key does.

use std::time::Instant;

use ratatui::crossterm::event::{Event, KeyEventKind};
use rigline_base::error::{Error, Result};

use super::{
    app::{App, Focus},
    compare::Comparison,
    cursor::Cursor,
    dialog::{Dialog, EditForm, Placing, PromptForm, Typed},
    export::Exporting,
    item::{Item, Part},
    keys::{self, Command},
    remark::Tone,
    text_field::TextField,
    viewport::outline,
};
use crate::render::{BakedClip, Camera, Colouring};

pub const ZOOM: f32 = 1.2;
const ORBIT_DEGREES: f32 = 10.0;
/// Of the pane.
const PAN: f32 = 0.06;

impl App {
    pub fn input(&mut self, event: Event) -> Result<()> {
        // So that a pause, or playing again, counts from this moment.
        self.tick(Instant::now());
        match event {
            Event::Key(key) if key.kind != KeyEventKind::Release => self.press(Typed::Key(&keys::name(key))),
            Event::Paste(text) => self.press(Typed::Paste(&text)),
            Event::Mouse(event) => self.point(event),
            _ => Ok(()),
        }
    }

    pub fn press(&mut self, typed: Typed) -> Result<()> {
        (self.notice, self.is_untouched) = (None, false);
        match (typed, self.dialog.take()) {
            (Typed::Key("ctrl-z"), dialog) => (self.is_suspending, self.dialog) = (true, dialog),
            // Esc and a quick key after it arrive as one.
            (Typed::Key(key), dialog) if key.starts_with("alt-") && !TextField::ALT_KEYS.contains(&key) => {
                self.dialog = dialog;
                return self.press(Typed::Key("esc")).and_then(|()| self.press(Typed::Key(&key["alt-".len()..])));
            }
            (_, Some(dialog)) => self.dialog = self.answer(dialog, typed)?,
            (Typed::Key(key), None) => {
                return keys::command(key, self.focus).map_or(Ok(()), |command| self.perform(command));
            }
            // Its letters must not approve anything.
            (Typed::Paste(_), None) => {}
        }
        Ok(())
    }

    pub fn perform(&mut self, command: Command) -> Result<()> {
        let camera = &mut self.viewport.camera;
        match command {
            Command::Move(rows) => self.move_in(self.focus, rows),
            Command::Page(pages) => self.move_in(self.focus, pages * self.page()),
            Command::NextAsset(is_forward) => self.tree.step_asset(is_forward),
            Command::Unfold(is_inward) if self.focus == Focus::Joints => self.follow_bone(is_inward),
            Command::Unfold(is_open) => self.tree.fold(is_open),
            Command::FoldAll => self.tree.fold_all(&self.plan),
            Command::Filter => (self.dialog, self.focus, self.is_wide) = (Some(Dialog::Filter), Focus::Tree, false),
            Command::Mark if self.focus == Focus::Joints => self.keep_joint()?,
            Command::Mark => self.mark(false),
            Command::MarkAll => self.mark(true),
            Command::NextFocus(step) => self.shift_focus(step),
            Command::Enter => self.enter(),
            Command::Back => self.back(),

            Command::Play => self.viewport.clock.is_playing ^= true,
            Command::Step(frames) => self.step(frames),
            Command::Scrub(tenths) => {
                self.step(tenths * self.baked().map_or(1, |baked| baked.frames.div_ceil(10) as isize))
            }
            Command::Rewind => self.viewport.clock.rewind(),
            Command::Speed(steps) => self.viewport.clock.change_speed(steps),

            Command::Orbit(right, up) => camera.orbit(f32::from(right) * ORBIT_DEGREES, f32::from(up) * ORBIT_DEGREES),
            Command::Pan(right, up) => camera.pan(f32::from(right) * PAN, f32::from(-up) * PAN),
            Command::Zoom(steps) => camera.zoom(ZOOM.powi(steps.into())),
            Command::View => camera.set_view(camera.next_view()),
            Command::ResetCamera => *camera = Camera::default(),
            Command::Follow => camera.follows ^= true,
            Command::Trails => self.viewport.shows_trails ^= true,
            Command::OnionSkins => self.viewport.shows_onion_skins ^= true,
            Command::Mesh => self.viewport.shows_mesh ^= true,
            Command::Skeleton => self.viewport.shows_skeleton ^= true,
            Command::CloseUp => self.toggle_close_up()?,
            Command::Inspect => self.inspect(self.focus != Focus::Joints),
            Command::Colour => self.viewport.colouring = self.viewport.colouring.next(),
            Command::Eigenvector(step) => {
                let rank = if let Colouring::Eigenvector(rank) = self.viewport.colouring {
                    rank.saturating_add_signed(step)
                } else {
                    1
                };
                self.viewport.colouring = Colouring::Eigenvector(rank.clamp(1, BakedClip::EIGENVECTORS));
            }
            Command::Compare => self.compare()?,
            Command::Pane(number) => {
                self.viewport.panes.get(number).cloned().into_iter().for_each(|item| self.reveal(&item))
            }

            Command::Decide(verdict) => self.decide(&self.playing()?.item(), verdict, None)?,
            Command::ApproveMarked => self.approve_marked()?,
            Command::Note => self.dialog = Some(Dialog::note(self)?),
            Command::Comment => self.dialog = Some(self.start_comment()?),
            Command::NextNote => self.go_to_next_note(),
            Command::Undo => self.undo()?,
            Command::NextToReview => self.go_to_next_in_need(),
            Command::NextFinding => self.go_to_next_finding()?,
            Command::Export => {
                self.dialog = Some(Dialog::Export(Exporting::Planning(Instant::now()), 0));
                self.background.plan(&self.project);
            }

            Command::Prompt => {
                self.need_model();
                self.dialog = Some(Dialog::Prompt(Box::new(PromptForm::new(self, None)?)));
            }
            Command::Place => {
                self.dialog = Some(Dialog::Place(Box::new(Placing::new(self)?)));
                (self.viewport.comparison, self.viewport.kept) = (None, None);
                self.viewport.clock.pause_at(0.0);
                self.need_model();
            }
            Command::MoreTakes => self.ask_for_more()?,
            Command::KeepFrame => self.keep_frame(false)?,
            Command::KeepSpan => self.keep_frame(true)?,
            Command::Retarget => {
                let from = self.playing()?.item();
                let rigs: Vec<String> = self.targets().into_iter().filter(|path| *path != from.path).collect();
                match rigs.is_empty() {
                    true => self.dialog = Some(Dialog::rigs(self, from, TextField::default())),
                    false => self.retarget(&from, &rigs)?,
                }
            }
            Command::Repair => self.dialog = Some(Dialog::repairs(self)?),
            Command::Queue => self.show_queue(self.jobs.is_none() || self.focus != Focus::Panel),
            Command::Bound(is_out) => self.set_bound(is_out)?,
            Command::Edit => self.dialog = Some(Dialog::Edit(Box::new(EditForm::new(self)?))),
            Command::PauseWork => self.background.toggle_pause(&self.project),
            Command::Cancel => self.cancel()?,
            Command::Retry => self.retry()?,

            Command::Reload => self.reload()?,
            Command::Help => self.dialog = Some(Dialog::Help(0)),
            Command::Quit => {
                self.quits += 1;
                self.say(Tone::Warning, "saving a decision first; q again quits without it");
            }
        }
        Ok(())
    }

    pub fn page(&self) -> isize {
        (self.mouse.areas.tree.height as isize / 2).max(5)
    }

    pub fn move_in(&mut self, focus: Focus, rows: isize) {
        match focus {
            Focus::Tree | Focus::Viewport => self.tree.cursor.step(rows, self.tree.rows.len()),
            Focus::Panel => self.panel.step(rows, self.jobs.as_ref().map_or(usize::MAX, Vec::len)),
            Focus::Joints => {
                let Some(baked) = self.baked() else { return };
                let (joints, selected) = (outline(baked), self.viewport.joint_in(baked));
                let now = joints.iter().position(|(joint, _)| Some(*joint) == selected);
                let row = now.map_or(0, |row| row.saturating_add_signed(rows).min(joints.len() - 1));
                self.select_joint(joints.get(row).map(|(joint, _)| *joint));
            }
        }
    }

    /// Selects it, even if the filter hides it.
    pub fn reveal(&mut self, item: &Item) {
        if !self.tree.lists(item) {
            self.clear_filter();
        }
        self.tree.select(item);
    }

    pub fn inspect(&mut self, is_shown: bool) {
        self.viewport.inspector = is_shown.then(|| self.viewport.inspector.unwrap_or_default());
        (self.focus, self.is_wide) = (if is_shown { Focus::Joints } else { Focus::Tree }, false);
        if is_shown { self.move_in(Focus::Joints, 0) } else { self.select_joint(None) }
    }

    fn follow_bone(&mut self, is_inward: bool) {
        let Some((baked, joint)) = self.baked().and_then(|baked| Some((baked, self.viewport.joint_in(baked)?))) else {
            return;
        };
        let child = baked.joints.iter().position(|other| other.parent == Some(joint));
        self.select_joint(if is_inward { child } else { baked.joints[joint].parent }.or(Some(joint)));
    }

    fn show_queue(&mut self, is_shown: bool) {
        (self.jobs, self.panel) = (is_shown.then(Vec::new), Cursor::default());
        (self.focus, self.is_wide) = (if is_shown { Focus::Panel } else { Focus::Tree }, false);
        if is_shown {
            self.need_model();
            self.relist();
        }
    }

    /// With `is_all`, every listed asset, or the best take of every listed clip that could be approved.
    fn mark(&mut self, is_all: bool) {
        let Some(selected) = self.tree.selected() else { return };
        let exact = |item: &Item| item.subject(&self.plan).filter(|subject| subject.has_motion());
        let items: Vec<Item> = match (&selected.part, is_all) {
            (Part::Folder | Part::Asset, true) => self.tree.assets_in("").cloned().collect(),
            (Part::Folder, false) => self.tree.assets_in(&selected.path).cloned().collect(),
            (Part::Asset, false) => vec![selected.clone()],
            (_, false) => exact(selected).map(|subject| subject.item()).into_iter().collect(),
            (part, true) => {
                let is_own = matches!(part, Part::Clip(_));
                let is_like = |item: &&Item| {
                    if is_own { matches!(item.part, Part::Clip(_)) } else { matches!(item.part, Part::Slot(_)) }
                };
                let subjects = self.tree.listed.iter().map(|row| &row.item).filter(is_like).filter_map(exact);
                subjects.filter(|subject| subject.need().is_some()).map(|subject| subject.item()).collect()
            }
        };
        if items.iter().all(|item| self.tree.marks.contains(item)) {
            items.iter().for_each(|item| _ = self.tree.marks.remove(item));
        } else {
            self.tree.marks.extend(items);
        }
    }

    fn compare(&mut self) -> Result<()> {
        let last = self.viewport.compared.map(|(kind, ..)| kind);
        self.viewport.comparison =
            self.subject().and_then(|subject| Comparison::after(last, subject, &self.plan, &self.tree));
        let nothing = || Error::new("there is nothing to compare it with", "mark another clip with m");
        last.or(self.viewport.comparison).map(drop).ok_or_else(nothing)
    }

    fn shift_focus(&mut self, step: isize) {
        let mut order = vec![Focus::Tree, Focus::Viewport, Focus::Panel];
        order.extend(self.viewport.inspector.map(|_| Focus::Joints));
        let now = order.iter().position(|focus| *focus == self.focus).unwrap_or(0) as isize;
        (self.focus, self.is_wide) = (order[(now + step).rem_euclid(order.len() as isize) as usize], false);
    }

    fn enter(&mut self) {
        match self.selected_job().cloned() {
            Some(item) => {
                self.reveal(&item);
                self.show_queue(false);
            }
            None => {
                (self.focus, self.is_wide) = if self.is_wide { (Focus::Tree, false) } else { (Focus::Viewport, true) }
            }
        }
    }

    /// Leaves one thing, the most passing first.
    fn back(&mut self) {
        match self.focus {
            Focus::Joints => self.inspect(false),
            Focus::Panel => self.show_queue(false),
            Focus::Viewport => (self.focus, self.is_wide) = (Focus::Tree, false),
            Focus::Tree if self.viewport.inspector.is_some() => self.inspect(false),
            Focus::Tree if self.jobs.is_some() => self.show_queue(false),
            Focus::Tree if self.viewport.range.is_some() => self.viewport.range = None,
            Focus::Tree if self.viewport.kept.is_some() => self.viewport.kept = None,
            Focus::Tree if self.viewport.comparison.take().and(self.viewport.compared).is_some() => {}
            Focus::Tree if !self.tree.filter.text().is_empty() => self.clear_filter(),
            Focus::Tree => self.tree.marks.clear(),
        }
    }
}
