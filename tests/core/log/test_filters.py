"""Choosing records by resource, type of message and field."""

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
