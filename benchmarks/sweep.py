"""Time each feature of sweep.toml through each of its interfaces. The worst gaps come first."""

import io
import re
import sys
import tempfile
import tomllib
from collections.abc import Callable, Iterator
from contextlib import chdir, redirect_stdout
from functools import partial
from pathlib import Path
from runpy import run_path
from textwrap import indent

import actorsim as sim
from benchmarks.common import sized
from benchmarks.foresight import cpu_time

TABLE = Path(__file__).with_name("sweep.toml")
NAMES = Path(__file__).parent.parent / "tests/product/public_names.txt"
SMALL, LARGE = 10, 3_000
SECONDS = 0.01  # The least length of a timed batch.
REPEATS = 10
NO_LIMIT = 10**9

OURS = """{prelude}
async def set_up(size):
    me = {me}
{given}
    async def work(me, count):
        for n in range(count):
{do}
    return me, work

async def main(size: int = {size}, count: int = {count}):
    me, work = await set_up(size)
    await me.start(work, count)
"""
THEIRS = """{prelude}
def set_up(env, size):
{given}
    def work(count):
        for n in range(count):
{do}
        yield env.timeout(0)
    return work
"""


class Feature:
    """One row of the table. Each method gives the seconds that an operation takes."""

    def __init__(self, fields: dict, scale: float) -> None:
        self.fields, self.seconds = fields, SECONDS * min(scale, 1)
        self.model = self.load(OURS, "prelude", "given", "do")

    def load(self, template: str, prelude: str, given: str, do: str) -> dict:
        fields = self.fields
        source = template.format(
            prelude=fields[prelude],
            given=indent(fields.get(given, ""), " " * 4),
            do=indent(fields[do], " " * 12),
            me="None" if fields.get("outside") else "Bot(name='me', position=(0, 0))",
            size=SMALL,
            count=REPEATS,
        )
        Path(f"{do}.py").write_text(source)
        return run_path(f"{do}.py")

    def each(self, repeat: Callable[[int], object]) -> float:
        """Lengthen the batch until it can be timed, and take the better of two."""

        def batch(count: int) -> float:
            start = cpu_time()
            repeat(count)
            return cpu_time() - start

        # The first call may import a package, or build an index.
        repeat(count := 1)
        while (spent := batch(count)) < self.seconds:
            count *= 8 if spent < self.seconds / 8 else 2
        return min(spent, batch(count)) / count

    def python(self, size: int, rehearsed: int | None = None, log: bool = False) -> float:
        """With `rehearsed`, the time is that of a whole rehearsal of so many operations."""
        if self.fields.get("outside"):
            me, work = finish(self.model["set_up"](size))
            return self.each(lambda count: finish(work(me, count)))
        with sim.Simulation(nothing, log=log, livelock_limit=NO_LIMIT) as run:
            me, work = run.call(self.model["set_up"], size)

            async def rehearse(count: int) -> None:
                for _ in range(count):
                    if (outcome := me.rehearse(work, rehearsed).outcome) != "done":
                        raise RuntimeError(f"the rehearsal ended as {outcome!r}")

            if rehearsed is not None:
                return self.each(partial(run.call, rehearse))
            return self.each(partial(run.call, me.start, work))

    def peer(self, size: int) -> float:
        model = self.load(THEIRS, "peer_prelude", "peer_given", "peer")
        env = model["simpy"].Environment()
        work = model["set_up"](env, size)
        return self.each(lambda count: env.run(env.process(work(count))))

    def script(self, size: int) -> float:
        with sim.Simulation(nothing, livelock_limit=NO_LIMIT) as run:
            me, _ = run.call(self.model["set_up"], size)
            lines = f"Repeat {{}}\n{self.fields['script']}\nEnd"
            return self.each(lambda count: run.call(me.start, sim.Script(lines.format(count)).run))

    def slam(self, size: int) -> float:
        model = sim.parse_slam(self.fields["slam_model"].replace("COMMANDS", self.fields["slam"]))
        with sim.Simulation(model, params={"size": size}) as run:
            run.advance(1)
            return self.each(lambda count: run.advance(run.now + count))

    def whole(self, call: Callable[[], object], runs: int = 1) -> float:
        return self.each(lambda count: [call() for _ in range(count)]) / runs

    def comparisons(self, large: int) -> Iterator[tuple[str, str, float, float]]:
        """The interface, what it stands beside, and the time of each."""
        fields = self.fields
        is_sized = "size" in fields.get("given", "")
        plain = {}
        for size in (SMALL, large) if is_sized else (SMALL,):
            plain[size] = ours = self.python(size)
            among = f", {size:,}" * is_sized
            if "peer" in fields:
                peer = "SimPy" if "yield" in fields["peer"] else "plain Python"
                yield f"Python{among}", peer, ours, self.peer(size)
            elif size != SMALL:
                yield f"Python{among}", f"Python, {SMALL}", ours, plain[SMALL]
            if "script" in fields:
                yield f"script{among}", "Python", self.script(size), ours
            if "slam" in fields:
                yield f"SLAM{among}", "Python", self.slam(size), ours
            if fields.get("rehearse", not fields.get("outside")):
                empty = self.python(size, rehearsed=0) + REPEATS * ours
                beside = f"an empty one, and {REPEATS} in Python"
                yield f"rehearsal of {REPEATS}{among}", beside, self.python(size, REPEATS), empty
        if fields.get("outside"):
            return
        yield "logged", "Python", self.python(SMALL, log=True), plain[SMALL]
        if plain[SMALL] > SECONDS / REPEATS:
            # So slow an operation would hide what an experiment or the command adds to it.
            return
        main = self.model["main"]
        run = self.whole(partial(sim.run, main, seed=0))
        # An experiment and the command have fixed costs, which other rows time.
        count = sized(3 * self.seconds / run, 1)
        experiment = partial(sim.experiment, main, replications=count, workers=1)
        yield "experiment", "sim.run", self.whole(experiment, count), run
        count = max(REPEATS, round(self.seconds / plain[SMALL]))
        run = self.whole(partial(sim.run, main, params={"count": count}, seed=0))
        arguments = ["run", "do.py", "--set", f"count={count}"]
        yield (
            "command",
            "sim.run",
            self.whole(partial(self.model["command"], *arguments)),
            run,
        )


async def nothing() -> None:
    pass


def finish(coroutine) -> object:
    """The result of a coroutine that never waits."""
    try:
        coroutine.send(None)
    except StopIteration as end:
        return end.value
    raise RuntimeError("a row that is outside a run cannot wait")


def rows() -> Iterator[tuple[str, dict]]:
    """Each row, with the settings of its group and of the file. The `given` lines add up."""

    def walk(name: str, table: dict, above: dict) -> Iterator[tuple[str, dict]]:
        fields = above | {key: value for key, value in table.items() if type(value) is not dict}
        for key in {"given", "peer_given"} & table.keys() & above.keys():
            fields[key] = f"{above[key]}\n{table[key]}"
        if "do" in fields:
            yield name, fields
        for key, inner in table.items():
            if type(inner) is dict:
                yield from walk(f"{name}: {key}" if name else key, inner, fields)

    return walk("", tomllib.loads(TABLE.read_text()), {})


def untimed() -> list[str]:
    """The public functions and methods that no row calls."""
    words = set(re.findall(r"\w+", TABLE.read_text()))
    public = re.findall(r"^ *(?:async )?([a-z]\w*)\(", NAMES.read_text(), re.MULTILINE)
    return sorted(set(public) - words)


def sweep(scale: float, only: list[str]) -> None:
    found = []
    with tempfile.TemporaryDirectory() as folder, chdir(folder), redirect_stdout(io.StringIO()):
        for name, fields in rows():
            if name.startswith(tuple(only or [""])):
                try:
                    for line in Feature(fields, scale).comparisons(SMALL + sized(LARGE, scale)):
                        found.append((name, *line))
                except Exception as error:
                    error.add_note(f"In the row {name!r} of {TABLE.name}.")
                    raise
    found.sort(key=lambda line: line[4] / line[3])
    print("\n| Feature | Through | Beside | Ours, us | Theirs, us | Ours over theirs |")
    print("|---" * 6 + "|")
    for *names, ours, theirs in found:
        figures = [f"{figure:.3g}" for figure in (ours * 1e6, theirs * 1e6, ours / theirs)]
        print(f"| {' | '.join([*names, *(f'{float(figure):g}' for figure in figures)])} |")
    if missing := untimed():
        print(f"\nNo row of {TABLE.name} calls: {', '.join(missing)}.")


if __name__ == "__main__":
    sweep(float(sys.argv[1]), sys.argv[2:])
