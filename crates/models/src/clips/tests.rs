use std::fs;

use rigline_testing::mutation::assert_survives;

use super::*;

const SOUND_INDEX: &str = r#"{"file": "sub/a.glb", "animation": "hop", "captions": ["It hops."], "split": "train", "loops": true}
{"file": "b.fbx", "animation": "Take 001", "captions": [], "split": "val", "action": "nod", "description": "12"}
"#;

#[test]
fn a_damaged_index_or_damaged_captions_are_read_or_refused() {
    let folder = tempfile::tempdir().unwrap();
    let saved = |bytes: &[u8]| {
        let file = folder.path().join("file");
        fs::write(&file, bytes).map(|()| file).unwrap()
    };
    assert_survives(SOUND_INDEX.as_bytes(), |bytes| index::lines::<Entry>(&saved(bytes)));

    let entries: Vec<Entry> = index::lines(&saved(SOUND_INDEX.as_bytes())).unwrap();
    let captions = "File;Clip;Caption\r\nsub\\A.glb;hop;\"It hops; then sits.\"\r\n;Take 001;nods\r\n";
    assert_survives(captions.as_bytes(), |bytes| folder::caption(&mut entries.clone(), &saved(bytes)));
}
