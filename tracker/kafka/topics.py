"""Making sure that topics exist and suit their job."""

import logging
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from kafka import KafkaAdminClient, errors
from kafka.admin import ConfigResource

from tracker.errors import UserError
from tracker.kafka.clients import Clients

log = logging.getLogger(__name__)

_PRODUCER_LIMIT = 1 << 20
_FRAMING = 500  # a batch's and a record's own fields, and a short key or header
# Short segments and an eager cleaner, so that replaced snapshots and the journal's texts soon leave the disk.
_STATE_CONFIGS = {
    "cleanup.policy": "compact",
    "segment.ms": "300000",
    "segment.bytes": str(64 << 20),
    "min.cleanable.dirty.ratio": "0.01",
    "max.compaction.lag.ms": "300000",
    "delete.retention.ms": "3600000",
}


class Layout(NamedTuple):
    partitions: dict[str, int]
    record_limit: int  # bytes of content that a record may have in every one of the topics


def ensure_topics(clients: Clients, names: Sequence[str], partitions: int | None = None) -> Layout:
    """Create those that are missing. With `partitions`, each gets at least so many."""
    with clients.explained(), clients.admin() as admin:
        counts = {name: _ensure(clients, admin, name, partitions) for name in names}
        described = admin.describe_configs([ConfigResource("topic", name) for name in names], config_filter="all")
    limit = _PRODUCER_LIMIT
    # Without the right to describe a topic's settings, they come back empty.
    for name, configs in described["topic"].items():
        limit = min(limit, int(configs.get("max.message.bytes", {}).get("value", limit)))
        policy = configs.get("cleanup.policy", {}).get("value", "compact")
        if name == clients.config.topics.state and policy != "compact":
            raise UserError(
                f"The state topic {name} has cleanup.policy={policy}, so retention would delete the model. "
                "Set cleanup.policy=compact on it, or name a new topic in kafka.topics.state."
            )
    return Layout(counts, limit - _FRAMING)


def partition_count(admin: KafkaAdminClient, name: str) -> int:
    """0 for a topic that doesn't exist."""
    (topic,) = admin.describe_topics([name])
    if topic["error_code"] == errors.TopicAuthorizationFailedError.errno:
        raise errors.TopicAuthorizationFailedError(name)
    return len(topic["partitions"])


def _ensure(clients: Clients, admin: KafkaAdminClient, name: str, at_least: int | None) -> int:
    count = partition_count(admin, name)
    is_state = name == clients.config.topics.state
    try:
        if not count:
            wanted = {"num_partitions": at_least or clients.config.partitions}
            with suppress(errors.TopicAlreadyExistsError):
                admin.create_topics({name: wanted | {"configs": _STATE_CONFIGS if is_state else {}}})
                log.info("Created the topic %s", name)
        elif at_least and count < at_least:
            with suppress(errors.InvalidPartitionsError):  # another instance was quicker
                admin.create_partitions({name: at_least})
                log.info("Raised the topic %s to %d partitions", name, at_least)
        else:
            return count
    except errors.AuthorizationError:
        raise UserError(
            f"Missing rights to create or enlarge the topic {name}. Have it made with "
            f"{at_least or 1} or more partitions{' and cleanup.policy=compact' if is_state else ''}, or check the ACLs."
        ) from None
    admin.wait_for_topics([name], 60_000)
    return max(partition_count(admin, name), at_least or 1)
