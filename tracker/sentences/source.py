"""Where a tracker's meanings come from. It is written at the end of the analyser's version, and so saved with it."""

import re
from typing import NamedTuple, Self


class Source(NamedTuple):
    fingerprint: str = ""  # of the sentence model
    vector_length: int = 0  # of the records' own vectors

    @classmethod
    def named_in(cls, version: str) -> Self:
        entries = dict(re.findall(r", (sentence-model|vectors) (\w{1,16})", version, re.ASCII))
        length = entries.get("vectors", "")
        return cls(entries.get("sentence-model", ""), int(length) if length.isdigit() else 0)

    def added_to(self, version: str) -> str:
        entries = {"sentence-model": self.fingerprint, "vectors": self.vector_length}
        return version + "".join(f", {name} {value}" for name, value in entries.items() if value)

    def agrees_with(self, other: Self) -> bool:
        """Whether their meanings can be compared. Beside a sentence model, records' vectors count as that model's."""
        return (self.fingerprint or self.vector_length) == (other.fingerprint or other.vector_length)

    def described(self, name: str | None) -> str:
        if self.fingerprint:
            return f"text.sentence_model={name} (fingerprint {self.fingerprint})"
        return f"input.vector_length={self.vector_length}" if self.vector_length else "words alone"


def refusal(saved: Source, saved_name: str | None, now: Source, name: str | None) -> str:
    return (
        f"The saved model was made with {saved.described(saved_name)}, not with {now.described(name)}. "
        "Go back to that, or start a new model."
    )
