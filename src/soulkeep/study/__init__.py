"""A study: a language model reads the most promising messages in packets, and its answers are verified."""
