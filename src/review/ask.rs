//! Asking for work: prompts, more takes, retargeting and repairs, and cancelling or retrying it.

use rigline_anim::motion::Repair;
use rigline_base::{
    error::{Error, Result},
    text::count,
};
use rigline_models::Keep;

use super::{
    app::{App, Focus},
    compare::Comparison,
    item::{Item, Part, Subject},
    remark::Tone,
};
use crate::pipeline::{
    Asset, Making, Slot, Source, name_for,
    queue::{self, Ask},
};

/// So many fill the compare view.
pub const USUAL_TAKES: usize = 4;

impl App {
    /// The marked assets, or else the selected one.
    pub fn targets(&self) -> Vec<String> {
        let marked: Vec<String> = self.tree.marked_assets().map(|item| item.path.clone()).collect();
        if marked.is_empty() { self.tree.showing().map(|item| item.path.clone()).into_iter().collect() } else { marked }
    }

    pub fn prompt(
        &mut self,
        prompt: &str,
        keep: Option<Keep>,
        rigs: &[String],
        seconds: Option<f64>,
        takes: usize,
    ) -> Result<()> {
        let ignored = self.project.model()?.understand(prompt)?;
        let name = keep.iter().map(|keep| keep.clip.clone()).chain([name_for(prompt)]).collect::<Vec<_>>().join("_");
        let ask = Ask { seconds, ..Ask::of(Source::Prompt { prompt: prompt.to_owned(), keep }) };
        self.ask(rigs, &name, &ask, takes)?;
        self.prompts.retain(|earlier| earlier != prompt);
        self.prompts.push(prompt.to_owned());
        self.stage.kept = None;
        if !ignored.is_empty() {
            self.say(Tone::Warning, format_args!("queued, but the model ignores: {}", ignored.join(", ")));
        }
        Ok(())
    }

    /// A clip is retargeted. A prompt is asked again of each rig, which suits it better.
    pub fn retarget(&mut self, from: &Item, rigs: &[String]) -> Result<()> {
        let subject = from.subject(&self.plan).ok_or_else(gone)?;
        let (name, source) = subject.clip_name().map(str::to_owned).zip(subject.source()).ok_or_else(gone)?;
        let (source, takes) = match source {
            Source::Clip { asset, clip } => (Source::Clip { asset: asset.or(Some(from.path.clone())), clip }, 1),
            Source::Prompt { keep: Some(_), .. } => {
                return Err(Error::new("an edited clip belongs to its own rig", "export it, and retarget the export"));
            }
            prompt => (prompt, USUAL_TAKES),
        };
        let is_unnamed =
            |asset: &Asset| Some(asset.survey.done()?.clips.iter().find(|clip| clip.name == name)?.is_unnamed);
        let stem = subject.asset.input.file.file_stem().filter(|_| is_unnamed(subject.asset) == Some(true));
        let name = stem.map_or(name, |stem| stem.to_string_lossy().into_owned());
        self.ask(rigs, &name, &Ask::of(source), takes)?;
        self.stage.comparison = Some(if takes == 1 { Comparison::Source } else { Comparison::Takes });
        Ok(())
    }

    /// The repaired take gets a slot of its own, so that the two can be compared.
    pub fn repair(&mut self, from: &Item, repairs: &[Repair]) -> Result<()> {
        let subject = from.subject(&self.plan).ok_or_else(gone)?;
        let mut ask = Ask { seed: subject.seed().unwrap_or(0), ..Ask::of(subject.source().ok_or_else(gone)?) };
        if let Some((order, _)) = subject.made() {
            ask.repairs.clone_from(&order.repairs);
            match &order.making {
                Making::Generate { request, .. } => ask.seconds = request.seconds,
                Making::Retarget { map: Some(_), .. } => {
                    return Err(Error::new("its job has a joint map", "add `repairs` to the job in pipeline.yaml"));
                }
                _ => {}
            }
        } else if subject.take.is_some() {
            return Err(Error::new("this take was made elsewhere", "export it, and repair the export"));
        }
        ask.repairs.extend(repairs);
        let name = format!("{}_fixed", subject.clip_name().unwrap_or_default().trim_end_matches("_fixed"));
        self.ask(std::slice::from_ref(&from.path), &name, &ask, 1)?;
        self.stage.comparison = Some(Comparison::Source);
        Ok(())
    }

    /// One rig that fails does not hold up the others.
    fn ask(&mut self, rigs: &[String], name: &str, ask: &Ask, takes: usize) -> Result<()> {
        let one = |path: &String| {
            let unread = || Error::new("it has not been read yet", "try again in a moment").in_file(path.as_ref());
            let asset = self.plan.asset(path).ok_or_else(unread)?;
            asset.survey.error().cloned().map_or(Ok(()), Err)?;
            let is_plain =
                ask.repairs.is_empty() && ask.seconds.is_none() && matches!(ask.source, Source::Prompt { .. });
            let is_same =
                |slot: &&Slot| is_plain && slot.clip == name && slot.source == ask.source && !slot.is_settled();
            let clip = match asset.slots.iter().find(is_same) {
                Some(slot) => queue::more(&self.project, asset, slot, takes).map(|()| slot.clip.clone()),
                None => {
                    let clip = free_name(asset, name);
                    queue::enqueue(&self.project, asset, &clip, ask.clone(), takes).map(|()| clip)
                }
            };
            Ok(Item::new(path, Part::Slot(clip?)))
        };
        let results: Vec<Result<Item>> = rigs.iter().map(one).collect();
        self.changed(rigs.iter().cloned())?;
        let (asked, failure) = (results.iter().flatten().count(), results.iter().find_map(|one| one.clone().err()));
        let Some(first) = results.into_iter().flatten().next() else { return failure.map_or(Ok(()), Err) };
        self.reveal(&first);
        self.focus = if self.is_wide { Focus::Stage } else { Focus::Tree };
        self.stage.clock.is_playing = true;
        let queued = format!(
            "queued {} for {}",
            count(takes, "take"),
            if asked == 1 { first.path } else { count(asked, "rig") }
        );
        match failure {
            Some(error) => {
                self.say(Tone::Warning, format_args!("{queued}, and not for {}: {error}", rigs.len() - asked))
            }
            None => self.say(Tone::Good, queued),
        }
        Ok(())
    }

    pub fn ask_for_more(&mut self) -> Result<()> {
        self.steer("queued more takes", |app, subject| {
            queue::more(&app.project, subject.asset, slot_of(subject)?, USUAL_TAKES)
        })
    }

    pub fn cancel(&mut self) -> Result<()> {
        self.steer("cancelled", |app, subject| match slot_of(subject)? {
            slot if slot.is_waiting() || (slot.job.is_none() && slot.decision.is_none()) => {
                queue::cancel(&app.project, subject.asset, slot)
            }
            slot => Err(Error::new(format!("`{}` has nothing in the queue", slot.clip), "reject its take instead")),
        })
    }

    pub fn retry(&mut self) -> Result<()> {
        self.reels.forget_failures();
        // What failed for the whole project, such as its model, is tried afresh.
        if self.failure.is_some() || self.subject().is_none() {
            return self.reload();
        }
        self.steer("queued again", |app, subject| queue::retry(&app.project, subject.asset, subject.slot))?;
        self.background.work(&self.project);
        Ok(())
    }

    /// What the line under the queue's cursor is about, while the queue has the focus.
    pub fn selected_job(&self) -> Option<&Item> {
        self.jobs.as_ref().filter(|_| self.focus == Focus::Panel)?.get(self.panel.index)?.item.as_ref()
    }

    fn steer(&mut self, done: &str, change: impl Fn(&Self, Subject) -> Result<()>) -> Result<()> {
        let item = self.selected_job().or(self.tree.showing()).ok_or_else(gone)?;
        let mut subject = item.subject(&self.plan).ok_or_else(gone)?;
        subject.slot = subject.slot.filter(|_| self.selected_job().is_none_or(|job| job.part != Part::Asset));
        change(self, subject)?;
        let path = subject.asset.path.clone();
        let what = subject.slot.map_or_else(|| path.clone(), |slot| format!("{} of {path}", slot.clip));
        self.changed([path])?;
        self.say(Tone::Good, format_args!("{done}: {what}"));
        Ok(())
    }
}

/// A name that no slot and no own clip has, as a new clip must not replace one by accident.
fn free_name(asset: &Asset, name: &str) -> String {
    let name = if name.is_empty() { "clip" } else { name };
    let is_own = |name: &str| asset.survey.done().is_some_and(|survey| survey.find_clip(name).is_some());
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    names.find(|name| !is_own(name) && asset.slots.iter().all(|slot| slot.clip != *name)).unwrap_or_default()
}

fn slot_of(subject: Subject<'_>) -> Result<&Slot> {
    subject.slot.ok_or_else(|| Error::new("nothing has been asked for here", "type a prompt with p"))
}

fn gone() -> Error {
    Error::new("no clip is selected", "select one in the tree")
}
