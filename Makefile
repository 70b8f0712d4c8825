PYTHON ?= python3
BIN := .venv/bin
UV := .uv/bin/uv
VERSION := $(shell cat .python-version)
SNAKEFILES := Snakefile rules workflow

.PHONY: install example test test-slow test-system lint bench

install: .venv/installed

# uv finds or fetches the interpreter that .python-version names, whichever version python3 is.
$(UV):
	@$(PYTHON) -m venv .uv
	@.uv/bin/python -m pip install -qq --disable-pip-version-check uv

# A .venv of another version is replaced. uv does not read pip's configuration, so it is given
# pip's index URL.
.venv/installed: pyproject.toml .python-version $(wildcard .venv/pyvenv.cfg) | $(UV)
	@$(BIN)/python --version 2>&1 | grep -qF "Python $(VERSION)." \
		|| $(UV) venv --quiet --clear .venv 2>.uv/venv.log \
		|| { echo "celweave needs Python $(VERSION): install it (pyenv install $(VERSION), or python.org)," \
			"then run make again. Details: .uv/venv.log" >&2; exit 1; }
	@echo "Installing celweave into .venv"
	@index=$${PIP_INDEX_URL:-$$(.uv/bin/pip config get global.index-url 2>/dev/null)}; \
		UV_DEFAULT_INDEX=$${UV_DEFAULT_INDEX:-$$index} \
		$(UV) pip install --quiet --python .venv --editable ".[dev]" pip
	@touch $@

example: install
	$(BIN)/celweave example

test: install
	$(BIN)/pytest -q -n 2 -m "not slow and not system"

# Longer simulations, the R oracles and the browser.
test-slow: install
	$(BIN)/pytest -q -n 2 -m slow

# Slurm, conda and installed copies. It needs what .ci/run installs, and root.
test-system: install
	$(BIN)/pytest -q -n 2 --dist loadfile -m system

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/snakefmt --check $(SNAKEFILES)
	out=$$(mktemp -d) && $(BIN)/snakemake --lint --config out=$$out; status=$$?; rm -r $$out; exit $$status

bench: install
	$(BIN)/python -m benchmarks $(ONLY)
