"""Which word names which concept, learned from noisy descriptions, and what a command asks for."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from scipy import sparse
from scipy.special import xlogy

from selfreg_ros.errors import InputError

# The G statistic from which a word's link to a concept is believed: by chance, 1 in 100,000.
SIGNIFICANT = 20.0
# A word also names a layer's other concepts where it is said this often, relative to its best.
SHARED_RATE = 0.3
# A word without meaning is skipped only if it comes in this share of all descriptions. A rarer
# one may be a name that has not been learned yet, and to skip it would change the command.
FILLER_SHARE = 0.1

Request = dict[str, frozenset[int]]  # for some layers, the concepts that would do


def split_words(text: str) -> list[str]:
    return re.findall(r"\w+", unicodedata.normalize("NFKC", text).casefold())


@dataclass(frozen=True)
class Meaning:
    layer: str
    concepts: frozenset[int]
    evidence: float


class Lexicon:
    """The word modality of each lower layer, and the layer that each word belongs to.

    `concepts[layer][k]` is the concept that description k was about, or -1 for none. A word
    belongs to the layer with whose concept it shares the most mutual information.
    """

    def __init__(self, descriptions: Sequence[str], concepts: Mapping[str, np.ndarray]) -> None:
        index: dict[str, int] = {}
        uses = [
            (index.setdefault(word, len(index)), k)
            for k, text in enumerate(descriptions)
            for word in dict.fromkeys(split_words(text))
        ]
        self.heard = list(index)
        self.meanings: dict[str, Meaning] = {}
        self.fillers: set[str] = set()
        if not uses:
            return
        total = len(descriptions)
        said = sparse.csr_matrix((np.ones(len(uses)), np.transpose(uses)), (len(index), total))
        times = said.getnnz(axis=1)
        for layer, labels in concepts.items():
            present = labels[:, None] == np.arange(max(labels.max() + 1, 1))
            together, sizes = said @ present.astype(float), present.sum(axis=0)
            evidence = _g_statistic(together, times[:, None], sizes, total)
            rates = together / sizes.clip(1)
            for word, row in index.items():
                best, rival = evidence[row].argmax(), self.meanings.get(word)
                if evidence[row, best] > (rival.evidence if rival else SIGNIFICANT):
                    named = rates[row] >= SHARED_RATE * rates[row, best]
                    named_set = frozenset(np.flatnonzero(named).tolist())
                    self.meanings[word] = Meaning(layer, named_set, float(evidence[row, best]))
        common = (word for word, row in index.items() if times[row] >= FILLER_SHARE * total)
        self.fillers = (
            set(common) - set(self.meanings) if FILLER_SHARE * total > SIGNIFICANT else set()
        )

    def parse(self, command: str, implied: Request) -> Request:
        """Raises InputError, worded as the robot's answer, when the command is not understood.

        Words for `implied` concepts add nothing, as "go" in "go to the kitchen to drink".
        """
        request: Request = {}
        for word in split_words(command):
            if meaning := self.meanings.get(word):
                if meaning.concepts <= implied.get(meaning.layer, frozenset()):
                    continue
                agreed = request.get(meaning.layer, meaning.concepts) & meaning.concepts
                if not agreed:
                    raise InputError(
                        f"I can take one {meaning.layer} at a time; '{word}' is a second."
                    )
                request[meaning.layer] = agreed
            elif word not in self.fillers:
                raise InputError(self._not_understood(word))
        if not request:
            raise InputError(f"That names nothing to do. {self._words_known()}")
        return request

    def name(self, layer: str, concept: int) -> str | None:
        """The word that names this concept most narrowly and surely."""
        fitting = [
            (len(meaning.concepts), -meaning.evidence, word)
            for word, meaning in self.meanings.items()
            if meaning.layer == layer and concept in meaning.concepts
        ]
        return min(fitting)[2] if fitting else None

    def _not_understood(self, word: str) -> str:
        if word in self.heard:
            return (
                f"I have heard '{word}', but do not know yet what it means. {self._words_known()}"
            )
        close = get_close_matches(word[:40], self.meanings, 1, 0.75)
        hint = f"Did you mean '{close[0]}'?" if close else self._words_known()
        return f"I do not know the word '{word[:40]}'. {hint}"

    def _words_known(self) -> str:
        return f"I know: {', '.join(sorted(self.meanings)) or 'no words yet'}."


def _g_statistic(both: np.ndarray, first: np.ndarray, second: np.ndarray, total: int) -> np.ndarray:
    """2 n times the mutual information of two events; 0 unless they attract each other."""
    cells = both, first - both, second - both, total - first - second + both, np.array(total)
    margins = first, total - first, second, total - second
    statistic = 2 * (sum(xlogy(n, n) for n in cells) - sum(xlogy(n, n) for n in margins))
    return np.where(both * total > first * second, statistic, 0.0)
