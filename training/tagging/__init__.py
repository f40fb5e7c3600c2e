"""Training of the part-of-speech tagger and its lexicon."""
