//! Names that every release of USD can spell: ASCII letters, digits and underscores, with no digit first.

use std::collections::{HashMap, HashSet};

use rigline_scene::UniqueNames;

pub fn is_identifier(name: &str) -> bool {
    identifier(name) == name
}

pub fn identifier(name: &str) -> String {
    let lead = if name.chars().next().is_none_or(|first| first.is_ascii_digit()) { "_" } else { "" };
    lead.chars().chain(name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' })).collect()
}

/// An identifier for each name, none of them `taken` before. No name loses its own to a repeat of another.
pub fn claim_all(taken: &mut UniqueNames, names: &[&str]) -> Vec<String> {
    let mut seen = HashSet::new();
    let mut order: Vec<(bool, usize)> =
        names.iter().enumerate().map(|(i, name)| (!(is_identifier(name) && seen.insert(*name)), i)).collect();
    order.sort_unstable();
    let mut claimed = vec![String::new(); names.len()];
    order.into_iter().for_each(|(_, index)| claimed[index] = taken.claim(&identifier(names[index])));
    claimed
}

/// The names in use under each path.
#[derive(Default)]
pub struct Names(HashMap<String, UniqueNames>);

impl Names {
    /// The path of a new child.
    pub fn claim(&mut self, parent: &str, name: &str) -> String {
        format!("{parent}/{}", self.under(parent).claim(&identifier(name)))
    }

    pub fn claim_all(&mut self, parent: &str, names: &[&str]) -> Vec<String> {
        claim_all(self.under(parent), names).into_iter().map(|name| format!("{parent}/{name}")).collect()
    }

    /// A free name for an attribute of a prim.
    pub fn claim_attribute(&mut self, prim: &str, name: &str) -> String {
        self.under(&format!("{prim}.")).claim(name)
    }

    fn under(&mut self, parent: &str) -> &mut UniqueNames {
        self.0.entry(parent.to_owned()).or_default()
    }
}
