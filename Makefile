# Every target does its own set-up. Paths are relative, so the folder's name may hold spaces.
PYTHON ?= python3
VENV_PYTHON := .venv/bin/python
INSTALL := $(VENV_PYTHON) -m uv pip install --quiet --python $(VENV_PYTHON)

.PHONY: run test lint check-install check-release bench reader setup requirements

run: setup  ## make run ARGS="--port 8080 --no-demo"
	@test -e .venv/reader-installed || echo "Free-form messages (T4) get bounds, not scores, until you run: make reader"
	@exec $(VENV_PYTHON) manage.py up $(ARGS)

# The tests start hundreds of processes. Without cached bytecode, each compiles its imports for seconds.
test: setup  ## make test ARGS="tests/wrb_web -k jobs"
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 \
		$(VENV_PYTHON) -m pytest -q -n 2 --dist loadscope --no-loadscope-reorder $(ARGS)

lint: setup
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m tools.lint_pages
	.venv/bin/lint-imports
	$(VENV_PYTHON) -m mypy

check-install: setup  ## make check-install ARGS=git
	$(VENV_PYTHON) -m tools.check_install $(ARGS)

check-release: setup
	PYTHONDONTWRITEBYTECODE= OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 $(VENV_PYTHON) -m tools.release

bench: setup .venv/bench-installed  ## make bench ARGS="NAME..."
	$(VENV_PYTHON) -m bench $(ARGS)

reader: .venv/reader-installed  ## T4's reader, which is optional

setup: .venv/installed

.venv/reader-installed: .venv/installed
	@echo "Installing T4's reader: PyTorch, and 1.7 GB of models"
	@$(INSTALL) pip
	@$(VENV_PYTHON) -m pip install --quiet -c requirements.txt torch==2.13.0
	@$(INSTALL) -c requirements.txt "transformers>=5,<6"
	@$(VENV_PYTHON) -c 'from benchmark.tracks.service import reader; reader.read("heat", ["Stay cool"])'
	@touch $@

.venv/installed: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11 or later is needed. Name one: make PYTHON=python3.11")'
	@echo "Installing the dependencies in .venv"
	@$(PYTHON) tools/make_venv.py .venv
	@$(INSTALL) -r requirements.txt
	@$(INSTALL) --no-deps -e .
	@touch $@

.venv/bench-installed: .venv/installed
	@echo "Building pysteps, the benchmarks' peer, which needs a C compiler"
	@$(INSTALL) -c requirements.txt pysteps
	@touch $@

requirements: setup
	$(VENV_PYTHON) -m uv pip compile -q --no-header --no-annotate --extra dev pyproject.toml -o requirements.txt
