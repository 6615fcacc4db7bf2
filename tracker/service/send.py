"""Producing a file's records to Kafka."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import msgspec

from tracker.config import Config
from tracker.errors import RecordError, UserError
from tracker.files.names import holds_names, request_parts
from tracker.files.order.ordered import Ordered
from tracker.files.reader import Reader, Rejection
from tracker.files.source import Tell
from tracker.kafka.clients import Clients
from tracker.kafka.topics import ensure_topics
from tracker.kafka.writer import Message, Writer
from tracker.sentences.vectors import as_record
from tracker.service.intake import SENT_FROM_FILE, SENT_FROM_PIPE

Reject = Callable[[Rejection], None]


def send_texts(
    paths: Path | Sequence[Path],
    config: Config,
    first_number: int | None,
    reject: Reject,
    advance: Callable[[int, int | None], None],
    tell: Tell = lambda _: None,
) -> int:
    """A text's own time stays in its value. As the record's time, an old one would have retention delete it.

    A text with no id is left to get its place in the topic, unless there is a number to count records from.
    """
    topic, encode, sent = config.kafka.topics.texts, msgspec.json.Encoder().encode, 0
    with Reader(paths, config.input, tell) as reader, _writing(config, topic, lambda: sent) as writer:
        headers = (SENT_FROM_PIPE if reader.size is None else SENT_FROM_FILE,)
        ordered = Ordered(reader)
        for batch in ordered.batches(first_number or 1, numbers_as_ids=first_number is not None):
            messages = []
            for text, number, line in zip(batch.texts, batch.numbers, batch.lines, strict=True):
                key, value = text.stream.encode(), encode(as_record(text, config.input.vector_length))
                if len(key) + len(value) <= writer.record_limit:
                    messages.append(Message(topic, key, value, None, headers))
                else:
                    reason = f"its {len(value):,} bytes are above the topic's limit of {writer.record_limit:,}"
                    batch.rejections.append(reader.rejection(number, line, RecordError(reason), ""))
            writer.send(messages)
            writer.flush()
            sent += len(messages)
            for rejection in batch.rejections:
                reject(rejection)
            advance(ordered.position, reader.size)
    return sent


def is_for_names(path: Path, config: Config) -> bool:
    # A pipe can't be read twice.
    return path.is_file() and holds_names(path, config)


def send_names(paths: Sequence[Path], config: Config, reject: Reject) -> int:
    """The number of requests. The parts of one share a key, and so a partition."""
    topic = config.kafka.topics.name_requests
    keys: set[bytes] = set()
    with _writing(config, topic, keys.__len__) as writer:
        for key, value in (part for path in paths for part in request_parts(path, config, writer.record_limit, reject)):
            writer.send([Message(topic, key, value)])
            writer.flush()
            keys.add(key)
    return len(keys)


@contextmanager
def _writing(config: Config, topic: str, count_sent: Callable[[], int]) -> Iterator[Writer]:
    clients = Clients(config.kafka)
    try:
        with clients.explained(), closing(Writer(clients, ensure_topics(clients, [topic]).record_limit)) as writer:
            yield writer
    except UserError as error:
        if not (sent := count_sent()):
            raise
        raise UserError(
            f"{error}\nAt least the first {sent:,} are in {topic} already: don't send them again."
        ) from None
