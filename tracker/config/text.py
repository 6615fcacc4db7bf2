"""Settings of text analysis."""

import fnmatch
import re
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Literal

from msgspec.structs import force_setattr

from tracker.config.values import Section, doc

_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV", "NUM", "INTJ", "SYM", "X")
_OTHER_CODES = {"no": "nb", "nn": "nb", "iw": "he", "in": "id", "fil": "tl"}
_REGEX_SIGNS = re.compile(r"\\[dwDW.]|\[.+\]|^\^|\.\+")


class TextConfig(Section, frozen=True):
    language: Annotated[
        str | tuple[str, ...], doc("The language code, or a list of codes. Texts in others are recognised too.")
    ] = "en"
    stemming: Annotated[bool, doc("Count the forms of a word (sanction, sanctions) as one word.")] = True
    ignore: Annotated[
        tuple[str, ...], doc("Words to leave out, or patterns such as 1*.*. It can change without losing the model.")
    ] = ()
    features: Annotated[
        Literal["words", "pos", "entities"], doc("Use all words, chosen parts of speech (pos) or named entities.")
    ] = "words"
    parts_of_speech: Annotated[tuple[str, ...], doc("The universal tags that `features: pos` keeps.")] = (
        "NOUN",
        "PROPN",
    )
    spacy_model: Annotated[str, doc("The spaCy model, by name or folder, for pos and entities.")] = "en_core_web_sm"
    sentence_model: Annotated[
        str | None,
        doc("To go by meaning too: a sentence model's name on the Hugging Face hub, or its folder."),
    ] = None
    examples: Annotated[
        Literal["masked", "plain", "ids"],
        doc("Example texts: masked (no credentials, e-mail addresses, phone or card numbers), plain, or ids only."),
    ] = "masked"
    example_length: Annotated[int, doc("Characters kept of an example text.", ge=20, le=2000)] = 200

    def __post_init__(self) -> None:
        if not self.languages:
            raise ValueError("language: name at least one code")
        for code in self.languages:
            if code != "en" and code not in stop_word_files():
                raise ValueError(f"language: unknown code {code!r}. The valid ones: {', '.join(stop_word_files())}")
        for entry in self.ignore:
            pattern_of(entry)
        if not self.parts_of_speech or not {tag.upper() for tag in self.parts_of_speech} <= set(_TAGS):
            raise ValueError(f"parts_of_speech: choose from {', '.join(_TAGS)}")
        with suppress(OSError, RuntimeError):  # loading the model says what is wrong with the name
            if self.sentence_model and (folder := Path(self.sentence_model).expanduser()).is_dir():
                force_setattr(self, "sentence_model", str(folder.absolute()))  # a saved model is opened from anywhere

    @property
    def languages(self) -> tuple[str, ...]:
        return tuple(map(language_code, [self.language] if isinstance(self.language, str) else self.language))


def pattern_of(entry: str) -> re.Pattern[str] | None:
    """An entry of `ignore` as a regular expression, if it is one or has wildcards."""
    is_regex = _REGEX_SIGNS.search(entry)
    if not is_regex and "*" not in entry and "?" not in entry:
        return None
    if len(entry.split()) > 1:
        raise ValueError(f"ignore: a pattern matches one word, so {entry!r} can't have a space")
    try:
        return re.compile(entry.strip() if is_regex else fnmatch.translate(entry.strip()), re.IGNORECASE)
    except re.error as error:
        raise ValueError(f"ignore: {entry!r} is no valid regular expression: {error}") from None


def language_code(written: str) -> str:
    """spaCy's code for a tag such as `pt-BR`."""
    code = written.strip().lower().replace("_", "-").partition("-")[0]
    return _OTHER_CODES.get(code, code)


@cache
def stop_word_files() -> dict[str, Path]:
    """spaCy's lists by language, found without importing spaCy, which takes a second."""
    spec = find_spec("spacy")
    assert spec and spec.origin
    return {path.parent.name: path for path in sorted(Path(spec.origin).parent.glob("lang/*/stop_words.py"))}
