//! `rigline model pull`, `list` and `verify`, against a mock hub.

mod broken;
mod cache;
mod hub;
mod licence;

use std::{fs, path::PathBuf, process::Command};

use self::hub::{COMMIT, Faults, Hub};
use crate::scratch::{Run, Scratch};

/// The mock has no real model, so its files never have the pinned checksums.
const PULL: &str = "model pull flan-t5-base --unpinned";
const T5: &str = "hf/hub/models--google--flan-t5-base";

/// A user with an empty cache in `hf`.
struct User {
    scratch: Scratch,
    hub: Hub,
}

impl User {
    fn new(faults: Faults) -> Self {
        Self { scratch: Scratch::new(), hub: Hub::new(faults) }
    }

    fn command(&self, line: &str) -> Command {
        let mut command = self.scratch.command(line);
        let is_in_the_way = |name: &str| ["HF_", "HUGGING", "PROXY"].iter().any(|part| name.contains(part));
        for (name, _) in std::env::vars_os().filter(|(name, _)| is_in_the_way(&name.to_string_lossy().to_uppercase())) {
            command.env_remove(name);
        }
        command.env("HF_HOME", self.scratch.path("hf")).env("HF_ENDPOINT", &self.hub.url);
        command
    }

    fn run(&self, line: &str) -> Run {
        self.run_with(line, &[])
    }

    fn run_with(&self, line: &str, variables: &[(&str, &str)]) -> Run {
        self.scratch.run_command(self.command(line).envs(variables.iter().copied()))
    }

    fn weights(&self) -> PathBuf {
        self.scratch.path(format!("{T5}/snapshots/{COMMIT}/model.safetensors"))
    }

    fn has(&self, model: &str) -> bool {
        let list = self.run("model list --json").exits(0).json();
        list["models"].as_array().unwrap().iter().find(|entry| entry["name"] == model).unwrap()["present"] == true
    }

    #[track_caller]
    fn assert_whole(&self) {
        assert!(self.has("flan-t5-base"));
        assert!(fs::read(self.weights()).unwrap() == hub::weights());
    }
}

#[test]
fn only_a_pull_asks_the_hub() {
    let user = User::new(Faults::default());
    user.run("model list").exits(0).prints(&["starter", "unimate", "not pulled", "CC-BY-NC-4.0"]);
    user.run("model verify").exits(0).prints(&["starter is sound"]);
    user.run("model verify unimate").exits(1).says(&["rigline model pull unimate"]);
    user.run("model pull unimat").exits(2).says(&["`unimat`", "unimate"]);
    assert!(user.hub.requests("").is_empty());

    user.run(PULL).exits(0).says(&["Apache-2.0", "model.safetensors is not the version"]).prints(&[COMMIT]);
    user.assert_whole();
    assert!(!user.has("unimate"));
    user.hub.mend();
    user.run("model verify --unpinned").exits(0).prints(&["flan-t5-base is sound"]);
    assert_eq!(user.run(&format!("{PULL} --json")).exits(0).json()["models"][0]["revision"], COMMIT);
    assert!(user.hub.requests("").is_empty());
}

#[test]
fn offline_a_pull_uses_the_cache_or_says_why_it_cannot() {
    let (user, offline) = (User::new(Faults::default()), [("HF_HUB_OFFLINE", "true")]);
    user.run_with(PULL, &offline).exits(2).says(&["HF_HUB_OFFLINE"]);
    assert!(user.hub.requests("").is_empty());
    user.run(PULL).exits(0);
    user.run_with(PULL, &offline).exits(0);
}

#[test]
fn the_token_goes_to_the_hub_and_not_to_where_it_redirects() {
    for (variable, sent) in [("", "bearer saved"), ("given", "bearer given")] {
        let user = User::new(Faults::default());
        user.scratch.write("hf/token", "saved\r\n");
        user.run_with(PULL, &[("HF_TOKEN", variable)]).exits(0);
        let (to_hub, to_store) = (user.hub.requests("/resolve/"), user.hub.requests("/store"));
        assert!(!to_hub.is_empty() && to_hub.iter().all(|request| request.contains(sent)), "{to_hub:?}");
        assert!(to_store.len() == 1 && !to_store[0].contains("authorization"), "{to_store:?}");
    }
}

#[test]
fn requests_go_through_the_proxy() {
    let (user, proxy) = (User::new(Faults::default()), Hub::new(Faults { status: Some(407), ..Faults::default() }));
    user.run_with(PULL, &[("HTTP_PROXY", &proxy.url)]).exits(1).says(&["proxy", "407"]);
    assert!(!proxy.requests("connect 127.0.0.1").is_empty() && user.hub.requests("").is_empty());
    user.run_with(PULL, &[("HTTP_PROXY", &proxy.url), ("NO_PROXY", "127.0.0.1")]).exits(0);
}

#[test]
fn verify_opens_the_model_too() {
    let user = User::new(Faults::default());
    user.run("model pull unimate --accept-licence --unpinned").exits(0);
    // The mock's files have the right checksums, but are no model.
    let report = user.run("model verify unimate --unpinned --json").exits(1).says(&["config.json"]).json();
    assert!(report["models"][0]["error"]["cause"].is_string());
    user.run("model verify no/such/folder").exits(1).says(&["no/such/folder"]);
}
