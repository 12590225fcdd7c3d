//! The code keeps to the layout in `docs/architecture.md`.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;
use walkdir::WalkDir;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The path from the root and the text of each Rust file in a folder.
fn sources(folder: &str) -> Vec<(String, String)> {
    let files = WalkDir::new(Path::new(ROOT).join(folder)).into_iter().map(|entry| entry.unwrap().into_path());
    let name = |file: &Path| file.strip_prefix(ROOT).unwrap().to_string_lossy().replace('\\', "/");
    let rust = files.filter(|file| file.extension().is_some_and(|extension| extension == "rs"));
    rust.map(|file| (name(&file), fs::read_to_string(file).unwrap())).collect()
}

/// The top modules, in the order of the page's table.
fn layers() -> Vec<String> {
    let rows = include_str!("../../docs/architecture.md").lines().filter(|line| line.starts_with("| `src/"));
    let names = rows.flat_map(|row| row.split('|').nth(1).unwrap().split(','));
    names.map(|name| name.trim_matches([' ', '`']).trim_start_matches("src/").trim_end_matches(".rs").into()).collect()
}

/// The top modules that a file so many levels below the crate's root names.
fn modules_used(text: &str, depth: usize) -> BTreeSet<&str> {
    let from_root = Regex::new(&format!(r"\b(crate::|(super::){{{depth}}})")).unwrap();
    let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    from_root.find_iter(code).flat_map(|prefix| first_names(&code[prefix.end()..])).collect()
}

/// `a` of `a::b`, or `a` and `c` of `{a::{b, x}, c}`.
fn first_names(path: &str) -> Vec<&str> {
    let name = |at: usize| path[at..].trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap();
    let (mut names, mut open) = (vec![name(0)], 0);
    for (at, c) in path.char_indices() {
        open += i32::from(c == '{') - i32::from(c == '}');
        match (open, c) {
            (0, _) => break,
            (1, '{' | ',') => names.push(name(at + 1)),
            _ => {}
        }
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn imports_are_found_in_every_spelling() {
    let text = "use crate::{a::{x, y},\n b};\nuse super::near;\nuse super::super::c;\nfn f() { crate::d::g() }";
    assert_eq!(modules_used(text, 2), BTreeSet::from(["a", "b", "c", "d"]));
}

#[test]
fn each_module_uses_only_those_above_it() {
    let layers = layers();
    let place = |name: &str| layers.iter().position(|layer| layer == name).unwrap_or_else(|| panic!("no row: {name}"));
    for (file, text) in sources("src").iter().filter(|(file, _)| !["src/lib.rs", "src/main.rs"].contains(&&**file)) {
        let path: Vec<&str> = file.trim_end_matches(".rs").trim_end_matches("/mod").split('/').skip(1).collect();
        for used in modules_used(text, path.len()) {
            assert!(place(used) <= place(path[0]), "{file} uses `{used}`");
        }
    }
}

#[test]
fn each_library_stays_in_its_part() {
    let rules = [
        (r"\brusqlite::", "src/pipeline/"),
        (r"\brigline_(gltf|fbx|usd|bvh)::read\(", "src/asset/"),
        (r"\bindicatif::", "src/cli/"),
    ];
    for (pattern, home) in rules {
        let (pattern, is_test) = (Regex::new(pattern).unwrap(), |file: &str| file.contains("test"));
        let users: Vec<_> =
            sources("src").into_iter().filter(|(f, text)| !is_test(f) && pattern.is_match(text)).collect();
        assert!(!users.is_empty(), "nothing matches {pattern}");
        users.iter().for_each(|(file, _)| assert!(file.starts_with(home), "{file} has {pattern}"));
    }
}

#[test]
fn work_on_clips_opens_no_files() {
    let forbidden = Regex::new(r"\b(fs::|process::|yaml::read|output::)").unwrap();
    for (file, text) in sources("crates/anim/src").iter().filter(|(file, _)| !file.ends_with("scores.rs")) {
        assert_eq!(forbidden.find(text).map(|found| found.as_str()), None, "in {file}");
    }
}

#[test]
fn the_formats_open_no_files_and_know_only_the_scene() {
    let forbidden = Regex::new(r"\b(fs::|process::|rigline_(gltf|fbx|usd|bvh)::)").unwrap();
    for format in ["scene", "gltf", "fbx", "usd", "bvh"] {
        for (file, text) in sources(&format!("formats/{format}/src")) {
            assert_eq!(forbidden.find(&text).map(|found| found.as_str()), None, "in {file}");
        }
    }
}

#[test]
fn every_write_for_a_user_goes_through_the_guard() {
    let (writes, saves) =
        (Regex::new(r"write_atomic\(|write_together\(|fs::write\(|File::create").unwrap(), "asset::save(");
    for (file, text) in sources("src").iter().filter(|(file, _)| !file.contains("test")) {
        let code = text.split("#[cfg(test)]").next().unwrap();
        // The pipeline writes its store and its decisions itself.
        let may_write = ["src/guard/", "src/asset/save", "src/pipeline/"].iter().any(|home| file.starts_with(home));
        assert!(may_write || !writes.is_match(code), "{file} writes a file; use a `Document`");
        assert!(file == "src/export/output.rs" || !code.contains(saves), "{file} saves an asset; use `export()`");
    }
}
