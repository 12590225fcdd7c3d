//! The whole state of the screen, and how news from the background changes it.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    fmt::Display,
    mem,
    path::{Path, PathBuf},
    sync::{Arc, mpsc::Sender},
    time::Instant,
};

use rigline_base::error::{Error, Result};

use super::{
    background::{Background, Message, ModelFacts, Planned},
    badge::Badge,
    bakes::Bakes,
    cursor::Cursor,
    dialog::Dialog,
    item::{Item, Need, Part, Subject},
    jobs::{self, QueueLine},
    mouse::Mouse,
    remark::{Remark, Tone},
    text_field::TextField,
    tree::Tree,
    triage::Triage,
    viewport::Viewport,
};
use crate::{
    pipeline::{Asset, Digest, Goal, Plan, Project, Revision, Slot},
    render::{Capabilities, Palette, Picture},
};

/// The panel that the arrows work in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Focus {
    Tree,
    Joints,
    Viewport,
    /// The details, or the queue.
    Panel,
}

pub struct App {
    place: PathBuf,
    pub project: Arc<Project>,
    pub background: Background,
    /// Until the first whole plan comes, it has only the assets that were looked at.
    pub plan: Plan,
    pub is_planned: bool,
    /// When the user last changed each asset. A plan that was begun before then is behind.
    changes: HashMap<String, Instant>,
    running: HashSet<Digest>,
    /// Assets to read and takes to make.
    pub steps_left: usize,
    /// Why no plan can be made, or no work done.
    pub failure: Option<Error>,
    pub model: Option<Result<ModelFacts>>,
    /// How many slots have each badge.
    pub totals: BTreeMap<Badge, usize>,

    pub tree: Tree,
    pub viewport: Viewport,
    pub bakes: Bakes,
    pub triage: Triage,
    /// While the queue is shown.
    pub jobs: Option<Vec<QueueLine>>,
    /// In the queue, or in the details.
    pub panel: Cursor,
    /// The repair or edit that was last asked for and its slot, until it is made.
    pub awaited: Option<(Item, Revision)>,
    /// Typed here, the latest last.
    pub prompts: Vec<String>,

    pub palette: Palette,
    /// How the terminal shows pictures, if it does, and those of the frame that is being drawn.
    pub graphics: Option<Capabilities>,
    pub pictures: Vec<Picture>,
    pub focus: Focus,
    pub is_wide: bool,
    pub dialog: Option<Dialog>,
    /// It stays until the next key.
    pub notice: Option<Remark>,
    pub mouse: Mouse,
    /// Until the first key, the selection may move to something that plays.
    pub is_untouched: bool,
    pub is_suspending: bool,
    /// How often the user has asked to quit. The second time does not wait for anything.
    pub quits: usize,
}

impl App {
    /// It touches no asset, so the first screen does not wait.
    pub fn open(place: &Path, palette: Palette, outbox: Sender<Message>) -> Result<Self> {
        let (project, within) = open_project(place)?;
        let (background, mut tree) = (Background::start(outbox), Tree::default());
        background.plan(&project);
        background.watch(&project);
        if !within.is_empty() {
            let slash = if place.is_dir() { "/" } else { "" };
            tree.filter = TextField::of(&format!("^{}{slash}", within.replace(' ', "\\ ")));
        }
        Ok(Self {
            place: place.to_owned(),
            triage: Triage::of(&project),
            project,
            background,
            plan: Plan::default(),
            is_planned: false,
            changes: HashMap::new(),
            running: HashSet::new(),
            steps_left: 0,
            failure: None,
            model: None,
            totals: BTreeMap::new(),
            tree,
            viewport: Viewport::new(),
            bakes: Bakes::default(),
            jobs: None,
            panel: Cursor::default(),
            awaited: None,
            prompts: Vec::new(),
            palette,
            graphics: None,
            pictures: Vec::new(),
            focus: Focus::Tree,
            is_wide: false,
            dialog: None,
            notice: None,
            mouse: Mouse::default(),
            is_untouched: true,
            is_suspending: false,
            quits: 0,
        })
    }

    pub fn reload(&mut self) -> Result<()> {
        self.project = open_project(&self.place)?.0;
        (self.is_planned, self.failure, self.model, self.bakes) = (false, None, None, Bakes::default());
        self.background.plan(&self.project);
        self.background.watch(&self.project);
        if self.jobs.is_some() {
            self.need_model();
        }
        Ok(())
    }

    pub fn has_ended(&self) -> bool {
        self.quits > usize::from(self.triage.is_waiting())
    }

    pub fn say(&mut self, tone: Tone, text: impl Display) {
        self.notice = Some(tone.says(text));
    }

    pub fn subject(&self) -> Option<Subject<'_>> {
        self.tree.showing()?.subject(&self.plan)
    }

    pub fn playing(&self) -> Result<Subject<'_>> {
        let none = || Error::new("no clip is playing", "select one, or type a prompt with p");
        self.subject().filter(Subject::has_motion).ok_or_else(none)
    }

    pub fn actions(&self) -> &[String] {
        self.model.iter().flatten().next().map_or(&[], |model| &model.actions)
    }

    pub fn need_model(&self) {
        if self.model.is_none() {
            self.background.open_model(&self.project);
        }
    }

    pub fn clear_filter(&mut self) {
        self.tree.filter = TextField::default();
        self.tree.list(&self.plan);
    }

    pub fn receive(&mut self, message: Message) {
        let result = match message {
            Message::Input(event) => event.map_or(Ok(()), |event| self.input(event)),
            Message::Found(paths) => {
                self.tree.paths.extend(paths);
                self.tree.paths.sort();
                self.relist();
                Ok(())
            }
            Message::Planned(planned) => {
                planned.inspect_err(|e| self.failure = Some(e.clone())).and_then(|p| self.adopt(p))
            }
            Message::Reconfigured => self.reload(),
            Message::Working | Message::Changed => return self.background.plan(&self.project),
            Message::Worked(result) => {
                self.failure = result.clone().err();
                self.background.plan(&self.project);
                result
            }
            Message::Exported(plan) => {
                if let Some(Dialog::Export(state, _)) = &mut self.dialog {
                    state.finish(&plan);
                }
                self.background.plan(&self.project);
                Ok(())
            }
            Message::Model(model) => {
                self.model = Some(model);
                Ok(())
            }
            Message::Loaded(lane, loaded) => {
                self.background.is_loading[lane] = false;
                self.keep_loaded(*loaded)
            }
        };
        if let Err(error) = result {
            self.notice = Some(Remark::from(&error));
        }
        self.fill_viewport();
    }

    /// Shows what the user has just written to the disk, and starts any work that follows from it.
    pub fn changed(&mut self, paths: impl IntoIterator<Item = String>) -> Result<()> {
        let paths: HashSet<String> = paths.into_iter().collect();
        let refreshed = self.plan.refresh(&self.project, paths.iter().map(String::as_str));
        if paths.iter().filter_map(|path| self.plan.asset(path)).flat_map(|asset| &asset.slots).any(Slot::is_waiting) {
            self.background.work(&self.project);
        }
        self.changes.extend(paths.into_iter().map(|path| (path, Instant::now())));
        self.relist();
        refreshed
    }

    /// Takes in an asset that was read out of turn, unless the plan has caught up.
    pub fn adopt_asset(&mut self, asset: Asset) -> Result<()> {
        if self.plan.asset(&asset.path).is_some_and(|known| !known.is_unread()) {
            return Ok(());
        }
        let path = asset.path.clone();
        self.plan.insert(asset);
        // Before the first whole plan, a source of its clips would seem to be gone.
        let refreshed = if self.is_planned { self.plan.refresh(&self.project, [path.as_str()]) } else { Ok(()) };
        self.relist();
        refreshed
    }

    fn adopt(&mut self, Planned { plan, began, running }: Planned) -> Result<()> {
        let old = mem::replace(&mut self.plan, plan);
        self.changes.retain(|_, when| *when >= began);
        let mut behind: Vec<String> = self.changes.keys().cloned().collect();
        for asset in old.assets.into_iter().filter(|asset| asset.scan.done().is_some()) {
            if self.plan.asset(&asset.path).is_some_and(|new| new.is_unread() && self.bakes.was_read(new, began)) {
                behind.push(asset.path.clone());
                self.plan.insert(asset);
            }
        }
        if !behind.is_empty() {
            self.plan.refresh(&self.project, behind.iter().map(String::as_str))?;
        }
        (self.running, self.tree.paths) = (running, self.plan.assets.iter().map(|asset| asset.path.clone()).collect());
        let known = self.steps_left;
        self.relist();
        if self.is_untouched && !self.is_planned {
            self.go_to_first_waiting();
        }
        // More steps than before were not asked for here, but follow from a file or a request that someone else wrote.
        let known = if mem::replace(&mut self.is_planned, true) { known } else { 0 };
        if self.steps_left > known {
            self.background.work(&self.project);
        }
        if let Some(Dialog::Export(state, _)) = &mut self.dialog {
            let is_current = behind.is_empty() && !self.triage.is_waiting();
            if !(is_current && state.preview(&self.project, &self.plan, began)) {
                self.background.plan(&self.project);
            }
        }
        self.record_deferred()
    }

    pub fn relist(&mut self) {
        self.tree.list(&self.plan);
        self.steps_left = self.plan.due(Goal::Takes, false).len();
        self.totals.clear();
        self.plan.slots().for_each(|(_, slot)| *self.totals.entry(Badge::of_slot(slot)).or_default() += 1);
        if let Some(old) = &self.jobs {
            let (selected, jobs) =
                (old.get(self.panel.index).map(|job| &job.item), jobs::list(&self.plan, &self.running));
            self.panel.index = jobs.iter().position(|job| Some(&job.item) == selected).unwrap_or(self.panel.index);
            self.jobs = Some(jobs);
        }
        self.show_awaited();
        self.steady_choice().inspect(|item| self.tree.select(item));
    }

    /// Where the selection should go as news arrives.
    fn steady_choice(&self) -> Option<Item> {
        let subject = self.subject().filter(|subject| !subject.asset.is_unread())?;
        if self.is_untouched && !subject.has_motion() {
            let clips = self.tree.listed.iter().filter(|row| matches!(row.item.part, Part::Clip(_) | Part::Slot(_)));
            return clips
                .map(|row| &row.item)
                .find(|item| item.subject(&self.plan).is_some_and(|s| s.has_motion()))
                .cloned();
        }
        // A slot's row stands for its best take. A better one must not slip in under the user's finger.
        let shown = self.viewport.shown.as_ref().filter(|shown| **shown != subject.item())?;
        let was = shown.subject(&self.plan).filter(|was| was.asset.path == subject.asset.path)?;
        let pinned = if was.take.is_some() { was } else { subject };
        (pinned.need() == Some(Need::Decision) && !self.is_untouched).then(|| pinned.item())
    }
}

fn open_project(place: &Path) -> Result<(Arc<Project>, String)> {
    let (mut project, within) = Project::around(place)?;
    project.store_anywhere();
    Ok((Arc::new(project), within))
}
