"""Run each workload and its baseline turn about, each in a fresh process, and print the ratios.

With `sweep` as the first word, time each feature of sweep.toml instead.
"""

import argparse
import json
import math
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import median

from benchmarks.rows import COSTS, FIGURES, MODELS, SLEEPERS, SPEEDS, Cost, Figure, Speed

ROOT = Path(__file__).parent.parent
SOURCES = [str(ROOT), str(ROOT / "clock"), str(ROOT / "scripts")]
BUILDS = ("pure", "compiled")
LONG_ROUND = 15  # Seconds for each build, beyond which a row has only one round.


class Bench:
    """Takes the measurements. Rows that need the same call in the same round share it."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.builds = [options.build] if options.build else list(BUILDS)
        self.taken: dict[tuple[str, str | None, int], dict] = {}
        # By build, the ratio and the name of each whole model.
        self.models: dict[str, list[tuple[float, str]]] = {build: [] for build in self.builds}

    def run(self, build: str, module: str, *arguments: object) -> str:
        path = [str(self.options.compiled.resolve())] * (build == "compiled") + SOURCES
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(path), "PYTHONSAFEPATH": "1"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
        # Otherwise the threads of numpy's BLAS spin after its import, and count as CPU time.
        environment["OPENBLAS_NUM_THREADS"] = "1"
        command = [sys.executable, "-m", f"benchmarks.{module}", *map(str, arguments)]
        return subprocess.check_output(command, env=environment, text=True)

    def measure(self, call: str, build: str, turn: int = 0) -> dict:
        figures = self.taken.get((call, build, turn)) or self.taken.get((call, None, turn))
        if figures is None:
            output = self.run(build, "measure", call, self.options.scale)
            figures = json.loads(output.splitlines()[-1])
            if figures["compiled"] not in (None, build == "compiled"):
                sys.exit(f"{call} did not run {build}: is there a C compiler?")
            # A peer's figures serve for both builds.
            self.taken[call, None if figures["compiled"] is None else build, turn] = figures
        return figures

    def turns(self) -> Iterator[int]:
        """The rounds of one row. A long measurement evens out the noise by itself."""
        start = time.monotonic()
        for turn in range(self.options.rounds):
            yield turn
            if not turn and time.monotonic() - start > LONG_ROUND * len(self.builds):
                return

    def speed_row(self, row: Speed) -> list[str]:
        pairs = {build: [] for build in self.builds}
        for turn, build in ((turn, one) for turn in self.turns() for one in self.builds):
            ours, base = (self.measure(call, build, turn) for call in (row.ours, row.baseline))
            check_agreement(row.name, ours["answer"], base["answer"])
            pairs[build].append((ours, base))
        cells, timed = [row.name, row.peer], "whole" if row.with_set_up else "cpu"
        for build in self.builds:
            ratio = median(base[timed] / ours[timed] for ours, base in pairs[build])
            target = getattr(row, build)
            cells.append(verdict(ratio, target, ratio >= (target or 0)))
            if row in MODELS and base["compiled"] is None:
                self.models[build].append((ratio, row.name))
        whole = median(base["whole"] / ours["whole"] for ours, base in pairs[build])
        return [*cells, f"{whole:.3g}", f"{ours['memory'] / 1e6:.0f} / {base['memory'] / 1e6:.0f}"]

    def cost_row(self, row: Cost) -> list[str]:
        cells = [row.name]
        for build in self.builds:
            figures = []
            for turn in self.turns() if row.figure == "cpu" else [0]:
                base, large = (self.measure(call, build, turn) for call in (row.base, row.call))
                if row.figure == "bytes":
                    added = large["memory"] - base["memory"]
                    figures.append(added / (SLEEPERS * self.options.scale))
                else:
                    figures.append(large[row.figure] / base[row.figure])
                if row.figure == "wall":
                    check_agreement(row.name, large["answer"], base["answer"])
            cells.append(verdict(median(figures), row.at_most, median(figures) <= row.at_most))
        return cells

    def figure_row(self, row: Figure) -> list[str]:
        answer = self.measure(row.call, self.builds[-1])["answer"]
        return [row.name, verdict(answer, row.at_least, answer >= row.at_least)]

    def print_table(self, headings: list[str], rows: list, make_row: Callable) -> None:
        chosen = [row for row in rows if row.name.startswith(tuple(self.options.only or [""]))]
        if chosen:
            print(f"\n| {' | '.join(headings)} |\n{'|---' * len(headings)}|")
        for row in chosen:
            print(f"| {' | '.join(make_row(row))} |", flush=True)

    def print_rows(self) -> None:
        options, builds = self.options, [build.title() for build in self.builds]
        print(f"Medians of up to {options.rounds} rounds at scale {options.scale:g}.")
        print("Targets are in brackets.")
        speeds = ["Workload", "Baseline", *builds, "With set-up", "Peak MB, ours / theirs"]
        self.print_table(speeds, MODELS + SPEEDS, self.speed_row)
        self.print_table(["Cost", *builds], COSTS, self.cost_row)
        self.print_table(["Figure", "Value"], FIGURES, self.figure_row)
        for build, ratios in self.models.items():
            if ratios:
                low, high = (f"{ratio:.3g} ({name})" for ratio, name in (min(ratios), max(ratios)))
                middle = median(ratio for ratio, _ in ratios)
                print(f"\n{build.title()}, over {len(ratios)} whole models:", end=" ")
                print(
                    f"from {low} to {high} times the peer's speed, with a median of {middle:.3g}."
                )


def check_agreement(name: str, one: object, other: object) -> None:
    if one is None or other is None:
        return
    if not (math.isclose(one, other, rel_tol=1e-6) if isinstance(one, float) else one == other):
        sys.exit(f"{name}: the answers differ, {one!r} and {other!r}")


def verdict(figure: float, target: float | None, met: bool) -> str:
    shown = f"{figure:.0f}" if figure >= 100 else f"{figure:.3g}"
    return shown if target is None else f"{shown} ({target:.4g}{'' if met else ', missed'})"


def main() -> None:
    parser = argparse.ArgumentParser(prog="benchmarks", description=__doc__)
    parser.add_argument("only", nargs="*", help="run only the rows that begin with these words")
    parser.add_argument("--compiled", type=Path, required=True, help="the compiled build's folder")
    parser.add_argument("--build", choices=BUILDS, help="time this build alone")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--scale", type=float, default=1, help="shrink every size by this factor")
    options = parser.parse_args()
    print(f"Python {platform.python_version()}, {platform.machine()}, {os.cpu_count()} cores.")
    bench = Bench(options)
    if options.only[:1] == ["sweep"]:
        print(bench.run(bench.builds[-1], "sweep", options.scale, *options.only[1:]), end="")
    else:
        bench.print_rows()


if __name__ == "__main__":
    main()
