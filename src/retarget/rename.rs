//! Gives a rig's joints the names of another convention. Skins and clips know joints by index, so they are untouched.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use rigline_anim::anatomy::{Character, Convention, LimbKind, Role};
use rigline_base::error::{Error, Result};
use rigline_scene::{Imported, Node, Notes, Scene, UniqueNames};
use serde::{Deserialize, Serialize};

use crate::{
    asset::{self, LoadOptions},
    export::{ExportReport, Output, export},
    worker::{Job, any_path},
};

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Renaming {
    #[serde(with = "any_path")]
    pub input: PathBuf,
    pub output: Output,
    pub load: LoadOptions,
    pub convention: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct RenamingReport {
    pub renamed: Vec<Renamed>,
    #[serde(flatten)]
    pub export: ExportReport,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Renamed {
    pub old: String,
    pub new: String,
}

impl Job for Renaming {
    const KIND: &str = "rename";
    type Output = RenamingReport;

    fn file(&self) -> &Path {
        &self.input
    }

    fn run(self, _: &dyn Fn(usize, usize)) -> Result<RenamingReport> {
        let unknown = || Error::usage(format!("unknown convention `{}`", self.convention), "see --help");
        let convention = Convention::all().iter().find(|known| known.name == self.convention).ok_or_else(unknown)?;
        let (Imported { scene, mut notes }, sources) = asset::load_with_sources(&self.input, &self.load)?;
        let character = asset::character(&scene, &self.input)?;
        let names = new_names(&character, convention, &mut notes).map_err(|error| error.in_file(&self.input))?;

        let (mut raw, mut renamed) = (scene.into_raw(), Vec::new());
        for (node, new) in names {
            let old = std::mem::replace(&mut raw.nodes[node].name, new.clone());
            renamed.extend((old != new).then_some(Renamed { old, new }));
        }
        let scene = Scene::new(raw, &mut notes)?;
        Ok(RenamingReport { renamed, export: export(Imported { scene, notes }, &sources, None, &self.output)? })
    }
}

/// Nodes, and what each is to be called.
fn new_names(character: &Character, convention: &Convention, notes: &mut Notes) -> Result<Vec<(usize, String)>> {
    let (roles, nodes) = (character.roles(), &character.scene.nodes);
    let has = |kind| roles.keys().any(|role| role.limb().is_some_and(|limb| limb.kind == kind));
    if !(has(LimbKind::Arm) && has(LimbKind::Leg)) {
        let cause = format!("`{}` names a body with two arms and two legs, and this is not one", convention.name);
        return Err(Error::new(cause, "see what `rigline inspect` finds, and correct it in an anatomy file"));
    }
    let mut names = Vec::new();
    for (&role, joints) in &roles {
        let mut wanted = convention.names(role);
        wanted.truncate(joints.len());
        let mut joints = joints.clone();
        // The arms hang from the last joint of a spine, so that gets the last name.
        if role == Role::Spine && joints.len() > wanted.len() && !wanted.is_empty() {
            joints.drain(wanted.len() - 1..joints.len() - 1);
        }
        names.extend(joints.into_iter().zip(wanted));
    }
    let given: HashMap<usize, &str> = names.iter().map(|(node, name)| (*node, name.as_str())).collect();
    let taken: HashSet<&str> = given.values().copied().collect();
    for (_, name) in convention.required().filter(|(_, name)| !taken.contains(name.as_str())) {
        notes.add("the rig lacks joints that the convention has, and renaming adds none", &name);
    }
    for joint in character.joints.iter().filter(|joint| !matches!(joint.role, Role::End | Role::Control | Role::Root)) {
        if !given.contains_key(&joint.node) {
            notes.add("joints keep their names, as the convention has none for them", &nodes[joint.node].name);
        } else if !joint.is_sure {
            notes.add("joints were named by their place alone", given[&joint.node]);
        }
    }
    let aside = moved_aside(nodes, &given);
    Ok([names, aside].concat())
}

/// Engines bind by name, so another node that has one of the `given` names gives it up.
fn moved_aside(nodes: &[Node], given: &HashMap<usize, &str>) -> Vec<(usize, String)> {
    let taken: HashSet<&str> = given.values().copied().collect();
    let mut unique = UniqueNames::default();
    for name in nodes.iter().map(|node| node.name.as_str()).chain(taken.iter().copied()).collect::<HashSet<_>>() {
        unique.claim(name);
    }
    let is_in_the_way = |node: &usize| !given.contains_key(node) && taken.contains(nodes[*node].name.as_str());
    (0..nodes.len()).filter(is_in_the_way).map(|node| (node, unique.claim(&nodes[node].name))).collect()
}
