"""Getting messages into the store: whose they are, which are new, and which sitting each belongs to."""

from soulkeep.intake.options import Asker, Options
from soulkeep.intake.outcome import Outcome, Speaker
from soulkeep.intake.parsing import Pasted
from soulkeep.intake.run import Intake, import_unowned, list_speakers

__all__ = ["Asker", "Intake", "Options", "Outcome", "Pasted", "Speaker", "import_unowned", "list_speakers"]
