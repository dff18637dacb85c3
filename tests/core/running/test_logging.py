import dataclasses
import enum
import json
import math
from types import SimpleNamespace

import numpy as np
import pytest

import actorsim as sim

Colour = enum.Enum("Colour", "RED")
Box = dataclasses.make_dataclass("Box", ["size"])


class Reading(sim.Message):
    value: object


class Unprintable:
    def __repr__(self):
        raise RuntimeError


def loop_in_itself():
    items = [1]
    items.append(items)
    return items


@pytest.mark.parametrize(
    ("make", "written"),
    [
        (lambda: [math.inf, -math.inf, math.nan], ["inf", "-inf", "nan"]),
        (lambda: (np.float32(0.5), np.int64(3), np.bool_(True), np.eye(1)), [0.5, 3, True, [[1]]]),
        (lambda: np.float64("nan"), "nan"),
        (lambda: {"b", "a", 10, 9}, [9, 10, "a", "b"]),
        (lambda: {(1, 2): Colour.RED, 3: None}, {"[1, 2]": "RED", "3": None}),
        (lambda: (sim.Actor(name="a"), sim.Store(name="s")), ["a", "s"]),
        (lambda: Box(Reading(math.inf)), {"size": {"value": "inf"}}),
        (lambda: (object(), len, ValueError("x")), ["<object object>", repr(len), "ValueError: x"]),
        (lambda: ("\ud800", b"\xff", 2**70, 1j), ["\\ud800", "b'\\xff'", 2**70, "1j"]),
        (lambda: 1 << 20_000, "0x1" + "0" * 5000),
        (Unprintable, "<Unprintable>"),
        (loop_in_itself, [1, "..."]),
        (lambda: {1: SimpleNamespace(s={"b", "a"}), "1": 0}, {"1": {"s": ["a", "b"]}, "1_": 0}),
        (lambda: [np.longdouble(1), *[(0, 0)] * 2000], [1, *[[0, 0]] * 2000]),
    ],
    ids=range(14),
)
def test_any_value_is_written_as_strict_json(make, written, tmp_path):
    async def model():
        actor, value = sim.Actor(), make()
        actor.log.info("saw", value=value)
        actor.send(Reading(value), to=[])

    sim.run(model, log=tmp_path / "log")
    lines = (tmp_path / "log").read_text().splitlines()
    by_event = {
        r.get("event"): r for r in (json.loads(x, parse_constant=pytest.fail) for x in lines)
    }
    assert by_event["saw"]["value"] == by_event["send"]["message"]["value"] == written


def test_a_value_with_countless_paths_through_it_is_cut_short():
    boxes = [Box([]) for _ in range(25)]
    for box in boxes:
        box.size += boxes

    async def model():
        sim.Actor().log.info("saw", value=boxes[0])

    [record] = sim.run(model, log=True).log.where(event="saw")
    assert len(str(record)) < 100_000


def test_a_users_entry_is_bound_to_its_actor_and_time_and_overwrites_nothing():
    async def model():
        log = sim.Actor(name="a").log.bind(job=1)
        await sim.sleep(2)
        log.warning("picked %s", "up", t="mine", level=9)
        try:
            raise KeyError("k")
        except KeyError:
            log.exception("oops")

    picked, oops = sim.run(model, log=True).log.where(actor="a", since=2)
    assert picked == {"t": 2, "seq": 2, "event": "picked up", "actor": "a", "cause": 0} | {
        "level": "warning",
        "job": 1,
        "t_": "mine",
        "level_": 9,
    }
    assert (oops.level, oops.exception) == ("error", "KeyError: 'k'")


def test_a_failed_run_leaves_a_whole_log(tmp_path):
    async def model(size=1):
        await sim.sleep(4)
        raise KeyError("engine")

    with pytest.raises(KeyError):
        sim.run(model, params={"size": 3}, seed=5, log=tmp_path / "log")
    log = sim.read_log(tmp_path / "log")
    assert (log.header["seed"], log.header["params"], log.header["version"]) == (5, {"size": 3}, 1)
    assert [(r.t, r.event, r.get("error")) for r in log][1:] == [
        (4, "end", "KeyError: 'engine'"),
        (4, "finish", "KeyError: 'engine'"),
    ]
