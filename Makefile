# Every target sets up what it needs, given Python 3.11 or later.
PYTHON ?= python3
VENV ?= .venv
BENCH_VENV ?= .venv-bench
AREAS ?= $(basename $(notdir $(shell grep -l '^if __name__' benchmarks/*.py)))
SCRIPTS := $(if $(filter Windows_NT,$(OS)),Scripts,bin)
BIN := $(VENV)/$(SCRIPTS)

.PHONY: chat test lint wheel-check bench pins

chat: $(VENV)/run.installed
	@$(BIN)/chattergram chat

test: $(VENV)/dev.installed
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: $(VENV)/dev.installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

wheel-check: $(VENV)/dev.installed
	$(BIN)/python -m tests.install.check wheel

# One area that fails does not cost the figures of the others. `make bench AREAS=ngram` runs one.
bench: $(BENCH_VENV)/bench.installed
	@failed=; for area in $(AREAS); do \
		$(BENCH_VENV)/$(SCRIPTS)/python -m benchmarks.$$area || failed="$$failed $$area"; \
	done; test -z "$$failed" || { echo "Failed:$$failed" >&2; exit 1; }

# Rewrites the pins from pyproject.toml, with uv. `make pins UPGRADE=--upgrade` takes newer releases.
COMPILE = uv pip compile pyproject.toml --quiet --universal --python-version 3.11 --fork-strategy fewest \
	--no-annotate --custom-compile-command "make pins" $(UPGRADE)
pins:
	$(COMPILE) --extra dev -o requirements/dev.txt
	$(COMPILE) --extra cluster -c requirements/dev.txt -o requirements/cluster.txt
	$(COMPILE) -c requirements/dev.txt -o requirements/run.txt

define install
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and \
		"Chattergram needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	@echo "Installing $< into $(@D). This happens once." >&2
	@test -e $(@D)/$(SCRIPTS)/pip || $(PYTHON) -m venv $(@D)
	@$(@D)/$(SCRIPTS)/python -m pip install --quiet --disable-pip-version-check -r $< -e . >&2
	@touch $@
endef

$(VENV)/%.installed: requirements/%.txt pyproject.toml
	$(install)

$(BENCH_VENV)/bench.installed: requirements/bench.txt requirements/run.txt pyproject.toml
	$(install)
