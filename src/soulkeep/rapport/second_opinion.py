"""Asking a configured model about messages that mix a request with a feeling."""

import json
from dataclasses import replace
from typing import get_args

from soulkeep import words
from soulkeep.home import Home
from soulkeep.llm.protocol import Model, ModelError, json_in
from soulkeep.llm.setup import configured_model
from soulkeep.nlp.feelings import Feeling, Intent, Sentiment
from soulkeep.nlp.secrets import mask_secrets

MOST_CHARACTERS_SENT = 2000


class SecondOpinion:
    """Falls back to our own reading on any bad answer, and stops asking after the first failure."""

    def __init__(self, home: Home, model: Model) -> None:
        self._home = home
        self._model = model
        self.has_given_up = False

    @classmethod
    def of(cls, home: Home) -> "SecondOpinion | None":
        """None unless `model.settleMixed` is on and a model is set up."""
        try:
            model = configured_model(home) if home.config["model.settleMixed"] else None
        except ModelError as error:
            _warn(home, error)
            return None
        return cls(home, model) if model else None

    def settle(self, text: str, ours: Feeling) -> Feeling:
        if ours.kind != "MIXED" or self.has_given_up:
            return ours
        message = json.dumps({"message": mask_secrets(text)[:MOST_CHARACTERS_SENT]}, ensure_ascii=False)
        prompt = [
            {"role": "system", "content": words.entry("any", "feeling_prompt.mixed")},
            {"role": "user", "content": message},
        ]
        try:
            return _merged(ours, self._model.complete(prompt, max_tokens=200, temperature=0))
        except ModelError as error:
            _warn(self._home, error)
            self.has_given_up = True
            return ours


def _warn(home: Home, error: ModelError) -> None:
    home.warn(home.say("rapport.model_failed", reason=error.text(home.language)))


def _merged(ours: Feeling, reply: str) -> Feeling:
    answer = json_in(reply)
    if not isinstance(answer, dict):
        return ours
    sentiment, intent = answer.get("sentiment"), answer.get("intent")
    intensity = answer.get("emotionalIntensity", answer.get("intensity"))
    if sentiment not in get_args(Sentiment) or intent not in get_args(Intent):
        return ours
    if isinstance(intensity, bool) or not isinstance(intensity, int | float) or not 1 <= intensity <= 10:
        return ours
    settled = replace(
        ours, sentiment=answer["sentiment"], intent=answer["intent"], intensity=round(intensity)
    )
    return settled if sentiment == ours.sentiment else replace(settled, hostile=False, emotion=None)
