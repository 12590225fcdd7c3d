//! Every key outside dialogs. Dispatch, the key bar and the help all read this one table.

use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use self::Command::*;
use super::app::Focus;
use crate::pipeline::Verdict::{self, Approved, Rejected};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Command {
    /// Down the focused list.
    Move(isize),
    Page(isize),
    NextAsset(bool),
    Unfold(bool),
    FoldAll,
    Filter,
    Mark,
    MarkAll,
    NextFocus(isize),
    Enter,
    Back,
    Play,
    Step(isize),
    /// In tenths of the clip.
    Scrub(isize),
    Rewind,
    Speed(isize),
    Orbit(i8, i8),
    Pan(i8, i8),
    Zoom(i8),
    View,
    ResetCamera,
    Follow,
    Trails,
    OnionSkins,
    Mesh,
    Skeleton,
    CloseUp,
    Inspect,
    Colour,
    Eigenvector(isize),
    Compare,
    Pane(usize),
    Decide(Verdict),
    ApproveMarked,
    Note,
    Comment,
    NextNote,
    Undo,
    NextToReview,
    NextFinding,
    Export,
    Prompt,
    MoreTakes,
    Place,
    KeepFrame,
    KeepSpan,
    Retarget,
    Repair,
    /// Sets the out point, or else the in point.
    Bound(bool),
    Edit,
    Queue,
    PauseWork,
    Cancel,
    Retry,
    Reload,
    Help,
    Quit,
}

pub struct Section {
    pub title: &'static str,
    /// Where its keys work, if not everywhere.
    focus: Option<Focus>,
    pub lines: &'static [Line],
}

/// The keys as the help shows them, what they do, and each command with the names of its keys.
pub type Line = (&'static str, &'static str, &'static [(&'static str, Command)]);

#[rustfmt::skip]
pub const SECTIONS: [Section; 6] = [
    Section { title: "Triage", focus: None, lines: &[
        ("a r", "approve, reject; and go on", &[("a", Decide(Approved)), ("r", Decide(Rejected))]),
        ("N u", "decide with a note; undo", &[("N", Note), ("u", Undo)]),
        ("\" '", "note a frame; next note", &[("\"", Comment), ("'", NextNote)]),
        ("n", "next clip to review", &[("n", NextToReview)]),
        ("f", "go to the next finding", &[("f", NextFinding)]),
        ("c 1-4", "compare; select a pane", &[("c", Compare), ("1", Pane(0)), ("2", Pane(1)), ("3", Pane(2)), ("4", Pane(3))]),
        ("m *", "mark this, or all like it", &[("m", Mark), ("*", MarkAll)]),
        ("A", "approve the marked takes", &[("A", ApproveMarked)]),
        ("e", "export, after a preview", &[("e", Export)]),
    ] },
    Section { title: "Make", focus: None, lines: &[
        ("p M", "prompt the rigs; more takes", &[("p", Prompt), ("M", MoreTakes)]),
        ("b B", "keep a frame, or up to it", &[("b", KeepFrame), ("B", KeepSpan)]),
        ("P", "place a path or a reach", &[("P", Place)]),
        ("R F", "retarget; repair", &[("R", Retarget), ("F", Repair)]),
        ("I O E", "in, out; trim, loop, mirror", &[("I", Bound(false)), ("O", Bound(true)), ("E", Edit)]),
        ("w W", "show the queue; pause it", &[("w", Queue), ("W", PauseWork)]),
        ("x y", "cancel, retry", &[("x", Cancel), ("y", Retry)]),
    ] },
    Section { title: "In the viewport", focus: Some(Focus::Viewport), lines: &[
        ("hjkl", "orbit; or arrows, or drag", &[
            ("h left", Orbit(-1, 0)), ("l right", Orbit(1, 0)), ("k up", Orbit(0, 1)), ("j down", Orbit(0, -1)),
        ]),
        ("HJKL", "pan; or right-drag", &[
            ("H shift-left", Pan(-1, 0)), ("L shift-right", Pan(1, 0)), ("K shift-up", Pan(0, 1)), ("J shift-down", Pan(0, -1)),
        ]),
    ] },
    Section { title: "Move", focus: None, lines: &[
        ("j k ↓ ↑", "down, up", &[("j down", Move(1)), ("k up", Move(-1))]),
        ("h l ← →", "fold, unfold; parent, child", &[("h left", Unfold(false)), ("l right", Unfold(true))]),
        ("J K z", "by asset; fold all", &[("J shift-down", NextAsset(true)), ("K shift-up", NextAsset(false)), ("z", FoldAll)]),
        ("g G ^d ^u", "top, bottom; a page", &[
            ("g home", Move(isize::MIN)), ("G end", Move(isize::MAX)), ("pagedown ctrl-d", Page(1)), ("pageup ctrl-u", Page(-1)),
        ]),
        ("/", "filter by name or state", &[("/", Filter)]),
        ("tab", "next panel", &[("tab", NextFocus(1)), ("backtab", NextFocus(-1))]),
        ("enter esc", "fill the screen; go back", &[("enter", Enter), ("esc", Back)]),
        ("^r F5", "read the folder again", &[("ctrl-r f5", Reload)]),
        ("? q", "help, quit", &[("? f1", Help), ("q ctrl-c", Quit)]),
    ] },
    Section { title: "Look", focus: None, lines: &[
        ("v V", "front, side, top; reset", &[("v", View), ("V", ResetCamera)]),
        ("+ - Z", "zoom; close up on the joint", &[("+ =", Zoom(1)), ("- _", Zoom(-1)), ("Z", CloseUp)]),
        ("s S", "mesh or plot; bones over it", &[("s", Mesh), ("S", Skeleton)]),
        ("o t T", "follow, trails, onion skins", &[("o", Follow), ("t", Trails), ("T", OnionSkins)]),
        ("i", "inspect joints; m keeps one", &[("i", Inspect)]),
        ("C { }", "colours; which eigenvector", &[("C", Colour), ("{", Eigenvector(-1)), ("}", Eigenvector(1))]),
    ] },
    Section { title: "Play", focus: None, lines: &[
        ("space 0", "pause or play; rewind", &[("space", Play), ("0", Rewind)]),
        (", . < >", "step a frame; a tenth", &[(",", Step(-1)), (".", Step(1)), ("<", Scrub(-1)), (">", Scrub(1))]),
        ("[ ]", "slower, faster", &[("[", Speed(-1)), ("]", Speed(1))]),
    ] },
];

fn bindings(focus: Option<Focus>) -> impl Iterator<Item = &'static (&'static str, Command)> {
    SECTIONS
        .iter()
        .filter(move |section| section.focus == focus)
        .flat_map(|section| section.lines)
        .flat_map(|line| line.2)
}

pub fn command(key: &str, focus: Focus) -> Option<Command> {
    let mut all = bindings(Some(focus)).chain(bindings(None));
    all.find(|(keys, _)| keys.split(' ').any(|name| name == key)).map(|(_, command)| *command)
}

/// The first key of a command that works everywhere.
pub fn of(command: Command) -> &'static str {
    bindings(None).find(|(_, other)| *other == command).and_then(|(keys, _)| keys.split(' ').next()).unwrap_or_default()
}

/// Such as `a`, `A`, `space`, `shift-up` or `ctrl-r`.
pub fn name(key: KeyEvent) -> String {
    let base = match key.code {
        KeyCode::Char(' ') => "space".into(),
        KeyCode::Char(letter) => letter.into(),
        KeyCode::F(number) => format!("f{number}"),
        other => format!("{other:?}").to_lowercase(),
    };
    let is_arrow = matches!(key.code, KeyCode::Left | KeyCode::Right | KeyCode::Up | KeyCode::Down);
    let modifier = match (key.modifiers.contains(KeyModifiers::CONTROL), key.modifiers.contains(KeyModifiers::ALT)) {
        (true, false) => "ctrl-",
        (false, true) => "alt-",
        _ if is_arrow && key.modifiers.contains(KeyModifiers::SHIFT) => "shift-",
        // Windows reports AltGr as both, with the character that it makes.
        _ => "",
    };
    format!("{modifier}{base}")
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    #[test]
    fn no_key_has_two_meanings_in_one_place() {
        for focus in [None, Some(Focus::Viewport)] {
            let mut seen = HashSet::new();
            bindings(focus).flat_map(|(keys, _)| keys.split(' ')).for_each(|key| assert!(seen.insert(key), "{key}"));
        }
    }
}
