"""Cutting texts down to chosen parts of speech, or to named entities, with a spaCy model."""

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from tracker.config.text import TextConfig
from tracker.errors import UserError

MAX_TAGGED_LENGTH = 20_000  # characters of a text; tagging takes about 20 µs and 10 kB for each

_BATCH_LENGTH = 20_000
_NOT_NAMES = ("DATE", "TIME", "PERCENT", "MONEY", "QUANTITY", "ORDINAL", "CARDINAL")
# A lone letter is no word. In place of what is left out, it keeps its neighbours from looking like a phrase.
_LEFT_OUT = " x "


def load_model(name: str, unused: tuple[str, ...]) -> Language:
    try:
        return spacy.load(name, exclude=unused)
    except OSError:
        raise UserError(f"The spaCy model {name} is not installed. Run: python -m spacy download {name}") from None


class Tagger:
    def __init__(self, config: TextConfig) -> None:
        self._entities = config.features == "entities"
        self._tags = {tag.upper() for tag in config.parts_of_speech}
        others = ("tagger", "morphologizer", "attribute_ruler") if self._entities else ("ner",)
        self._model = load_model(config.spacy_model, ("parser", "senter", "lemmatizer", *others))
        if "tok2vec" in self._model.pipe_names and not self._model.get_pipe("tok2vec").listening_components:  # type: ignore[attr-defined]
            self._model.remove_pipe("tok2vec")
        needed = {"ner", "entity_ruler"} if self._entities else {"tagger", "morphologizer"}
        if needed.isdisjoint(self._model.pipe_names):
            raise UserError(
                f"The spaCy model {config.spacy_model} has no component for text.features={config.features}."
            )

    def select(self, texts: list[str]) -> list[str]:
        texts = [text[:MAX_TAGGED_LENGTH].encode(errors="replace").decode() for text in texts]
        selected: list[str] = []
        start = length = 0
        for end, text in enumerate(texts, 1):
            length += len(text)
            if length >= _BATCH_LENGTH or end == len(texts):
                # Outside a zone, spaCy keeps every word that it has ever seen.
                with self._model.memory_zone():
                    selected += map(self._reduce, self._model.pipe(texts[start:end], batch_size=end - start))
                start, length = end, 0
        return selected

    def _reduce(self, doc: Doc) -> str:
        """Keeps whole chunks between spaces, so that add-ons, #tags and URLs are analysed as they always are."""
        parts, chunk, wanted = [], "", False
        for token in doc:
            chunk += token.text_with_ws
            wanted |= token.ent_type_ not in ("", *_NOT_NAMES) if self._entities else token.pos_ in self._tags
            if token.whitespace_ or token.is_space or token.i + 1 == len(doc) or _stands_alone(doc, token.i):
                parts.append(chunk if wanted else _LEFT_OUT + "\n" * chunk.rstrip(" \"')").endswith(tuple("\n.!?:")))
                chunk, wanted = "", False
        return "".join(parts)


def _stands_alone(doc: Doc, index: int) -> bool:
    """Whether a line break, or a word of a script without spaces, comes next."""
    following = doc[index + 1]
    return following.is_space or following.text[0] >= "\u2e80"
