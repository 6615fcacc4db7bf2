"""How much a word says about its text's subject. A fitted network judges that by how the stream has used the word."""

import math

import numpy as np

from tracker.compiled import Array, Record, step
from tracker.compiled.layout import f4, record
from tracker.linalg.network import evaluate, rough_log
from tracker.topics.model.vocabulary import LATELY_TEXTS, capital_share, word_rate

_EVERYWHERE = 0.3  # a rarity
MOST_CORRECTION = 2.0

# Logarithms, but for the shares.
WORD_EVIDENCE = record(
    plain=f4,  # its weight by TF-IDF, which the network corrects
    rarity=f4,  # texts of the stream for each that has it
    log_rarity=f4,
    texts=f4,
    uses=f4,  # in this text,
    usual_uses=f4,  # and in those that have it
    order=f4,  # among the text's words
    length=f4,  # of the text
    capitals=f4,  # the share of its uses that are capitalised,
    cased=f4,  # and how well that is known
    burst=f4,  # its latest rate against its usual one
    clumping=f4,
    gap=f4,  # since its last text, against its usual gap
    company=f4,  # against the stream's
    company_samples=f4,
    stream_capitals=f4,
    stream_nearest=f4,
)


@step
def word_burst(word: Record, texts: float) -> float:
    return rough_log((word.lately + 0.5) / (word_rate(word, texts) * min(texts, LATELY_TEXTS) + 1))


@step
def word_clumping(word: Record, texts: float) -> float:
    """The logarithm of how much closer together its texts have come than by chance. An event's name has much."""
    return rough_log((word.crowd + 0.3) / (word_rate(word, texts) * min(texts, LATELY_TEXTS) + 0.3))


@step
def describe_word(evidence: Record, word: Record, texts: float, norms: Record) -> None:
    """All but the word's place in the text. `texts` is the stream's count."""
    rate = word_rate(word, texts)
    evidence.rarity = -rough_log(rate)
    evidence.log_rarity, evidence.texts = rough_log(evidence.rarity + 0.1), rough_log(min(word.texts + 0.5, 100.0))
    evidence.usual_uses = rough_log((word.uses + 1) / (word.texts + 1))
    evidence.capitals, evidence.cased = capital_share(word), 1 / (word.cased + 1)
    evidence.burst = word_burst(word, texts)
    evidence.clumping = word_clumping(word, texts)
    evidence.gap = rough_log(min(word.gap * rate, 4.0) + 0.01)
    usual = norms.company + 0.01
    evidence.company = rough_log((word.company * word.company_samples / usual + 2) / (word.company_samples + 2))
    evidence.company_samples = 1 / (word.company_samples + 1)
    evidence.stream_capitals, evidence.stream_nearest = norms.capitals, norms.nearest


@step
def bounded(correction: float) -> float:
    """On a feed unlike any that it was fitted on, the network can do only so much harm."""
    return correction / (1 + abs(correction) / MOST_CORRECTION)


@step
def word_weight(network: Record, evidence: Array, uses: float, order: int, length: int) -> float:
    """`evidence` has one row, which `describe_word` has filled."""
    judged = evidence[0]
    judged.uses, judged.order, judged.length = rough_log(uses), rough_log(order + 1.0), rough_log(float(length))
    # A word on nearly every text, such as a campaign's tag, tells none apart.
    telling = min(0.05 + judged.rarity / _EVERYWHERE, 1.0)
    judged.plain = (judged.log_rarity + judged.uses) / 2 + rough_log(telling)
    return math.exp(judged.plain + bounded(evaluate(network, evidence.view(np.float32))))
