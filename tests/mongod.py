#!/usr/bin/env python3
"""Runs a command beside a new MongoDB server on loopback:  mongod.py standalone|replica_set COMMAND...

$MONGO is the server's address, without a database. This Python, which has pymongo, comes first on PATH.
"""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pymongo

PROGRAMS = Path(sys.executable).parent


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


@contextmanager
def running_server(is_replica_set: bool) -> Iterator[str]:
    port = free_port()
    with tempfile.TemporaryDirectory(prefix="mongod-") as folder:
        command = [str(PROGRAMS / "mongod"), "--bind_ip", "127.0.0.1", "--nounixsocket", "--port", str(port)]
        command += ["--dbpath", folder, "--logpath", f"{folder}/log", "--setParameter", "enableTestCommands=1"]
        server = subprocess.Popen(command + (["--replSet", "set"] if is_replica_set else []), stdout=subprocess.DEVNULL)
        try:
            client: Any = pymongo.MongoClient("127.0.0.1", port, directConnection=True)
            if is_replica_set:
                client.admin.command(
                    "replSetInitiate", {"_id": "set", "members": [{"_id": 0, "host": f"127.0.0.1:{port}"}]}
                )
            while not client.admin.command("hello")["isWritablePrimary"]:
                time.sleep(0.1)
            client.close()
            yield f"mongodb://127.0.0.1:{port}"
        finally:
            server.kill()
            server.wait()


def main() -> int:
    kind, *command = sys.argv[1:]
    with running_server(kind == "replica_set") as address:
        path = f"{PROGRAMS}{os.pathsep}{os.environ['PATH']}"
        tests = str(Path(__file__).resolve().parent)
        return subprocess.run(command, env=os.environ | {"MONGO": address, "PATH": path, "TESTS": tests}).returncode


if __name__ == "__main__":
    sys.exit(main())
