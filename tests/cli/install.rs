//! What comes with the binary.

use crate::scratch::Scratch;

#[test]
fn completions_know_the_commands_and_their_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Scratch::new().run(&format!("completions {shell}")).exits(0).prints(&["retarget", "require-approved"]);
    }
}

#[test]
fn each_command_has_a_man_page() {
    let scratch = Scratch::new();
    scratch.run("man pages").exits(0);
    let page = |name: &str| String::from_utf8(scratch.read(format!("pages/{name}.1"))).unwrap();
    assert!(page("rigline").contains("exit code") && page("rigline-convert").contains(r"\-\-split\-clips"));
    assert!(page("rigline").contains("RIGLINE_CACHE") && page("rigline").contains("RIGLINE_MAX_JOINTS"));
    assert!(page("rigline-model-pull").contains(".SH OPTIONS"));
    assert!(!scratch.path("pages/rigline-worker.1").exists());
}
