"""The one way to a language model: a local one, or an OpenAI-compatible endpoint, within a cap."""

from soulkeep.llm.protocol import CapReached, ChatMessage, CutOff, Model, ModelError, Rejected, json_in
from soulkeep.llm.setup import configured_model, restrict_if_remote

__all__ = [
    "CapReached",
    "ChatMessage",
    "CutOff",
    "Model",
    "ModelError",
    "Rejected",
    "configured_model",
    "json_in",
    "restrict_if_remote",
]
