import re
import shutil
import subprocess
import sysconfig
from importlib.metadata import version
from itertools import chain

import kubernetes_validate
import pytest
import yaml

from tests.deploy.tools import DEPLOY, need, output_of
from tracker.cli.main import COMMANDS
from tracker.config import load_config
from tracker.config.http import DEFAULT_PORT, WORKER_PORTS

PORTS = {"run": DEFAULT_PORT} | WORKER_PORTS
KUBERNETES = DEPLOY / "kubernetes"


def load(path):
    return yaml.safe_load(path.read_text())


def manifests():
    paths = set(KUBERNETES.glob("*.yaml")) - {KUBERNETES / "kustomization.yaml", KUBERNETES / "config.yaml"}
    return [document for path in sorted(paths) for document in yaml.safe_load_all(path.read_text())]


def test_compose_accepts_the_file():
    has_plugin = (
        shutil.which("docker") and not subprocess.run(["docker", "compose", "version"], capture_output=True).returncode
    )
    compose = ["docker", "compose"] if has_plugin else [need("docker-compose", "docker-compose")]
    services = output_of(*compose, "--file", DEPLOY / "compose.yaml", "--profile", "notify", "config", "--services")
    assert {"kafka", "daemon", "names-worker", "notify", "prometheus", "grafana"} <= set(services.split())


def test_compose_and_prometheus_use_real_settings_and_ports():
    services = load(DEPLOY / "compose.yaml")["services"]
    scraped = {job["job_name"]: str(job) for job in load(DEPLOY / "prometheus/prometheus.yml")["scrape_configs"]}
    assert all(port.startswith("127.0.0.1:") for service in services.values() for port in service.get("ports", []))
    ours = {name: service for name, service in services.items() if "build" in service}
    assert len(ours) == len(scraped)
    for name, service in ours.items():
        environment = {key: re.sub(r"\$\{\w+:-(.*)\}", r"\1", value) for key, value in service["environment"].items()}
        [server] = load_config(environment=environment).kafka.servers
        assert f"://{server}" in services["kafka"]["environment"]["KAFKA_ADVERTISED_LISTENERS"]
        port = str(PORTS[service["command"][0]])
        assert f":{port}/livez" in service["healthcheck"]["test"][-1]
        assert port in scraped[f"tracker-{name}"]


@pytest.mark.parametrize("manifest", manifests(), ids=lambda each: f"{each['kind']}/{each['metadata']['name']}")
def test_kubernetes_accepts_the_manifest(manifest):
    assert kubernetes_validate.validate(manifest, kubernetes_validate.latest_version(), strict=True)


def test_pods_use_real_commands_settings_and_ports():
    secret = load(KUBERNETES / "secret.example.yaml")["stringData"]
    assert not load_config(KUBERNETES / "config.yaml", environment=secret).http.token
    assert load(KUBERNETES / "kustomization.yaml")["images"][0]["newTag"] == version("topic-tracker")
    pods = [each["spec"]["template"]["spec"] for each in manifests() if each["kind"] == "Deployment"]
    containers = [each for pod in pods for each in pod["containers"] if each["image"] == "topic-tracker"]
    assert len(containers) == 3
    [cache] = re.findall(r"NUMBA_CACHE_DIR=(\S+)/", (DEPLOY / "Dockerfile").read_text())
    for container in containers:
        command = container["args"][0]
        assert command in chain(*COMMANDS.values())
        assert container["ports"] == [{"name": "http", "containerPort": PORTS[command]}]
        assert container["securityContext"]["readOnlyRootFilesystem"]
        assert {"name": "tmp", "mountPath": cache} in container["volumeMounts"]


def test_each_pod_gets_only_its_own_secrets():
    readers = {}
    for pod in (each["spec"]["template"]["spec"] for each in manifests() if each["kind"] == "Deployment"):
        for container in pod["containers"]:
            assert "envFrom" not in container
            for variable in container["env"]:
                if source := variable.get("valueFrom", {}).get("secretKeyRef"):
                    assert source["key"] == variable["name"]
                    readers.setdefault(source["key"], set()).add(container["name"])
    assert readers.keys() == load(KUBERNETES / "secret.example.yaml")["stringData"].keys()
    assert (readers["TRACKER_NOTIFY__WEBHOOK"], readers["TRACKER_HTTP__TOKEN"]) == ({"notify"}, {"daemon", "notify"})
    assert readers["TRACKER_HTTP__WRITE_TOKEN"] == readers["TRACKER_ARCHIVE__URL"] == {"daemon"}


def test_the_daemon_has_a_volume_with_room_for_its_archive():
    [folder] = re.findall(r"STATE_DIRECTORY=(\S+)", (DEPLOY / "Dockerfile").read_text())
    assert f"archive:{folder}" in load(DEPLOY / "compose.yaml")["services"]["daemon"]["volumes"]
    pod = next(yaml.safe_load_all((KUBERNETES / "daemon.yaml").read_text()))["spec"]["template"]["spec"]
    assert {"name": "archive", "mountPath": folder} in pod["containers"][0]["volumeMounts"]
    [limit] = (each["emptyDir"]["sizeLimit"] for each in pod["volumes"] if each["name"] == "archive")
    assert int(limit.removesuffix("Gi")) * 1000 >= 2 * load_config(KUBERNETES / "config.yaml").archive.max_megabytes


def test_systemd_accepts_the_unit(tmp_path):
    unit = tmp_path / "tracker@run.service"
    # It checks that the program exists.
    unit.write_text(
        (DEPLOY / "systemd/tracker@.service").read_text().replace("/opt/tracker/bin", sysconfig.get_path("scripts"))
    )
    assert unit.name not in output_of(need("systemd-analyze", "systemd"), "verify", unit)
