"""Draws each job's ratio to the faster peer, as SVG: a bar for the built job, and a dot for `mrc run`."""

import math

from report import Result

LEFT, TOP, PLOT_WIDTH, ROW = 130, 50, 560, 15
BUILT, RUN, INK = "#6aa5d9", "#c2410c", "#24292f"


def label(x: float, y: float, words: str, anchor: str = "start", colour: str = INK) -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{colour}">{words}</text>'


def draw(results: list[Result]) -> str:
    results = sorted(results, key=lambda result: -result.ratio("built"))
    most = math.ceil(results[0].ratio("built"))
    unit = PLOT_WIDTH / most
    width, bottom = LEFT + PLOT_WIDTH + 40, TOP + ROW * len(results)
    shapes = [
        f'<rect width="{width}" height="{bottom + 10}" fill="white"/>',
        label(LEFT, 20, "Times as fast as the faster of DuckDB and Polars. Bars: built."),
        label(LEFT + PLOT_WIDTH, 20, "Dots: mrc run, compiling counted", "end", RUN),
    ]
    for index, result in enumerate(results):
        y, length = TOP + ROW * index, result.ratio("built") * unit
        shapes.append(label(LEFT - 6, y + 11, result.job.name, "end"))
        shapes.append(f'<rect x="{LEFT}" y="{y + 2}" width="{length:.0f}" height="{ROW - 4}" fill="{BUILT}"/>')
        shapes.append(label(LEFT + length + 6, y + 11, result.ratio_text("built", 2)))
        if "run" in result.seconds:
            x = LEFT + result.ratio("run") * unit
            shapes.append(f'<circle cx="{x:.0f}" cy="{y + ROW / 2}" r="3" fill="{RUN}"/>')
    for ratio in range(1, most + 1):
        x = LEFT + ratio * unit
        shapes.append(f'<path d="M{x:.0f} {TOP}V{bottom}" stroke="{INK}" opacity="{1 if ratio == 1 else 0.12}"/>')
        shapes.append(label(x, TOP - 6, str(ratio), "middle"))
    size = f'width="{width}" height="{bottom + 10}" font-family="sans-serif" font-size="11"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {size}>', *shapes, "</svg>\n"])
