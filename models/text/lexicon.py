"""The words that the model knows: each one's grammar, and the teacher's vector for its lemma."""

import re
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from lemminflect import getAllInflections, getAllInflectionsOOV, getAllLemmas
from numpy.typing import NDArray
from tokenizers import CompiledTokenizer, Tokenizer

from spelling import corrections

TEACHER = "Xenova/all-MiniLM-L6-v2"  # the ONNX copy of sentence-transformers/all-MiniLM-L6-v2
WIDTH = 128
PAUSE = ","
NUMBER = "0"
# A word outside the lexicon is read as the first of these whose ending it has.
STRANGERS = ("-ly", "-ing", "-ed", "-s", "-")
# "Bit" and "left" are words of their own, but "running" and "waves" are forms of a verb.
REGULAR = ("s", "ing", "ed")

Floats = NDArray[np.float32]


def split(text: str) -> list[str]:
    """Must agree with src/unimate/prompt/words.rs on plain English."""
    text = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])", " ", text).lower()
    text = re.sub(r"\d+(\.\d+)?", NUMBER, re.sub(r"'s\b|'", "", text))
    return re.findall(r"[^\W\d_]+|[0,]", re.sub(r"[\s.,;:!?]*[.,;:!?]", PAUSE, text).strip(", "))


@dataclass
class Lexicon:
    lemmas: list[str]
    taught: int  # how many lemmas, at the start of the list, training may move
    forms: list[str]
    entries: dict[str, tuple[int, int]]  # word -> lemma, form
    vectors: Floats

    def look_up(self, word: str) -> tuple[int, int]:
        if word in self.entries:
            return self.entries[word]
        return self.entries[next(name for name in STRANGERS if word.endswith(name[1:]))]


def parts_of_speech(word: str) -> set[str]:
    """The parts of speech of which `word` is the plain form."""
    return {part for part, lemmas in getAllLemmas(word).items() if word in lemmas}


def lemma_and_form(word: str, coined: dict[str, str]) -> tuple[str, str]:
    lemmas = getAllLemmas(word)
    ending = next((ending for ending in (*REGULAR, "ly") if word.endswith(ending)), "")
    lemma = (lemmas.get("VERB") or lemmas.get("NOUN") or (coined.get(word, word),))[0]
    if "AUX" in lemmas or (parts_of_speech(word) and (ending not in REGULAR or word in lemmas.get("VERB", ()))):
        lemma = word
    return lemma, " ".join([*sorted(lemmas), "plain" if lemma == word else "inflected", ending])


def embed(tokenizer: CompiledTokenizer, words: list[str]) -> Floats:
    """The teacher's sentence vector of each word, reduced to its main directions."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(hf_hub_download(TEACHER, "onnx/model.onnx"), options)
    pieces = [tokenizer.encode(word).ids for word in words]
    by_length = defaultdict(list)
    for index, ids in enumerate(pieces):
        by_length[len(ids)].append(index)
    vectors = np.zeros((len(words), 384), np.float32)
    for indices in by_length.values():
        for start in range(0, len(indices), 256):
            batch = indices[start : start + 256]
            tokens = np.array([pieces[index] for index in batch])
            inputs = {"input_ids": tokens, "attention_mask": np.ones_like(tokens), "token_type_ids": tokens * 0}
            vectors[batch] = session.run(None, inputs)[0].mean(axis=1)
    vectors -= vectors.mean(axis=0)
    variances, directions = np.linalg.eigh(vectors.T @ vectors)
    # Half whitened, so that the few strongest directions do not drown out the rest.
    reduced = vectors @ directions[:, -WIDTH:] / variances[-WIDTH:] ** 0.25
    return np.asarray(reduced / np.linalg.norm(reduced, axis=1, keepdims=True), np.float32)


def build(written: set[str]) -> Lexicon:
    """The teacher's whole English words and the `written` ones, with their inflections and misspellings."""
    settings = Tokenizer.from_file(hf_hub_download(TEACHER, "tokenizer.json"))
    settings.padding = None
    tokenizer = settings.compile()
    words = written | {word for word in tokenizer.get_vocab() if re.fullmatch("[a-z]+", word) and getAllLemmas(word)}
    coined = {
        form: word
        for word in sorted(written)
        if len(word) > 3 and "VERB" not in getAllLemmas(word) and not word.endswith(REGULAR)
        for forms in getAllInflectionsOOV(word, "VERB").values()
        for form in forms
    }
    for word in sorted(words):
        lemma = lemma_and_form(word, coined)[0]
        words |= {form for forms in getAllInflections(lemma).values() for form in forms}
    analysed = {word: lemma_and_form(word, coined) for word in sorted(words | set(coined)) if word.isalpha()}
    analysed |= {name: ("-", name) for name in STRANGERS} | {sign: (sign, sign) for sign in (PAUSE, NUMBER)}
    vocabulary = tokenizer.get_vocab()
    analysed |= {slip: analysed[word] for slip, word in corrections(set(analysed), vocabulary.__contains__).items()}
    taught = {analysed[word][0] for word in (*written, *STRANGERS, PAUSE, NUMBER)}
    lemmas = sorted(taught) + sorted({lemma for lemma, _ in analysed.values()} - taught)
    forms = sorted({form for _, form in analysed.values()})
    rows = {lemma: row for row, lemma in enumerate(lemmas)}
    entries = {word: (rows[lemma], forms.index(form)) for word, (lemma, form) in sorted(analysed.items())}
    return Lexicon(lemmas, len(taught), forms, entries, embed(tokenizer, lemmas))
