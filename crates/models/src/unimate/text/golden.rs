//! The text encoder against vectors from the reference implementation.

use candle_core::{DType, Device};
use rigline_nn::golden::{self, largest_difference};

use super::*;
use crate::unimate::files::read_json;

#[test]
#[ignore = "needs the golden vectors, in RIGLINE_GOLDEN, and `rigline model pull flan-t5-base`"]
fn golden_text_vectors() {
    for path in golden::find("network", |path| path.to_string_lossy().ends_with("t5.json")) {
        let encoder = TextEncoder::installed().unwrap();
        let cache = tempfile::tempdir().unwrap();
        let encoder = TextEncoder { cache: Some(cache.path().into()), ..encoder };
        let cases = read_json(&path).unwrap();
        let texts: Vec<&str> = cases.as_array().unwrap().iter().map(|case| case["text"].as_str().unwrap()).collect();
        let expected = candle_core::safetensors::load(path.with_extension("safetensors"), &Device::Cpu).unwrap();
        let (tokens, vectors) = (tokenise(&encoder.folder, &texts).unwrap(), encoder.vectors(texts.clone()).unwrap());

        for (index, text) in texts.iter().enumerate() {
            let tensor = |name: &str| expected.get(&format!("{index}.{name}"));
            assert_eq!(tokens[index], tensor("ids").unwrap().to_dtype(DType::U32).unwrap().to_vec1::<u32>().unwrap());
            let pooled = crate::unimate::data::matrix(&[&vectors[text]], &Device::Cpu).unwrap().get(0).unwrap();
            golden::assert_within(&path, text, largest_difference(&pooled, tensor("pooled").unwrap()).into(), 1e-5);
            if let Some(hidden) = tensor("hidden") {
                let alone = T5::open(&encoder.folder).unwrap().states(&tokens[index..=index]).unwrap().remove(0);
                golden::assert_within(&path, "token states", largest_difference(&alone, hidden).into(), 1e-5);
                // What the cache holds must not depend on what was encoded beside it.
                assert_eq!(largest_difference(&alone.mean(0).unwrap(), &pooled), 0.0);
            }
        }
        let without_weights = TextEncoder { folder: PathBuf::new(), ..encoder };
        assert_eq!(without_weights.vectors(texts).unwrap(), vectors);
    }
}
