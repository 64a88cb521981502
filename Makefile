# Each target sets up the environment that it needs, in .venv.
PYTHON ?= python3
BIN := .venv/bin
KERNEL_TESTS := $(addprefix tests/,data forecasting inference intervention measure runtime simulation structure superstar theory)
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt
BIOME := npx --yes @biomejs/biome@2.6.12

.PHONY: demo test bounds lint docs wheel bench calibrate

demo: .venv/core
	$(BIN)/groundswell demo

test: .venv/test
	$(BIN)/python -m pytest --numprocesses 2 --quiet

# The kernels' tests again, with every index checked.
bounds: .venv/test
	NUMBA_BOUNDSCHECK=1 $(BIN)/python -m pytest --numprocesses 2 --quiet $(KERNEL_TESTS)

lint: .venv/lint
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/djlint src --lint
	$(BIOME) ci --error-on-warnings

# Builds the manual in build/manual, with the tutorials run. A warning is an error.
docs: .venv/docs
	$(BIN)/python -m docs.building

# Builds the wheel, and runs the demo from it in a clean environment outside this folder.
wheel: .venv/core
	set -e; place=$$(mktemp -d); trap 'rm -rf "$$place"' EXIT; \
	$(BIN)/python -m pip wheel --quiet --no-deps --wheel-dir "$$place" .; \
	$(PYTHON) -m venv "$$place/env"; cd "$$place"; \
	env/bin/python -m pip install --quiet groundswell-*.whl; \
	env/bin/groundswell demo; test -s groundswell-demo/report.html

bench: .venv/bench
	$(BIN)/python -m benchmarks $(GROUPS)

calibrate: .venv/core
	$(BIN)/python -m benchmarks.calibration
	$(BIN)/python -m benchmarks.explain_calibration
	$(BIN)/python -m benchmarks.forecast_calibration
	$(BIN)/python -m benchmarks.curve_calibration
	$(BIN)/python -m benchmarks.story_calibration
	$(BIN)/python -m benchmarks.time_calibration

.venv/core: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet "pip>=25.1"
	$(INSTALL) --editable .
	touch $@

.venv/%: .venv/core
	$(INSTALL) --group $*
	touch $@
