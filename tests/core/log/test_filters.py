"""Choosing records by resource, type of message and field."""

import json

import pytest

import actorsim as sim


class Call(sim.Message):
    room: int
    urgent: bool = False


class Done(sim.Message):
    room: str


async def main():
    nurse, *porters = [sim.Actor(name=name) for name in ["nurse", *"abcdefghi"]]
    nurse.send(Call(7), to=porters[0])
    nurse.send(Call(8, urgent=True), to=porters[:2], loss=1)
    nurse.send(Done("7"), to=porters)
    for name in ("lift", "door"):
        async with sim.Resource(name=name).hold():
            await sim.sleep(1)


@pytest.fixture
def log(tmp_path):
    return sim.run(main, log=tmp_path / "run.jsonl").log


def test_a_send_names_its_recipients_if_they_are_few(log):
    assert [record.get("to") for record in log.where(event="send")] == [["a"], ["a", "b"], None]


@pytest.mark.parametrize(
    ("filters", "events"),
    [
        ({"resource": "lift"}, "resource grant release"),
        ({"type": Call}, "send send drop drop deliver"),
        ({"type": "Actor"}, ""),
        ({"type": [Call], "actor": "b"}, "drop"),
        ({"fields": {"to": "b"}}, "send"),
        ({"fields": {"message.room": [7, "7"]}}, "send send"),
        ({"fields": {"message.urgent": True}}, "send"),
        ({"fields": {"reason": "done"}}, "release release"),
        ({"fields": {"message.room.x": 7}}, ""),
    ],
)
def test_where_chooses_by_resource_type_and_field(log, filters, events):
    assert [record.event for record in log.where(**filters)] == events.split()


def test_fields_must_be_a_dict(log):
    with pytest.raises(TypeError, match="takes a dict"):
        log.where(fields="room=7")


@pytest.mark.parametrize(
    ("words", "filters"),
    [
        ("--resource lift", {"resource": "lift"}),
        ("--type Call", {"type": Call}),
        ("--type Actor", {"type": "Actor"}),
        ("--type Call --actor b", {"type": [Call], "actor": "b"}),
        ("--field to=b", {"fields": {"to": "b"}}),
        ("--field message.room=7", {"fields": {"message.room": [7, "7"]}}),
        ("--field message.urgent=True", {"fields": {"message.urgent": True}}),
        ("--field t=1 --field t=2 --field reason=done", {"fields": {"reason": "done"}}),
        ("--field message.room.x=7", {"fields": {"message.room.x": 7}}),
    ],
)
def test_the_command_and_where_choose_alike(log, cli, tmp_path, words, filters):
    printed = cli("log", tmp_path / "run.jsonl", "--json", *words.split()).stdout
    assert [json.loads(line) for line in printed.splitlines()] == list(log.where(**filters))


def test_slips_are_explained(log, cli, tmp_path):
    path = tmp_path / "run.jsonl"
    assert "Did you mean 'lift'" in cli("log", path, "--resource", "lfit").stderr
    assert "no type 'Actor'. Choose from: Call" in cli("log", path, "--type", "Actor").stderr
    assert "takes NAME=VALUE" in cli("log", path, "--field", "room").stderr
    assert "drop the filters" in cli("log", path, "--why", 1, "--type", "Call").stderr
