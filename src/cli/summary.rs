//! What `run` and `export` print when they end.

use std::{
    collections::{BTreeMap, BTreeSet, HashSet},
    fmt::Display,
};

use rigline_anim::check::Severity;
use rigline_base::error::Result;
use serde::Serialize;

use super::{check::print_findings, print};
use crate::{
    asset::Warning,
    check::{Located, Report},
    pipeline::{Action, Asset, Digest, Due, Plan, Project, State},
};

/// Of each kind. The JSON has them all.
const MOST_LINES: usize = 20;

#[derive(Default)]
pub struct Summary {
    /// Those that this run did.
    steps: HashSet<Digest>,
    /// The files that it removed from the export folders.
    removed: BTreeSet<String>,
    /// For each asset, the clips that it took out of an export.
    lost_clips: BTreeMap<String, Vec<String>>,
}

#[derive(Default, Serialize)]
struct Done<'a> {
    assets_read: usize,
    takes_made: usize,
    exported: Vec<&'a String>,
    removed: Vec<&'a String>,
    left_out: Vec<LeftOut<'a>>,
    warnings: Vec<Noted<'a>>,
}

/// A clip that an asset was exported without.
#[derive(Serialize)]
struct LeftOut<'a> {
    file: String,
    clip: &'a str,
    reason: String,
}

#[derive(Serialize)]
struct Noted<'a> {
    file: String,
    #[serde(flatten)]
    warning: &'a Warning,
}

#[derive(Serialize)]
struct Json<'a> {
    assets: usize,
    clips: BTreeMap<State, usize>,
    #[serde(flatten)]
    done: Done<'a>,
    findings: Vec<Located<'a>>,
    errors: Vec<print::Failure>,
    /// Left out by the baseline.
    known: usize,
}

impl Summary {
    pub fn count(&mut self, due: Due) {
        self.steps.insert(due.step().id);
        if let Action::Export(export, _) = due.action {
            self.removed.extend(export.removed().cloned());
            self.lost_clips.entry(export.asset.clone()).or_default().extend(export.lost_clips().into_iter().cloned());
        }
    }

    pub fn print(&self, project: &Project, plan: &Plan, report: &Report, is_json: bool) -> Result<()> {
        let (done, assets) = (self.done(project, plan), Vec::from_iter(&plan.assets));
        done.warnings.iter().for_each(|noted| print::warnings(noted.file.as_ref(), [noted.warning]));
        print::flush_warnings();
        some_of(&report.failures().collect::<Vec<_>>(), |error| print::error(error), "errors");
        if is_json {
            let (findings, errors) = (report.findings().collect(), report.failures().map(Into::into).collect());
            return print::json(&Json {
                assets: assets.len(),
                clips: states(&assets),
                done,
                findings,
                errors,
                known: report.known,
            });
        }
        print_findings(report);
        some_of(&done.exported, |file| print::line(format_args!("wrote {}", project.path(file).display())), "files");
        done.removed.iter().for_each(|file| print::line(format_args!("removed {}", project.path(file).display())));
        for of_asset in done.left_out.chunk_by(|a, b| a.file == b.file) {
            let clips =
                Vec::from_iter(of_asset.iter().map(|LeftOut { clip, reason, .. }| format!("`{clip}` ({reason})")));
            print::line(format_args!("{} is exported without {}", of_asset[0].file, clips.join(", ")));
        }
        let [read, made, written] =
            [(done.assets_read, "asset"), (done.takes_made, "take"), (done.exported.len(), "file")]
                .map(|(number, noun)| print::count(number, noun));
        let removed = if done.removed.is_empty() { String::new() } else { format!(", removed {}", done.removed.len()) };
        print::line(format_args!("read {read}, made {made}, wrote {written}{removed}"));
        let faults = [
            (report.failures().count(), "failure"),
            (report.count(Severity::Error), "check error"),
            (report.count(Severity::Warning), "check warning"),
            (report.known, "known fault"),
        ];
        let faults = faults.into_iter().filter(|(number, _)| *number > 0).map(|(n, noun)| print::count(n, noun));
        print::line([totals(&assets)].into_iter().chain(faults).collect::<Vec<_>>().join("; "));
        Ok(())
    }

    fn done<'a>(&'a self, project: &Project, plan: &'a Plan) -> Done<'a> {
        // A later step of the same run may have written one again.
        let removed = self.removed.iter().filter(|file| !project.path(file).exists()).collect();
        let mut done = Done { removed, ..Done::default() };
        for asset in &plan.assets {
            let mut warnings: Vec<&Warning> = Vec::new();
            for action in asset.actions().filter(|action| self.steps.contains(&asset.step(*action).id)) {
                match action {
                    Action::Read => asset.scan.done().into_iter().for_each(|scan| {
                        done.assets_read += 1;
                        warnings.extend(&scan.warnings);
                    }),
                    Action::Make(_, _, take) => take.done().into_iter().for_each(|take| {
                        done.takes_made += 1;
                        warnings.extend(&take.warnings);
                    }),
                    Action::Export(_, exported) => exported.done().into_iter().for_each(|exported| {
                        done.exported.extend(exported.files.keys());
                        let lost = self.lost_clips.get(&asset.path).into_iter().flatten();
                        let left_out = asset.left_out(lost).into_iter().filter(|_| !exported.files.is_empty());
                        let file = project.shown_asset(&asset.path);
                        done.left_out.extend(left_out.map(|(clip, reason)| LeftOut {
                            file: file.clone(),
                            clip,
                            reason,
                        }));
                        warnings.extend(&exported.warnings);
                    }),
                }
            }
            let mut seen = HashSet::new();
            let distinct = warnings.into_iter().filter(|warning| seen.insert(warning.to_string()));
            done.warnings.extend(distinct.map(|warning| Noted { file: project.shown_asset(&asset.path), warning }));
        }
        done
    }
}

/// "7 assets, 18 clips: 17 approved, 1 stale".
pub fn totals(assets: &[&Asset]) -> String {
    let states = states(assets);
    let (assets, clips) = (print::count(assets.len(), "asset"), print::count(states.values().sum(), "clip"));
    let states: Vec<String> = states.iter().map(|(state, count)| format!("{count} {state}")).collect();
    format!("{assets}, {clips}{}{}", if states.is_empty() { "" } else { ": " }, states.join(", "))
}

/// How many slots are in each.
fn states(assets: &[&Asset]) -> BTreeMap<State, usize> {
    let mut counts = BTreeMap::new();
    assets.iter().flat_map(|asset| &asset.slots).for_each(|slot| *counts.entry(slot.state).or_default() += 1);
    counts
}

fn some_of<T>(all: &[T], show: impl FnMut(&T), kind: impl Display) {
    all.iter().take(MOST_LINES).for_each(show);
    if all.len() > MOST_LINES {
        print::message(format_args!("and {} more {kind}; --json lists them all", all.len() - MOST_LINES));
    }
}
