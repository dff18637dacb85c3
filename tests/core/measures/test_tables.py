import enum
import math
from decimal import Decimal
from fractions import Fraction

import numpy
import pandas
import pytest

import actorsim as sim


class Grade(enum.Enum):
    URGENT = 1


class Patient(sim.Actor):
    pass


def test_a_table_has_a_row_for_each_add_after_the_warm_up_and_before_the_end():
    async def main():
        table, notes = sim.Table("patients"), ["a"]
        table.add(early=1)
        await sim.sleep(2)
        table.add(who=Patient(name="Ann"), wait=numpy.float64(math.inf), notes=notes)
        notes.append("b")
        await sim.sleep(1)
        table.add(wait=numpy.int64(2), grade=Grade.URGENT, self=True)
        try:
            await sim.sleep(10)
        finally:
            table.add(late=1)

    run = sim.run(main, warmup=2, until=5)
    assert run.columns("patients") == {
        "t": [2, 3],
        "who": ["Ann", None],
        "wait": [math.inf, 2],
        "notes": [["a"], None],
        "grade": [None, "URGENT"],
        "self": [None, True],
    }
    assert run.table("patients").wait.dtype == float
    with pytest.raises(KeyError, match="Did you mean 'patients'"):
        run.table("patient")


def test_a_tally_that_records_is_a_table_of_what_it_counted_and_a_series_of_all():
    async def main():
        waits = sim.Tally("wait", [0.5], record=True)
        sim.Tally("unused", record=True)
        for wait in 9, 4, 4, 1:
            waits.add(wait)
            await sim.sleep(1)

    run = sim.run(main, warmup=1)
    assert run.columns("wait") == {"t": [1, 2, 3], "value": [4, 4, 1]}
    assert run.metrics["wait.mean"] == run.table("wait").value.mean() == 3
    assert run.series("wait") == ([0, 1, 2, 3], [9, 4, 4, 1])
    assert run.table("unused").empty


def test_a_rehearsal_adds_no_rows():
    async def main():
        table, tally = sim.Table("rows"), sim.Tally("wait", record=True)

        async def work(patient):
            table.add(x=1)
            tally.add(1)
            sim.Table("own").add(x=1)
            return table, tally

        patient = Patient()
        patient.rehearse(work)
        await work(patient)

    run = sim.run(main)
    assert [len(run.table(name)) for name in run.table_names] == [1, 1, 1]
    assert run.series("wait") == ([0], [1])


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: sim.Table("a").add(t=1), "column 't' already"),
        (lambda: (sim.Table("a"), sim.Tally("a", record=True)), "already has a table called 'a'"),
        (lambda: sim.Table(""), "needs a name"),
    ],
)
def test_mistakes_are_refused(mistake, message):
    async def main():
        mistake()

    with pytest.raises((ValueError, TypeError), match=message):
        sim.run(main)


def test_numbers_of_any_type_stay_numbers_and_gaps_are_none():
    given = [Decimal("1.50"), Fraction(1, 4), numpy.float32("inf"), numpy.array(-numpy.inf)]

    async def main():
        sales = sim.Table("sales")
        for price in [*given, numpy.int8(3), pandas.NA, pandas.NaT]:
            sales.add(price=price)

    prices = sim.run(main).columns("sales")["price"]
    assert prices == [1.5, 0.25, numpy.inf, -numpy.inf, 3, None, None]
