"""opensearch.py PREFIX: gives each line of standard input to an empty index of its own.

PREFIX holds conda-forge's OpenSearch. This starts it on loopback, on ports that the system picks,
and with no plugin, so with neither security nor telemetry.
"""

import contextlib
import http.client
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

_SETTINGS = """
network.host: 127.0.0.1
http.port: 0
transport.port: 0
node.portsfile: true
discovery.type: single-node
opensearch.experimental.feature.telemetry.enabled: false
cluster.routing.allocation.disk.threshold_enabled: false
"""
_JAVA_OPTIONS = """
-Xms512m
-Xmx512m
-XX:+UseSerialGC
-XX:TieredStopAtLevel=1
-javaagent:agent/opensearch-agent.jar
"""
_CLASH = b'{"service":"api","service.version":"1"}'


def _wait_for_port(server: "subprocess.Popen[bytes]", folder: Path) -> int:
    deadline = time.monotonic() + 300
    while not (folder / "logs/http.ports").exists():
        if server.poll() is not None or time.monotonic() > deadline:
            sys.exit(f"OpenSearch has not started:\n{(folder / 'output').read_text()}")
        time.sleep(0.2)
    (address,) = (folder / "logs/http.ports").read_text().split()
    return int(address.removeprefix("127.0.0.1:"))


@contextlib.contextmanager
def _server(prefix: Path) -> Iterator[http.client.HTTPConnection]:
    home = prefix / "libexec/opensearch"
    (home / "plugins").mkdir(exist_ok=True)
    if any((home / "plugins").iterdir()):
        sys.exit(f"{home} has plugins")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copy(home / "config/log4j2.properties", folder)
        (folder / "jvm.options").write_text(_JAVA_OPTIONS)
        paths = f"path.data: {folder}/data\npath.logs: {folder}/logs\n"
        (folder / "opensearch.yml").write_text(_SETTINGS + paths)
        user = "nobody" if os.geteuid() == 0 else None  # OpenSearch does not run as root.
        if user:
            shutil.chown(folder, user)
        environment = {
            "PATH": os.defpath,
            "OPENSEARCH_JAVA_HOME": str(prefix / "lib/jvm"),
            "OPENSEARCH_PATH_CONF": name,
            "OPENSEARCH_TMPDIR": name,
        }
        with (
            (folder / "output").open("wb") as output,
            subprocess.Popen(
                [home / "bin/opensearch"],
                cwd=home,
                env=environment,
                user=user,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            ) as server,
        ):
            try:
                yield http.client.HTTPConnection("127.0.0.1", _wait_for_port(server, folder), 120)
            finally:
                server.kill()


def _refusal(server: http.client.HTTPConnection, document: bytes) -> str | None:
    def ask(method: str, path: str, body: bytes | None = None) -> str | None:
        server.request(method, path, body, {"Content-Type": "application/json"})
        answer = json.load(server.getresponse())
        return json.dumps(answer["error"]) if "error" in answer else None

    # The first document makes the index, with every default.
    refusal = ask("POST", "/lines/_doc", document)
    if error := ask("DELETE", "/lines"):
        sys.exit(f"cannot delete the index: {error}")
    return refusal


def main(prefix: str) -> None:
    lines = sys.stdin.buffer.read().split(b"\n")[:-1]
    with _server(Path(prefix)) as server:
        clash = _refusal(server, _CLASH)
        refused = [(line, why) for line in lines if (why := _refusal(server, line))]
    for line, why in refused:
        print(f"refused: {line[:2000]!r}\n  {why[:1000]}")
    if "service" not in (clash or ""):
        sys.exit(f"keys that clash must be refused, or this check shows nothing; got: {clash}")
    if refused or not lines:
        sys.exit(f"{len(refused)} of {len(lines)} lines were refused")
    print(f"{len(lines)} lines were each taken by an empty index")


if __name__ == "__main__":
    main(sys.argv[1])
