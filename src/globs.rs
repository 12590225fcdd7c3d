//! Patterns that choose assets and clips, with one meaning in flags, `pipeline.yaml` and ignore files.

use std::{borrow::Cow, collections::HashSet, fmt, sync::LazyLock};

use globset::{Glob, GlobBuilder, GlobSet};
use regex::{Captures, Regex};
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};

/// No patterns match everything.
#[derive(Debug, Clone, Default)]
pub struct Globs {
    patterns: Vec<String>,
    set: GlobSet,
    /// For each glob of the set, the index of its pattern.
    owners: Vec<usize>,
}

impl Globs {
    /// A pattern matches at any depth unless it has a `/`, and a folder stands for all that it holds.
    pub fn new(patterns: Vec<String>) -> Result<Self, String> {
        let mut fault = None;
        let globs = Self::build(patterns, |error| _ = fault.get_or_insert(error));
        fault.map_or(Ok(globs), Err)
    }

    /// A clip may be called anything, so what is no pattern is just a name.
    pub fn of_clips(patterns: &[String]) -> Self {
        Self::build(patterns.to_vec(), drop)
    }

    fn build(patterns: Vec<String>, mut refuse: impl FnMut(String)) -> Self {
        let (mut set, mut owners) = (GlobSet::builder(), Vec::new());
        for (index, pattern) in patterns.iter().enumerate() {
            let spelt = pattern.replace('\\', "/");
            let depth = if spelt.contains('/') { "" } else { "**/" };
            let spelt = spelt.trim_start_matches("./").trim_matches('/');
            // `Walk {old}` is a name as well as a pattern.
            for form in [globset::escape(spelt), with_brackets_as_text(spelt)] {
                for glob in [format!("{depth}{form}"), format!("{depth}{form}/**")] {
                    match GlobBuilder::new(&glob).literal_separator(true).case_insensitive(true).build() {
                        Ok(glob) => {
                            set.add(glob);
                            owners.push(index);
                        }
                        Err(error) => refuse(format!("`{pattern}` is not a pattern: {}", error.kind())),
                    }
                }
            }
        }
        Self { set: set.build().map_err(|error| refuse(error.to_string())).unwrap_or_default(), patterns, owners }
    }

    pub fn matches(&self, name: &str) -> bool {
        self.patterns.is_empty() || self.set.is_match(name)
    }

    /// For each of an asset's clips, whether it is chosen. A pattern that is a clip's exact name means that clip alone.
    pub fn choose_clips(&self, names: &[&str]) -> Vec<bool> {
        let all: HashSet<&str> = names.iter().copied().collect();
        let exact: HashSet<&str> = self.patterns.iter().map(String::as_str).filter(|text| all.contains(text)).collect();
        let fits = |name: &str| self.matching(name).any(|pattern| !exact.contains(self.patterns[pattern].as_str()));
        names.iter().map(|name| self.patterns.is_empty() || exact.contains(name) || fits(name)).collect()
    }

    /// The patterns that match none of these names.
    pub fn unmatched<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Vec<&str> {
        let mut left: HashSet<&str> = self.patterns.iter().map(String::as_str).collect();
        let mut names = names.into_iter();
        while let Some(name) = names.next().filter(|_| !left.is_empty()) {
            left.remove(name);
            self.matching(name).for_each(|pattern| _ = left.remove(self.patterns[pattern].as_str()));
        }
        self.patterns.iter().map(String::as_str).filter(|pattern| left.remove(pattern)).collect()
    }

    pub fn patterns(&self) -> &[String] {
        &self.patterns
    }

    fn matching(&self, name: &str) -> impl Iterator<Item = usize> {
        self.set.matches(name).into_iter().map(|glob| self.owners[glob])
    }
}

/// The glob in which `[old]` stands for that text. It also stays a choice of characters, unless nobody could mean it as
/// one, as when a character comes twice in `[Standard]`.
pub fn with_brackets_as_text(pattern: &str) -> String {
    static BRACKETS: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r"\\.|\[([^\[\]{}/\\]+)\]").ok());
    let rewrite = |found: &Captures| {
        let (whole, Some(inside)) = (&found[0], found.get(1).map(|inside| inside.as_str())) else {
            return found[0].to_owned();
        };
        let text = format!("[[]{}[]]", inside.replace(',', "[,]"));
        let mut seen = HashSet::new();
        let is_choice = inside.chars().all(|c| c.is_ascii() && (matches!(c, '-' | ',') || seen.insert(c)));
        if is_choice && Glob::new(whole).is_ok() { format!("{{{text},{whole}}}") } else { text }
    };
    BRACKETS.as_ref().map_or(pattern.into(), |brackets| brackets.replace_all(pattern, rewrite).into())
}

/// For `#[serde(deserialize_with)]`: a pattern, or a list of them.
pub fn one_or_many<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "write a pattern, or a list of them, in quotes")]
    enum Written {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Written::deserialize(deserializer)? {
        Written::One(pattern) => vec![pattern],
        Written::Many(patterns) => patterns,
    })
}

impl fmt::Display for Globs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}`", if self.patterns.is_empty() { "*".into() } else { self.patterns.join("`, `") })
    }
}

impl<'de> Deserialize<'de> for Globs {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match one_or_many(deserializer)? {
            patterns if patterns.is_empty() => Err(de::Error::custom("the list is empty")),
            patterns => Self::new(patterns).map_err(de::Error::custom),
        }
    }
}

impl JsonSchema for Globs {
    fn schema_name() -> Cow<'static, str> {
        "Patterns".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "array"], "items": { "type": "string" }, "minItems": 1 })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn patterns_match_as_people_expect() {
        let cases = [
            ("*.fbx", "a/b/HERO.FBX", true),
            ("a/*.fbx", "a/b/hero.fbx", false),
            ("a/**/*.fbx", "a/b/hero.fbx", true),
            ("a\\b", "a/b/hero.fbx", true),
            ("b/", "a/b/hero.fbx", false),
            ("./hero.fbx", "a/hero.fbx", false),
            ("Walk [old]", "Walk [old]", true),
            ("hero.fbx", "superhero.fbx", false),
            ("Kit[Standard]/*.glb", "Kit[Standard]/hero.glb", true),
            ("Kit[Standard]/*.glb", "Kits/hero.glb", false),
            ("[Low-Poly] kit/hero_[0-9].*", "[Low-Poly] kit/hero_3.glb", true),
            ("{kit[a,b],other}/*", "kit[a,b]/hero.glb", true),
            ("kit[[]old[]]/*", "kit[old]/hero.glb", true),
            ("hand_[LR].fbx", "hand_R.fbx", true),
            ("hand_[!L].fbx", "hand_L.fbx", false),
        ];
        for (pattern, name, expected) in cases {
            assert_eq!(Globs::new(vec![pattern.into()]).unwrap().matches(name), expected, "{pattern} on {name}");
        }
    }

    #[test]
    fn a_clips_exact_name_means_that_clip_alone() {
        let chosen = |pattern: &str| Globs::of_clips(&[pattern.into()]).choose_clips(&["Walk", "walk", "a{", "run"]);
        assert_eq!(chosen("walk"), [false, true, false, false]);
        assert_eq!(chosen("WALK"), [true, true, false, false]);
        assert_eq!(chosen("a{"), [false, false, true, false]);
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            cases: 32,
            rng_seed: proptest::test_runner::RngSeed::Fixed(1),
            ..ProptestConfig::default()
        })]

        #[test]
        fn a_folder_with_any_text_in_brackets_works_beside_a_wildcard(text in "[a-zA-Z0-9 ,.!^é日-]{1,8}") {
            let globs = Globs::new(vec![format!("kit[{text}]/*.glb")]).unwrap();
            let name = format!("kit[{text}]/hero.glb");
            prop_assert!(globs.matches(&name));
        }
    }
}
