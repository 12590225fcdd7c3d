//! A hub or a network that fails. A broken download never looks complete.

use super::{Faults, PULL, T5, User, hub};

#[test]
fn a_refusal_is_named() {
    for (status, remedy) in [(401, "HF_TOKEN"), (403, "HF_TOKEN"), (404, "has the model"), (503, "later")] {
        let user = User::new(Faults { status: Some(status), ..Faults::default() });
        user.run(PULL).exits(1).says(&["google/flan-t5-base/config.json", &format!("answers {status}"), remedy]);
        assert!(!user.has("flan-t5-base"));
    }
}

#[test]
fn a_gated_model_is_told_from_a_removed_one() {
    for (header, cause) in [("x-error-code: GatedRepo", "ask for access"), ("x-error-code: RepoNotFound", "removed")] {
        User::new(Faults { status: Some(401), header: Some(header), ..Faults::default() })
            .run(PULL)
            .exits(1)
            .says(&[cause]);
    }
}

#[test]
fn a_rate_limit_is_waited_out_unless_it_lasts_too_long() {
    let limited =
        |header, refusals| User::new(Faults { status: Some(429), header: Some(header), refusals, ..Faults::default() });
    for header in ["retry-after: 1", r#"ratelimit: "api";r=7;t=200, "resolvers";r=0;t=1"#] {
        let user = limited(header, Some(1));
        user.run(PULL).exits(0).says(&["waiting 1 s"]);
        user.assert_whole();
    }
    for (header, requests) in [("retry-after: 86400", 1), ("retry-after: 0", 6)] {
        let user = limited(header, None);
        user.run(PULL).exits(1).says(&["429", "asks for a pause", "HF_TOKEN"]);
        assert_eq!(user.hub.requests("").len(), requests);
    }
}

#[test]
fn a_mirror_with_other_files_is_refused() {
    let user = User::new(Faults::default());
    user.run("model pull flan-t5-base").exits(1).says(&["checksum", "--unpinned"]);
    assert!(user.hub.requests("get ").is_empty());
    user.run(PULL).exits(0);
    for command in ["pull", "verify"] {
        user.run(&format!("model {command} flan-t5-base")).exits(1).says(&["checksum", "--unpinned"]);
    }
}

#[test]
fn a_connection_that_keeps_dropping_is_resumed() {
    let user = User::new(Faults { most_bytes: Some(15_000), ..Faults::default() });
    user.run(PULL).exits(0);
    user.assert_whole();
    assert_eq!(user.hub.requests("/store").len(), 7);
}

#[test]
fn the_next_pull_goes_on_where_one_gave_up() {
    let user = User::new(Faults { last_offset: Some(40_000), ..Faults::default() });
    user.run(PULL).exits(1).says(&["model.safetensors", "dropped after 40000 of 100000 bytes"]);
    assert!(!user.has("flan-t5-base") && !user.weights().exists());
    user.hub.mend();
    user.run(PULL).exits(0);
    user.assert_whole();
    let requests = user.hub.requests("/store");
    assert!(requests.len() == 1 && requests[0].contains("range: bytes=40000-"), "{requests:?}");
}

#[test]
fn no_leftover_spoils_a_download() {
    let (weights, part) = (hub::weights(), format!("{T5}/blobs/{}.incomplete", hub::weights_checksum()));
    for (leftover, ignores_range, downloads) in
        [(&weights[..500], true, 1), (&weights[1..500], false, 2), (&weights, false, 0), (&[1; 200_000], false, 1)]
    {
        let user = User::new(Faults { ignores_range, ..Faults::default() });
        user.scratch.write(&part, leftover);
        user.run(PULL).exits(0);
        user.assert_whole();
        assert_eq!(user.hub.requests("/store").len(), downloads);
    }
}

#[test]
fn bytes_with_the_wrong_checksum_are_thrown_away() {
    let small = Faults { checksum: Some(hub::COMMIT), ..Faults::default() };
    for (faults, file) in
        [(Faults { corrupts: true, ..Faults::default() }, "model.safetensors"), (small, "config.json")]
    {
        let user = User::new(faults);
        user.run(PULL).exits(1).says(&[file, "checksum"]);
        assert!(!user.has("flan-t5-base"));
        assert!(user.scratch.files(&format!("{T5}/blobs")).iter().all(|blob| blob == hub::SMALL_CHECKSUM));
    }
}

#[test]
fn other_files_cannot_pass_for_the_pinned_revision() {
    let user = User::new(Faults { has_every_revision: true, ..Faults::default() });
    user.run(PULL).exits(1).says(&["not the published one"]);
    assert!(user.hub.requests("get ").is_empty());
}

#[test]
fn a_name_from_the_hub_cannot_leave_the_folder() {
    let name = Some("../../../../escaped");
    for faults in [Faults { commit: name, ..Faults::default() }, Faults { checksum: name, ..Faults::default() }] {
        let user = User::new(faults);
        user.run(PULL).exits(1).says(&["no valid"]);
        assert_eq!(user.scratch.files(""), [""; 0]);
    }
}
