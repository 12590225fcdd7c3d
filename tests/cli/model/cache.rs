//! The cache, which the Python client and other pulls use too.

use std::{
    fs,
    io::{BufRead, BufReader},
    process::Stdio,
};

use super::{COMMIT, Faults, PULL, T5, User, hub};

#[test]
#[cfg(unix)]
fn a_pull_leaves_the_python_clients_layout() {
    let user = User::new(Faults::default());
    user.run("model pull unimate --accept-licence --unpinned").exits(0);
    assert_eq!(user.scratch.read(format!("{T5}/refs/main")), COMMIT.as_bytes());
    let folder = user.scratch.path(format!("hf/hub/models--Linzhan--UniMate/snapshots/{COMMIT}"));
    let link = fs::read_link(folder.join("unimate_uniml3d_f60_v2/checkpoints/checkpoint_step_100000.pt")).unwrap();
    assert_eq!(link.to_str().unwrap(), format!("../../../../blobs/{}", hub::weights_checksum()));
    assert_eq!(fs::read(folder.join("unimate_uniml3d_f60_v2/config.json")).unwrap(), hub::SMALL);
}

#[test]
fn the_pinned_snapshot_is_preferred_and_then_mains_if_they_are_whole() {
    let user = User::new(Faults::default());
    let (pinned, other) = ("7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", "f".repeat(40));
    let add = |commit: &str, file: &str| _ = user.scratch.write(format!("{T5}/snapshots/{commit}/{file}"), "");
    for commit in [pinned, COMMIT, &other] {
        add(commit, "config.json");
        add(commit, "tokenizer.json");
    }
    user.scratch.write(format!("{T5}/refs/main"), COMMIT);
    assert!(!user.has("flan-t5-base"));
    for commit in [&other, COMMIT, pinned] {
        add(commit, "model.safetensors");
        user.run("model list --json").prints(&[commit]);
    }
}

#[test]
fn the_variables_choose_the_cache_in_the_python_clients_order() {
    let user = User::new(Faults::default());
    for (variables, cache) in [
        ([("HF_HOME", ""), ("XDG_CACHE_HOME", "xdg")], "xdg/huggingface/hub"),
        ([("HF_HOME", "home é"), ("XDG_CACHE_HOME", "xdg")], "home é/hub"),
        ([("HF_HOME", "home é"), ("HF_HUB_CACHE", "own")], "own"),
    ] {
        user.run_with(PULL, &variables).exits(0);
        assert!(user.scratch.path(format!("{cache}/models--google--flan-t5-base/refs/main")).is_file());
    }
}

#[test]
#[cfg(unix)]
fn verify_finds_damage_and_a_pull_mends_it() {
    let user = User::new(Faults::default());
    user.run(PULL).exits(0);
    fs::write(user.weights(), &hub::weights()[..9000]).unwrap();
    user.run("model verify --unpinned").exits(1).says(&[
        "model.safetensors",
        "damaged",
        "rigline model pull flan-t5-base",
    ]);
    user.run(PULL).exits(0);
    user.assert_whole();
}

#[test]
fn two_pulls_at_once_download_once() {
    let user = User::new(Faults::default());
    let lock = format!("hf/hub/.locks/models--google--flan-t5-base/{}.lock", hub::weights_checksum());
    let lock = fs::File::open(user.scratch.write(&lock, "").path(&lock)).unwrap();
    lock.lock().unwrap();
    let start = |()| user.command(PULL).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    let mut pulls = [(); 2].map(start);
    for pull in &mut pulls {
        let mut lines = BufReader::new(pull.stderr.as_mut().unwrap()).lines().map_while(Result::ok);
        assert!(lines.any(|line| line.contains("waiting for another pull of model.safetensors")));
    }
    drop(lock);
    assert!(pulls.iter_mut().all(|pull| pull.wait().unwrap().success()));
    user.assert_whole();
    assert_eq!(user.hub.requests("/store").len(), 1);
}
