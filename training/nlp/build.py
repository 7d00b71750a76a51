"""Builds the models in `src/soulkeep/nlp/models`.

    pip install -r training/nlp/requirements.txt -e .
    python -m training.nlp.build DATA WORK [encoder] [prefilter] [verifier]

DATA holds the public sets that `labels.md` names. WORK takes checkpoints, from which a stopped run goes on.
It takes about two hours of two cores. Afterwards, raise `archive.sentences.MODEL_VERSION`.
"""

import argparse
from pathlib import Path

from soulkeep.nlp.runtime import MODELS
from training.nlp import corpus, encoder, prefilter, verifier
from training.nlp.pairs import pairs

_PARTS = ("encoder", "prefilter", "verifier")
_PAIRS = 360


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("parts", nargs="*", default=_PARTS)
    parser.add_argument("--rate", type=float, default=encoder.RATE, help="the encoder's peak learning rate")
    parser.add_argument("--earlier", type=Path, help="an encoder.onnx to go on from, in half the passes")
    parser.add_argument(
        "--stress", nargs="+", default=[], help="with --earlier: a short run on these new files"
    )
    options = parser.parse_args()
    options.work.mkdir(parents=True, exist_ok=True)
    examples = corpus.examples(options.data)
    if "encoder" in options.parts:
        chosen = corpus.stressing(options.stress, examples) if options.stress else examples
        encoder.build(options.data, chosen, MODELS, options.work, options.earlier, options.rate)
    if "prefilter" in options.parts:
        prefilter.build(options.data, examples, MODELS)
    if "verifier" in options.parts:
        verifier.build(options.data, pairs(options.data, examples, _PAIRS), MODELS)


if __name__ == "__main__":
    main()
