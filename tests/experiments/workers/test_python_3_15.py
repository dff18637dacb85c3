"""A model may use what Python 3.15 adds: lazy imports, sentinels and frozen dicts."""

import sys

import pytest

pytestmark = [
    pytest.mark.skipif(sys.version_info < (3, 15), reason="needs Python 3.15"),
    pytest.mark.slow,
]

MODELS = {
    "installed modules": """
        lazy import xml.dom.minidom
        lazy import wave as sound
        lazy from fractions import Fraction
        async def main():
            tags = list(xml.dom.minidom.parseString(text).firstChild.tagName for text in ["<a/>"])
            return tags == ["a"] and Fraction(1, 2) == 0.5 and sound.__name__ == "wave"
    """,
    "its neighbours, of which each replication gets a fresh copy": """
        lazy import depot
        lazy import parts.wheels
        lazy from shelf import STOCK
        async def main():
            depot.VISITS.append(1), parts.wheels.SPARE.pop(), STOCK.pop()
            return (depot.VISITS, parts.wheels.SPARE, STOCK) == ([1], [1], [3])
    """,
    "a neighbour's own lazy imports": """
        import depot
        async def main(): return depot.half() == 0.5 and getattr(depot, "STOCK") == [3, 4]
    """,
    "what is not installed, and fails only where it is used": """
        lazy import no_such_solver
        lazy from no_such_types import Hint
        class Crate:
            label: Hint
        async def main(hint: Hint = None):
            try:
                no_such_solver.solve(Crate())
            except ModuleNotFoundError as error:
                return error.name == "no_such_solver"
    """,
    "a class that only an annotation names": """
        import typing
        lazy from shelf import Bin
        class Van:
            load: Bin
        async def main(): return typing.get_type_hints(Van)["load"].size == 2
    """,
    "sentinels": """
        import dataclasses
        import depot
        UNSET = sentinel("UNSET", repr="<unset>")
        TWIN = sentinel("UNSET")
        LIMITS = frozendict(speed=UNSET, stops=[depot.CLOSED])
        class Van:
            PARKED = sentinel("Van.PARKED")
            state = PARKED
        async def main(speed=UNSET, other=dataclasses.MISSING):
            return (
                speed is UNSET is LIMITS["speed"] is not TWIN and repr(speed) == "<unset>"
                and LIMITS["stops"].pop() is depot.CLOSED and Van().state is Van.PARKED
                and other is dataclasses.MISSING
            )
    """,
}
DEPOT = """
    lazy import fractions
    lazy from shelf import STOCK
    VISITS, CLOSED = [], sentinel("CLOSED")
    def half(): return fractions.Fraction(1, 2)
"""


@pytest.mark.parametrize("model", MODELS.values(), ids=MODELS)
def test_a_worker_runs_the_model_and_a_journal_knows_it_again(folder, tmp_path, model):
    (tmp_path / "parts").mkdir()
    folder.write("", "parts/__init__.py")
    folder.write("SPARE = [1, 2]", "parts/wheels.py")
    folder.write("STOCK = [3, 4]\nclass Bin: size = 2", "shelf.py")
    folder.write(DEPOT, "depot.py")
    folder.write(model)
    for count in 1, 3:
        options = ["--workers", 1, "--journal", "runs.journal", "--out", "out.csv"]
        done = folder.experiment("model.py", "--replications", count, *options)
        assert done.returncode == 0, done.stderr
    assert "has 1 finished" in done.stderr
    assert [row["value"] for row in folder.rows()] == ["1"] * 3
