"""Relics and the clone. `find` and `open` give the persona that the other methods take.

Questions for the person come in as arguments or callbacks.
"""

from soulkeep.api.opening import Part, operation
from soulkeep.api.relics import keeping, making, talking
from soulkeep.api.relics.making import consent_of
from soulkeep.persona.evolution import growth, proposals, snapshots
from soulkeep.persona.memory import editing
from soulkeep.persona.profile import CLONE, Persona, Recollection
from soulkeep.persona.relics import bequest, catalogue, consent
from soulkeep.persona.relics.catalogue import Status, distinguished
from soulkeep.persona.relics.consent import Consent, is_real_person
from soulkeep.persona.relics.interview import SEVERAL
from soulkeep.persona.relics.making import MadeRelic, begin
from soulkeep.persona.talk import notices, reply, turn
from soulkeep.persona.talk.turn import Reply

__all__ = [
    "CLONE",
    "SEVERAL",
    "Consent",
    "MadeRelic",
    "Persona",
    "Recollection",
    "Reply",
    "Status",
    "consent_of",
    "distinguished",
    "is_real_person",
]


class Relics(Part):
    list = operation(keeping.list_relics)
    personas = operation(catalogue.every_relic)
    find = operation(talking.find)
    summary = operation(keeping.summary)
    show = operation(keeping.show)
    file_text = operation(keeping.file_text)
    set_status = operation(catalogue.set_status)
    erase = operation(keeping.erase)

    is_adult = operation(consent.is_adult)
    require_adult = operation(consent.require_adult)
    give_consent = operation(consent.give)
    require_consent = operation(consent.require)

    open = operation(talking.open_persona)
    say = operation(talking.take_turn)
    prepare = operation(turn.prepare)
    check_draft = operation(talking.check_draft)
    draft_reply = operation(reply.draft_reply)
    turns = operation(talking.turns)
    memories_behind = operation(talking.memories_behind)
    notices_with = operation(talking.notices_with)
    identity_notice = operation(notices.identity)
    crisis_line = operation(talking.crisis_line)

    set_proactive = operation(talking.set_proactive)
    due_messages = operation(talking.due_messages)
    sent_messages = operation(talking.sent_messages)
    preview_messages = operation(talking.preview_messages)

    memories = operation(keeping.memories)
    pin_memory = operation(editing.pin)
    pinned = operation(keeping.pinned)
    selection_for = operation(keeping.selection_for)
    correct_memory = operation(editing.correct)
    confirm_memory = operation(keeping.confirm_memory)
    forget_memory = operation(keeping.forget_memory)
    undo_correction = operation(keeping.undo_correction)

    decide_proposal = operation(proposals.decide)
    proposals = operation(proposals.waiting)
    take_snapshot = operation(growth.review)
    diff = operation(snapshots.diff)
    roll_back = operation(snapshots.roll_back)
    snapshots = operation(keeping.list_snapshots)

    questions = operation(making.questions)
    read_answers = staticmethod(making.read_answers)
    speakers = operation(making.speakers)
    check_new = operation(begin)
    create = operation(making.create)
    teach = operation(making.teach)
    import_ = operation(making.import_relic)
    export_card = operation(making.export_card)
    own_parts = operation(bequest.offered)
    leave = operation(bequest.leave)
