"""Rebuild the packaged models: the tagger with its lexicon, and the entity model.

The same seed and sources produce the same files on one machine. docs/extraction.md and
docs/entities.md list the sources.
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

from training.entities.pipeline import train_entity_model
from training.tagging.pipeline import train_tagger
from workbench.nlp.lexicon import MODEL_DIRECTORY

MODELS = ("tagger", "entities")


def main(arguments: Sequence[str] | None = None) -> None:
    """Train the models that the command line selects, and print the size of each file."""
    parser = argparse.ArgumentParser("python -m training", description=__doc__)
    parser.add_argument("data", type=Path, help="contains corpora/, entities/ and treebanks/")
    parser.add_argument("--model", choices=MODELS, help="train only this model")
    parser.add_argument("--wordnet", type=Path, default=Path("/usr/share/wordnet"))
    parser.add_argument("--teacher", default="en_core_web_sm", help="the tagger's spaCy pipeline")
    parser.add_argument("--out", type=Path, default=MODEL_DIRECTORY, help="the output directory")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args(arguments)

    options.out.mkdir(parents=True, exist_ok=True)
    paths = []
    if options.model != "entities":
        paths += train_tagger(
            options.data, options.wordnet, options.teacher, options.out, options.seed
        )
    if options.model != "tagger":
        paths.append(train_entity_model(options.data, options.out, options.seed))
    for path in paths:
        print(f"{path}: {path.stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
