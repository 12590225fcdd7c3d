use std::{process::Stdio, thread, time::Instant};

use super::*;

#[test]
fn fifty_kills_change_no_export() {
    let (scratch, start) = (with_all_kinds(), Instant::now());
    scratch.run("run").exits(0);
    let (mut span, unbroken) = (start.elapsed(), scratch.exports());
    assert_eq!(unbroken.len(), 18);
    scratch.forget();

    let (mut kills, mut random) = (0, 1_u64);
    while kills < 50 {
        random = random.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        let mut run = scratch.command("run").stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        thread::sleep(span.mul_f64((random >> 40) as f64 / f64::from(1 << 24) * 0.7));
        if let Some(status) = run.try_wait().unwrap() {
            assert!(status.success() && scratch.exports() == unbroken, "after {kills} kills");
            scratch.forget();
            // However the machine's load changes, most runs must be cut short.
            span = span.mul_f64(0.9);
        } else {
            run.kill().unwrap();
            run.wait().unwrap();
            kills += 1;
            for name in scratch.files("out").into_iter().filter(|name| !name.ends_with(".tmp")) {
                assert!(scratch.read(format!("out/{name}")) == unbroken[&name], "{name} after {kills} kills");
            }
        }
    }
    scratch.write("out/.rigline-half.tmp", "").run("run").exits(0);
    assert!(scratch.exports() == unbroken);
}
