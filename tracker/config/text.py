"""Settings of text analysis."""

from typing import Annotated, Literal

from tracker.config.values import Section, doc

# The settings that can change under a running model: they leave every word's id as it is.
CHANGEABLE = ("ignore", "examples", "example_length")


class TextConfig(Section, frozen=True):
    language: Annotated[
        str | tuple[str, ...], doc("The language code, or a list of codes. Texts in others are recognised too.")
    ] = "en"
    stemming: Annotated[bool, doc("Count the forms of a word (sanction, sanctions) as one word.")] = True
    ignore: Annotated[tuple[str, ...], doc("Words to leave out. It can change without losing the model.")] = ()
    features: Annotated[
        Literal["words", "pos", "entities"], doc("Use all words, chosen parts of speech (pos) or named entities.")
    ] = "words"
    parts_of_speech: Annotated[tuple[str, ...], doc("The universal tags that `features: pos` keeps.")] = (
        "NOUN",
        "PROPN",
    )
    spacy_model: Annotated[str, doc("The spaCy model, by name or folder, for pos and entities.")] = "en_core_web_sm"
    examples: Annotated[
        Literal["masked", "plain", "ids"],
        doc("Example texts: masked (no e-mail addresses, phone or card numbers), plain, or ids only."),
    ] = "masked"
    example_length: Annotated[int, doc("Characters kept of an example text.", ge=20, le=2000)] = 200

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.language,) if isinstance(self.language, str) else self.language
