"""kafka-python's clients, set up from the settings."""

import difflib
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import yaml
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer
from kafka.errors import KafkaError, KafkaTimeoutError

from tracker.config.kafka import KafkaConfig, TlsConfig
from tracker.errors import UserError
from tracker.kafka.batches import BatchProducer
from tracker.kafka.failures import connection_errors, raise_if_lasting, unreachable
from tracker.kafka.header_names import tolerate_bad_header_names

Client = TypeVar("Client", KafkaAdminClient, KafkaConsumer, BatchProducer)

# Exactly once rests on these, or they follow from settings of our own.
_RESERVED = {
    *("acks", "enable_idempotence", "transactional_id", "isolation_level", "enable_auto_commit", "auto_offset_reset"),
    *("bootstrap_servers", "group_id", "session_timeout_ms", "partition_assignment_strategy", "partitioner"),
    *("sasl_plain_username", "sasl_plain_password", "ssl_password", "ssl_cafile", "ssl_certfile", "ssl_keyfile"),
    *("ssl_context", "ssl_crlfile", "ssl_ciphers", "security_protocol", "batch_size"),
    *("key_serializer", "value_serializer", "key_deserializer", "value_deserializer"),
}


class Clients:
    """Makes clients. Until the first has connected, a failure to connect is the user's to mend."""

    def __init__(self, config: KafkaConfig) -> None:
        self.config = config
        self._has_connected = False
        self._passed_through = _passed_through(config.client)
        tls, sasl = config.tls, config.sasl
        encrypted = bool(tls.enabled or tls.ca_file or tls.cert_file)
        logs_in = bool(sasl.mechanism or "sasl_mechanism" in config.client)
        self._common: dict[str, Any] = {
            "bootstrap_servers": config.servers,
            "bootstrap_timeout_ms": int(config.connect_timeout.seconds * 1000),
            "client_id": "topic-tracker",
            "reconnect_backoff_max_ms": 1000,
            "metadata_max_age_ms": 30_000,
            "metrics_enabled": False,
            "allow_auto_create_topics": False,
            "security_protocol": ("SASL_" if logs_in else "") + ("SSL" if encrypted else "PLAINTEXT"),
            "ssl_context": _tls_context(tls, self._passed_through) if encrypted else None,
            "sasl_mechanism": sasl.mechanism,
            "sasl_plain_username": sasl.username,
            "sasl_plain_password": sasl.password.reveal(),
        }

    def admin(self) -> KafkaAdminClient:
        return self._connect(KafkaAdminClient, {})

    def consumer(self, group_id: str | None = None, **options: Any) -> KafkaConsumer:
        """It reads committed records only, and commits no offset by itself."""
        tolerate_bad_header_names()
        session_ms = int(self.config.session_timeout.seconds * 1000)
        defaults = {
            "group_id": group_id,
            "isolation_level": "read_committed",
            "enable_auto_commit": False,
            "auto_offset_reset": "earliest",
            "session_timeout_ms": session_ms,
            # A standby learns of its turn by a heartbeat.
            "heartbeat_interval_ms": min(1000, session_ms // 6),
        }
        return self._connect(KafkaConsumer, defaults | options)

    def producer(self, **options: Any) -> BatchProducer:
        """It is idempotent, so a retry neither repeats nor reorders records."""
        # Each transaction's first request is retried until the broker has finished the one before.
        defaults = {"enable_idempotence": True, "retry_backoff_ms": 10}
        return self._connect(BatchProducer, defaults | options)

    @contextmanager
    def explained(self) -> Iterator[None]:
        """For work that doesn't outlast an outage: any Kafka error ends it with a message."""
        try:
            yield
        except KafkaError as error:
            raise_if_lasting(error)
            raise UserError(f"Kafka at {', '.join(self.config.servers)} failed: {error}") from None

    def _connect(self, kind: type[Client], options: dict[str, Any]) -> Client:
        options = self._common | options | self._passed_through
        connection_errors.last = None
        try:
            client = kind(**{key: value for key, value in options.items() if key in kind.DEFAULT_CONFIG})
        except KafkaError as error:
            raise_if_lasting(error)
            if self._has_connected:
                raise
            cause = connection_errors.last if isinstance(error, KafkaTimeoutError) else error
            raise_if_lasting(cause or error)
            raise UserError(unreachable(self.config, cause)) from None
        except (ValueError, TypeError) as error:
            raise UserError(f"kafka-python refused the settings in kafka.client: {error}") from None
        self._has_connected = True
        return client


def _passed_through(written: dict[str, str]) -> dict[str, Any]:
    defaults = KafkaAdminClient.DEFAULT_CONFIG | KafkaConsumer.DEFAULT_CONFIG | KafkaProducer.DEFAULT_CONFIG
    options: dict[str, Any] = {}
    for key, value in written.items():
        if key in _RESERVED:
            raise UserError(f"kafka.client.{key} can't be set: it is fixed, or has its own key under kafka.")
        if key not in defaults:
            (nearest,) = difflib.get_close_matches(key, defaults.keys() - _RESERVED, n=1, cutoff=0)
            raise UserError(f"Unknown setting kafka.client.{key}. Did you mean kafka.client.{nearest}?")
        try:
            if isinstance(defaults[key], bool):
                options[key] = yaml.SafeLoader.bool_values[value.lower()]
            elif isinstance(defaults[key], int | float) or key.endswith("_bytes"):
                options[key] = int(value)
            else:
                options[key] = value
        except (KeyError, ValueError):
            raise UserError(f"Bad value for kafka.client.{key}: it takes values such as {defaults[key]}") from None
    return options


def _tls_context(tls: TlsConfig, passed_through: dict[str, Any]) -> ssl.SSLContext:
    """kafka-python would read the files at each connection, and hide a wrong one behind a time-out."""
    try:
        context = ssl.create_default_context(cafile=tls.ca_file)
    except OSError as error:
        raise UserError(f"Can't use kafka.tls.ca_file {tls.ca_file}: {error.strerror}") from None
    context.check_hostname = passed_through.get("ssl_check_hostname", True)
    try:
        if tls.cert_file:
            context.load_cert_chain(tls.cert_file, tls.key_file, tls.key_password.reveal)
    except OSError as error:
        raise UserError(
            f"Can't use the client certificate {tls.cert_file}: {error.strerror}. "
            "Check kafka.tls.cert_file, kafka.tls.key_file and kafka.tls.key_password."
        ) from None
    return context
