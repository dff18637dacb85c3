"""Print constraints that hold each requirement of users at its lower bound in pyproject.toml."""

import tomllib
from itertools import chain
from pathlib import Path

settings = tomllib.loads(Path("pyproject.toml").read_text(encoding="utf-8"))
project = settings["project"]
extras = project["optional-dependencies"].values()
for requirement in chain(settings["build-system"]["requires"], project["dependencies"], *extras):
    name, lowest = requirement.split(">=")
    print(f"{name}=={lowest}")
