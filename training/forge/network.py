"""The network in torch. `soulkeep.forge.classifier.network` runs the same one in numpy."""

import numpy as np
import torch
from torch import nn

from soulkeep.forge.classifier import features
from soulkeep.forge.classifier.network import STANCES
from soulkeep.forge.classifier.subjects import SUBJECTS
from soulkeep.nlp.embeddings import DIMENSIONS

WIDTH, STATE = 48, 64


class Batcher:
    """Turns the features of equally long sentences into tensors."""

    def __init__(self, found):
        words = sorted({word for item in found for word in item.words})
        self.row = {word: row for row, word in enumerate(words)}
        self.meanings = torch.tensor(features.meanings(words))
        self.pieces = padded([features.pieces_of(word) for word in words], features.PIECE_SLOTS)

    def __call__(self, found):
        rows = torch.tensor([[self.row[word] for word in item.words] for item in found])
        sides = torch.tensor([item.sides for item in found], dtype=torch.float32)
        phrases = padded([item.phrases for item in found], features.PHRASE_SLOTS)
        cues = padded([item.cues for item in found], features.PHRASE_SLOTS)
        return self.meanings[rows], self.pieces[rows], sides, phrases, cues


def padded(lists, filler):
    longest = max(1, *map(len, lists))
    return torch.from_numpy(np.array([[*row, *[filler] * (longest - len(row))] for row in lists]))


def table(slots, width):
    """A slot that training never fills must add nothing."""
    zeros = torch.zeros(slots + 1, width)
    return nn.Embedding.from_pretrained(zeros, freeze=False, padding_idx=slots, sparse=True)


def sides_of_subjects(outputs):
    """For each subject, 1 at one of its stances and -1 at the other."""
    sides = torch.zeros(len(SUBJECTS), outputs)
    for row, pair in enumerate(SUBJECTS.values()):
        for side, stance in zip((1, -1), pair, strict=True):
            if stance in STANCES:
                sides[row, STANCES.index(stance)] = side
    return sides


class Network(nn.Module):
    """Two judges that err differently: one reads the words in order, and one adds them up.

    In the first, each word leans one way on each subject, and its context may turn that round. All subjects
    share the turn, so a way of saying no that is learned on one carries over to the others.
    """

    def __init__(self, outputs):
        super().__init__()
        self.meaning = nn.Linear(DIMENSIONS, WIDTH, bias=False)
        self.pieces = table(features.PIECE_SLOTS, WIDTH)
        self.side = nn.Parameter(torch.zeros(WIDTH))
        self.lstm = nn.LSTM(WIDTH, STATE, batch_first=True, bidirectional=True)
        self.in_order = nn.Linear(2 * STATE, outputs)
        self.lean = nn.Linear(WIDTH, len(SUBJECTS))
        self.turn = nn.Linear(2 * STATE, 1)
        self.register_buffer("subjects", sides_of_subjects(outputs))
        self.phrases = table(features.PHRASE_SLOTS, outputs)
        self.in_sum = nn.Linear(2 * DIMENSIONS, outputs)
        nn.init.normal_(self.meaning.weight, std=0.3)
        nn.init.ones_(self.turn.bias)

    def forward(self, meanings, pieces, sides, phrases, cues):
        def kept(share, *shape):
            return (torch.rand(shape) < share) / share if self.training else torch.ones(shape)

        # Spellings, phrases and cues are each hidden at times, so that no one of them is leaned on.
        size, length = sides.shape
        spelled = self.pieces(pieces).sum(2) * kept(0.6, size, length, 1).clamp(max=1)
        words = self.meaning(meanings * kept(0.8, size, 1, DIMENSIONS)) + spelled
        states = self.lstm((words + sides[..., None] * self.side) * kept(0.8, size, 1, WIDTH))[0]
        leaning = (self.lean(words) * self.turn(states).tanh()).sum(1) @ self.subjects
        in_order = self.in_order(states.amax(1) * kept(0.7, size, 2 * STATE)) + leaning
        gist = torch.cat([meanings.sum(1), (meanings * sides[..., None]).sum(1)], 1) * 2 / length**0.5
        bag = (self.phrases(phrases) * kept(0.6, *phrases.shape, 1)).sum(1) * 3 / length**0.5
        bag = bag + self.phrases(cues).sum(1) * kept(0.6, size, 1).clamp(max=1)
        return in_order, bag + self.in_sum(gist * kept(0.8, *gist.shape))
