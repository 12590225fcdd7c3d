//! The lists in `words.txt`.

use std::{collections::HashMap, sync::LazyLock};

static LISTS: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let mut lists = HashMap::<_, Vec<_>>::new();
    let lines = include_str!("words.txt").lines().filter(|line| !line.starts_with('#'));
    for (kind, entries) in lines.filter_map(|line| line.split_once(": ")) {
        lists.entry(kind).or_default().extend(entries.split(", "));
    }
    lists
});

pub fn list(kind: &str) -> impl Iterator<Item = &'static str> {
    LISTS.get(kind).into_iter().flatten().copied()
}

/// The label of the first entry of a list that has a spelling for which `test` holds.
pub fn spelt(kind: &str, test: impl Fn(&str) -> bool) -> Option<&'static str> {
    list(kind).filter_map(|entry| entry.split_once(" = ")).find(|entry| entry.1.split(' ').any(&test)).map(|e| e.0)
}

pub fn parts() -> impl Iterator<Item = &'static str> {
    list("known").chain(list("part"))
}

/// A label's side, and the rest of it.
pub fn split_side(label: &str) -> (Option<&str>, &str) {
    label
        .split_once(' ')
        .filter(|split| matches!(split.0, "Left" | "Right"))
        .map_or((None, label), |s| (Some(s.0), s.1))
}

/// `label` on `side`, if that is given, whatever side it had.
pub fn on_side(side: Option<&str>, label: &str) -> String {
    side.map_or_else(|| label.to_owned(), |side| format!("{side} {}", split_side(label).1))
}

/// Whether a label has the form `[side] [qualifier] part [End]`, as those of the released training data do.
pub fn is_in_vocabulary(label: &str) -> bool {
    let rest = split_side(label).1;
    let rest = rest.strip_suffix(" End").unwrap_or(rest);
    let unqualified = list("qualifier").find_map(|qualifier| rest.strip_prefix(qualifier)?.strip_prefix(' '));
    parts().any(|part| part == rest || Some(part) == unqualified)
}
