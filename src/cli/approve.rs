//! `rigline approve`, and what `reject` shares with it.

use std::io::{self, IsTerminal};

use rigline_base::error::{Error, Result};
use serde_json::json;

use super::{
    Outcome, print,
    project::{ProjectArgs, Slots},
};
use crate::pipeline::{
    Digest, Slot, State, Verdict,
    review::{self, Choice, Decided, Overruled, Review, Seen},
};

/// Approve the best take of each clip, or a take that you name
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigline approve hero.fbx walk --take 3fa9c2\n  rigline approve 'props/**'")]
pub struct Args {
    #[command(flatten)]
    decision: DecisionArgs,
}

#[derive(clap::Args)]
pub struct DecisionArgs {
    #[command(flatten)]
    slots: Slots,
    /// The take, by the start of its id in `rigline status`
    #[arg(long, value_name = "ID", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    take: Option<String>,
    /// A note to keep with the decision
    #[arg(long, value_name = "TEXT")]
    note: Option<String>,
    /// Who decides [default: Git's user.name]
    #[arg(long, value_name = "NAME")]
    by: Option<String>,
    /// Replace a decision that someone else has made since your last `rigline status`, without asking
    #[arg(long)]
    overwrite: bool,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(args: Args) -> Result<Outcome> {
    args.decision.decide(Verdict::Approved)
}

impl DecisionArgs {
    pub fn decide(&self, verdict: Verdict) -> Result<Outcome> {
        let (project, plan) = self.project.scanned()?;
        let (slots, mut chosen) = (self.slots.of(&plan)?, Vec::new());
        for &(asset, slot) in &slots {
            chosen.extend(self.choose(slot, verdict)?.map(|take| Choice { asset, slot, take }));
        }
        if chosen.is_empty() {
            match &self.take {
                Some(id) => return Err(Error::usage(format!("no take matches `{id}`"), "`rigline status` lists them")),
                None if slots.iter().all(|(_, slot)| slot.is_settled()) => print::message("approved already"),
                None => return Err(Error::new("there is no take to decide on", "make some with `rigline run`")),
            }
        }
        let by = self.by.clone().unwrap_or_else(review::user_name);
        let (review, mut seen) = (Review { verdict, by, note: self.note.clone() }, Seen::of(&project, &plan));
        let replaced = loop {
            match review::decide(&project, &chosen, &review, |theirs| self.overwrite || seen.has(theirs))? {
                Decided::Written(_, replaced) => break replaced,
                Decided::Contested(newer) => {
                    confirm(&newer)?;
                    newer.iter().for_each(|(_, theirs)| seen.add(theirs));
                }
            }
        };
        replaced.iter().for_each(|(asset, theirs)| print::message(format_args!("replaced, for {asset}: {theirs}")));
        let mut decided = Vec::new();
        for Choice { asset, slot, take } in chosen {
            if verdict == Verdict::Approved {
                let findings = slot.takes().filter(|(_, made)| made.id == take).flat_map(|(_, made)| &made.findings);
                let accepted = findings.filter(|finding| finding.needs_review());
                print::findings(asset.path.as_ref(), accepted.map(|finding| format!("approved in spite of {finding}")));
            }
            decided.push(json!({ "asset": asset.path, "clip": slot.clip, "take": take, "verdict": verdict }));
            if !self.project.json {
                print::line(format_args!("{verdict} take {} of `{}` for {}", take.short(), slot.clip, asset.path));
            }
        }
        if self.project.json {
            print::json(&json!({ "decisions": decided }))?;
        }
        Ok(Outcome::AllWell)
    }

    /// With no take named, an approval is for the best one of a slot that has none, and a rejection is for the one that
    /// is or would be exported.
    fn choose(&self, slot: &Slot, verdict: Verdict) -> Result<Option<Digest>> {
        let choices = review::choices(slot);
        let Some(start) = self.take.as_ref().map(|id| id.to_lowercase()) else {
            slot.uncertainty.clone().map_or(Ok(()), Err)?;
            // A motion that was rejected is approved only by its name, and never along with others.
            let is_open = slot.state != State::Rejected || self.slots.clip.as_ref() == Some(&slot.clip);
            return Ok(match verdict {
                Verdict::Approved => {
                    slot.takes().next().map(|(_, take)| take.id).filter(|_| is_open && !slot.is_settled())
                }
                Verdict::Rejected => slot.pick.as_ref().map(|pick| pick.take).or(choices.first().copied()),
            });
        };
        let mut matches = choices.into_iter().filter(|take| take.to_string().starts_with(&start));
        match (matches.next(), matches.next()) {
            (Some(a), Some(b)) if a != b => {
                Err(Error::usage(format!("several takes match `{start}`"), "give more of it"))
            }
            (take, _) => Ok(take),
        }
    }
}

/// Shows the decisions, and fails unless a person at a terminal agrees to replace them.
fn confirm(newer: &[Overruled]) -> Result<()> {
    newer.iter().for_each(|(asset, theirs)| print::message(format_args!("{asset}: {theirs}")));
    let decisions = print::count(newer.len(), "newer decision");
    let mut answer = String::new();
    if io::stdin().is_terminal() && io::stderr().is_terminal() {
        print::message(format_args!("replace {decisions}? [y/N]"));
        drop(io::stdin().read_line(&mut answer));
    }
    if ["y", "yes"].contains(&answer.trim().to_lowercase().as_str()) {
        return Ok(());
    }
    Err(Error::new(format!("nothing was decided, as it would replace {decisions}"), "pass --overwrite if you mean to"))
}
