import os
import subprocess
import sys

from workbench.templates import fingerprint


def test_the_fingerprint_follows_what_changes_the_counts(falls):
    def create_extractor(word):
        return lambda text: [(0, 1, "a", word)]

    edits = [
        {}, {"namelist": {}}, {"patterns": []}, {"stop_words": []}, {"day_first": False},
        {"drop": []}, {"segment": None}, {"negation": True}, {"language": "de"},
        {"codes": {"fall": "verb:fall"}},
        {"extractors": [create_extractor("a")]}, {"extractors": [create_extractor("b")]},
    ]  # fmt: skip
    assert len({falls.derive(**edit).fingerprint for edit in edits}) == len(edits)
    assert falls.derive("Other", examples=[]).fingerprint == falls.fingerprint


def test_the_fingerprint_is_the_same_in_every_process():
    script = (
        "import re, workbench as wb; words = set('abcdef'); f = lambda t: re.findall(t) in words;"
        "t = wb.TEMPLATES['WS XML Text'].derive(namelist={'x': words}, stop_words=words);"
        "print(t.derive(segment=f).fingerprint)"
    )
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1


def test_the_fingerprint_follows_the_model_files_and_not_the_source(falls, tmp_path, monkeypatch):
    def compute_after_writing(name, content):
        (tmp_path / name).write_text(content)
        return fingerprint.compute_release_fingerprint.__wrapped__()

    monkeypatch.setattr(fingerprint, "MODEL_DIRECTORY", tmp_path)
    original = compute_after_writing("tagger.npz", "old weights")
    assert compute_after_writing("tagger.py", "renamed = 1") == original
    assert compute_after_writing("tagger.npz", "new weights") != original
