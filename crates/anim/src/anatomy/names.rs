//! Joint names: their words, and finding a joint by one.

use std::collections::HashMap;

use rigline_base::error::{Error, Result};
use rigline_scene::Scene;

/// The words of a name in lower case, without its namespace: `rig:LeftUpLeg2` gives `left`, `up`, `leg`, `2`.
pub fn words(name: &str) -> Vec<String> {
    let letters: Vec<char> = bare(name).chars().collect();
    let mut words = vec![String::new()];
    for (index, &letter) in letters.iter().enumerate() {
        let before = index.checked_sub(1).map_or(' ', |index| letters[index]);
        let before_lower = letters.get(index + 1).is_some_and(|next| next.is_lowercase());
        let starts_word = !before.is_alphanumeric()
            || before.is_numeric() != letter.is_numeric()
            || letter.is_uppercase() && (before.is_lowercase() || before_lower);
        if starts_word {
            words.push(String::new());
        }
        if let Some(word) = words.last_mut().filter(|_| letter.is_alphanumeric()) {
            word.extend(letter.to_lowercase());
        }
    }
    words.retain(|word| !word.is_empty());
    words
}

pub fn mentions(name: &str, any_of: &[&str]) -> bool {
    words(name).iter().any(|word| any_of.contains(&word.as_str()))
}

/// The one of `choices` that is most like `written`.
pub fn nearest<'a>(written: &str, choices: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let plain = |name: &str| bare(name).chars().take(100).collect::<String>().to_lowercase();
    let written = plain(written);
    choices.into_iter().min_by_key(|choice| strsim::damerau_levenshtein(&written, &plain(choice)))
}

/// A name without its namespace.
pub fn bare(name: &str) -> &str {
    name.rsplit([':', '|']).next().unwrap_or(name)
}

/// How files that users write refer to a scene's nodes: by name, and as `name#2` for the second of a name.
pub struct JointNames {
    labels: Vec<String>,
    nodes: HashMap<String, usize>,
}

impl JointNames {
    pub fn of(scene: &Scene) -> Self {
        let mut names = Self { labels: vec![String::new(); scene.nodes.len()], nodes: HashMap::new() };
        let mut counts = HashMap::<&str, usize>::new();
        // A mesh may share a joint's name.
        let (joints, others): (Vec<usize>, Vec<usize>) = scene.order().iter().partition(|&&n| scene.nodes[n].is_joint);
        for node in joints.into_iter().chain(others) {
            let name = scene.nodes[node].name.as_str();
            let count = counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
            names.labels[node] = if *count == 1 && !name.is_empty() { name.into() } else { format!("{name}#{count}") };
            names.nodes.entry(names.labels[node].clone()).or_insert(node);
        }
        names
    }

    pub fn label(&self, node: usize) -> &str {
        &self.labels[node]
    }

    /// The node that `line` of a file names.
    pub fn find(&self, label: &str, rig: &str, line: u64) -> Result<usize> {
        self.node(label, rig).map_err(|error| Error { cause: format!("line {line}: {}", error.cause), ..error })
    }

    /// Namespaces may differ, so that one name serves many exports.
    pub fn node(&self, label: &str, rig: &str) -> Result<usize> {
        let in_any_namespace = || {
            let mut found = (0..self.labels.len()).filter(|&node| bare(&self.labels[node]) == bare(label));
            found.next().filter(|_| found.next().is_none())
        };
        self.nodes.get(label).copied().or_else(in_any_namespace).ok_or_else(|| {
            let nearest = nearest(label, self.labels.iter().map(String::as_str)).unwrap_or_default();
            Error::usage(format!("{rig} has no joint `{label}`"), format!("did you mean `{nearest}`?"))
        })
    }
}
