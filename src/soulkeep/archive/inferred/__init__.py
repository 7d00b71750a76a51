"""What shows in how a person writes, counted over a sample of their messages."""

from soulkeep.archive.ledger import Finding
from soulkeep.archive.subjects import Subject
from soulkeep.home import Home


def infer(home: Home, subject: Subject, up_to: int) -> list[Finding]:
    from soulkeep.archive.inferred import catchphrases, emotions, personality, style, topics
    from soulkeep.archive.inferred.sample import draw

    sample, wanted = draw(home.db, subject, up_to), subject.dimensions(home)
    if not sample.lines:
        return []
    found: list[Finding] = []
    phrases = list(catchphrases.find(sample))
    if "language_style" in wanted:
        found += [*phrases, *style.find(sample, phrases)]
    themes = list(topics.find(sample, phrases))
    if "knowledge" in wanted:
        found += [theme.finding for theme in themes]
    if "emotional_patterns" in wanted:
        found += emotions.find(sample, themes)
    if "personality" in wanted:
        found += personality.find(sample)
    return found
