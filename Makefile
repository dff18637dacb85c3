PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
# The source tree stays pure Python. The compiled copy lives here, and is rebuilt before each use.
COMPILED := build/$(notdir $(VENV))-compiled
WITH_COMPILED := PYTHONPATH=$(abspath $(COMPILED)) PYTHONSAFEPATH=1

.PHONY: demo test test-pure compile lint bench clean

demo: $(VENV)/.product
	mkdir -p out
	$(BIN)/actorsim run examples/warehouse.py --set duration=300 --log out/warehouse.jsonl --view out/warehouse.html

test: compile
	$(WITH_COMPILED) $(BIN)/python -m pytest -q -n auto $(ARGS)

test-pure: $(VENV)/.dev
	ACTORSIM_REQUIRE_COMPILER= $(BIN)/python -m pytest -q -n auto $(ARGS)

compile: $(VENV)/.dev
	mkdir -p $(COMPILED) && find $(COMPILED) -type f ! -name '*.so' -delete
	$(BIN)/python setup.py --quiet build --build-lib $(COMPILED)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples
	$(BIN)/lint-imports

bench: compile .venv-bench/.peers
	.venv-bench/bin/python -m benchmarks --compiled $(COMPILED) $(ARGS)

clean:
	rm -rf build dist out .venv*

$(VENV)/.created:
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -qq "pip>=25.1"
	touch $@

$(VENV)/.product: pyproject.toml | $(VENV)/.created
	$(BIN)/pip install -qq -e .
	touch $@

$(VENV)/.dev: pyproject.toml | $(VENV)/.created
	$(BIN)/pip install -qq -e ".[frames,geo,plot,dask,test]" --group dev
	touch $@

$(VENV)/.lint: $(VENV)/.dev
	$(BIN)/pip install -qq --group lint
	touch $@

.venv-bench/.peers: benchmarks/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -qq -e . -r benchmarks/requirements.txt
	touch $@
