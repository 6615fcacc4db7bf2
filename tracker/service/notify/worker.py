"""`tracker notify`: topic events to a webhook, at least once. An event's offset is committed after its delivery."""

import logging
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event as Flag

import msgspec

from tracker.config import Config
from tracker.config.notify import Destination, NotifyConfig
from tracker.kafka.writer import KafkaRecord
from tracker.records import Event
from tracker.service.notify.bodies import event_body
from tracker.service.notify.courier import Counters, Courier
from tracker.service.notify.digests import DigestPoster
from tracker.service.notify.filter import EventFilter
from tracker.service.notify.routes import destinations
from tracker.service.workers.loop import Job, Outcome, run_worker
from tracker.web.health import Health
from tracker.web.metrics import WorkerMetrics
from tracker.web.server import serve_probes

log = logging.getLogger(__name__)

_DIGEST_RECORDS = 5000


def run_notify(config: Config, stop: Flag) -> None:
    """Each webhook reads the events for itself, so that one which is down holds up no other."""
    metrics, events, notify = WorkerMetrics(Health()), config.kafka.topics.events, config.notify
    counters = Counters(metrics.registry)

    def job_of(route: str, destination: Destination) -> Job:
        courier = Courier(route, destination, counters, stop)
        branch = f"route-{route}" if route else ""
        return Job("notify", events, events, 1, lambda start: Notifier(notify, courier, start.note), branch=branch)

    jobs = [job_of(*each) for each in (destinations(notify) or {"": notify}).items()]
    if notify.digest != "never":
        poster = partial(DigestPoster, config, counters, stop)
        jobs.append(Job("notify", events, events, _DIGEST_RECORDS, poster, branch="digest"))
    with serve_probes(config.http, "notify", metrics), ThreadPoolExecutor(len(jobs)) as threads:
        # The probes tell of the first.
        others = [threads.submit(run_worker, config, job, WorkerMetrics(Health()), stop) for job in jobs[1:]]
        for other in others:
            other.add_done_callback(lambda _: stop.set())
        try:
            run_worker(config, jobs[0], metrics, stop)
        finally:
            stop.set()
        for other in others:
            other.result()


class Notifier:
    """One partition's handler. It gets one event at a time."""

    def __init__(self, config: NotifyConfig, courier: Courier, note: str) -> None:
        self._courier, self._config = courier, config
        self._filter = EventFilter(config, note, courier.route)
        self._skipped = False

    def __call__(self, records: list[KafkaRecord]) -> Outcome | None:
        rejected = []
        if records:
            (record,) = records
            outcome, reason = self._handle(record)
            if reason and self._courier.stop.is_set():
                return None
            self._courier.counters.outcomes.labels(outcome).inc()
            if reason:
                log.error("Offset %d of %s goes to the dead letters: %s", record.offset, record.topic, reason)
                rejected.append((record, reason))
            elif outcome != "sent":
                # A transaction for each would make a backlog slow. The next delivery or idle call commits them.
                self._skipped = True
                return None
        elif not self._skipped:
            return None
        self._skipped = False
        return Outcome(rejected=rejected, note=self._filter.note())

    def _handle(self, record: KafkaRecord) -> tuple[str, str | None]:
        """What became of the event, and the reason if it is to be a dead letter."""
        try:
            event = msgspec.json.decode(record.value or b"null", type=Event)
        except (ValueError, RecursionError) as error:
            return "undelivered", f"not a topic event: {error}"
        published = record.timestamp / 1000
        about = f"topic {event.data.topic}" if event.is_about_topic else repr(event.data.label)
        subject = f"{event.kind} of {about} in stream {event.data.stream}"
        if skip := self._filter.reason_to_skip(event, published, time.time()):
            if skip != "unwanted":
                log.info("Left out %s: %s", subject, skip.replace("_", " "))
            return skip, None
        body = event_body(event, record.value, self._courier.format, self._config.dashboard_url)
        if reason := self._courier.deliver(body, self._filter.deadline(event, published)):
            return "undelivered", reason
        self._filter.sent(event, published)
        log.info("Sent %s", subject)
        return "sent", None
