"""What people say outright about themselves."""

from soulkeep.archive.stated.rules import Statement
from soulkeep.archive.stated.statements import statements_in, statements_in_each

__all__ = ["Statement", "statements_in", "statements_in_each"]
