"""A stand-in for Spark, which starts in milliseconds, so that every case can be run through `mrc submit`.

It answers the commands of runtime/cluster/channel.h, and runs each task as a real process of the built job. As Spark
may, it runs tasks in any order, and gives a shuffle's frames in any order. It knows no Hadoop paths.

    stand_in.py TEST.py MRC [ARGUMENT]...    runs that test with `mrc submit` in place of `mrc run`
"""

import os
import random
import shlex
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from enum import IntEnum
from pathlib import Path
from typing import IO, NamedTuple

HEADER = struct.Struct("<iiqqQ")


class Kind(IntEnum):
    END = 0
    ROWS = 6
    REPORT = 9
    NEXT = 10
    RUN = 11
    SHUFFLE = 12
    FETCH = 13
    TASK = 14
    INPUT = 15
    FAILED_INPUT = 16
    DROP = 17
    COUNT_SLOTS = 18


class Frame(NamedTuple):
    kind: int
    number: int = 0
    label: int = 0
    order: int = 0
    data: bytes = b""


def frames_in(pipe: IO[bytes]) -> Iterator[Frame]:
    while header := pipe.read(HEADER.size):
        kind, number, label, order, size = HEADER.unpack(header)
        yield Frame(kind, number, label, order, pipe.read(size))


def send(pipe: IO[bytes], *frames: Frame) -> None:
    for frame in frames:
        pipe.write(HEADER.pack(*frame[:4], len(frame.data)) + frame.data)
    pipe.flush()


def run_task(executable: bytes, given: list[Frame]) -> list[Frame]:
    command = [executable, b"--millrace-task", b"--threads", b"2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, cwd="/") as process:
        assert process.stdin
        assert process.stdout
        waiting, output = iter(given), []
        for frame in frames_in(process.stdout):
            if frame.kind == Kind.NEXT:
                send(process.stdin, next(waiting, Frame(Kind.END)))
            else:
                output.append(frame)
    assert process.returncode == 0, f"a task's process ended with status {process.returncode}"
    return output


class Spark:
    def __init__(self, commands: Iterator[Frame], answers: IO[bytes]) -> None:
        self.commands, self.answers = commands, answers
        self.runs: dict[int, list[list[Frame]]] = {}
        self.random = random.Random(1)

    def serve(self) -> None:
        for command in self.commands:
            if command.kind == Kind.COUNT_SLOTS:
                send(self.answers, Frame(Kind.END, label=3))
            elif command.kind == Kind.DROP:
                del self.runs[command.label]
            elif command.kind == Kind.FETCH:
                self.fetch(command)
            else:
                self.run(command)

    def take_lists(self) -> list[list[Frame]]:
        lists: list[list[Frame]] = [[]]
        while (frame := next(self.commands)).kind != Kind.END:
            if frame.kind == Kind.TASK:
                lists.append([])
            else:
                lists[-1].append(frame)
        return lists

    def expand(self, frame: Frame) -> list[Frame]:
        if frame.kind not in (Kind.INPUT, Kind.FAILED_INPUT):
            return [frame]
        return [each for each in self.runs[frame.label][frame.number] if each.kind == Kind.ROWS]

    def run(self, command: Frame) -> None:
        shared, *tasks = self.take_lists()
        outputs: list[list[Frame]] = [[] for _ in tasks]
        for number in self.random.sample(range(len(tasks)), len(tasks)):
            given = [each for frame in tasks[number] for each in self.expand(frame)]
            outputs[number] = run_task(command.data, shared + given)
            if command.kind == Kind.RUN:
                send(self.answers, outputs[number][-1]._replace(label=number))
        if command.kind == Kind.SHUFFLE:
            assert not any(output[-1].number for output in outputs), "a task of a shuffle failed"
            rows = [frame for output in outputs for frame in output if frame.kind == Kind.ROWS]
            self.random.shuffle(rows)
            outputs = [[frame for frame in rows if frame.label == part] for part in range(command.number)]
        self.runs[command.label] = outputs
        send(self.answers, Frame(Kind.END))

    def fetch(self, command: Frame) -> None:
        for (wanted,) in self.take_lists()[1:]:
            offset = -wanted.order
            for frame in self.runs[wanted.label][wanted.number]:
                if frame.kind == command.number:
                    if 0 <= offset <= command.label:
                        send(self.answers, frame)
                    offset += len(frame.data)
            send(self.answers, Frame(Kind.END))


def write_program(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"#!/usr/bin/env bash\n{text}\n")
    path.chmod(0o755)


def install(folder: Path, mrc: Path) -> Path:
    """Makes a Spark and a JDK in `folder`, and gives an `mrc` that submits to them whatever it can."""
    (folder / "jars").mkdir()
    write_program(folder / "bin/spark-submit", "exec " + shlex.join([sys.executable, "-SE", __file__, "--serve"]))
    write_program(folder / "bin/javac", "")
    write_program(folder / "bin/jar", ': >"$2"')
    real, home = shlex.quote(str(mrc)), shlex.quote(str(folder))
    write_program(
        folder / "wrapper/mrc",
        f"""[[ $1 == run && " $* " != *" --help "* && ! -p /dev/stdin && ! -f /dev/stdin ]] || exec {real} "$@"
        SPARK_HOME={home} JAVA_HOME={home} exec {real} submit "${{@:2}}" --master stand-in""",
    )
    return folder / "wrapper/mrc"


def main() -> None:
    if sys.argv[1] == "--serve":
        Spark(frames_in(os.fdopen(3, "rb")), os.fdopen(4, "wb")).serve()
        return
    with tempfile.TemporaryDirectory() as folder:
        mrc = install(Path(folder), Path(sys.argv[2]).resolve())
        environment = {"MILLRACE_TASK_BYTES": "24"} | os.environ
        sys.exit(subprocess.run([sys.executable, sys.argv[1], mrc, *sys.argv[3:]], env=environment).returncode)


if __name__ == "__main__":
    main()
