PYTHON ?= python3
VENV ?= .venv
PINS ?= constraints.txt
BIN := $(VENV)/bin
INSTALL := $(BIN)/pip install -qq --constraint $(PINS) --build-constraint $(PINS)
# The source tree stays pure Python. The compiled copy lives here, and is rebuilt before each use.
COMPILED := build/$(notdir $(VENV))-compiled
WITH_COMPILED := PYTHONPATH=$(abspath $(COMPILED)) PYTHONSAFEPATH=1

.PHONY: demo test test-pure test-quick compile lint docs bench pins clean

demo: $(VENV)/.product
	mkdir -p out
	$(BIN)/actorsim run examples/warehouse.py --set duration=300 --log out/warehouse.jsonl --view out/warehouse.html

test: compile
	$(WITH_COMPILED) $(BIN)/python -m pytest -q -n auto $(ARGS)

test-pure: $(VENV)/.dev
	ACTORSIM_REQUIRE_COMPILER= $(BIN)/python -m pytest -q -n auto $(ARGS)

test-quick:
	$(MAKE) test-pure ARGS='-m "not slow and not browser" $(ARGS)'

compile: $(VENV)/.dev
	mkdir -p $(COMPILED) && find $(COMPILED) -type f ! -name '*.so' -delete
	$(BIN)/python setup.py --quiet build --build-lib $(COMPILED)

lint: $(VENV)/.lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy examples
	$(BIN)/lint-imports

docs: $(VENV)/.docs
	rm -rf build/pages build/site
	$(BIN)/python docs/site/pages.py build/pages
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs/site \
		--doctree-dir build/pages/.doctrees build/pages build/site
	@echo "Open build/site/index.html"

bench: compile .venv-bench/.peers
	.venv-bench/bin/python -m benchmarks --compiled $(COMPILED) $(ARGS)

# The newest versions that pyproject.toml allows, for every Python and platform.
pins:
	$(PYTHON) -m venv .venv-pins
	.venv-pins/bin/pip install -qq --upgrade uv
	echo '# Exact versions for the Makefile. `make pins` writes this file.' >.venv-pins/pins
	.venv-pins/bin/uv pip compile pyproject.toml --all-extras --group dev --group lint \
		--group docs --group wheels --universal --python-version 3.11 --no-header --no-annotate \
		>>.venv-pins/pins
	mv .venv-pins/pins constraints.txt

clean:
	rm -rf build dist out .venv*

$(VENV)/.created: $(PINS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install -qq --upgrade --constraint $(PINS) pip
	touch $@

$(VENV)/.product: pyproject.toml $(VENV)/.created
	$(INSTALL) -e .
	touch $@

$(VENV)/.dev: pyproject.toml $(VENV)/.created
	$(INSTALL) -e ".[frames,geo,plot,dask,test]" --group dev
	touch $@

$(VENV)/.lint: $(VENV)/.dev
	$(INSTALL) --group lint
	touch $@

$(VENV)/.docs: $(VENV)/.product
	$(INSTALL) --group docs
	touch $@

.venv-bench/.peers: benchmarks/requirements.txt pyproject.toml
	$(PYTHON) -m venv .venv-bench
	.venv-bench/bin/pip install -qq -e . -r benchmarks/requirements.txt
	touch $@
