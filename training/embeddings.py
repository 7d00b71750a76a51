"""Distil the static English and Chinese word vectors in `soulkeep/nlp/models/`.

    python training/embeddings.py DATA --word-list american-english-small --cache DIR

Needs torch, transformers and jieba. DATA holds `goemotions`, `clinc150`, `github_gold`, `convabuse` and
`brighter_zh`, each with a `train.jsonl` of {"text"} rows; they are published on GitHub at
google-research/google-research, clinc/oos-eval, soarsmu/SA4SE, amandacurry/convabuse and
emotion-analysis-project/SemEval2025-Task11. The word list is SCOWL's (Debian: wamerican-small).

1. A teacher embeds each word alone: an English model for English, a multilingual one for Chinese.
2. The Chinese vectors are rotated into the English space, by words that both teachers embedded.
3. English vectors and their lengths are fitted so that a sentence's sum points where the teacher's does.
4. The table is cut to its main directions and stored as int8, with one length a word.
"""

import argparse
import json
import random
import re
from collections import Counter
from pathlib import Path

import jieba
import numpy as np
import torch
from huggingface_hub import hf_hub_download
from transformers import AutoModel, AutoTokenizer

ENGLISH_TEACHER = "sentence-transformers/all-MiniLM-L6-v2"
CHINESE_TEACHER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
SENTENCES = {"goemotions": 20000, "clinc150": 4000, "github_gold": 2500, "convabuse": 1000}
CHINESE_WORDS = 28000
ANCHORS = 4000
DIMENSIONS = 256
SPELLING_ROWS = 1024
WORD = re.compile(r"[a-z]+(?:'[a-z]+)?|[0-9]+")
HAN = re.compile(r"[\u4e00-\u9fff]{1,4}")
MODELS = Path(__file__).parents[1] / "src/soulkeep/nlp/models"


def read_texts(data, name):
    with (data / name / "train.jsonl").open(encoding="utf-8") as rows:
        return [json.loads(row)["text"] for row in rows]


def words_of(text):
    return WORD.findall(text.lower().replace("’", "'"))


def unit(vectors):
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-9)


def teach(name, texts, cached):
    """The teacher's unit vectors, in batches of equal length so that no time goes on padding."""
    if cached.exists():
        return np.load(cached)
    tokenizer, model = AutoTokenizer.from_pretrained(name), AutoModel.from_pretrained(name).eval()
    tokens = tokenizer(texts, truncation=True, max_length=40)["input_ids"]
    by_length = {}
    for row, ids in enumerate(tokens):
        by_length.setdefault(len(ids), []).append(row)
    vectors = np.zeros((len(texts), model.config.hidden_size), np.float32)
    with torch.inference_mode():
        for length, rows in by_length.items():
            step = 768 // length
            for start in range(0, len(rows), step):
                batch = rows[start : start + step]
                states = model(input_ids=torch.tensor([tokens[row] for row in batch])).last_hidden_state
                vectors[batch] = states.mean(1).numpy()
    np.save(cached, unit(vectors))
    print("taught", cached.stem, len(texts), flush=True)
    return unit(vectors)


def english_vocabulary(texts, word_list):
    """Words with their share of running text, commonest first."""
    counts = Counter(word for text in texts for word in words_of(text))
    pieces = AutoTokenizer.from_pretrained(ENGLISH_TEACHER).get_vocab()
    known = {w for w in pieces if WORD.fullmatch(w)} | {
        w for w, n in counts.items() if n >= 3 and len(w) < 20
    }
    listed = {w for w in word_list.read_text(encoding="utf-8").split() if re.fullmatch("[a-z]+", w)}
    everything = known | listed
    for word in listed:
        # The run time strips these endings, so their forms need no row.
        stems = [
            word[: -len(end)] + add
            for end in ("s", "ed", "ing", "ly")
            if word.endswith(end)
            for add in ("", "e")
        ]
        if not everything.intersection(stems):
            known.add(word)
    total = counts.total()
    share = {word: (counts[word] + 0.5) / total for word in known}
    return dict(sorted(share.items(), key=lambda item: (-item[1], item[0])))


def chinese_vocabulary(texts):
    """jieba's dictionary leans to newspapers, so the teacher's web counts and informal posts are mixed in."""
    jieba.initialize()
    share = Counter({w: n / jieba.dt.total / 3 for w, n in jieba.dt.FREQ.items() if n and HAN.fullmatch(w)})
    tokenizer = json.loads(
        Path(hf_hub_download(CHINESE_TEACHER, "tokenizer.json")).read_text(encoding="utf-8")
    )
    web = {w: np.exp(score) for w, score in tokenizer["model"]["vocab"] if w in share}
    posts = Counter(w for text in texts for w in jieba.cut(text, HMM=False) if w in share)
    for counts in (web, posts):
        total = sum(counts.values())
        for word, count in counts.items():
            share[word] += count / total / 3
    return dict(share.most_common(CHINESE_WORDS))


def rarity(shares):
    """Smooth inverse frequency: common words count for little."""
    return (1e-3 / (1e-3 + np.fromiter(shares.values(), np.float32))).astype(np.float32)


def fit_sentences(vectors, shares, sentences, targets):
    """Fit a shared map, a length for each word and a small correction for each word that the corpus uses."""
    rows = {word: row for row, word in enumerate(shares)}
    bags = [[rows[w] for w in words_of(text) if w in rows] for text in sentences]
    usable = [n for n, bag in enumerate(bags) if bag]
    base, prior = torch.tensor(vectors), torch.tensor(rarity(shares)) ** 0.5
    goal = torch.tensor(targets)
    turn = torch.eye(base.shape[1], requires_grad=True)
    length = torch.nn.Embedding.from_pretrained(torch.zeros(len(base), 1), freeze=False, sparse=True)
    shift = torch.nn.Embedding.from_pretrained(torch.zeros_like(base), freeze=False, sparse=True)
    optimisers = [
        torch.optim.Adam([turn], 3e-4),
        torch.optim.SGD(
            [{"params": length.parameters(), "lr": 0.25}, {"params": shift.parameters(), "lr": 0.25}]
        ),
    ]
    for epoch in range(4):
        random.shuffle(usable)
        losses = []
        for start in range(0, len(usable), 64):
            batch = usable[start : start + 64]
            ids = torch.tensor([row for n in batch for row in bags[n]])
            owner = torch.tensor([place for place, n in enumerate(batch) for _ in bags[n]])
            words = (base[ids] + shift(ids)) * prior[ids, None] * length(ids).exp()
            sums = torch.zeros(len(batch), base.shape[1]).index_add(0, owner, words) @ turn
            loss = (1 - torch.cosine_similarity(sums, goal[batch])).sum()
            for optimiser in optimisers:
                optimiser.zero_grad()
            loss.backward()
            for optimiser in optimisers:
                optimiser.step()
            losses.append(loss.item() / len(batch))
        print("epoch", epoch, "cosine to the teacher", round(1 - np.mean(losses), 3), flush=True)
    with torch.no_grad():
        return ((base + shift.weight) * prior[:, None] * length.weight.exp() @ turn).numpy(), turn.numpy()


def save(words, table):
    """Rows after the last word are random: unknown words are hashed onto them."""
    _, _, directions = np.linalg.svd(table[:: len(table) // 20000], full_matrices=False)
    generator = np.random.default_rng(0)
    # A random turn spreads the variance evenly, which suits both int8 and one-bit sketches.
    spread, _ = np.linalg.qr(generator.normal(size=(DIMENSIONS, DIMENSIONS)))
    table = table @ (directions[:DIMENSIONS].T @ spread).astype(np.float32)
    table /= np.median(np.linalg.norm(table, axis=1))
    table = np.vstack([table, unit(generator.normal(size=(SPELLING_ROWS, DIMENSIONS)))])
    scales = np.abs(table).max(axis=1) / 127
    MODELS.mkdir(exist_ok=True)
    np.save(MODELS / "embeddings-vectors.npy", np.round(table / scales[:, None]).astype(np.int8))
    np.save(MODELS / "embeddings-scales.npy", scales.astype(np.float32))
    (MODELS / "embeddings-words.txt").write_text("\n".join(words) + "\n", encoding="utf-8", newline="\n")


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--word-list", type=Path, required=True)
    parser.add_argument("--cache", type=Path, required=True, help="keeps the teachers' output between runs")
    options = parser.parse_args()
    cache = options.cache
    cache.mkdir(parents=True, exist_ok=True)
    random.seed(0)

    corpora = {name: read_texts(options.data, name) for name in SENTENCES}
    sentences = [text for name, count in SENTENCES.items() for text in random.sample(corpora[name], count)]
    english = english_vocabulary([text for texts in corpora.values() for text in texts], options.word_list)
    chinese = chinese_vocabulary(read_texts(options.data, "brighter_zh"))
    print(len(english), "English and", len(chinese), "Chinese words", flush=True)

    english_vectors = teach(ENGLISH_TEACHER, list(english), cache / "english.npy")
    multilingual = teach(CHINESE_TEACHER, [*chinese, *list(english)[:ANCHORS]], cache / "chinese.npy")
    targets = teach(ENGLISH_TEACHER, sentences, cache / "sentences.npy")

    # Lone words share a direction that says only "this is a lone word".
    english_vectors = unit(english_vectors - english_vectors.mean(0))
    chinese_vectors, anchors = (unit(part - part.mean(0)) for part in np.split(multilingual, [len(chinese)]))
    english_table, turn = fit_sentences(english_vectors, english, sentences, unit(targets - targets.mean(0)))
    left, _, right = np.linalg.svd(anchors.T @ english_vectors[:ANCHORS] @ turn)
    # The multilingual teacher crowds its words into few directions; half-whitening tells them apart.
    _, strengths, directions = np.linalg.svd(chinese_vectors, full_matrices=False)
    whiten = directions.T * (strengths + strengths.mean() / 2) ** -0.5 @ directions
    chinese_table = unit(chinese_vectors @ whiten @ left @ right) * rarity(chinese)[:, None]
    chinese_table *= np.array([0.5 if len(word) == 1 else 1 for word in chinese], np.float32)[:, None]
    chinese_table *= np.median(np.linalg.norm(english_table, axis=1))
    save([*english, *chinese], np.vstack([english_table, chinese_table]))


if __name__ == "__main__":
    main()
