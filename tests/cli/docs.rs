//! The commands that the manual shows, run by a shell on stand-ins for the files that they name.

use std::{env, fs, path::Path, process::Command};

use regex::Regex;
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::{
    help::INTERFACE,
    review::terminal::Terminal,
    rigs::read_glb,
    scratch::{RIGLINE, Scratch, fixture},
    unimate::write_text_encoder,
};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// A line with one of these needs a download or a GPU. Only its flags are checked.
const NOT_RUN: [&str; 4] = ["model pull", "--model unimate", "--from unimate", "--device cuda"];
/// These pages make all the files that they use, and have tests of their own.
const WALK_THROUGHS: &str = "docs/walkthroughs";
/// What keeps a command short, or off a farm.
const SHORTENED: [(&str, &str); 4] = [
    ("rigline train", "rigline train --pause-after 1"),
    ("rigline eval", "rigline eval --takes 1"),
    ("--joints 22", "--joints 5"),
    ("farm slurm", "farm slurm --dry-run"),
];

/// The path from the root and the text of each page.
fn pages() -> Vec<(String, String)> {
    let folders = ["README.md", "docs", "models"].map(|top| WalkDir::new(Path::new(ROOT).join(top)));
    let files = folders.into_iter().flatten().map(|entry| entry.unwrap().into_path());
    let page =
        |file: &Path| (file.strip_prefix(ROOT).unwrap().display().to_string(), fs::read_to_string(file).unwrap());
    files.filter(|file| file.extension().is_some_and(|end| end == "md")).map(|file| page(&file)).collect()
}

/// The lines of each block of shell.
fn blocks(page: &str) -> Vec<Vec<String>> {
    let lines =
        |block: &str| block.split("```").next().unwrap().replace("\\\n", "").lines().map(String::from).collect();
    page.split("```sh\n").skip(1).map(lines).collect()
}

fn is_run(line: &str) -> bool {
    (line.starts_with("rigline ") || line.starts_with("mkdir ")) && !NOT_RUN.iter().any(|words| line.contains(words))
}

/// Every file that a page speaks of.
fn stand_ins() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("fox.glb", fixture("quadruped"));
    for name in ["quadruped", "chest", "windmill", "robot_arm"] {
        scratch.write(format!("fixtures/{name}.glb"), fixture(name));
    }
    scratch.write("person.glb", fixture("humanoid")).run("rename person.glb unreal -o mannequin.glb").exits(0);
    scratch.run("generate mannequin.glb walks --name walk -o walk.fbx").exits(0);
    scratch.run("generate walk.fbx runs --name run -o hero.glb").exits(0);
    scratch.run("convert walk.fbx walk.bvh").exits(0);
    for copy in ["hero.fbx", "assets/hero.fbx", "art/hero.fbx", "cast/hero.fbx", "clips/walk.fbx"] {
        scratch.write(copy, scratch.read("walk.fbx"));
    }
    scratch
}

fn add_corpus(scratch: &Scratch) {
    let entry = |split| json!({ "file": "walk.fbx", "animation": "walk", "action": "walk", "captions": ["walks"], "split": split });
    let clips = format!("{}\n{}\n", entry("train"), entry("val"));
    scratch.write("corpus/clips.jsonl", clips).write("corpus/walk.fbx", scratch.read("walk.fbx"));
    scratch.write("models/unimate/small.yaml", include_str!("../../models/unimate/small.yaml"));
    write_text_encoder(scratch);
}

/// Runs a line in `folder`. It must succeed, unless its comment says otherwise. A screen is opened in a terminal, and quit.
fn run(scratch: &Scratch, folder: &str, line: &str) {
    let (line, comment) = line.split_once("  #").unwrap_or((line, ""));
    let code = comment.strip_prefix(" exits with ").map_or(0, |code| code.parse().unwrap());
    if let Some(screen) = line.strip_prefix("rigline ").filter(|rest| is_a_screen(rest)) {
        let mut terminal = Terminal::open(&scratch.path(folder), screen, &[], [80, 24]);
        return terminal.until("the keys", |seen| crate::rigs::contains(&seen.bytes, b"quit")).quit();
    }
    let line = SHORTENED.iter().fold(line.to_owned(), |line, (long, short)| line.replace(long, short));
    let path = format!("{}:{}", Path::new(RIGLINE).parent().unwrap().display(), env::var("PATH").unwrap());
    let mut shell = Command::new("bash");
    shell.args(["-o", "pipefail", "-c", &format!("cd {folder} && {line}")]).env("PATH", path);
    let run = scratch.run_command(shell.env("HF_HUB_CACHE", scratch.path("hub")).env("HOME", scratch.path("")));
    assert_eq!(run.code, Some(code), "`{line}`: {run:#?}");
}

fn is_a_screen(line: &str) -> bool {
    line.starts_with("review") || (line.starts_with("preview") && !line.contains(" -o ") && !line.contains('|'))
}

#[test]
fn the_commands_of_each_page_work_in_their_order() {
    let (files, mut count) = (stand_ins(), 0);
    let has_commands = |page: &str| blocks(page).iter().flatten().any(|line| is_run(line));
    for (_, page) in pages().iter().filter(|(name, page)| !name.starts_with(WALK_THROUGHS) && has_commands(page)) {
        let scratch = Scratch::new();
        files.files("").iter().for_each(|file| _ = scratch.write(file, files.read(file)));
        if page.contains("corpus/") {
            add_corpus(&scratch);
        }
        // Some pages start from a project.
        if !page.contains("rigline init") && (page.contains("rigline farm") || page.contains("rigline report")) {
            scratch.run("init --demo").exits(0);
            scratch.run("run").exits(0);
        }
        for block in blocks(page) {
            let mut folder = ".";
            for line in &block {
                folder = line.strip_prefix("cd ").unwrap_or(folder);
                if is_run(line) {
                    run(&scratch, folder, line);
                    count += 1;
                }
            }
        }
    }
    assert!(count > 50, "only {count} commands were found");
}

/// Runs every line of a walk-through in an empty folder. A block of YAML is saved as `pipeline.yaml`.
fn follow(name: &str) -> Scratch {
    let page = fs::read_to_string(Path::new(ROOT).join(WALK_THROUGHS).join(name)).unwrap();
    let (scratch, mut folder) = (Scratch::new(), String::from("."));
    scratch.write(".gitconfig", "[user]\nname = Ada\nemail = ada@example.com\n");
    for block in page.split("```").skip(1).step_by(2) {
        let (language, text) = block.split_once('\n').unwrap();
        if language == "yaml" {
            scratch.write(format!("{folder}/pipeline.yaml"), text);
            continue;
        }
        for line in text.lines() {
            match line.strip_prefix("cd ") {
                Some(next) => folder = format!("{folder}/{next}"),
                None => run(&scratch, &folder, line),
            }
        }
    }
    scratch
}

fn assets_in(scratch: &Scratch, folder: &str) -> Vec<String> {
    scratch.files(folder).into_iter().filter(|file| !file.ends_with(".clips.json")).collect()
}

#[test]
fn a_walk_through_takes_a_sentence_to_an_engine() {
    let scratch = follow("sentence-to-engine.md");
    assert_eq!(assets_in(&scratch, "sandbox/unreal"), ["hero.fbx", "hero@walk.fbx", "hero@wave.fbx"]);
    let list: Value = serde_json::from_slice(&scratch.read("sandbox/unreal/hero@walk.fbx.clips.json")).unwrap();
    assert!(list["clips"][0]["loop"] == true && list["clips"][0]["speed"].as_f64().unwrap() > 0.1, "{list}");
}

#[test]
fn a_walk_through_puts_a_pack_onto_a_hero() {
    let scratch = follow("pack-onto-hero.md");
    assert_eq!(assets_in(&scratch, "sandbox/unity"), ["hero.fbx", "hero@Kick_Right.fbx", "hero@Run.fbx"]);
}

#[test]
fn a_walk_through_sets_up_a_gate() {
    let scratch = follow("gate-in-ci.md");
    let clips = |file| Vec::from_iter(read_glb(&scratch.read(file)).clips.iter().map(|clip| clip.name.clone()));
    assert_eq!(clips("game/out/hero.glb").len(), 2);
    assert_eq!(clips("build/out/hero.glb"), ["walk-loop"]);
    scratch.run("status --project build --state stale").exits(0).prints(&["wave"]);
}

#[test]
fn the_reference_configuration_runs() {
    let (scratch, page) = (stand_ins(), include_str!("../../docs/config.md"));
    scratch.write("pipeline.yaml", page.split("```").nth(1).unwrap().trim_start_matches("yaml"));
    scratch.write("art/mocap/a.bvh", scratch.read("walk.bvh")).write("art/props/b.fbx", scratch.read("walk.fbx"));
    scratch.write("art/mocap/actor.fbx", scratch.read("walk.fbx"));
    scratch.write("shots.csv", "prompt\njumps").run("retarget walk.bvh hero.fbx --write-map hero.map.yaml").exits(0);
    scratch.run("run").exits(0).prints(&["4 to review"]);
}

#[test]
fn every_command_and_flag_that_a_page_names_exists() {
    let mention = Regex::new(r"(?m)(?:^|`|&& |- |: |-v )(rigline [^`\n|#>&]+)").unwrap();
    for (name, page) in pages() {
        let code = page.split('`').skip(1).step_by(2).map(|code| code.trim_start_matches("sh\n"));
        for mention in code.flat_map(|code| mention.captures_iter(code)) {
            let mut words = mention[1].split_whitespace().take_while(|word| *word != "--").peekable();
            let mut command = words.next().unwrap().to_owned();
            while let Some(word) = words.next_if(|word| !word.starts_with('-') && has_subcommands(&command)) {
                command = format!("{command} {word}");
            }
            let flags = words.map(|word| word.trim_matches(['[', ']'])).filter(|word| word.starts_with('-'));
            for fact in flags.map(|flag| format!("{command} {flag}")).chain([command.clone()]) {
                assert!(INTERFACE.contains(&fact), "{name} names `{fact}`");
            }
        }
    }
}

fn has_subcommands(command: &str) -> bool {
    let is_subcommand = |rest: &str| rest.chars().all(|c| c.is_ascii_lowercase());
    INTERFACE.iter().any(|fact| fact.strip_prefix(&format!("{command} ")).is_some_and(is_subcommand))
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let link = Regex::new(r"\]\(([^)#:]*)(?:#([^)]+))?\)").unwrap();
    let anchor = |heading: &str| {
        let words = heading.trim_start_matches(['#', ' ']).to_lowercase().replace(' ', "-");
        words.replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    for (name, page) in pages() {
        let file = Path::new(ROOT).join(&name);
        for link in link.captures_iter(&page) {
            let target = if link[1].is_empty() { file.clone() } else { file.with_file_name(&link[1]) };
            let has_heading = |wanted: regex::Match| {
                let text = fs::read_to_string(&target).unwrap();
                text.lines().any(|line| line.starts_with('#') && anchor(line) == wanted.as_str())
            };
            assert!(target.exists() && link.get(2).is_none_or(has_heading), "{name} has {}", &link[0]);
        }
    }
}
