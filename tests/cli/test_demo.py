import json
import re
import signal
import subprocess
import sys
from urllib.request import urlopen

DEMO = [sys.executable, "-m", "tracker", "demo", "--port", "0", "--speed", "5"]


def test_it_tells_of_a_new_topic_and_serves_until_ctrl_c():
    with subprocess.Popen(DEMO, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as demo:
        try:
            url = next(found[0] for line in demo.stdout if (found := re.search(r"http://\S+", line)))
            topic = next(found[1] for line in demo.stdout if (found := re.search(r"emerged +default #(\d+)", line)))
            with urlopen(f"{url}/api/topics/{topic}") as answer:
                assert json.load(answer)["events"][0]["data"]["initial"] is False
            with urlopen(f"{url}/readyz") as answer:
                assert answer.read() == b"active\n"
            demo.send_signal(signal.SIGINT)
            assert "Biggest topics" in demo.communicate(timeout=60)[0]
            assert demo.returncode == 0
        finally:
            demo.kill()


def test_it_ends_by_itself():
    ended = subprocess.run([*DEMO, "--duration", "1"], capture_output=True, text=True, timeout=300)
    assert ended.returncode == 0, ended.stderr
    assert re.search(r"Played [\d,]+ tickets", ended.stdout)
