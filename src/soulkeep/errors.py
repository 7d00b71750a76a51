"""Errors that a person can act on."""

from soulkeep import words


class SoulError(Exception):
    """A failure whose message names the cause and the way out."""

    exit_code = 1
    aside = ""  # must be shown with the failure, however that is worded

    def __init__(self, key: str, /, **values: object) -> None:
        super().__init__(key)
        self.key = key
        self.values = values

    def text(self, language: str) -> str:
        text = words.say(language, self.key, **self.values)
        return f"{text}\n{self.aside}" if self.aside else text

    def __str__(self) -> str:
        return self.text("en")


class UsageError(SoulError):
    """The request itself was wrong."""

    exit_code = 2
