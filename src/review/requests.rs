//! Asking for work: prompts, more takes, retargeting and repairs, and cancelling or retrying it.

use rigline_anim::edit::Edits;
use rigline_base::{
    error::{Error, Result},
    text::count,
};
use rigline_models::GenerateOptions;

use super::{
    app::{App, Focus},
    compare::Comparison,
    item::{Item, Part, Subject},
    remark::Tone,
};
use crate::pipeline::{
    Asset, HandStep, Revision, Slot, Source, check_clip_name, name_for,
    queue::{self, ClipRequest},
};

/// So many fill the compare view.
const USUAL_TAKES: usize = 4;

impl App {
    /// The marked assets, or else the selected one.
    pub fn targets(&self) -> Vec<String> {
        let marked: Vec<String> = self.tree.marked_assets().map(|item| item.path.clone()).collect();
        if marked.is_empty() { self.tree.showing().map(|item| item.path.clone()).into_iter().collect() } else { marked }
    }

    pub fn prompt(&mut self, options: GenerateOptions, rigs: &[String]) -> Result<()> {
        let model = options.model.as_deref().map(|name| self.project.model_from_here(name)).transpose()?;
        let options = GenerateOptions { model, ..options };
        let ignored = self.project.model_of(&options)?.understand(&options.prompt)?;
        let edited = options.constraints.keep.iter().map(|keep| keep.clip.clone());
        let usual_name = edited.chain([name_for(&options.prompt)]).collect::<Vec<_>>().join("_");
        let (name, takes) = (options.name.as_ref().unwrap_or(&usual_name), options.take_count());
        self.request_of_each(rigs, takes, |app, asset| {
            if let Some(slot) = asset.slot(name).filter(|slot| slot.has_options(&options) && !slot.is_settled()) {
                return queue::more(&app.project, asset, slot, takes).map(|()| name.clone());
            }
            let clip = options.name.clone().unwrap_or_else(|| free_name(asset, name));
            queue::enqueue(&app.project, asset, &clip, ClipRequest::of_prompt(options.clone())).map(|()| clip)
        })?;
        self.prompts.retain(|earlier| *earlier != options.prompt);
        self.prompts.push(options.prompt);
        self.viewport.kept = None;
        if !ignored.is_empty() {
            self.say(Tone::Warning, format_args!("queued, but the model ignores: {}", ignored.join(", ")));
        }
        Ok(())
    }

    /// Moves the take that is playing. A clip as it is in its file is moved from there, and so follows that file.
    pub fn retarget(&mut self, from: &Item, rigs: &[String]) -> Result<()> {
        self.request_of_each(rigs, 1, |app, target| {
            let subject = from.subject(&app.plan).ok_or_else(gone)?;
            let (asset, name) = (subject.asset, subject.clip_name().ok_or_else(gone)?);
            let own = asset.scan.done().and_then(|scan| scan.clips.get(scan.find_clip(name)?.0));
            let stem = asset.input.file.file_stem().filter(|_| own.is_some_and(|clip| clip.is_unnamed));
            let clip = free_name(target, &stem.map_or(name.into(), |stem| stem.to_string_lossy()));
            match subject.slot.zip(subject.take).filter(|_| !subject.is_as_in_file()) {
                Some((slot, take)) => {
                    queue::enqueue_take(&app.project, (asset, slot, take), target, &clip, Vec::new())?
                }
                None => {
                    let source = Source::Clip { asset: Some(asset.path.clone()), clip: name.to_owned() };
                    queue::enqueue(&app.project, target, &clip, ClipRequest::of_clip(source))?;
                }
            }
            Ok(clip)
        })?;
        self.viewport.comparison = Some(Comparison::Source);
        Ok(())
    }

    /// Repairs or edits the take that is playing. The result joins the same slot, and is selected when it comes.
    pub fn revise(&mut self, from: &Item, steps: &[HandStep]) -> Result<()> {
        let subject = from.subject(&self.plan).ok_or_else(gone)?;
        let (asset, clip) = (subject.asset, subject.clip_name().ok_or_else(gone)?);
        let revision = match subject.slot.zip(subject.take) {
            Some((slot, take)) => queue::revise_take(&self.project, asset, slot, take, steps)?,
            None => queue::revise_own_clip(&self.project, asset, clip, steps)?,
        };
        let (slot, title) = (Item::new(&asset.path, Part::Slot(clip.to_owned())), subject.title());
        self.say(Tone::Good, format_args!("{title} of {} is being {}", from.path, HandStep::participle(steps)));
        self.awaited = Some((slot, revision));
        self.changed([from.path.clone()])
    }

    /// With a `name`, the result is a clip of that name. Its approval retires the original, unless it `is_copy`.
    pub fn edit(&mut self, from: &Item, edits: Edits, name: Option<&str>, is_copy: bool) -> Result<()> {
        edits.check()?;
        let steps = Vec::from_iter((!edits.is_empty()).then(|| HandStep::Edit(edits.into())));
        let subject = from.subject(&self.plan).ok_or_else(gone)?;
        let (asset, clip) = (subject.asset, subject.clip_name().ok_or_else(gone)?);
        let Some(name) = name.filter(|name| *name != clip) else {
            if is_copy {
                return Err(Error::new("a copy needs a name of its own", "type one"));
            }
            let nothing = || Error::new("no edit is chosen", "tick one with space, or type a value");
            return if steps.is_empty() { Err(nothing()) } else { self.revise(from, &steps) };
        };
        check_clip_name(name)?;
        if free_name(asset, name) != name && asset.new_name_of(name).is_none() {
            return Err(Error::new(format!("it has a clip named `{name}` already"), "choose another name"));
        }
        let renamed_from = if is_copy { Vec::new() } else { former_names(subject, clip)? };
        match subject.slot.zip(subject.take).filter(|_| !subject.is_as_in_file()) {
            Some((slot, take)) => queue::enqueue_take(&self.project, (asset, slot, take), asset, name, renamed_from)?,
            None => {
                let source = Source::Clip { asset: None, clip: clip.to_owned() };
                queue::enqueue(
                    &self.project,
                    asset,
                    name,
                    ClipRequest { renamed_from, ..ClipRequest::of_clip(source) },
                )?;
            }
        }
        let slot = Item::new(&asset.path, Part::Slot(name.to_owned()));
        let made = match is_copy {
            true => format!("making {name} from {clip}"),
            false => format!("{name} replaces {clip} once you approve it"),
        };
        if !steps.is_empty() {
            self.awaited = Some((slot.clone(), queue::revise_only_take(&self.project, asset, name, &steps)?));
        }
        self.changed([from.path.clone()])?;
        self.reveal(&slot);
        self.say(Tone::Good, made);
        Ok(())
    }

    /// Shows the repair or edit that was last asked for, once it is made, unless the user has gone on to another clip.
    pub fn show_awaited(&mut self) {
        let Some((item, revision)) = self.awaited.take() else { return };
        let Some(Subject { asset, slot: Some(slot), .. }) = item.subject(&self.plan) else { return };
        let candidate = slot.candidates.iter().find(|(job, _)| job.revision.as_ref() == Some(&revision));
        let is_in_sight =
            self.subject().is_some_and(|now| now.asset.path == asset.path && now.clip_name() == Some(&slot.clip));
        let (tone, text, repaired) = match candidate.map(|(_, progress)| (progress.done(), progress.error())) {
            Some((None, None)) => return self.awaited = Some((item, revision)),
            Some((None, Some(error))) => (Tone::Bad, format!("{}; x drops the request", error.cause), None),
            Some((Some(take), _)) if is_new_take(slot, &revision) => {
                let repaired = Item::new(&asset.path, Part::Take(slot.clip.clone(), take.id));
                let done = HandStep::participle(&revision.steps);
                (Tone::Good, format!("{done} {}; a approves it in the original's place", slot.clip), Some(repaired))
            }
            _ => (Tone::Warning, format!("that gives no new take of {}", slot.clip), None),
        };
        self.say(tone, text);
        if let Some(repaired) = repaired.filter(|_| is_in_sight) {
            self.reveal(&repaired);
            (self.viewport.comparison, self.viewport.shown, self.viewport.clock.is_playing) =
                (Some(Comparison::Source), None, true);
        }
    }

    /// `request` gives the name of the slot that it has asked for. One rig that fails does not hold up the others.
    fn request_of_each(
        &mut self,
        rigs: &[String],
        takes: usize,
        request: impl Fn(&Self, &Asset) -> Result<String>,
    ) -> Result<()> {
        let one = |path: &String| {
            let unread = || Error::new("it has not been read yet", "try again in a moment").in_file(path.as_ref());
            let asset = self.plan.asset(path).ok_or_else(unread)?;
            asset.scan.error().cloned().map_or(Ok(()), Err)?;
            Ok(Item::new(path, Part::Slot(request(self, asset)?)))
        };
        let results: Vec<Result<Item>> = rigs.iter().map(one).collect();
        self.changed(rigs.iter().cloned())?;
        let (asked, failure) = (results.iter().flatten().count(), results.iter().find_map(|one| one.clone().err()));
        let Some(first) = results.into_iter().flatten().next() else { return failure.map_or(Ok(()), Err) };
        self.reveal(&first);
        self.focus = if self.is_wide { Focus::Viewport } else { Focus::Tree };
        self.viewport.clock.is_playing = true;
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
        self.steer("cancelled", |app, subject| {
            let slot = slot_of(subject)?;
            let revision = subject.made().and_then(|(job, _)| job.revision.as_ref());
            // An own clip has a slot only for the sake of its repair, so that goes with it.
            let revision =
                revision.filter(|revision| revision.of.is_some() || slot.job.is_some() || slot.decision.is_some());
            match revision.filter(|_| subject.approval().is_none() && !slot.is_waiting()) {
                Some(revision) => queue::discard(&app.project, subject.asset, slot, revision),
                None if slot.is_waiting() || (slot.job.is_none() && slot.decision.is_none()) => {
                    queue::cancel(&app.project, subject.asset, slot)
                }
                None => Err(Error::new(format!("`{}` has nothing in the queue", slot.clip), "reject its take instead")),
            }
        })
    }

    pub fn retry(&mut self) -> Result<()> {
        self.bakes.forget_failures();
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
    let is_own = |name: &str| asset.scan.done().is_some_and(|scan| scan.find_clip(name).is_some());
    let mut names = [name.to_owned()].into_iter().chain((2..).map(|number| format!("{name}_{number}")));
    names
        .find(|name| !is_own(name) && asset.slot(name).is_none() && asset.new_name_of(name).is_none())
        .unwrap_or_default()
}

/// All that a renamed clip has been called. A job's clip keeps its name, or the job would go on asking for it in vain.
fn former_names(subject: Subject, clip: &str) -> Result<Vec<String>> {
    if let Some(job) = subject.slot.filter(|slot| !slot.is_own_clip()).and_then(|slot| slot.job.as_ref()) {
        return Err(Error::new(
            format!("the job `{job}` names this clip"),
            "rename it in pipeline.yaml, or tick `copy`",
        ));
    }
    Ok(subject.slot.iter().flat_map(|slot| &slot.renamed_from).cloned().chain([clip.to_owned()]).collect())
}

/// Whether a revision has given a take that the slot did not have.
fn is_new_take(slot: &Slot, revision: &Revision) -> bool {
    slot.takes().any(|(job, _)| job.revision.as_ref() == Some(revision))
}

fn slot_of(subject: Subject<'_>) -> Result<&Slot> {
    subject.slot.ok_or_else(|| Error::new("nothing has been asked for here", "type a prompt with p"))
}

fn gone() -> Error {
    Error::new("no clip is selected", "select one in the tree")
}
