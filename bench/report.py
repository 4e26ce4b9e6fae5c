"""Shows measurements, as lines for a terminal and as a Markdown table."""

import statistics
from dataclasses import dataclass

from suites import PEERS, Job

# The last one's ratio is to the built job on all threads, and the others' to the faster peer.
WAYS = {"built": "Built", "run": "`mrc run`", "prompt": "Prompt", "one_thread": "Gain from threads"}
TIMED = [*PEERS, "built"]


@dataclass(frozen=True)
class Result:
    """A job's median times and peak memory, for the engines that ran it. A job that failed has none."""

    job: Job
    input_mb: float
    seconds: dict[str, float]
    peak_mb: dict[str, int]

    def ratio(self, way: str) -> float:
        if way == "one_thread":
            return self.seconds[way] / self.seconds["built"]
        return min(self.seconds[name] for name in PEERS if name in self.seconds) / self.seconds[way]

    def ratio_text(self, way: str, digits: int) -> str:
        return f"{self.ratio(way):#.{digits}g}".rstrip(".") if way in self.seconds else "-"

    def seconds_text(self, engine: str, places: int) -> str:
        return f"{self.seconds[engine]:.{places}f}" if engine in self.seconds else "-"


def heading(scale: float) -> str:
    columns = [f"{name}, s" for name in TIMED] + list(WAYS)
    return (
        f"{f'job, x{scale:g}':18}{'MB':>5}"
        + "".join(f"{name:>11}" for name in columns)
        + "  peak MB of the first three"
    )


def line(result: Result) -> str:
    figures = [result.seconds_text(name, 3) for name in TIMED] + [result.ratio_text(way, 3) for way in WAYS]
    peaks = " / ".join(str(result.peak_mb.get(name, "-")) for name in TIMED)
    return f"{result.job.name:18}{result.input_mb:5.0f}" + "".join(f"{figure:>11}" for figure in figures) + f"  {peaks}"


def summary(results: list[Result]) -> list[str]:
    """A line for each way of running Millrace that was timed."""
    lines = []
    for way, title in WAYS.items():
        if ratios := sorted((result.ratio(way), result.job.name) for result in results if way in result.seconds):
            mean = statistics.geometric_mean(ratio for ratio, _ in ratios)
            worst, job = ratios[0]
            lines.append(f"{title}: geometric mean {mean:.2f}x, worst {job} {worst:.2f}x")
    return lines


def markdown(by_scale: dict[float, list[Result]], ways: list[str]) -> str:
    """The first size in full, and a column of ratios for each other."""
    times = [f"{(PEERS | WAYS)[name]}, s" for name in TIMED]
    titles = ["Job", "What it does", "MB", *times, *(WAYS[way] for way in ways)]
    titles += [f"At {scale:g} times" for scale in list(by_scale)[1:]]
    rows = [titles, ["---", "---", *["--:"] * (len(titles) - 2)]]
    for first, *others in zip(*by_scale.values(), strict=True):
        row = [first.job.name, first.job.about if first.seconds else "**Failed**", f"{first.input_mb:.0f}"]
        row += [first.seconds_text(name, 2) for name in TIMED] + [first.ratio_text(way, 2) for way in ways]
        rows.append(row + [" / ".join(other.ratio_text(way, 2) for way in ways) for other in others])
    return "".join(f"| {' | '.join(row)} |\n" for row in rows)
