//! Approving, rejecting, undoing and going on to what is next. A decision is on disk before the plan shows it.

use std::collections::HashSet;

use rigline_base::{
    error::{Error, Result},
    text::count,
};

use super::{
    app::App,
    dialog::Dialog,
    item::{Item, Need, Part, Subject},
    remark::Tone,
};
use crate::pipeline::{
    Decision, History, Project, Slot, Verdict,
    queue::{self, ClipRequest},
    review::{self, Choice, Decided, Overruled, Review},
};

pub struct Triage {
    /// Asked for at the first decision, as that runs Git.
    user: Option<String>,
    /// For each key that wrote to `reviews/`, the items concerned, and what it wrote, as in "2 decisions".
    pub history: History<(Vec<Item>, String)>,
    /// Decisions on own clips, which wait until a take of the clip has been made to carry them.
    deferred: Vec<(Item, Review)>,
}

/// What one key decides.
#[derive(Clone)]
pub struct Ruling {
    pub items: Vec<Item>,
    pub verdict: Verdict,
    note: Option<String>,
    /// The items are the marked ones, so the selection stays where it is.
    is_of_marks: bool,
    /// Other people's decisions that it would replace, once they have been shown.
    pub overrules: Vec<Overruled>,
}

impl Triage {
    pub fn of(project: &Project) -> Self {
        Self { user: None, history: History::of(project), deferred: Vec::new() }
    }

    pub fn user(&mut self) -> String {
        self.user.get_or_insert_with(review::user_name).clone()
    }

    pub fn can_undo(&self) -> bool {
        !self.history.is_empty() || self.is_waiting()
    }

    pub fn is_waiting(&self) -> bool {
        !self.deferred.is_empty()
    }
}

impl App {
    pub fn decide(&mut self, item: &Item, verdict: Verdict, note: Option<String>) -> Result<()> {
        let subject = item.subject(&self.plan).ok_or_else(gone)?;
        // Approving again must not wipe out the note.
        let earlier =
            subject.approval().filter(|_| verdict == Verdict::Approved).and_then(|earlier| earlier.note.clone());
        let note = note.or(earlier).filter(|note| !note.trim().is_empty());
        self.carry_out(Ruling { items: vec![subject.item()], verdict, note, is_of_marks: false, overrules: Vec::new() })
    }

    /// If it would replace a decision of someone else's that was not shown yet, a dialog shows that and asks.
    pub fn carry_out(&mut self, mut ruling: Ruling) -> Result<()> {
        let (verdict, subject) = (ruling.verdict, ruling.items[0].subject(&self.plan).ok_or_else(gone)?);
        let (item, title, need, rivals) = (subject.item(), subject.title(), subject.need(), subject.rivals());
        let rival = rivals.iter().cycle().skip_while(|take| Some(**take) != subject.take).take(rivals.len()).nth(1);
        let rival = rival.map(|take| Subject { take: Some(*take), ..subject }.item());
        let contested = self.record(&ruling.items, verdict, ruling.note.clone(), &ruling.overrules)?;
        if !contested.is_empty() {
            ruling.overrules.extend(contested);
            self.dialog = Some(Dialog::Overrule(ruling, 0));
            return Ok(());
        }
        if ruling.is_of_marks {
            let done = if self.triage.is_waiting() { "saving the approval of" } else { "approved" };
            self.say(Tone::Good, format_args!("{done} {}", count(ruling.items.len(), "take")));
            return Ok(());
        }

        let next = rival.filter(|_| verdict == Verdict::Rejected);
        let next = next.or_else(|| self.next_in_need(&item, need.unwrap_or(Need::Decision)));
        next.iter().for_each(|next| self.tree.select(next));
        let end = if next.is_some() { "" } else { "; nothing else waits for review" };
        match item.part {
            Part::Clip(_) => {
                self.say(Tone::Plain, format_args!("saving the decision on {title} of {}{end}", item.path))
            }
            _ => self.say(Tone::Good, format_args!("{verdict} {title} of {}{end}", item.path)),
        }
        Ok(())
    }

    pub fn approve_marked(&mut self) -> Result<()> {
        let (items, mut slots): (Vec<Item>, _) = (self.tree.marked_clips().cloned().collect(), HashSet::new());
        for subject in items.iter().filter_map(|item| item.subject(&self.plan)) {
            if let Some(clip) = subject.clip_name().filter(|clip| !slots.insert((&subject.asset.path, *clip))) {
                let error = Error::new(format!("several takes of `{clip}` are marked"), "leave one marked");
                return Err(error.in_file(&subject.asset.input.file));
            }
        }
        if items.is_empty() {
            return Err(Error::new("no take is marked", "mark some with m, or each clip's best with *"));
        }
        self.carry_out(Ruling {
            items,
            verdict: Verdict::Approved,
            note: None,
            is_of_marks: true,
            overrules: Vec::new(),
        })
    }

    pub fn undo(&mut self) -> Result<()> {
        if let Some((item, _)) = self.triage.deferred.pop() {
            self.tree.select(&item);
            self.say(Tone::Good, "took back a decision");
            return Ok(());
        }
        let nothing = || Error::new("there is nothing to undo", "decide first");
        let ((items, what), undo) = self.triage.history.pop().ok_or_else(nothing)?;
        let undone = undo.undo();
        self.changed(items.iter().map(|item| item.path.clone()))?;
        items.iter().take(1).for_each(|first| self.tree.select(first));
        self.say(Tone::Good, format_args!("took back {what}"));
        undone
    }

    pub fn go_to_next_in_need(&mut self) {
        let here = self.subject().map(|subject| subject.item()).or_else(|| self.tree.selected().cloned());
        let next = here.and_then(|here| {
            // An asset's new clips are listed above its own.
            let start = here.parent().filter(|_| matches!(here.part, Part::Clip(_))).unwrap_or_else(|| here.clone());
            [(&start, Need::Decision), (&start, Need::Automatic), (&here, Need::Optional)]
                .into_iter()
                .find_map(|(after, need)| self.next_in_need(after, need))
        });
        match next {
            Some(next) => self.tree.select(&next),
            None => self.say(Tone::Plain, "nothing else waits for review"),
        }
    }

    /// The screen opens on a take that needs a decision, if there is one.
    pub fn go_to_first_waiting(&mut self) {
        let is_there = self.subject().is_some_and(|subject| subject.need() == Some(Need::Decision));
        let first = self.tree.selected().filter(|_| !is_there).and_then(|top| self.next_in_need(top, Need::Decision));
        first.iter().for_each(|first| self.tree.select(first));
    }

    /// The best take of the next clip that needs a decision, or has the same `need`. It wraps round.
    fn next_in_need(&self, after: &Item, need: Need) -> Option<Item> {
        let rows = &self.tree.listed;
        let slot = after.parent().filter(|_| matches!(after.part, Part::Take(..))).unwrap_or_else(|| after.clone());
        let place = self.tree.place(&slot)?;
        let others = rows[place + 1..].iter().chain(&rows[..place]).map(|row| &row.item);
        let clips = others.filter(|item| matches!(item.part, Part::Slot(_) | Part::Clip(_)));
        let is_open = |item: &&Item| self.triage.deferred.iter().all(|(deferred, _)| deferred != *item);
        let subjects = clips.filter(is_open).filter_map(|item| item.subject(&self.plan));
        let mut needy = subjects.filter(|subject| [Some(Need::Decision), Some(need)].contains(&subject.need()));
        // Which take is best is not known until they are all made.
        let whole = needy.clone().find(|subject| !subject.slot.is_some_and(Slot::is_waiting));
        whole.or_else(|| needy.next()).map(|found| found.item())
    }

    /// Writes the decisions whose takes have come.
    pub fn record_deferred(&mut self) -> Result<()> {
        let is_due = |(item, _): &mut (Item, Review)| {
            let slot = item.subject(&self.plan).and_then(|subject| subject.slot);
            slot.is_none_or(|slot| !slot.is_waiting() || slot.errors().next().is_some())
        };
        let (due, mut result): (Vec<_>, _) = (self.triage.deferred.extract_if(.., is_due).collect(), Ok(()));
        for (item, review) in due {
            let lost = Error::new("a decision was not saved, as no take could be made", "see the queue with w");
            let has_take = item.subject(&self.plan).is_some_and(|subject| subject.take.is_some());
            let done = Tone::Good.says(format_args!("{} a clip of {}", review.verdict, item.path));
            let recorded = if has_take { self.record(&[item], review.verdict, review.note, &[]) } else { Err(lost) };
            // A dialog that opened by itself could take a key that was meant for something else.
            let unasked = |(asset, theirs): Overruled| {
                Err(Error::new(
                    format!("a decision on {asset} was not saved, as {theirs}"),
                    "decide again to replace it",
                ))
            };
            result = result.and(recorded.and_then(|contested| contested.into_iter().try_for_each(unasked)));
            self.notice = self.notice.take().map(|_| done);
        }
        result
    }

    /// Writes nothing, and returns them, if it would replace others' decisions beyond those that it `overrules`.
    fn record(
        &mut self,
        items: &[Item],
        verdict: Verdict,
        note: Option<String>,
        overrules: &[Overruled],
    ) -> Result<Vec<Overruled>> {
        let review = Review { verdict, note, by: self.triage.user() };
        let (mut choices, mut decided, mut own_clips) = (Vec::new(), Vec::new(), Vec::new());
        for (item, subject) in items.iter().filter_map(|item| Some((item, item.subject(&self.plan)?))) {
            match (subject.slot, subject.take, subject.own_name().zip(subject.source())) {
                (Some(slot), Some(take), _) => {
                    choices.push(Choice { asset: subject.asset, slot, take });
                    decided.push(item.clone());
                }
                (None, _, Some((name, source))) => own_clips.push((subject.asset, name, source)),
                _ => return Err(Error::new("it has no take to decide on", "wait for one, or undo its rejection")),
            }
        }
        let shown: HashSet<_> = overrules.iter().map(|(_, theirs)| theirs.signature()).collect();
        let was_shown = |theirs: &Decision| shown.contains(&theirs.signature());
        match review::decide(&self.project, &choices, &review, was_shown)? {
            Decided::Contested(theirs) => return Ok(theirs),
            Decided::Written(..) if decided.is_empty() => {}
            Decided::Written(undo, _) => {
                let what = count(decided.len(), "decision");
                self.triage.history.push((decided, what), undo);
            }
        }
        let deferred = own_clips.into_iter().try_for_each(|(asset, name, source)| {
            queue::enqueue(&self.project, asset, name, ClipRequest::of_clip(source))?;
            self.triage.deferred.push((Item::new(&asset.path, Part::Slot(name.into())), review.clone()));
            Ok(())
        });
        items.iter().for_each(|item| _ = self.tree.marks.remove(item));
        deferred.and(self.changed(items.iter().map(|item| item.path.clone()))).map(|()| Vec::new())
    }
}

fn gone() -> Error {
    Error::new("that take is gone", "look again")
}
