"""Kafka records to texts, for the daemon and the analyze-worker."""

import logging
import time
from collections.abc import Callable
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

from tracker.commands import author_key
from tracker.config import Config
from tracker.config.input import FieldsConfig
from tracker.errors import RecordError
from tracker.files.decoder import Decoder
from tracker.files.registry.values import RegistryDecoder
from tracker.kafka.writer import KafkaRecord
from tracker.records import Text
from tracker.sentences.source import Source
from tracker.sentences.vectors import MEANING_SIZE
from tracker.text.masking import mask

log = logging.getLogger(__name__)

# `tracker send` has read the user's field names already. A file's undated text stays undated, as in a replay.
SENT_FROM_FILE, SENT_FROM_PIPE = ("tracker.sent", b"file"), ("tracker.sent", b"pipe")

# On an analyze-worker's record: the id of the texts topic and the text's offset there, as in 6f1c09a2b7de:1234.
_ORIGIN = "tracker.origin"

_LATEST_MS = datetime(9999, 1, 1, tzinfo=UTC).timestamp() * 1000


class Analyzed(Struct, gc=False):
    """What an analyze-worker hands to the daemon."""

    analyzer: str
    text: Text


class Intake:
    """Reads a producer's records. The texts hold no more of people's details than the model needs."""

    gives_selected_texts = False

    def __init__(self, config: Config, pause: Callable[[float], object] = time.sleep) -> None:
        """`pause` is called between tries to reach the Schema Registry."""
        self._decode = Decoder(config.input).value
        self._registry = RegistryDecoder(config.input, pause) if config.input.schema_registry.url else None
        self._decode_sent = Decoder(msgspec.structs.replace(config.input, fields=FieldsConfig()), is_sent=True).value
        self._masks = config.text.examples != "plain"

    def text(self, record: KafkaRecord) -> Text:
        """Raises `RecordError`."""
        from_file = SENT_FROM_FILE in record.headers
        if from_file or SENT_FROM_PIPE in record.headers:
            text = self._decode_sent(record.value)
        else:
            text = self._registry.value(record.value, record.headers) if self._registry else self._decode(record.value)
        text.id = text.id or f"{record.topic}:{record.partition}:{record.offset}"
        if text.timestamp is None and not from_file and 0 <= record.timestamp < _LATEST_MS:
            text.timestamp = datetime.fromtimestamp(record.timestamp / 1000, UTC)
        # Analysis can't tell the difference, and the journal then never holds these.
        if self._masks:
            text.text = mask(text.text)
        if text.author:
            text.author = author_key(text.author)
        return text


class AnalyzedIntake:
    """Reads the analyze-workers' records."""

    def __init__(self, analyzer: str) -> None:
        self._analyzer = analyzer
        self._decode = msgspec.json.Decoder(Analyzed).decode
        self.gives_selected_texts = True  # until it meets another analyser's

    def text(self, record: KafkaRecord) -> Text:
        try:
            analyzed = self._decode(record.value or b"")
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            raise RecordError("not a record of an analyze-worker: send texts to kafka.topics.texts") from None
        if analyzed.analyzer != self._analyzer:
            if self.gives_selected_texts:
                self.gives_selected_texts = False
                log.warning(
                    "A worker used the analyser %s, not %s, so the daemon analyses its texts again. "
                    "Give both the same version and text settings",
                    *(analyzed.analyzer, self._analyzer),
                )
            analyzed.text.selected = None
        meaning = analyzed.text.meaning
        if meaning is not None and (len(meaning) != MEANING_SIZE or not self._has_our_source(analyzed.analyzer)):
            analyzed.text.meaning = None
        return analyzed.text

    def _has_our_source(self, analyzer: str) -> bool:
        return analyzer == self._analyzer or Source.named_in(analyzer).agrees_with(Source.named_in(self._analyzer))


def origin_header(topic_id: str, record: KafkaRecord) -> tuple[str, bytes]:
    return _ORIGIN, f"{topic_id}:{record.offset}".encode()


def origin_of(record: KafkaRecord) -> tuple[str, int] | None:
    topic_id, _, offset = (dict(record.headers).get(_ORIGIN) or b"").partition(b":")
    return (topic_id.decode(errors="replace"), int(offset)) if offset.isdigit() and len(offset) < 20 else None
