"""The seven signals that need no instruction file. The eighth, aspiration gaps, has its own module."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from soulkeep import words
from soulkeep.archive.portrait import portrait, wording
from soulkeep.forge.classifier import terms
from soulkeep.forge.history import showing
from soulkeep.forge.insights import sittings, unshared
from soulkeep.forge.insights.finding import UNLIKELY, Insight, chance_of_at_least, chance_of_overlap, insight
from soulkeep.forge.insights.gaps import HOURS, LEAST, Behaviour
from soulkeep.home import Home
from soulkeep.nlp.segment import estimated_tokens, folded, tokens
from soulkeep.nlp.usage import frequencies
from soulkeep.nlp.word_kinds import Kind, kinds_of
from soulkeep.store import message_feelings, observations
from soulkeep.store.observations import Said

Groups = dict[str, list[Said]]

_SHOWN = 3
_USUAL_HEDGING = 0.05
_PARTS_OF_DAY = {"morning": HOURS["morning"], "afternoon": range(12, 19), "night": HOURS["night"]}


def insights(home: Home, behaviour: Behaviour) -> list[Insight]:
    history = behaviour.history
    if not history:
        return []
    by_word = _by_word(history)
    topics = _topics(home, history, by_word)
    parts = {name: [said for said in history if said.hour in hours] for name, hours in _PARTS_OF_DAY.items()}
    contexts = {
        **{home.say(f"forge.parts_of_day.{name}"): found for name, found in parts.items()},
        home.say("forge.late_in_sitting"): sittings.late_messages(history),
        **{home.say("forge.about", term=name): found for name, found in topics.items()},
    }
    return [
        *_vocabulary(home, history, by_word),
        *unshared.insights(home, history),
        *_gravity(home, history, topics),
        *_decisions(home, behaviour),
        *_tone(home, history, contexts),
        *_blind_spots(home, history),
        *_times(home, parts),
        *sittings.insights(home, history),
        *_engagement(home, history, contexts),
    ]


def _by_word(history: Sequence[Said]) -> Groups:
    found = defaultdict(list)
    for said in history:
        for word in dict.fromkeys(tokens(said.text[:600])):
            if len(word) > 1 and word.isalpha():
                found[word].append(said)
    return {word: of for word, of in found.items() if len(of) >= LEAST}


def _overused(history: Sequence[Said], by_word: Groups) -> list[str]:
    """Words that they use far more than people in general do, the commonest first."""

    length = sum(estimated_tokens(said.text[:600]) for said in history) / len(history)
    found = []
    for word, of in sorted(by_word.items(), key=lambda item: -len(item[1]))[:400]:
        usual = frequencies(terms.language_of_cues(word)).get(word, 1e-5)
        rate = min(0.9, 3 * usual * length)
        if chance_of_at_least(len(of), len(history), rate) < UNLIKELY / len(by_word):
            found.append(word)
    return found


def _vocabulary(home: Home, history: Sequence[Said], by_word: Groups) -> Iterator[Insight]:
    habits: Groups = {}
    for claim in portrait(home)["catchphrases"]:
        phrase = folded(claim.value)
        habits[claim.value] = [said for said in history if phrase in folded(said.text)]
    fillers = set(words.in_all_languages("forge_cues.fillers"))
    for word in _overused(history, {word: of for word, of in by_word.items() if word in fillers}):
        if not any(word in folded(phrase) for phrase in habits):
            habits[word] = by_word[word]
    for phrase, found in sorted(habits.items(), key=lambda item: -len(item[1]))[:_SHOWN]:
        if len(found) > LEAST:
            yield insight(home, "vocabulary", "vocabulary", found, term=phrase, of=len(history))


def _topics(home: Home, history: Sequence[Said], by_word: Groups) -> Groups:
    by_number = {said.number: said for said in history}
    topics = {
        wording(claim, home.language): [by_number[number] for number in claim.evidence if number in by_number]
        for claim in portrait(home)["topics"]
    }
    nouns = {
        word: of
        for word, of in by_word.items()
        if not terms.is_plain(word)
        and Kind.THING in kinds_of(word)
        and not any(said.stances for said in of[:1])
    }
    for word in _overused(history, nouns)[:_SHOWN]:
        topics.setdefault(word, nouns[word])
    return {name: found for name, found in topics.items() if len(found) >= LEAST}


def _gravity(home: Home, history: Sequence[Said], topics: Groups) -> Iterator[Insight]:
    raised = {name: _unprompted(home, found) for name, found in topics.items()}
    for name, found in sorted(raised.items(), key=lambda item: -len(item[1]))[:_SHOWN]:
        if len(found) >= LEAST:
            yield insight(home, "topic_gravity", "topic", found, term=name)
    # Someone who seldom asks for anything avoids nothing by not asking about this.
    asking = sum(map(sittings.is_request, history)) / len(history)
    for name, found in topics.items():
        if (1 - asking) ** len(found) < UNLIKELY / len(topics) and not any(map(sittings.is_request, found)):
            yield insight(home, "blind_spots", "never_asked", found, term=name)


def _unprompted(home: Home, found: list[Said]) -> list[Said]:
    """The first mention in each conversation, unless it picks up words that the agent had just used."""
    first: dict[int, Said] = {}
    for said in found:
        first.setdefault(said.conversation, said)

    def is_new(said: Said) -> bool:
        before = terms.leanings(observations.reply_before(home.db, said))
        return before.keys().isdisjoint(terms.leanings(said.text))

    return list(filter(is_new, first.values()))


def _decisions(home: Home, behaviour: Behaviour) -> Iterator[Insight]:
    total = len(behaviour.history)
    for stance in ("reversing", "decisive"):
        if shown := behaviour.said(stance):
            yield insight(home, "decision_style", stance, shown.messages, of=total)
    for mark in ("hedge", "pushback", "precision"):
        found = showing(behaviour.history, mark)
        if len(found) >= LEAST and chance_of_at_least(len(found), total, _USUAL_HEDGING) < UNLIKELY:
            yield insight(home, "decision_style", mark, found, of=total)


def _standing_out(
    history: Sequence[Said], contexts: Groups, marked: set[int], tests: int
) -> Iterator[tuple[str, list[Said], dict[str, object]]]:
    """Contexts in which the marked messages gather, with the figures that show it."""
    for name, inside in contexts.items():
        both = [said for said in inside if said.number in marked]
        outside = len(history) - len(inside)
        if len(both) < LEAST or not outside:
            continue
        elsewhere = (len(marked) - len(both)) / outside
        chance = chance_of_overlap(len(both), len(inside), len(marked), len(history))
        if chance < UNLIKELY / tests and len(both) / len(inside) >= 1.5 * elsewhere:
            yield name, both, {"of": len(inside), "elsewhere": elsewhere}


def _tone(home: Home, history: Sequence[Said], contexts: Groups) -> Iterator[Insight]:
    tones: dict[str, set[int]] = defaultdict(set)
    for number, kind, sentiment in message_feelings.tones(home.db, (said.number for said in history)):
        if kind == "TASK" or sentiment != "neutral":
            tones["task" if kind == "TASK" else sentiment].add(number)
    for tone, marked in sorted(tones.items()):
        found = sorted(
            _standing_out(history, contexts, marked, len(contexts)), key=lambda item: -len(item[1])
        )
        for name, both, figures in found[:2]:
            yield insight(home, "tone", f"tone_{tone}", both, term=name, **figures)


def _blind_spots(home: Home, history: Sequence[Said]) -> Iterator[Insight]:
    """What they keep putting off: named in the deflection, or else in their message before it."""
    deflections = showing(history, "deflection")
    previous = {
        later.number: said for said, later in pairwise(history) if said.conversation == later.conversation
    }
    by_subject = defaultdict(list)
    for said in deflections:
        named = terms.cue("deflection_words", terms.language_of_cues(said.text)).sub(" ", folded(said.text))
        subjects = terms.subject_words(named) or terms.subject_words(
            previous.get(said.number, said._replace(text="")).text
        )
        for word in dict.fromkeys(subjects):
            by_subject[word].append(said)
    told: set[int] = set()
    for word, count in Counter({word: len(found) for word, found in by_subject.items()}).most_common(_SHOWN):
        found = by_subject[word]
        mentions = max(count, sum(word in folded(said.text) for said in history))
        rate = min(len(deflections) / len(history), 0.05)
        if (
            count >= LEAST
            and found[0].number not in told
            and chance_of_at_least(count, mentions, rate) < UNLIKELY
        ):
            told.update(said.number for said in found)
            yield insight(home, "blind_spots", "blind_spot", found, term=word)


def _times(home: Home, parts: Groups) -> Iterator[Insight]:
    # Messages come in bursts, so it is conversations that are counted.
    openings: dict[tuple[int, str | None], tuple[str, Said]] = {}
    for name, found in parts.items():
        for said in found:
            openings.setdefault((said.conversation, said.day), (name, said))
    for name in parts:
        found = [said for part, said in openings.values() if part == name]
        if chance_of_at_least(len(found), len(openings), 1 / len(parts)) < UNLIKELY:
            term = home.say(f"forge.parts_of_day.{name}")
            yield insight(home, "time_patterns", "time", found, term=term, of=len(openings))


def _engagement(home: Home, history: Sequence[Said], contexts: Groups) -> Iterator[Insight]:
    lengths = {said.number: estimated_tokens(said.text) for said in history}
    usual = median(lengths.values())
    for key, marked in (
        ("deep", {number for number, length in lengths.items() if length >= 2 * usual}),
        ("skim", {number for number, length in lengths.items() if length <= usual / 2}),
    ):
        for name, both, figures in list(_standing_out(history, contexts, marked, len(contexts)))[:2]:
            yield insight(home, "engagement", key, both, term=name, **figures)
