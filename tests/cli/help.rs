//! The commands and flags, as the program's help tells them.

use std::{collections::BTreeSet, sync::LazyLock};

use regex::Regex;

use crate::scratch::Scratch;

/// A fact on each line: `queue add`, `convert --to`, `convert --to takes a value`, `convert --up accepts z`.
pub static INTERFACE: LazyLock<BTreeSet<String>> = LazyLock::new(|| facts_of(&Scratch::new(), "rigline"));

fn facts_of(scratch: &Scratch, command: &str) -> BTreeSet<String> {
    let help = scratch.run(&format!("{} -h", command.trim_start_matches("rigline"))).exits(0).stdout;
    let mut facts = BTreeSet::from([command.to_owned()]);
    for entry in entries(&help, |heading| heading == "Commands:").iter().filter(|entry| !entry.starts_with("help ")) {
        facts.extend(facts_of(scratch, &format!("{command} {}", entry.split(' ').next().unwrap())));
    }
    for (index, entry) in entries(&help, |heading| heading == "Arguments:").iter().enumerate() {
        facts.extend(with_values(&format!("{command} argument {}", index + 1), entry));
    }
    let flag = Regex::new(r"^(?:(-\w), )?(--[\w-]+)( <)?").unwrap();
    for entry in entries(&help, |heading| !["Commands:", "Arguments:", "Examples:", "Example:"].contains(&heading)) {
        let parts = flag.captures(&entry).unwrap_or_else(|| panic!("`{command}` has {entry}"));
        let name = format!("{command} {}", &parts[2]);
        facts.extend(parts.get(1).map(|short| format!("{command} {}", short.as_str())));
        facts.extend(parts.get(3).map(|_| format!("{name} takes a value")));
        facts.extend(with_values(&name, &entry));
    }
    facts
}

fn with_values(name: &str, entry: &str) -> Vec<String> {
    let listed = |label: &str| Some(entry.split_once(label)?.1.split_once(']')?.0);
    let choices = listed("[possible values: ").into_iter().flat_map(|choices| choices.split(", "));
    // One of several words is a description, which may be reworded.
    let default = listed("[default: ")
        .filter(|default| !default.contains(' '))
        .map(|default| format!("{name} defaults to {default}"));
    choices.map(|choice| format!("{name} accepts {choice}")).chain(default).chain([name.to_owned()]).collect()
}

/// Those under the wanted headings, each unwrapped onto one line.
pub fn entries(help: &str, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (mut heading, mut entries) = ("", Vec::<String>::new());
    for line in help.lines().filter(|line| !line.is_empty()) {
        if !line.starts_with(' ') {
            heading = line;
        } else if heading.ends_with(':') && is_wanted(heading) {
            match entries.last_mut().filter(|_| line.starts_with("       ")) {
                Some(entry) => *entry += &format!(" {}", line.trim()),
                None => entries.push(line.trim().to_owned()),
            }
        }
    }
    entries
}
