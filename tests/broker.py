"""A real Apache Kafka on loopback ports, from Maven Central: the `broker` fixture, and `make broker`."""

import random
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from filelock import FileLock
from kafka import KafkaAdminClient, KafkaConsumer, KafkaProducer, TopicPartition
from kafka.errors import KafkaError

VERSION = "4.1.1"
JARS = Path(__file__).parent.parent / ".cache" / f"kafka-{VERSION}"
BROKERS = 2  # of a parallel run. The tests on one would wait longer than all others work
USER, PASSWORD = "tracker", "correct-horse-battery"
TOPICS = "texts", "events", "assignments", "dead_letters", "state", "analyzed", "name_requests", "name_results"

POM = f"""<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion><groupId>tracker</groupId><artifactId>broker</artifactId><version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>{VERSION}</version>
    </dependency>
    <dependency><groupId>org.slf4j</groupId><artifactId>slf4j-simple</artifactId><version>1.7.36</version></dependency>
  </dependencies>
</project>"""

ONE_QUICK_NODE = {
    "process.roles": "broker,controller",
    "node.id": 1,
    "controller.listener.names": "CONTROLLER",
    "inter.broker.listener.name": "PLAIN",
    "offsets.topic.num.partitions": 1,
    "offsets.topic.replication.factor": 1,
    "transaction.state.log.num.partitions": 1,
    "transaction.state.log.replication.factor": 1,
    "transaction.state.log.min.isr": 1,
    "group.initial.rebalance.delay.ms": 0,
    "group.min.session.timeout.ms": 1000,
    "broker.session.timeout.ms": 3000,
    "broker.heartbeat.interval.ms": 500,
    "log.cleaner.backoff.ms": 1000,
    "log.cleaner.dedupe.buffer.size": 16 << 20,
}


class BrokerUnavailableError(Exception):
    pass


def free_ports(count):
    """From below the range that the system hands out, so that no connection takes one before its server is up."""
    ports = []
    while len(ports) < count:
        port = random.SystemRandom().randrange(10_000, 32_000)
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports += [port] * (port not in ports)
    return ports


def wait_until(condition, seconds=90):
    """The condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {seconds} s"
        time.sleep(0.05)
    return value


def fetch_jars():
    if not shutil.which("java") or not (JARS.exists() or shutil.which("mvn")):
        raise BrokerUnavailableError("Apache Kafka needs Java 17+ and Maven: apt install default-jre-headless maven")
    JARS.parent.mkdir(exist_ok=True)
    with FileLock(JARS.parent / "kafka.lock"), tempfile.TemporaryDirectory(dir=JARS.parent) as draft:
        if JARS.exists():
            return
        Path(draft, "pom.xml").write_text(POM)
        command = ["mvn", "--quiet", "--batch-mode", "dependency:copy-dependencies", "-DoutputDirectory=jars"]
        if subprocess.run(command, cwd=draft, capture_output=True).returncode:
            raise BrokerUnavailableError(f"Maven could not fetch Apache Kafka {VERSION}: check access to Maven Central")
        Path(draft, "jars").rename(JARS)


class Client:
    """What tests do on the brokers at `address`."""

    address: str

    def settings(self):
        """Dotted settings for a tracker with topics and a group of its own, a short session and no archive."""
        name = f"test-{uuid.uuid4().hex[:8]}"
        topics = {f"kafka.topics.{topic}": f"{name}.{topic}" for topic in TOPICS}
        usual = {"kafka.group_id": name, "kafka.session_timeout": "3s", "archive.enabled": False}
        return {"kafka.bootstrap_servers": self.address} | usual | topics

    def admin(self):
        return KafkaAdminClient(bootstrap_servers=self.address)

    def create_topic(self, topic, partitions=1, configs=None):
        with self.admin() as admin:
            admin.create_topics(
                {topic: {"num_partitions": partitions, "configs": configs or {}}}, wait_for_metadata=True
            )

    def producer(self, **options):
        return KafkaProducer(bootstrap_servers=self.address, **options)

    def read(self, topic):
        """The topic's committed records so far, partition by partition."""
        with KafkaConsumer(
            bootstrap_servers=self.address,
            isolation_level="read_committed",
            auto_offset_reset="earliest",
            allow_auto_create_topics=False,
            fetch_max_wait_ms=10,
        ) as consumer:
            records = []
            for number in sorted(consumer.partitions_for_topic(topic)):
                partition = TopicPartition(topic, number)
                consumer.assign([partition])
                end = consumer.end_offsets([partition])[partition]
                while consumer.position(partition) < end:
                    records += consumer.poll(20, 10_000).get(partition, [])
            return records


class Broker(Client):
    """One KRaft node. A `secure` one also listens with TLS and SASL, and checks rights."""

    def __init__(self, folder, secure=False, listeners=None, properties=None):
        fetch_jars()
        self.folder = Path(folder)
        protocols = dict.fromkeys(listeners or ("PLAIN", "CONTROLLER"), "PLAINTEXT")
        if secure:
            protocols |= {"TLS": "SSL", "MUTUAL": "SSL", "SASL": "SASL_SSL"}
        ports = free_ports(len(protocols))
        self.listeners = listeners or {name: f"127.0.0.1:{port}" for name, port in zip(protocols, ports, strict=True)}
        self.address = self.listeners["PLAIN"]
        usual = ONE_QUICK_NODE | {
            "log.dirs": self.folder / "logs",
            "controller.quorum.voters": f"1@{self.listeners['CONTROLLER']}",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.listeners.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
        }
        properties = usual | (self._security() if secure else {}) | (properties or {})
        self._properties = self.folder / "server.properties"
        self._properties.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
        users = [f"--add-scram=SCRAM-SHA-{bits}=[name={USER},password={PASSWORD}]" for bits in (256, 512) if secure]
        formatting = self._java(
            "kafka.tools.StorageTool", "format", "-t", "A" * 21 + "Q", "-c", self._properties, *users
        )
        self._check(formatting.wait() == 0)

    def _security(self):
        if not shutil.which("openssl"):
            raise BrokerUnavailableError("The broker's certificates need OpenSSL: apt install openssl")
        request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -days 2"
        signed = "-CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        for name, options in {
            "ca": "-nodes -addext keyUsage=keyCertSign",
            "server": f"-nodes {signed}",
            "client": f"-passout pass:{PASSWORD} {signed}",
        }.items():
            command = f"{request} -subj /CN={name} -keyout {name}.key -out {name}.pem {options}"
            subprocess.run(command.split(), cwd=self.folder, check=True, capture_output=True)
        keystore = self.folder / "keystore.pem"
        keystore.write_text((self.folder / "server.key").read_text() + (self.folder / "server.pem").read_text())
        modules = "org.apache.kafka.common.security"
        scram = f"{modules}.scram.ScramLoginModule required;"
        return {
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": keystore,
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": self.folder / "ca.pem",
            "listener.name.mutual.ssl.client.auth": "required",
            "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            # It takes unsigned tokens, and checks their expiry.
            "listener.name.sasl.oauthbearer.sasl.jaas.config": (
                f'{modules}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
            ),
            "listener.name.sasl.oauthbearer.connections.max.reauth.ms": 60_000,
            "listener.name.sasl.plain.sasl.jaas.config": (
                f'{modules}.plain.PlainLoginModule required user_{USER}="{PASSWORD}";'
            ),
            "listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "allow.everyone.if.no.acl.found": "true",
            "super.users": "User:ANONYMOUS",
        }

    def _java(self, *arguments):
        options = "-Xmx768m -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Dorg.slf4j.simpleLogger.defaultLogLevel=warn"
        with (self.folder / "broker.log").open("a") as log:
            return subprocess.Popen(["java", *options.split(), "-cp", JARS / "*", *arguments], stdout=log, stderr=log)

    def _check(self, running):
        assert running, "Apache Kafka failed:\n" + (self.folder / "broker.log").read_text()[-3000:]

    def start(self):
        self.launch()
        self.wait_until_up()

    def launch(self):
        self.process = self._java("kafka.Kafka", self._properties)

    def wait_until_up(self):
        wait_until(self._answers, 180)

    def _answers(self):
        self._check(self.process.poll() is None)
        with suppress(KafkaError, OSError):
            socket.create_connection(self.address.split(":")).close()
            with self.admin():
                return True
        return False

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        self.process.wait(120)

    @contextmanager
    def running(self):
        try:
            self.start()
            yield self
        finally:
            self.kill()


@pytest.fixture(scope="session")
def broker(tmp_path_factory):
    try:
        node = Broker(tmp_path_factory.mktemp("broker"), secure=True)
    except BrokerUnavailableError as error:
        pytest.skip(str(error))
    with node.running():
        yield node


@pytest.fixture
def deployment(broker, tmp_path):
    from tests.deployment import Deployment

    with Deployment(broker, tmp_path) as started:
        yield started


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    # A group's tests share one worker's broker, and a test may stop it without harm to the others.
    for number, item in enumerate(item for item in items if "broker" in item.fixturenames):
        item.add_marker(pytest.mark.xdist_group(f"broker-{number % BROKERS}"))


@contextmanager
def temporary_broker():
    try:
        with tempfile.TemporaryDirectory(prefix="kafka-") as folder, Broker(folder).running() as node:
            yield node
    except BrokerUnavailableError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), temporary_broker() as node:
        print(f"Apache Kafka {VERSION} listens on {node.address}. Ctrl-C stops it and deletes its topics.")
        print(f"export TRACKER_KAFKA__BOOTSTRAP_SERVERS={node.address}", flush=True)
        node.process.wait()
