"""A SLAM model as `run`, experiments and the command line see it."""

import inspect
import math
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import actorsim as sim

EXAMPLES = Path(__file__).parents[2] / "examples"

TUNABLE = """param n = 2; param lambda = 0.5; param on = true; param twice = 2 * n;
    agent A end measure m = on ? count{ A } * lambda + twice : -1;
    system few = A # n; system many[int k] = A # (k * n);"""


def test_parameters_have_types_and_defaults():
    parameters = inspect.signature(sim.parse_slam(TUNABLE)).parameters
    assert [(name, p.annotation, p.default) for name, p in parameters.items()] == [
        ("n", int, 2),
        ("lambda", float, 0.5),
        ("on", bool, True),
        ("twice", int, 4),
    ]


@pytest.mark.parametrize(
    ("params", "expected"),
    [({}, 5), ({"n": 4}, 10), ({"n": 4.0, "twice": 0, "lambda": 3}, 12), ({"on": False}, -1)],
)
def test_a_default_follows_the_parameters_that_it_uses(measures, params, expected):
    assert measures(TUNABLE, params=params)["m"] == expected


@pytest.mark.parametrize(
    ("params", "words"),
    [
        ({"n": 2.5}, "takes an int, not 2.5. To make it a real"),
        ({"n": True}, "takes an int"),
        ({"on": 1}, "takes a bool"),
        ({"lambda": "1"}, "takes a real"),
        ({"lambda": math.nan}, "takes a real"),
        ({"lamda": 1}, "Did you mean 'lambda'?"),
    ],
)
def test_a_wrong_parameter_is_refused(measures, params, words):
    with pytest.raises(sim.ModelError, match=words):
        measures(TUNABLE, params=params)


@pytest.mark.parametrize(
    ("choice", "words"),
    [
        (("mny",), "Did you mean 'many'?"),
        (("many",), "takes 1 value, not 0"),
        (("few", 1), "takes no values, not 1"),
        (("many", 0.5), "'k' takes an int"),
    ],
)
def test_a_wrong_system_is_refused(choice, words):
    with pytest.raises(sim.ModelError, match=words):
        sim.parse_slam(TUNABLE).system(*choice)


def test_a_first_system_with_parameters_asks_for_them(measures):
    with pytest.raises(sim.ModelError, match=r"--system 's\(n\)'"):
        measures("agent A end system s[int n] = A # n;")


def test_a_model_with_no_system_loads_with_a_warning_and_does_not_run():
    model = sim.parse_slam("agent A end")
    assert "Declare a system" in str(model.warnings[0])
    with pytest.raises(sim.SlamError, match="Declare a system"):
        sim.run(model)


def test_a_model_and_its_errors_pickle(faults):
    model = pickle.loads(pickle.dumps(sim.parse_slam(TUNABLE).system("many", 10)))
    assert sim.run(model).metrics["m"] == 14
    error = sim.SlamError(faults("const a = b;"))
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("S { after 1 -> T; } T {}", False),
        ("S { after 1 -> T; } T { after 1 -> S; }", True),
        ("S { after 1 -> T; } T { on receive M -> S; }", False),
        ("S { on receive M -> T; } T { after 1 select { -> S; -> T; } }", True),
        ("S {} T { after 1 -> T; }", False),
    ],
)
def test_a_cycle_of_timeouts_counts_if_the_system_can_reach_it(states, expected):
    text = f"""message M; agent Unused states: S {{ after 1 -> S; }} end
        agent A states: {states} end system s = A;"""
    assert sim.parse_slam(text).timeouts_form_a_cycle is expected


@pytest.mark.parametrize("name", ["swarm", "epidemic"])
def test_sampling_changes_neither_the_results_nor_the_other_records(name):
    model = sim.load_slam(EXAMPLES / f"{name}.slam")
    plain, sampled = (sim.run(model, until=12, every=dt, log=True) for dt in (None, 0.7))
    assert model.warnings == []
    assert plain.metrics == sampled.metrics
    assert list(plain.log) == [record for record in sampled.log if record.event != "sample"]


def test_the_swarm_finds_the_hiker_and_gathers():
    run = sim.run(sim.load_slam(EXAMPLES / "swarm.slam"), params={"sight": 500}, until=30)
    assert run.metrics["gathered"] == 30
    assert 3 + 2 <= run.metrics["found.time"] <= 6 + 2


def test_the_epidemic_stops_at_its_first_cases_if_all_are_vaccinated():
    run = sim.run(sim.load_slam(EXAMPLES / "epidemic.slam"), params={"vaccinated": 1})
    assert run.metrics == {"sick": 0, "attack_rate": 3 / 400, "widespread.reached": 0}


GOSSIP = """message NEWS of int;
    agent Walker attributes: real x = U[0, 9]; real y = U[0, 9]; real v = 1; int best = 0;
        states: S {
            on receive NEWS[?n] -> S { best = max(best, n); }
            after Exp[1] -> S {
                send NEWS[best + 1] to Walker[distance(it.x, it.y, x, y) <= 2] in U[0, 1];
                v = N[0, 1];
            }
        }
        on time { x = x + v * dt; }
    end
    measure best = sum{ it.best : Walker }; measure x = mean{ it.x : Walker };
    system s = Walker # 30;"""


class News(sim.Message):
    n: int


class Walker(sim.Actor):
    best: int = 0

    async def walk(self):
        speed = 1.0
        while True:
            with self.moving((speed, 0)):
                try:
                    while True:
                        mail = await self.receive(timeout=self.rng.expovariate(1))
                        self.best = max(self.best, mail.message.n)
                except TimeoutError:
                    near = Walker.where().within(2, of=self)
                    self.send(News(self.best + 1), near, delay=lambda _: self.rng.uniform(0, 1))
            speed = self.rng.gauss(0, 1)


async def gossip():
    uniform = sim.rng("slam/Walker").uniform
    for _ in range(30):
        walker = Walker(position=(uniform(0, 9), uniform(0, 9)))
        walker.start(walker.walk)
    sim.gauge("best", lambda: Walker.where().sum(sim.it.best))
    sim.gauge("x", lambda: Walker.where().mean(sim.it.position[0]))


@pytest.mark.parametrize("seed", [1, 2])
def test_the_same_model_in_python_gives_the_same_measures(measures, seed):
    expected = sim.run(gossip, until=10, seed=seed).metrics
    assert expected["best"] > 30
    assert measures(GOSSIP, until=10, seed=seed) == expected


SAVED = (
    "// café\nagent A\n  attributes:\n    int a = 7; // naïve\nend\nmeasure m = sum{ it.a : A }\n"
)


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace(" ", "\t").encode(),
        lambda text: text.replace(" ", "\N{NO-BREAK SPACE}").encode(),
        lambda text: text.encode("cp1252"),
    ],
    ids=["crlf", "cr", "bom", "tabs", "no-break spaces", "cp1252"],
)
def test_how_a_file_was_saved_changes_nothing(tmp_path, save):
    path = tmp_path / "saved.slam"
    path.write_bytes(save(SAVED + "system s = A;"))
    assert sim.run(sim.load_slam(path)).metrics == {"m": 7}
    path.write_bytes(save(SAVED + "system s = B;"))
    with pytest.raises(sim.SlamError, match=r"saved\.slam:7:12: error: unknown agent 'B'"):
        sim.load_slam(path)


def test_utf_16_is_refused_with_the_fix(tmp_path):
    path = tmp_path / "wide.slam"
    path.write_text(SAVED, encoding="utf-16")
    with pytest.raises(sim.SlamError, match="save it as UTF-8"):
        sim.load_slam(path)


def test_importing_the_package_loads_no_parser():
    code = "import sys, actorsim.slam; sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
