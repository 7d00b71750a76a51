"""The one way to a language model: a local one, or an OpenAI-compatible endpoint, within a cap."""
