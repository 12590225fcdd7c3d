//! The two promises, held against what each release left in `tests/releases`. Its README tells what the files are.

mod record;

use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use walkdir::WalkDir;

use crate::{
    help::INTERFACE,
    scratch::{Run, Scratch},
    unimate::write_text_encoder,
};

const RELEASES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/releases");

/// Oldest first.
fn releases() -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> = fs::read_dir(RELEASES).unwrap().map(|entry| entry.unwrap().path()).collect();
    folders.retain(|folder| folder.is_dir());
    let numbers = |name: &str| name.split('.').map(|number| number.parse::<u32>().unwrap()).collect::<Vec<_>>();
    folders.sort_by_key(|folder| numbers(folder.file_name().unwrap().to_str().unwrap()));
    assert!(!folders.is_empty());
    folders
}

fn text(release: &Path, name: &str) -> String {
    fs::read_to_string(release.join(name)).unwrap()
}

struct Project(Scratch);

impl Project {
    fn empty() -> Self {
        let scratch = Scratch::new();
        write_text_encoder(&scratch);
        Self(scratch)
    }

    fn of(release: &Path) -> Self {
        let (project, stored) = (Self::empty(), release.join("project"));
        for file in WalkDir::new(&stored).into_iter().flatten().filter(|entry| entry.file_type().is_file()) {
            project.0.write(file.path().strip_prefix(&stored).unwrap(), fs::read(file.path()).unwrap());
        }
        project
    }

    /// `line` is split as a shell would.
    fn run(&self, line: &str) -> Run {
        let mut command = self.0.command("");
        command.args(shlex::split(line).unwrap()).env("HF_HUB_CACHE", self.0.path("hub")).env("HF_HUB_OFFLINE", "1");
        self.0.run_command(&mut command)
    }

    /// The exit code of a command, and the type of each JSON field that it prints.
    fn facts_of(&self, line: &str) -> BTreeSet<String> {
        let run = self.run(line);
        let mut facts = BTreeSet::from([format!("(exit code {})", run.code.unwrap())]);
        if line.contains("--json") {
            add_fields(&run.json(), "", &mut facts);
        }
        facts
    }
}

fn add_fields(value: &Value, path: &str, facts: &mut BTreeSet<String>) {
    let kind = match value {
        Value::Object(fields) => {
            return fields.iter().for_each(|(name, field)| add_fields(field, &format!("{path}.{name}"), facts));
        }
        Value::Array(items) => {
            items.iter().for_each(|item| add_fields(item, &format!("{path}[]"), facts));
            "list"
        }
        Value::Null => "null",
        Value::Bool(_) => "bool",
        Value::Number(_) => "number",
        Value::String(_) => "string",
    };
    facts.insert(format!("{path} {kind}"));
}

/// A field that was null has only to be there.
fn still_holds(fact: &str, facts: &BTreeSet<String>) -> bool {
    let is_at = |path: &str| facts.iter().any(|now| now.strip_prefix(path).is_some_and(|r| r.starts_with([' ', '.'])));
    fact.strip_suffix(" null").map_or_else(|| facts.contains(fact), is_at)
}

/// Each command of a script, with the facts that stand under it.
fn steps(script: &str) -> Vec<(&str, Vec<&str>)> {
    let blocks = script.split("$ rigline ").skip(1).map(str::lines);
    blocks.map(|mut lines| (lines.next().unwrap(), lines.filter(|line| !line.is_empty()).collect())).collect()
}

/// Objects may have gained fields.
#[track_caller]
fn assert_holds(now: &Value, then: &Value, path: &str) {
    match then {
        Value::Object(fields) => {
            fields.iter().for_each(|(name, field)| assert_holds(&now[name], field, &format!("{path}.{name}")));
        }
        Value::Array(items) => {
            assert_eq!(now.as_array().map(Vec::len), Some(items.len()), "{path}: {now:#}");
            items.iter().enumerate().for_each(|(at, item)| assert_holds(&now[at], item, &format!("{path}[{at}]")));
        }
        _ => assert_eq!(now, then, "{path}"),
    }
}

#[test]
fn every_command_and_flag_is_still_there() {
    for release in releases() {
        let pinned = text(&release, "commands.txt");
        let gone: Vec<&str> = pinned.lines().filter(|fact| !INTERFACE.contains(*fact)).collect();
        assert!(gone.is_empty() && !pinned.is_empty(), "{} had {gone:#?}", release.display());
    }
}

#[test]
fn a_script_gets_the_same_exit_codes_and_json_fields() {
    for release in releases() {
        let (project, script) = (Project::of(&release), text(&release, "script.txt"));
        for (line, pinned) in steps(&script) {
            let facts = project.facts_of(line);
            let gone: Vec<_> = pinned.iter().filter(|fact| !still_holds(fact, &facts)).collect();
            assert!(gone.is_empty() && !pinned.is_empty(), "`{line}` gave {gone:#?}, and now {facts:#?}");
        }
    }
}

#[test]
fn a_project_keeps_its_takes_decisions_and_requests() {
    for release in releases() {
        let project = Project::of(&release);
        // A later version reads the assets again first.
        project.run("export").exits(0);
        for command in ["status", "queue"] {
            let then = serde_json::from_str(&text(&release, &format!("{command}.json"))).unwrap();
            assert_holds(&project.run(&format!("{command} --json")).exits(0).json(), &then, command);
        }
        assert_eq!(project.0.files("out"), project.0.files("exported"));
        for file in project.0.files("exported").iter().filter(|file| !file.ends_with(".clips.json")) {
            project.run(&format!("diff exported/{file} out/{file}")).exits(0);
        }

        project.run("run").exits(0);
        assert_eq!(project.run("queue --json").json()["steps"], Value::Array(Vec::new()));
        project.run("approve *").exits(0);
        project.run("run --require-approved").exits(0);
    }
}

#[test]
fn maps_give_the_same_motion_and_models_still_generate() {
    for release in releases() {
        let project = Project::of(&release);
        for (line, _) in steps(&text(&release, "motions.txt")) {
            let file = line.rsplit('/').next().unwrap();
            project.run(&line.replace("made/", "again/")).exits(0);
            project.run(&format!("diff made/{file} again/{file}")).exits(0);
        }
        for model in ["model", "paper"] {
            let line = format!("generate art/lamp.glb nods --model {model} --steps 2 -o {model}.glb --json");
            assert_eq!(project.run(&line).exits(0).json()["takes"][0]["provenance"]["model"], "tiny");
        }
    }
}

#[test]
fn a_paused_model_of_the_first_release_is_not_trained_over() {
    let project = Project::of(&releases()[0]);
    let weights = project.0.read("model/motion.safetensors");
    project.run("train corpus --recipe model.yaml -o model").exits(2).says(&["model", "train anew"]);
    assert!(project.0.read("model/motion.safetensors") == weights);
}
