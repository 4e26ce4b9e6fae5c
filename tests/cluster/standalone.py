"""A standalone Spark master with two workers of one core each, on loopback."""

import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

PREFIX = Path(__file__).resolve().parents[1] / ".spark"
HOME = PREFIX / "lib/python3.12/site-packages/pyspark"
ENVIRONMENT = {
    "SPARK_HOME": str(HOME),
    "JAVA_HOME": str(PREFIX / "lib/jvm"),
    "PYSPARK_PYTHON": str(PREFIX / "bin/python"),
    "SPARK_LOCAL_IP": "127.0.0.1",
    "SPARK_SCALA_VERSION": "2.13",
}


@dataclass
class Cluster:
    master: str
    # Each leads a process group, which holds its executors and their tasks.
    workers: list[subprocess.Popen[bytes]]


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def kill_group(leader: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError):
        os.killpg(leader.pid, signal.SIGKILL)
    leader.wait()


@contextmanager
def running_cluster(folder: Path, worker_memory: str = "1g") -> Iterator[Cluster]:
    """Its logs and work go in `folder`."""
    started: list[subprocess.Popen[bytes]] = []
    environment = os.environ | ENVIRONMENT | {"SPARK_LOCAL_DIRS": str(folder)}
    environment["SPARK_DAEMON_JAVA_OPTS"] = "-XX:TieredStopAtLevel=1 -Dspark.master.rest.enabled=false"

    def start(role: str, host: str, *arguments: str) -> None:
        command = [str(HOME / "bin/spark-class"), f"org.apache.spark.deploy.{role}", "--host", host]
        with (folder / f"log{len(started)}").open("w") as log:
            command += ["--webui-port", "0", *arguments]
            environment["SPARK_LOCAL_IP"] = host
            started.append(subprocess.Popen(command, env=environment, stdout=log, stderr=log, start_new_session=True))

    def wait_for(words: str, count: int) -> None:
        deadline = time.monotonic() + 120
        while (log := (folder / "log0").read_text()).count(words) < count:
            assert time.monotonic() < deadline, log
            time.sleep(0.1)

    port = free_port()
    master = f"spark://127.0.0.1:{port}"
    try:
        start("master.Master", "127.0.0.1", "--port", str(port))
        wait_for("ALIVE", 1)
        # Spark speculates only on another host.
        for host in ("127.0.0.2", "127.0.0.3"):
            start(
                "worker.Worker",
                host,
                "--cores",
                "1",
                "--memory",
                worker_memory,
                "--work-dir",
                str(folder / host),
                master,
            )
        wait_for("Registering worker", 2)
        yield Cluster(master, started[1:])
    finally:
        for process in started:
            kill_group(process)
