//! The panel under the viewport: all that is known of the selection, or the queue.

use ratatui::{buffer::Buffer, layout::Rect};

use super::{
    dialogs,
    ink::{self, Corner, span},
};
use crate::{
    pipeline::{Decision, Source},
    review::{
        app::{App, Focus},
        badge::Badge,
        item::{Part, Subject},
        jobs::QueueLine,
        remark::{Remark, Tone},
    },
};

pub fn draw(buffer: &mut Buffer, area: Rect, app: &mut App) {
    if area.is_empty() {
        return;
    }
    let has_focus = app.focus == Focus::Panel;
    let title = if app.jobs.is_some() { queue_title(app) } else { app.subject().map(title).unwrap_or_default() };
    let inside = ink::frame(buffer, area, title, has_focus);
    let height = usize::from(inside.height);
    app.mouse.areas.panel = inside;
    let hidden = if let Some(jobs) = &app.jobs {
        let failure =
            app.failure.as_ref().map(Remark::from).or(jobs.is_empty().then(|| Tone::Faint.says("Nothing is queued.")));
        // A long error is read in full at the foot.
        let selected = jobs.get(app.panel.index).filter(|job| has_focus && job.is_fault()).map(QueueLine::remark);
        let foot = ink::wrap(&failure.or(selected.filter(|job| job.text.len() > inside.width.into())), inside.width);
        let rows = height.saturating_sub(foot.len()).max(height / 2).min(jobs.len());
        let window = app.panel.window(jobs.len(), rows);
        let line = |job: &QueueLine| ink::fit(span(job.remark().text, job.remark().tone), inside.width.into()).into();
        ink::lines(buffer, inside, jobs[window.clone()].iter().map(line).chain(foot));
        if has_focus && !window.is_empty() {
            ink::select(buffer, inside, app.panel.index - window.start, true);
        }
        jobs.len() - window.end
    } else {
        let lines = ink::wrap(&app.subject().map(|subject| remarks(subject, app)).unwrap_or_default(), inside.width);
        let below = lines.len().saturating_sub(height);
        app.panel.index = app.panel.index.min(below);
        ink::lines(buffer, inside, lines.into_iter().skip(app.panel.index));
        below - app.panel.index
    };
    if hidden > 0 {
        ink::caption(buffer, area, Corner::BottomRight, span(format_args!("↓ {hidden} more"), Tone::Faint));
    }
}

/// The height at which the panel's last remark in sight is whole, if there is one from `usual` to `most`.
pub fn height(app: &App, width: u16, usual: u16, most: u16) -> u16 {
    let remarks = app.subject().filter(|_| app.jobs.is_none()).map(|subject| remarks(subject, app)).unwrap_or_default();
    let mut ends = remarks.iter().scan(2, |rows, remark| {
        *rows += ink::wrap([remark], width.saturating_sub(2)).len();
        Some(*rows)
    });
    ends.find(|&end| end >= usual.into()).filter(|&end| end <= most.into()).map_or(usual, |end| end as u16)
}

fn queue_title(app: &App) -> String {
    let model = app.model.iter().flatten().map(|model| format!(" · {} on {}", model.name, model.device));
    ["Queue".to_owned()].into_iter().chain(model).collect()
}

fn title(subject: Subject) -> String {
    let rivals = subject.rivals();
    let rank = rivals.iter().position(|take| Some(*take) == subject.take).filter(|_| rivals.len() > 1);
    let rank = rank.map(|rank| format!("take {} of {} · ", rank + 1, rivals.len())).unwrap_or_default();
    let Some(slot) = subject.slot else { return subject.asset.path.clone() };
    match slot.candidates.iter().filter(|(_, take)| take.reason(false).is_some()).count() {
        0 => format!("{rank}{}", slot.source),
        due => format!("{rank}{due} to come · {}", slot.source),
    }
}

/// What bears on the decision comes first, as a small screen shows three lines.
fn remarks(subject: Subject, app: &App) -> Vec<Remark> {
    let Subject { asset, slot, .. } = subject;
    let (Some(scan), mut remarks) = (asset.scan.done(), Vec::new()) else {
        return Vec::from_iter(
            asset.scan.error().map(|_| Tone::Faint.says("Mend the file, and read it again with y.")),
        );
    };
    let findings = app.findings(subject);
    let current = app.viewport.finding.and_then(|index| Some((index, findings.as_ref()?.get(index)?)));
    if let (Some((index, finding)), Some(all)) = (current, &findings) {
        let text = Remark::from(*finding).text;
        remarks.push(Tone::Strong.says(format_args!("{} of {}, {text}", index + 1, all.len())));
    }
    if let Some(kept) = app.viewport.kept.as_ref().map(|kept| dialogs::kept(&kept.keep())) {
        remarks.push(Tone::Good.says(format_args!("Keeping {kept}. Type a prompt for the rest with p.")));
    }
    remarks.extend(asset.errors().into_iter().map(Remark::from));
    remarks.extend(
        slot.and_then(|slot| slot.staleness.as_ref()).map(|why| Tone::Warning.says(format_args!("stale: {why}"))),
    );
    remarks.extend(
        slot.and_then(|slot| slot.rejection.as_ref())
            .filter(|_| subject.take.is_some())
            .map(|rejection| Tone::Warning.says(format_args!("left out unless you approve it, as {rejection}"))),
    );
    let decisions =
        asset.decisions.iter().filter(|decision| Some(decision.clip.as_str()) == slot.map(|slot| slot.clip.as_str()));
    let (approvals, rejections): (Vec<_>, Vec<_>) = decisions.partition(|decision| decision.is_approval());
    let signed = |decision: &Decision| {
        let take = decision.seed.map(|seed| format!("seed {seed} ")).unwrap_or_default();
        let note = decision.note.as_ref().map(|note| format!(": {note}")).unwrap_or_default();
        format!("{take}{} by {} on {:.10}{note}", decision.verdict, decision.by, decision.at)
    };
    remarks.extend(approvals.into_iter().map(|approval| Tone::Good.says(signed(approval))));

    // A note on the frame that is paused on comes before all else.
    let paused = app.baked().filter(|_| !app.viewport.clock.is_playing).map(|it| it.frame_at(app.viewport.clock.time));
    let (here, notes): (Vec<_>, Vec<_>) =
        subject.notes().partition(|note| note.frame.is_some() && note.frame == paused);
    remarks.splice(..0, here.into_iter().map(|note| Tone::Accent.says(note)));
    remarks.extend(notes.into_iter().map(|note| Tone::Plain.says(note)));
    remarks.extend(asset.notes.iter().filter_map(|note| note.as_ref().err()).map(Remark::from));

    let others = findings.iter().flatten().enumerate().filter(|(index, _)| Some(*index) != app.viewport.finding);
    remarks.extend(others.map(|(_, finding)| Remark::from(*finding)));
    remarks.extend(
        standing(subject, findings.is_some_and(|findings| findings.is_empty())).map(|text| Tone::Faint.says(text)),
    );
    if let Some((_, take)) = subject.made() {
        remarks.extend(take.repairs.iter().map(|repaired| Tone::Plain.says(format_args!("repaired: {repaired}"))));
        remarks.extend(take.warnings.iter().map(|warning| Tone::Warning.says(format_args!("note: {warning}"))));
        let model = take.provenance.as_ref().map(|made| format!(" · {}, {}", made.model, made.licence));
        let (id, model) = (take.id.short(), model.unwrap_or_default());
        remarks.push(Tone::Faint.says(format_args!("{id} · {:.2} s{model}", take.seconds)));
    }
    remarks.extend(rejections.into_iter().map(|rejection| Tone::Faint.says(signed(rejection))));
    let mut notes: Vec<_> = app.baked().into_iter().flat_map(|baked| &baked.warnings).collect();
    if app.tree.showing().is_some_and(|item| item.part == Part::Asset) {
        remarks.extend(scan.findings.iter().filter(|_| subject.has_motion()).map(Remark::from));
        notes.extend(&scan.warnings);
    }
    remarks.extend(notes.into_iter().map(|note| Tone::Faint.says(format_args!("note: {note}"))));
    remarks
}

fn standing(subject: Subject, is_clean: bool) -> Option<&'static str> {
    Some(match subject.slot.map(|slot| (Badge::of_slot(slot), &slot.source)) {
        Some((Badge::Queued, _)) => "Its takes are being made.",
        Some((Badge::Cancelled, _)) => "Cancelled. Queue it again with y.",
        Some((Badge::Passed, Source::Prompt { .. })) => "The best take is exported, unless you choose another.",
        None if !subject.has_motion() => "It has no clips. Type a prompt with p.",
        _ => return (is_clean && subject.has_motion()).then_some("No findings."),
    })
}
