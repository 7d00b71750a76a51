"""Fine-tunes the encoder on all its jobs at once, and writes it as ONNX in eight bits."""

import copy
import multiprocessing
import random
import time
from collections import Counter
from pathlib import Path

import sentencepiece
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from soulkeep.nlp.labels import FLAGS, KINDS, QUESTIONS, TENSES, VALUES
from soulkeep.nlp.passages import Input, Passage, input_of
from training.nlp import exported
from training.nlp.corpus import Example
from training.nlp.network import PIECE_HEADS, SENTENCE_HEADS, Encoder
from training.nlp.pretrained import MINILM
from training.nlp.variation import Variations
from training.nlp.vocabulary import prune, rows_of

PIECES = 33_000
EPOCHS, BATCH_PIECES, RATE, WORKERS = 4, 900, 1e-4, 2
FURTHER_EPOCHS, SETTLED_LAYERS = 2, 4  # when training goes on from an earlier encoder
_UNKNOWN = -100
_PIECE_WEIGHTS = (0.7, 0.5, 0.5, 0.15)  # every piece of a claim counts, so each counts little
Batch = list[tuple[Input, Example]]


def _batches(
    examples: list[Example], tokenizer: sentencepiece.SentencePieceProcessor, choose: random.Random
) -> list[Batch]:
    """Examples of about one length go together, so that little is spent on padding."""
    encoded = [(input_of(Passage(e.text, e.context), tokenizer), e) for e in examples]
    encoded.sort(key=lambda pair: len(pair[0].pieces) + 2 * choose.random())
    batches: list[Batch] = [[]]
    for pair in encoded:
        if (len(batches[-1]) + 1) * len(pair[0].pieces) > BATCH_PIECES:
            batches.append([])
        batches[-1].append(pair)
    choose.shuffle(batches)
    return batches


def _run(model: Encoder, batch: Batch) -> list[Tensor]:
    columns = zip(*((seen.pieces, seen.roles, [1.0] * len(seen.pieces)) for seen, _ in batch), strict=True)
    padded = [pad_sequence([torch.tensor(row) for row in column], batch_first=True) for column in columns]
    # A processor without bfloat16 emulates it, many times slower than float32.
    with torch.autocast("cpu", torch.bfloat16, enabled=torch.ops.mkldnn._is_mkldnn_bf16_supported()):
        return [output.float() for output in model(*padded)]


def _piece_targets(seen: Input, example: Example) -> Tensor:
    targets = torch.full((len(seen.pieces), len(PIECE_HEADS)), _UNKNOWN)
    last = None
    for place, (start, end) in enumerate(seen.offsets, len(seen.pieces) - 1 - len(seen.offsets)):
        said = example.text[start:end]
        start += len(said) - len(said.lstrip())
        value = next(
            (
                v
                for v in example.values or ()
                if 2 * (min(end, v.end) - max(start, v.start)) >= max(1, end - start)
            ),
            None,
        )
        if value:
            targets[place, :3] = torch.tensor(
                [VALUES.index(value.label), TENSES.index(value.tense), value != last]
            )
            last = value
        elif example.values is not None and start < end:
            targets[place, 0] = 0
        if example.claim and start < end:
            targets[place, 3] = example.claim.start <= start < example.claim.end
    return targets


def _loss(of_pieces: Tensor, of_sentence: Tensor, batch: Batch) -> Tensor:
    """Summed over the batch."""
    targets = pad_sequence(
        [_piece_targets(*pair) for pair in batch], batch_first=True, padding_value=_UNKNOWN
    )
    loss = torch.zeros(())
    for head, scores in enumerate(of_pieces.split(list(PIECE_HEADS.values()), 2)):
        loss += _PIECE_WEIGHTS[head] * functional.cross_entropy(
            scores.flatten(0, 1), targets[..., head].flatten(), reduction="sum"
        )
    heads = dict(zip(SENTENCE_HEADS, of_sentence.split(list(SENTENCE_HEADS.values()), 1), strict=True))
    examples = [example for _, example in batch]
    kinds = torch.tensor([_UNKNOWN if e.kind is None else KINDS.index(e.kind) for e in examples])
    loss += functional.cross_entropy(heads["kind"], kinds, reduction="sum")
    flags = torch.tensor([[float(e.flags.get(flag, -1)) for flag in FLAGS] for e in examples])
    known = flags >= 0
    loss += 1.5 * functional.binary_cross_entropy_with_logits(
        heads["flags"][known], flags[known], reduction="sum"
    )
    for row, example in enumerate(examples):
        if example.question:
            right = [QUESTIONS[example.question].index(answer) for answer in example.answers]
            logs = heads[example.question][row].log_softmax(0)
            loss -= 0.98 * logs[right].logsumexp(0) + 0.02 * logs.mean()
    return loss


def train(
    model: Encoder, teacher: Encoder, batches: list[Batch], begin: float, end: float, rate: float
) -> None:
    """Train from one share of the whole run to another. The workers update the same weights with no lock."""
    model.train().share_memory()
    workers = [
        multiprocessing.get_context("fork").Process(
            target=_work, args=(model, teacher, batches[number::WORKERS], begin, end, rate)
        )
        for number in range(WORKERS)
    ]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
        assert worker.exitcode == 0


def _work(
    model: Encoder, teacher: Encoder, batches: list[Batch], begin: float, end: float, rate: float
) -> None:
    heads = [p for part in (model.roles, model.piece_heads, model.sentence_heads) for p in part.parameters()]
    body = [*model.layers[model.frozen :].parameters(), *model.meaning.parameters()]
    optimiser = torch.optim.AdamW(
        [{"params": body, "peak": rate}, {"params": heads, "peak": 10 * rate}], fused=True
    )
    began, total = time.monotonic(), 0.0
    for step, batch in enumerate(batches):
        done = begin + (end - begin) * step / len(batches)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * min(step / 12, 1, (1 - done) / 0.6)
        of_pieces, of_sentence, meanings = _run(model, batch)
        loss = _loss(of_pieces, of_sentence, batch)
        # The embedding stays that of the pretrained model, which also keeps the two languages in one space.
        if alone := [row for row, (_, example) in enumerate(batch) if not example.context][:4]:
            with torch.no_grad():
                wanted = _run(teacher, [batch[row] for row in alone])[2]
            loss += 8 * (1 - (meanings[alone] * wanted).sum(1)).sum()
        (loss / 32).backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 2.0)
        optimiser.step()
        optimiser.zero_grad()
        total += loss.item() / len(batch)
        if step % 50 == 49:
            print(f"{done:.1%}: {total / 50:.3f}, {time.monotonic() - began:.0f} s", flush=True)
            total = 0.0


@torch.no_grad()
def _report(model: Encoder, batches: list[Batch]) -> None:
    """Precision and recall on the examples that were held out."""
    counts: Counter[tuple[str, str]] = Counter()

    def count(name: str, got: object, wanted: object) -> None:
        counts.update(
            {
                (name, "got"): bool(got),
                (name, "wanted"): bool(wanted),
                (name, "right"): bool(got) and got == wanted,
            }
        )

    for batch in batches:
        for of_pieces, scores, (seen, example) in zip(*_run(model, batch)[:2], batch, strict=True):
            heads = dict(zip(SENTENCE_HEADS, scores.split(list(SENTENCE_HEADS.values())), strict=True))
            for got, wanted in zip(
                of_pieces[:, : len(VALUES)].argmax(1), _piece_targets(seen, example)[:, 0], strict=False
            ):
                if wanted != _UNKNOWN:
                    count("pieces of values", int(got), int(wanted))
            if example.kind is not None:
                count("sentences kept", bool(heads["kind"].softmax(0)[0] < 0.5), bool(example.kind))
            for flag, wanted in example.flags.items():
                count(flag, bool(heads["flags"][FLAGS.index(flag)] > 0), wanted)
            if question := example.question:
                count(question, True, QUESTIONS[question][heads[question].argmax()] in example.answers)
    for name in dict.fromkeys(name for name, _ in counts):
        right, got, wanted = (counts[name, part] for part in ("right", "got", "wanted"))
        print(f"  {name}: {right} right of {got} given and {wanted} wanted", flush=True)


def export(model: Encoder, folder: Path, work: Path) -> None:
    torch.onnx.export(
        model.eval(),
        (torch.tensor([[1, 5, 6, 2]]), torch.zeros(1, 4, dtype=torch.long)),
        work / "encoder.onnx",
        input_names=["pieces", "roles"],
        output_names=["of_pieces", "of_sentence", "meaning"],
        dynamic_axes={name: {1: "length"} for name in ("pieces", "roles", "of_pieces")},
        opset_version=17,
        dynamo=False,
    )
    # Seven bits, as products of eight overflow on processors without VNNI.
    options = {"per_channel": True, "reduce_range": True, "weight_type": QuantType.QInt8}
    quantize_dynamic(
        work / "encoder.onnx", folder / "encoder.onnx", op_types_to_quantize=["MatMul"], **options
    )


def build(
    data: Path, examples: list[Example], folder: Path, work: Path, earlier: Path | None, rate: float
) -> None:
    """Write encoder.onnx and encoder.model. A stopped run goes on from its last checkpoint in `work`."""
    torch.manual_seed(0)
    torch.set_num_threads(1)  # for each worker
    tokenizer = prune(MINILM, PIECES, data, folder / "encoder.model")
    model = Encoder(MINILM.weights(), rows_of(MINILM, tokenizer))
    teacher = copy.deepcopy(model).eval()
    epochs = FURTHER_EPOCHS if earlier else EPOCHS
    if earlier:
        exported.load(model, earlier)
        for part in (model.roles, model.layers[:SETTLED_LAYERS]):
            part.requires_grad_(False)
    held_out = _batches([e for e in examples if e.is_held_out], tokenizer, random.Random(0))
    for epoch in range(epochs):
        checkpoint, choose = work / f"encoder-{epoch + 1}.pt", random.Random(epoch)
        if checkpoint.exists():
            model.load_state_dict(torch.load(checkpoint))
            continue
        varied = Variations([e for e in examples if not e.is_held_out], choose).epoch()
        train(model, teacher, _batches(varied, tokenizer, choose), epoch / epochs, (epoch + 1) / epochs, rate)
        torch.save(model.state_dict(), checkpoint)
        _report(model.eval(), held_out)
    export(model, folder, work)
