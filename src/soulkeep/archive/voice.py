"""The voice dimension: recordings of the owner, and what they measure."""

import hashlib
import io
from dataclasses import asdict
from pathlib import Path
from statistics import median

from soulkeep import words
from soulkeep.archive.ledger import Finding, Ledger
from soulkeep.errors import SoulError
from soulkeep.home import Home, as_owner
from soulkeep.printable import one_line
from soulkeep.store import voice_samples
from soulkeep.store.voice_samples import Recording

_LARGEST_MEGABYTES = 100
_MEASURED_SECONDS = 600

# A claim's key, its measure, the bounds of the middle band, and the three descriptions.
_BANDS = (
    ("pitch", "pitch_hz", 120, 200, ("low_voice", "middle_voice", "high_voice")),
    ("speed", "syllables_per_second", 3.3, 5, ("slow_pace", "middle_pace", "fast_pace")),
    ("pauses", "pauses_per_minute", 8, 22, ("few_pauses", "some_pauses", "many_pauses")),
)


def add_recording(home: Home, path: Path) -> Recording:
    if not home.config["extract_dimensions.voice"]:
        raise SoulError("archive.dimension_off", dimension="voice")
    if path.stat().st_size > _LARGEST_MEGABYTES << 20:
        raise SoulError("archive.voice.too_large", path=path, most=_LARGEST_MEGABYTES)
    audio = path.read_bytes()
    return store_recording(home, path.name, audio, _measures(audio, path))


@as_owner
def store_recording(home: Home, name: str, audio: bytes, measures: dict[str, float]) -> Recording:
    identifier = recording_id(audio)
    recording = Recording(identifier, one_line(name), home.stamp(), measures)
    with home.db.transaction():
        voice_samples.add(home.db, recording, audio)
        describe_voice(home)
    return recording


def recording_id(audio: bytes) -> str:
    return "v" + hashlib.blake2b(audio, digest_size=5).hexdigest()


@as_owner
def describe_voice(home: Home) -> None:
    measured = [recording for recording in voice_samples.listed(home.db) if recording.measures]
    ledger = Ledger(home)
    ledger.drop("inferred", voice=True)
    for key, name, low, high, codes in _BANDS if measured else ():
        value = round(median(recording.measures[name] for recording in measured), 1)
        code = codes[(value >= low) + (value > high)]
        detail = {"code": code, name: value, "recordings": [recording.id for recording in measured]}
        text = words.say("en", f"fields.descriptions.{code}")
        ledger.record(Finding(key, text, 0.74, origin="inferred", detail=detail))


def _measures(audio: bytes, path: Path) -> dict[str, float]:
    try:
        import soundfile
    except (ImportError, OSError):
        raise SoulError("archive.voice.needs_extra") from None
    from soulkeep.archive.acoustics import measure

    try:
        with soundfile.SoundFile(io.BytesIO(audio)) as sound:
            rate = sound.samplerate
            samples = sound.read(_MEASURED_SECONDS * min(rate, 48_000), always_2d=True).mean(axis=1)
    except RuntimeError:
        raise SoulError("archive.voice.unreadable", path=path) from None
    measures = measure(samples, rate)
    if measures is None:
        raise SoulError("archive.voice.no_speech", path=path)
    return asdict(measures)
