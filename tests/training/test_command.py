"""``python -m training`` on invented miniature sources."""

import json

import numpy as np
import pyarrow as pa
import pytest
import spacy

from training import __main__ as command
from training.treebank import read_treebank
from workbench.nlp.lexicon import PARTS_OF_SPEECH, Lexicon

TREEBANK = """\
# text = The ladders slipped.
1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_
2\tladders\tladder\tNOUN\tNNS\t_\t3\tnsubj\t_\t_
3\tslipped\tslip\tVERB\tVBD\t_\t0\troot\t_\t_
4\t.\t.\tPUNCT\t.\t_\t3\tpunct\t_\t_

# text = He didn't slip.
1\tHe\the\tPRON\tPRP\t_\t4\tnsubj\t_\t_
2-3\tdidn't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdid\tdo\tAUX\tVBD\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\tRB\t_\t4\tadvmod\t_\t_
4\tslip\tslip\tVERB\tVB\t_\t0\troot\t_\t_
5\t.\t.\tPUNCT\t.\t_\t4\tpunct\t_\t_

"""
WORDNET_FILES = {
    "data.noun": '1 06 n 02 ladder 0 slip 0 000 | steps; "a tall ladder"\n'
    "2 18 n 01 Ann_Holt 0 000 | a person\n",
    "data.verb": "1 38 v 02 slip 0 fall 0 000 | lose footing\n",
    "data.adj": "1 00 a 01 tall 0 000 | high\n",
    "data.adv": "1 02 r 01 badly 0 000 | not well\n",
    "verb.exc": "fell fall\n",
    "cntlist.rev": "slip%2:38:00:: 1 5\n",
    **dict.fromkeys(["noun.exc", "adj.exc", "adv.exc"], ""),
}


@pytest.fixture(scope="module")
def data_directory(tmp_path_factory):
    directory = tmp_path_factory.mktemp("data")
    record = json.dumps({"text": "The ladders fell."})
    files = {
        "treebanks/en_ewt-ud-train.conllu": TREEBANK * 5,
        "corpora/sotu.jsonl": record,
        "corpora/osha.jsonl": record,
        "corpora/novels/1.txt": "Ann fell.",
        **{f"wordnet/{name}": text for name, text in WORDNET_FILES.items()},
    }
    for name, text in files.items():
        (directory / name).parent.mkdir(parents=True, exist_ok=True)
        (directory / name).write_text(text)
    teacher = spacy.blank("en")
    teacher.add_pipe("attribute_ruler").add([[{"ORTH": "fell"}]], {"POS": "VERB", "TAG": "VBD"})
    teacher.to_disk(directory / "teacher")
    return directory


def run_command(data_directory, output_directory, *arguments):
    options = ["--wordnet", data_directory / "wordnet", "--teacher", data_directory / "teacher"]
    command.main(list(map(str, [data_directory, *options, "--out", output_directory, *arguments])))
    return {path.name: dict(np.load(path)) for path in output_directory.glob("*.npz")}


def test_the_command_writes_a_lexicon_with_regular_and_irregular_forms(data_directory, tmp_path):
    files = run_command(data_directory, tmp_path, "--model", "tagger")
    assert set(files) == {"lexicon.npz", "tagger.npz"}
    lexicon = Lexicon(**files["lexicon.npz"])
    rows = lexicon.get_rows(pa.array(["slipped", "fell", "ladders"]))
    lemmas = lexicon.get_lemmas(rows, PARTS_OF_SPEECH.index("verb"))
    assert lemmas.to_pylist() == ["slip", "fall", None]


def test_the_seed_determines_the_tagger(data_directory, tmp_path):
    first, second, third = (
        run_command(data_directory, tmp_path / str(index), "--model", "tagger", "--seed", seed)
        for index, seed in enumerate([0, 0, 1])
    )
    np.testing.assert_equal(first, second)
    assert not np.array_equal(first["tagger.npz"]["window"], third["tagger.npz"]["window"])


def test_the_command_trains_both_models_by_default(data_directory, tmp_path, monkeypatch):
    # The entity model's teachers are large downloads; test_entity_training.py runs its trainer.
    def write_seed(_, output_directory, seed):
        np.savez(output_directory / "entities.npz", seed=seed)
        return output_directory / "entities.npz"

    monkeypatch.setattr(command, "train_entity_model", write_seed)
    files = run_command(data_directory, tmp_path, "--seed", 7)
    assert set(files) == {"lexicon.npz", "tagger.npz", "entities.npz"}
    assert files["entities.npz"]["seed"] == 7


def test_the_words_of_a_contraction_are_aligned_with_the_text(data_directory):
    sentence = read_treebank(data_directory / "treebanks" / "en_ewt-ud-train.conllu")[1]
    assert list(map(sentence.get_form, sentence.tokens)) == ["He", "did", "n't", "slip", "."]
    assert [token.head_index for token in sentence.tokens] == [3, 3, 3, -1, 3]
