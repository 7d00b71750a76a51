"""The one way to a language model: any OpenAI-compatible endpoint that the person has set up."""

from soulkeep.model.protocol import ChatMessage, Model, ModelError, json_in
from soulkeep.model.setup import configured_model, restrict_if_remote

__all__ = ["ChatMessage", "Model", "ModelError", "configured_model", "json_in", "restrict_if_remote"]
