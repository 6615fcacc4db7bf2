"""The analyze-worker: tagging and embedding, ahead of the daemon."""

import logging
from functools import partial
from threading import Event

import msgspec

from tracker.config import Config
from tracker.errors import RecordError
from tracker.kafka.clients import Clients
from tracker.kafka.topics import ensure_topics
from tracker.kafka.writer import KafkaRecord, Message
from tracker.service.intake import Analyzed, Intake, origin_header
from tracker.service.preparing import Preparer
from tracker.service.workers.loop import Job, Outcome, run_worker
from tracker.web.health import Health
from tracker.web.metrics import WorkerMetrics
from tracker.web.server import serve_probes

log = logging.getLogger(__name__)

_BATCH_RECORDS = 500


def run_analyze_worker(config: Config, stop: Event) -> None:
    topics, preparer, intake = config.kafka.topics, Preparer(config), Intake(config)
    encode = msgspec.json.Encoder().encode
    preparer.load_tagger()
    limit = ensure_topics(Clients(config.kafka), [topics.analyzed]).record_limit
    if not preparer.is_costly:
        log.warning("With text.features=words and no text.sentence_model, the daemon is faster without workers")

    def analyze(topic_id: str, records: list[KafkaRecord]) -> Outcome | None:
        if not records:
            return None
        read, rejected = [], []
        for record in records:
            try:
                read.append((record, intake.text(record)))
            except RecordError as error:
                rejected.append((record, str(error)))
        preparer.prepare([text for _, text in read])
        outputs = []
        for record, text in read:
            value = encode(Analyzed(preparer.version, text))
            if len(value) + len(record.key or b"") <= limit:
                headers = (origin_header(topic_id, record),)
                outputs.append(Message(topics.analyzed, record.key, value, record.partition, headers))
            else:
                rejected.append((record, f"with its analysis, the text is above the record limit of {limit:,} bytes"))
        return Outcome(outputs, rejected)

    metrics = WorkerMetrics(Health())
    job = Job(
        "analyze-worker",
        topics.texts,
        topics.analyzed,
        _BATCH_RECORDS,
        lambda start: partial(analyze, start.topic_id),
        same_partitions=True,
        takes_over_from=config.kafka.group_id,
    )
    with serve_probes(config.http, job.name, metrics):
        run_worker(config, job, metrics, stop)
