import json
import re
import subprocess
from urllib.parse import urlencode

import pytest
import yaml

from tests.broker import wait_until
from tests.deploy.tools import DEPLOY, need, output_of
from tests.deployment import Deployment, Probes, ticket_texts
from tests.webhook import local_webhook
from tracker.service.notify.worker import run_notify

PROMETHEUS = DEPLOY / "prometheus"
RULES = [rule for group in yaml.safe_load((PROMETHEUS / "alerts.yml").read_text())["groups"] for rule in group["rules"]]
DASHBOARD = (DEPLOY / "grafana/dashboards/tracker.json").read_text()


@pytest.fixture(scope="module")
def jobs(broker, tmp_path_factory):
    """A daemon that has topics, and a notifier."""
    with local_webhook() as webhook:
        settings = {"notify.webhook": webhook.url, "archive.enabled": True}
        deployment = Deployment(broker, tmp_path_factory.mktemp("monitored"), settings)
        with deployment.running() as daemon, deployment.running(main=run_notify) as notifier:
            deployment.send(ticket_texts(1000))
            deployment.catch_up()
            yield {"tracker-daemon": daemon, "tracker-notify": notifier}


def test_every_alert_fires_when_it_should():
    promtool = need("promtool", "prometheus")
    output_of(promtool, "check", "config", PROMETHEUS / "prometheus.yml")
    output_of(promtool, "test", "rules", PROMETHEUS / "alerts.test.yml")
    tested = set(re.findall(r'alertname="(\w+)"', (PROMETHEUS / "alerts.test.yml").read_text()))
    assert tested == {rule["alert"] for rule in RULES if "alert" in rule}


def test_every_metric_that_is_named_is_exported(jobs):
    scraped = "".join(probes.get("/metrics")[1] for probes in jobs.values())
    named = set(re.findall(r"\btracker_\w+\b(?!:)", DASHBOARD + " ".join(rule["expr"] for rule in RULES)))
    assert len(named) > 20
    assert named <= set(re.findall(r"^\w+", scraped, re.MULTILINE))
    assert 'tracker_latency_seconds_bucket{le="300.0"}' in scraped


def test_prometheus_has_data_for_every_panel(jobs, tmp_path):
    program, server = need("prometheus", "prometheus"), Probes()
    scrapes = [
        {"job_name": job, "static_configs": [{"targets": [f"127.0.0.1:{each.port}"]}]} for job, each in jobs.items()
    ]
    settings = {
        "global": {"scrape_interval": "1s"},
        "rule_files": [str(PROMETHEUS / "alerts.yml")],
        "scrape_configs": scrapes,
    }
    (tmp_path / "prometheus.yml").write_text(yaml.safe_dump(settings))
    options = (
        "--config.file=prometheus.yml",
        "--storage.tsdb.path=data",
        f"--web.listen-address=127.0.0.1:{server.port}",
    )

    def has_data(expression):
        query = re.sub(r"\$__\w+", "5m", expression).replace("$stream", "stream-0")
        status, body = server.get(f"/api/v1/query?{urlencode({'query': query})}")
        assert status in (0, 200, 503), body
        return status == 200 and json.loads(body)["data"]["result"]

    with subprocess.Popen([program, *options], cwd=tmp_path, stderr=subprocess.DEVNULL) as process:
        try:
            for panel in json.loads(DASHBOARD)["panels"]:
                for target in panel["targets"]:
                    wait_until(lambda expression=target["expr"]: has_data(expression))
        finally:
            process.kill()
