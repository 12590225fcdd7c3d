//! What is playing, and how it is seen.

use std::{collections::BTreeSet, time::Instant};

use rigline_anim::edit::FrameRange;
use rigline_base::error::{Error, Result};
use rigline_models::Keep;

use super::{
    app::App,
    clock::Clock,
    compare::{Comparison, MOST_PANES},
    cursor::Cursor,
    dialog::{Dialog, Placing},
    item::Item,
    remark::{Remark, Tone},
};
use crate::render::{BakedClip, Camera, Colouring, Framing, Plot};

pub struct Viewport {
    /// What the selection stands for.
    pub shown: Option<Item>,
    /// It, and what it is compared with.
    pub panes: Vec<Item>,
    /// What the user asked for. It stays while the selection moves.
    pub comparison: Option<Comparison>,
    /// What the panes are in fact, with the number of the first and how many there are in all.
    pub compared: Option<(Comparison, usize, usize)>,
    pub clock: Clock,
    pub camera: Camera,
    pub colouring: Colouring,
    pub shows_mesh: bool,
    pub shows_skeleton: bool,
    pub shows_trails: bool,
    pub shows_onion_skins: bool,
    /// The place in the list of joints, while that is shown.
    pub inspector: Option<Cursor>,
    /// With its name, by which other rigs find it.
    joint: Option<(usize, String)>,
    /// The one that was last jumped to.
    pub finding: Option<usize>,
    pub kept: Option<MarkedParts>,
    /// From the in point to the out point, between which playback loops.
    pub range: Option<FrameRange>,
}

/// The frames or the joints of the shown clip that the next prompt is to keep.
#[derive(Default)]
pub struct MarkedParts {
    pub path: String,
    clip: String,
    pub frames: BTreeSet<usize>,
    pub joints: BTreeSet<String>,
    /// The frame that was marked last.
    anchor: usize,
}

impl MarkedParts {
    pub fn keep(&self) -> Keep {
        let frames = self.frames.iter().map(|&frame| frame as i64).collect();
        Keep { clip: self.clip.clone(), frames, joints: self.joints.iter().cloned().collect() }
    }
}

impl Viewport {
    pub fn new() -> Self {
        Self {
            shown: None,
            panes: Vec::new(),
            comparison: None,
            compared: None,
            clock: Clock::new(),
            camera: Camera::default(),
            colouring: Colouring::default(),
            shows_mesh: false,
            shows_skeleton: false,
            shows_trails: false,
            shows_onion_skins: false,
            inspector: None,
            joint: None,
            finding: None,
            kept: None,
            range: None,
        }
    }

    pub fn joint_in(&self, baked: &BakedClip) -> Option<usize> {
        let (index, name) = self.joint.as_ref()?;
        baked.joints.get(*index).filter(|joint| joint.name == *name).map(|_| *index).or_else(|| baked.find_joint(name))
    }
}

impl App {
    /// Follows the selection.
    pub fn fill_viewport(&mut self) {
        let subject = self.subject();
        let shown = subject.map(|subject| subject.item()).or_else(|| self.tree.showing().cloned());
        // A clip with no rivals is compared with its source, and the other way round.
        let kinds =
            self.viewport.comparison.into_iter().flat_map(|asked| [asked, Comparison::Takes, Comparison::Source]);
        let mut groups = subject.into_iter().flat_map(|subject| kinds.clone().map(move |kind| (kind, subject)));
        let group = groups.find_map(|(kind, subject)| {
            Some((kind, kind.items(subject, &self.plan, &self.tree))).filter(|(_, items)| items.len() > 1)
        });
        let viewport = &mut self.viewport;
        if viewport.shown != shown {
            if viewport.finding.take().is_some() {
                (viewport.joint, viewport.clock.is_playing) = (None, true);
            }
            if viewport.clock.is_playing && shown.as_ref().is_none_or(|shown| !viewport.panes.contains(shown)) {
                viewport.clock.rewind();
            }
            (viewport.kept, viewport.range) = (None, None);
            self.panel = if self.jobs.is_some() { self.panel } else { Cursor::default() };
        }
        (viewport.panes, viewport.compared) = match group {
            Some((kind, items)) => {
                let place = items.iter().position(|item| Some(item) == shown.as_ref()).unwrap_or(0);
                let first = (place - place % MOST_PANES).min(items.len().saturating_sub(MOST_PANES));
                (items.iter().skip(first).take(MOST_PANES).cloned().collect(), Some((kind, first, items.len())))
            }
            None => (shown.iter().cloned().collect(), None),
        };
        viewport.shown = shown;
        self.load_what_is_missing();
    }

    fn shown_clips(&self) -> impl Iterator<Item = &BakedClip> {
        self.viewport.panes.iter().filter_map(|item| self.bakes.get(item.subject(&self.plan)?)?.as_ref().ok())
    }

    /// Of the longest pane. The others hold their last pose.
    pub fn seconds(&self) -> f64 {
        self.shown_clips().map(|baked| baked.duration).fold(0.0, f64::max)
    }

    pub fn framing(&self) -> Framing {
        Framing::around(self.shown_clips())
    }

    pub fn is_moving(&self) -> bool {
        self.viewport.clock.is_playing && self.seconds() > 0.0
    }

    pub fn tick(&mut self, now: Instant) {
        let marked = self.viewport.range.zip(self.baked()).map(|(FrameRange { first, last }, baked)| {
            baked.time_of(first)..last.map_or(baked.duration, |last| baked.time_of(last))
        });
        self.viewport.clock.tick(now, marked.unwrap_or(0.0..self.seconds()));
    }

    /// Puts the in or the out point on this frame, or takes it off. The other gives way if they would cross.
    pub fn set_bound(&mut self, is_out: bool) -> Result<()> {
        self.playing()?;
        let Some(frame) = self.baked().map(|baked| baked.frame_at(self.viewport.clock.time)) else { return Ok(()) };
        let whole = FrameRange { first: 0, last: None };
        let FrameRange { first, last } = self.viewport.range.unwrap_or(whole);
        let range = match is_out {
            true if last == Some(frame) => FrameRange { first, last: None },
            true => FrameRange { first: if first < frame { first } else { 0 }, last: Some(frame) },
            false if first == frame => FrameRange { first: 0, last },
            false => FrameRange { first: frame, last: last.filter(|&last| last > frame) },
        };
        self.viewport.range = Some(range).filter(|range| *range != whole);
        Ok(())
    }

    pub fn placing(&self) -> Option<&Placing> {
        self.dialog.as_ref().and_then(Dialog::placing)
    }

    pub fn plot<'a>(&self, baked: &'a BakedClip) -> Plot<'a> {
        if let Some(placing) = self.placing() {
            return placing.plot(baked, self);
        }
        let Viewport {
            camera, colouring, shows_mesh, shows_skeleton, shows_trails, shows_onion_skins, ref clock, ..
        } = self.viewport;
        let (framing, selected) = (self.framing(), self.viewport.joint_in(baked));
        Plot {
            framing,
            colouring,
            selected,
            shows_mesh,
            shows_skeleton,
            shows_trails,
            shows_onion_skins,
            is_moving: self.is_moving(),
            ..Plot::new(baked, clock.time, camera, self.palette)
        }
    }

    /// It wraps round, so that a loop's seam can be stepped over.
    pub fn step(&mut self, frames: isize) {
        if let Some(baked) = self.baked() {
            let frame = (baked.frame_at(self.viewport.clock.time) as isize + frames).rem_euclid(baked.frames as isize);
            self.viewport.clock.pause_at(baked.time_of(frame as usize));
        }
    }

    pub fn select_joint(&mut self, joint: Option<usize>) {
        self.viewport.joint = joint.and_then(|joint| Some((joint, self.baked()?.joints.get(joint)?.name.clone())));
    }

    pub fn toggle_close_up(&mut self) -> Result<()> {
        let has_joint = self.baked().is_some_and(|baked| self.viewport.joint_in(baked).is_some());
        self.viewport.camera.is_close = has_joint && !self.viewport.camera.is_close;
        has_joint.then_some(()).ok_or_else(|| Error::new("no joint is selected", "click one, or list them with i"))
    }

    pub fn go_to_next_finding(&mut self) -> Result<()> {
        let findings = self.subject().and_then(|subject| self.findings(subject)).unwrap_or_default();
        let Some(baked) = self.baked().filter(|_| !findings.is_empty()) else {
            self.say(Tone::Plain, "there is no finding here");
            return Ok(());
        };
        let index = self.viewport.finding.map_or(0, |last| (last + 1) % findings.len());
        let time = findings[index].frames.map_or(self.viewport.clock.time, |[first, _]| baked.time_of(first));
        // With no panel in sight, nothing else would say what it is.
        let notice = self.mouse.areas.panel.is_empty().then(|| Remark::from(findings[index]));
        self.select_joint(findings[index].joint.as_deref().and_then(|name| baked.find_joint(name)));
        self.viewport.clock.pause_at(time);
        self.notice = notice;
        (self.viewport.finding, self.jobs, self.panel) = (Some(index), None, Cursor::default());
        Ok(())
    }

    /// A span runs from the frame that was marked last.
    pub fn keep_frame(&mut self, is_span: bool) -> Result<()> {
        let frame = self.baked().map_or(0, |baked| baked.frame_at(self.viewport.clock.time));
        self.change_kept(|kept| {
            kept.joints.clear();
            if is_span {
                kept.frames.extend(kept.anchor.min(frame)..=kept.anchor.max(frame));
            } else if !kept.frames.remove(&frame) {
                kept.frames.insert(frame);
            }
            kept.anchor = frame;
        })
    }

    pub fn keep_joint(&mut self) -> Result<()> {
        let Some((_, name)) = self.viewport.joint.clone() else { return Ok(()) };
        self.change_kept(|kept| {
            kept.frames.clear();
            if !kept.joints.remove(&name) {
                kept.joints.insert(name);
            }
        })
    }

    fn change_kept(&mut self, change: impl FnOnce(&mut MarkedParts)) -> Result<()> {
        let subject = self.playing()?;
        let not_own =
            || Error::new("only a clip in the asset's file can be edited", "select one, or export this take first");
        let (path, clip) = (subject.asset.path.clone(), subject.own_name().ok_or_else(not_own)?.to_owned());
        let mut kept = self.viewport.kept.take().unwrap_or(MarkedParts { path, clip, ..MarkedParts::default() });
        change(&mut kept);
        self.viewport.kept = Some(kept).filter(|kept| !kept.frames.is_empty() || !kept.joints.is_empty());
        Ok(())
    }
}

/// Each joint with its depth, as the file nests them.
pub fn outline(baked: &BakedClip) -> Vec<(usize, usize)> {
    let (mut children, mut stack, mut rows) = (vec![Vec::new(); baked.joints.len()], Vec::new(), Vec::new());
    for (index, joint) in baked.joints.iter().enumerate().rev() {
        match joint.parent {
            Some(parent) => children[parent].push(index),
            None => stack.push((index, 0)),
        }
    }
    while let Some((joint, depth)) = stack.pop() {
        rows.push((joint, depth));
        stack.extend(children[joint].iter().map(|&child| (child, depth + 1)));
    }
    rows
}
