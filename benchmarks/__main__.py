"""Run each workload and its baseline turn about, each in a fresh process, and print the ratios."""

import argparse
import json
import math
import os
import platform
import subprocess
import sys
from pathlib import Path
from statistics import median

from benchmarks.rows import COSTS, FIGURES, SLEEPERS, SPEEDS, Cost, Figure, Speed

ROOT = Path(__file__).parent.parent
SOURCES = [str(ROOT), str(ROOT / "clock")]
BUILDS = ("pure", "compiled")


def measure(call: str, build: str, options: argparse.Namespace) -> dict:
    path = [str(options.compiled.resolve())] * (build == "compiled") + SOURCES
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(path), "PYTHONSAFEPATH": "1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    command = [sys.executable, "-m", "benchmarks.measure", call, str(options.scale)]
    figures = json.loads(subprocess.check_output(command, env=environment).splitlines()[-1])
    if figures["compiled"] not in (None, build == "compiled"):
        sys.exit(f"{call} did not run {build}: is there a C compiler?")
    return figures


def check_agreement(name: str, one: object, other: object) -> None:
    if one is None or other is None:
        return
    if not (math.isclose(one, other, rel_tol=1e-6) if isinstance(one, float) else one == other):
        sys.exit(f"{name}: the answers differ, {one!r} and {other!r}")


def verdict(figure: float, target: float | None, met: bool) -> str:
    shown = f"{figure:.0f}" if figure >= 100 else f"{figure:.3g}"
    return shown if target is None else f"{shown} ({target:.4g}{'' if met else ', missed'})"


def speed_row(row: Speed, options: argparse.Namespace) -> list[str]:
    pairs = {build: [] for build in BUILDS}
    for _ in range(options.rounds):
        pure = measure(row.ours, "pure", options)
        base = measure(row.baseline, "pure", options)
        compiled = measure(row.ours, "compiled", options)
        pairs["pure"].append((pure, base))
        if base["compiled"] is not None:
            base = measure(row.baseline, "compiled", options)
        pairs["compiled"].append((compiled, base))
        for ours in (pure, compiled):
            check_agreement(row.name, ours["answer"], base["answer"])
    cells, timed = [row.name, row.peer], "whole" if row.with_set_up else "cpu"
    for build, target in zip(BUILDS, (row.pure, row.compiled), strict=True):
        ratio = median(base[timed] / ours[timed] for ours, base in pairs[build])
        cells.append(verdict(ratio, target, ratio >= (target or 0)))
    whole = median(base["whole"] / ours["whole"] for ours, base in pairs["compiled"])
    megabytes = f"{compiled['memory'] / 1e6:.0f} / {base['memory'] / 1e6:.0f}"
    return [*cells, f"{whole:.3g}", megabytes]


def cost_row(row: Cost, options: argparse.Namespace) -> list[str]:
    cells = [row.name]
    for build in BUILDS:
        figures = []
        for _ in range(options.rounds if row.figure == "cpu" else 1):
            base, large = (measure(call, build, options) for call in (row.base, row.call))
            if row.figure == "bytes":
                figures.append((large["memory"] - base["memory"]) / (SLEEPERS * options.scale))
            else:
                figures.append(large[row.figure] / base[row.figure])
            if row.figure == "wall":
                check_agreement(row.name, large["answer"], base["answer"])
        cells.append(verdict(median(figures), row.at_most, median(figures) <= row.at_most))
    return cells


def figure_row(row: Figure, options: argparse.Namespace) -> list[str]:
    answer = measure(row.call, "compiled", options)["answer"]
    return [row.name, verdict(answer, row.at_least, answer >= row.at_least)]


def print_table(headings: list[str], rows: list, make_row, options: argparse.Namespace) -> None:
    chosen = [row for row in rows if row.name.startswith(tuple(options.only or [""]))]
    if chosen:
        print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
    for row in chosen:
        print(f"| {' | '.join(make_row(row, options))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows that begin with these words")
    parser.add_argument("--compiled", type=Path, required=True, help="the compiled build's folder")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="shrink every size by this factor")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    print(f"Medians of {options.rounds} rounds at scale {options.scale:g}; targets in brackets.")
    speeds = ["Workload", "Baseline", "Pure", "Compiled", "With set-up", "Peak MB, ours / theirs"]
    print_table(speeds, SPEEDS, speed_row, options)
    print_table(["Cost", "Pure", "Compiled"], COSTS, cost_row, options)
    print_table(["Figure", "Value"], FIGURES, figure_row, options)


if __name__ == "__main__":
    main()
