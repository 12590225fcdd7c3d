//! The manual's lists of commands and of environment variables, which are written from the code.

use std::{
    fs,
    path::{Path, PathBuf},
};

use rigline_base::environment;

use crate::{help::entries, scratch::Scratch};

const REWRITE: &str = "cargo test --workspace --test cli rewrite_the_lists -- --ignored";

const COMMANDS: &str = "\
# Commands

Put `--help` after any command to see all its flags. Most commands take `--json`, and `-v` lists every warning where
similar ones would be grouped. Results go to standard output, and warnings and errors to standard error.

| exit code | meaning |
|---|---|
| 0 | All is well. |
| 1 | An asset or a check failed, or a required approval is missing. |
| 2 | The command line or the configuration is wrong. |

| command | what it does |
|---|---|
";

const ENVIRONMENT: &str = "\
# Environment variables

rigline needs none of these to be set. An empty variable counts as unset. [Limits](limits.md) gives the default of each limit.
";

/// A row for each command below `parent`.
fn command_rows(scratch: &Scratch, parent: &str) -> String {
    let help = scratch.run(&format!("{parent} -h")).exits(0).stdout;
    let rows = entries(&help, |heading| heading == "Commands:").into_iter().filter(|entry| !entry.starts_with("help "));
    let row = |entry: String| {
        let (name, summary) = entry.split_once(' ').unwrap();
        let command = format!("{parent} {name}");
        format!("| `rigline{command}` | {}. |\n{}", summary.trim(), command_rows(scratch, &command))
    };
    rows.map(row).collect()
}

fn variable_tables() -> String {
    let mut text = String::new();
    for (topic, variables) in environment::by_topic() {
        text += &format!("\n## {topic}\n\n| variable | meaning |\n|---|---|\n");
        text.extend(variables.iter().map(|variable| format!("| `{}` | {} |\n", variable.name, variable.meaning)));
    }
    text
}

/// The file and the text of each.
fn lists() -> [(PathBuf, String); 2] {
    let lists = [
        ("commands.md", COMMANDS, command_rows(&Scratch::new(), "")),
        ("environment.md", ENVIRONMENT, variable_tables()),
    ];
    lists.map(|(name, head, body)| {
        let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(name);
        (file, format!("<!-- Written from the code by `{REWRITE}`. -->\n\n{head}{body}"))
    })
}

#[test]
fn the_lists_of_commands_and_variables_are_current() {
    for (file, text) in lists() {
        let published = fs::read_to_string(&file).unwrap().replace("\r\n", "\n");
        assert!(published == text, "{} is stale; run `{REWRITE}`", file.display());
    }
}

#[test]
#[ignore = "it writes to docs/"]
fn rewrite_the_lists() {
    lists().into_iter().for_each(|(file, text)| fs::write(file, text).unwrap());
}
