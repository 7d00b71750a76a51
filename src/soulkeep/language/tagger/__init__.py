"""A small network that scores each word of a text. `training/tagger` trains those that ship."""
