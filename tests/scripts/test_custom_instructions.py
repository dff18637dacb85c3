"""Instructions of one's own: their arguments, their help, and libraries of them."""

from __future__ import annotations

import enum
import functools
from typing import Literal

import pytest

import actorsim as sim


class Colour(enum.Enum):
    RED = "r"
    GREEN = 2


def arguments_for(function, line):
    """What `function`, which appends to its actor, is given by `line`."""
    instructions = sim.Instructions()
    instructions.add("Do")(function)
    script, actor = sim.Script(line, instructions=instructions), []

    async def main():
        await script.run(actor)

    sim.run(main)
    return actor


def taking(kind):
    def function(actor, value):
        actor.append(value)

    function.__annotations__["value"] = kind
    return function


@pytest.mark.parametrize(
    ("kind", "word", "value"),
    [
        (int, "-3", -3),
        (float, "3", 3.0),
        (float, "1e3", 1000.0),
        (str, "007", "007"),
        (str, '"7 up"', "7 up"),
        (bool, "Yes", True),
        (bool, "false", False),
        (Colour, "green", Colour.GREEN),
        (Colour, "r", Colour.RED),
        (Colour, "2", Colour.GREEN),
        ("Colour", "RED", Colour.RED),
        (Literal["up", "down"], "UP", "up"),
        (Literal["m", "M"], "M", "M"),
        (Literal[1, 2], "2", 2),
        (float | None, "none", None),
        (str | int, "7", 7),
        (str | int, "seven", "seven"),
    ],
)
def test_an_annotation_converts_its_argument(kind, word, value):
    [got] = arguments_for(taking(kind), f"Do {word}")
    assert (got, type(got)) == (value, type(value))


@pytest.mark.parametrize(
    ("kind", "word", "cause"),
    [
        (int, "1.5", "a whole number, not '1.5'"),
        (float, "inf", "a number"),
        (bool, "maybe", "true or false"),
        (Colour, "gren", "one of RED, GREEN, not 'gren'. Did you mean 'GREEN'"),
        (Literal["ab", "AB"], "Ab", "one of ab, AB"),
        (int | Colour, "x", "a whole number or one of RED, GREEN"),
    ],
)
def test_an_annotation_checks_its_argument(kind, word, cause):
    with pytest.raises(sim.ScriptError, match=f"line 1: value must be {cause}"):
        arguments_for(taking(kind), f"Do {word}")


def test_defaults_star_args_and_options():
    async def do(actor, first: int = 9, *rest: float, loud: bool = False):
        actor.extend([first, rest, loud])

    assert arguments_for(do, "Do") == [9, (), False]
    assert arguments_for(do, "Do 1 loud=on 2 3") == [1, (2.0, 3.0), True]


def test_a_quoted_word_is_never_an_option():
    def do(actor, text, *, to="all"):
        actor.extend([text, to])

    assert arguments_for(do, 'Do "to=me" to="a b"') == ["to=me", "a b"]


def test_with_no_annotation_the_default_decides():
    def do(actor, a, b=1, c=1, d=False):
        actor.extend([a, b, c, d])

    assert arguments_for(do, "Do 1 2 2.5 yes") == ["1", 2, 2.5, True]


def test_the_script_parameter_takes_no_word_wherever_it_stands():
    def do(actor, a: int = 1, script=None, *rest: int):
        actor.extend([a, script.curr_instruction, rest])

    assert arguments_for(do, "Do 5 6\nDo") == [5, 0, (6,), 1, 1, ()]


def test_the_actors_annotation_need_not_be_resolvable():
    def do(actor: Unknown, size: int):  # noqa: F821
        actor.append(size)

    assert arguments_for(do, "Do 4") == [4]


def test_partials_and_callable_objects_are_instructions():
    async def scaled(actor, colour: Colour, *, table: dict):
        actor.append(table[colour])

    class Painter:
        async def __call__(self, actor, colour: Colour):
            actor.append(colour)

    assert arguments_for(functools.partial(scaled, table={Colour.RED: 5}), "Do red") == [5]
    assert arguments_for(Painter(), "Do red") == [Colour.RED]


def test_a_check_refuses_a_line_before_the_run():
    def at_most_full(level):
        if level > 100:
            raise ValueError("100 is full.")

    instructions = sim.Instructions()
    instructions.add("Charge", check=at_most_full)(taking(float))
    with pytest.raises(sim.ScriptError, match=r"^line 2: 100 is full\. Usage: Charge value$"):
        sim.Script("Charge 100\nCharge 101", instructions=instructions)


def generator(actor):
    yield


@pytest.mark.parametrize(
    ("name", "function", "message"),
    [
        ("Do", taking(list[int]), r"'value' of the instruction Do: .* converted to list\[int\]"),
        ("Do", taking("Missing"), "'Missing' is not defined"),
        ("Do", lambda: None, "must take the actor first"),
        ("Do", generator, "yields"),
        ("Open door", print, "one word"),
        ("REPEAT", print, "word of the script language"),
        (generator, None, "give the instruction a name"),
    ],
)
def test_an_unusable_instruction_is_refused_when_it_is_added(name, function, message):
    with pytest.raises((TypeError, ValueError), match=message):
        sim.Instructions().add(name)(function)


def test_the_docstring_is_the_help():
    instructions = sim.Instructions()

    @instructions.add("Ride")
    def ride(actor, way: Literal["up", "down"], floors: int = 1, *, script, patience: float = 3):
        """Take the lift."""

    assert instructions.help() == "Ride up|down [floors] [patience=]\n    Take the lift."


@pytest.mark.actorsim
async def test_the_right_side_of_a_union_wins_and_neither_side_changes():
    def library(mark):
        instructions = sim.Instructions()

        @instructions.add(mark)
        @instructions.add("Wait" if mark == "A" else "WAIT")
        def fail(actor):
            actor.append(f"instruction {mark}")
            raise sim.InstructionError("Stuck")

        instructions.on_error("Stuck")(lambda error, actor: actor.append(f"handler {mark}"))
        return instructions

    a, b, actor = library("A"), library("B"), []
    await sim.Script("wait\nA", instructions=sim.Instructions.standard() | a | b).run(actor)
    assert actor == ["instruction B", "handler B", "instruction A", "handler B"]
    assert list(a) == ["Wait", "A"]
    assert "b" in b


def test_adding_to_a_standard_set_changes_no_other():
    sim.Instructions.standard().add("Fly")(lambda actor: None)
    assert "Fly" not in sim.Instructions.standard()
    with pytest.raises(sim.ScriptError):
        sim.Script("Fly")
