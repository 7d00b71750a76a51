import shutil
import subprocess
import wave

import numpy as np
import pytest
from homes import claim_of, facts, files_holding
from requirements import missing

from soulkeep.archive.acoustics import measure
from soulkeep.archive.submitted import submit

SAID = "I'd rather sleep on a decision than rush it"


def claim(**changes):
    return {
        "key": "decision_style",
        "value": "sleeps on it",
        "quote": "rather sleep on a decision",
        **changes,
    }


def test_a_submitted_claim_needs_a_quote_of_the_persons_own(home, learned):
    learned(SAID, ("assistant", "You are clearly a perfectionist"), "Translate this: I collect old stamps")
    refused = [
        claim(quote="clearly a perfectionist"),
        claim(quote="I collect old stamps"),
        claim(quote="never said at all"),
        claim(quote="on a"),
        claim(key="location", value="Paris"),
        claim(key="big_five.openness"),
        claim(confidence=0.5),
        claim(value=["list"]),
        "text",
    ]
    outcome = submit(home, [*refused, claim(quote="I’d rather  sleep on a decision")])
    assert [refusal.index for refusal in outcome.refused] == list(range(len(refused)))
    kept = claim_of(home, "sleeps on it")
    assert (outcome.accepted, kept.origin, kept.evidence) == ([kept.id], "model", [1])


def syllables(pitch, rate, rate_hz=22_050):
    """Three runs of twelve voiced bursts, with half a second between runs."""
    time = np.arange(int(12 / rate * rate_hz)) / rate_hz
    voice = sum(np.sin(2 * np.pi * pitch * harmonic * time) / harmonic for harmonic in range(1, 8))
    run, gap = voice * np.sin(np.pi * rate * time) ** 2 / 4, np.zeros(rate_hz // 2)
    noise = np.random.default_rng(0).normal(0, 0.001, 3 * len(run) + 2 * len(gap))
    return np.concatenate([run, gap, run, gap, run]) + noise


@pytest.mark.parametrize(("pitch", "rate"), [(95, 3), (150, 4.5), (240, 6)])
def test_pitch_pace_and_pauses_of_a_known_signal(pitch, rate):
    found = measure(syllables(pitch, rate), 22_050)
    assert found.pitch_hz == pytest.approx(pitch, rel=0.03)
    assert found.syllables_per_second == pytest.approx(rate, rel=0.08)
    assert found.pauses_per_minute * found.seconds / 60 == pytest.approx(2, abs=0.1)


def test_voice_is_off_by_default_and_a_recording_can_be_forgotten(home, soul, tmp_path):
    path = tmp_path / "hello.wav"
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, 22_050, 0, "NONE", ""))
        file.writeframes((syllables(95, 3) * 30_000).astype("<i2").tobytes())
    assert "extract_dimensions.voice" in soul("voice", "add", path, expect=1).err
    home.config.set("extract_dimensions.voice", True)
    assert "not audio" in soul("voice", "add", __file__, expect=1).err
    recording = soul("voice", "add", path, "--json").json
    assert facts(home, "pitch") == {"low": "active"}
    soul("forget", recording["id"], "--yes")
    assert facts(home) == {} and not files_holding(home.folder, "WAVEfmt")


@pytest.mark.slow
def test_synthesised_speech(home, soul, tmp_path):
    if not shutil.which("espeak-ng"):
        missing("espeak-ng")
    home.config.set("extract_dimensions.voice", True)
    text = "The ferry to the island leaves at seven and the market opens when it docks"  # 20 syllables

    def spoken(pitch, speed):
        path = tmp_path / f"{pitch}-{speed}.wav"
        subprocess.run(["espeak-ng", "-z", "-p", str(pitch), "-s", str(speed), "-w", path, text], check=True)
        return soul("voice", "add", path, "--json").json["measures"]

    slow, quick = spoken(20, 120), spoken(90, 200)
    assert 60 < slow["pitch_hz"] < 95 < 130 < quick["pitch_hz"] < 190
    for measures in (slow, quick):
        assert measures["syllables_per_second"] == pytest.approx(20 / measures["seconds"], rel=0.2)
