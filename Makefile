# Every target does its own set-up, in $(VENV). To choose the interpreter: make test PYTHON=python3.12
PYTHON ?= python3
VENV ?= .venv

VENV_PYTHON := $(VENV)/bin/python
PIPELINES := $(VENV)/pipelines/en_core_web_sm.ready $(VENV)/pipelines/zh_core_web_sm.ready
BUILD_INPUTS := setup.cfg setup.py pyproject.toml \
	$(shell find ext spacy_bayescoref -name '*.pyx' -o -name '*.pxd' -o -name '*.h')

# The commands in project.yml find `python` and `bayescoref` on the path.
export PATH := $(abspath $(VENV))/bin:$(PATH)

.PHONY: demo test test-accurate lint check-install setup
.NOTPARALLEL:

demo: setup
	$(VENV_PYTHON) -m spacy project run demo --force

test: setup
	$(VENV_PYTHON) -m pytest

# Adds PyTorch to the environment, and downloads the encoder once.
test-accurate: setup
	$(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check torch==2.13.0 transformers
	$(VENV_PYTHON) -m pytest tests/component/test_encoder.py

lint: setup
	$(VENV_PYTHON) -m ruff check .
	$(VENV_PYTHON) -m ruff format --check .
	$(VENV_PYTHON) -m mypy

# Slow: installs a wheel, an sdist and a git URL, each in a new environment.
check-install: setup
	BAYESCOREF_CHECK_INSTALL=1 $(VENV_PYTHON) -m pytest -s tests/test_install.py

setup: $(VENV)/built $(PIPELINES)

$(VENV_PYTHON):
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 10) or sys.exit("Python 3.10 or later is needed: make PYTHON=python3.12")'
	$(PYTHON) -m venv $(VENV)

$(VENV)/built: $(BUILD_INPUTS) | $(VENV_PYTHON)
	$(VENV_PYTHON) -m pip install --quiet --disable-pip-version-check --editable '.[dev]' spacy-pkuseg
	@touch $@

# conda-forge's pipelines are plain packages, which a .pth file puts on the environment's path.
$(VENV)/pipelines/%.ready: | $(VENV)/built
	@mkdir -p $(@D)
	@if $(VENV_PYTHON) -c 'import importlib.util as u, sys; sys.exit(not u.find_spec("$*"))'; then :; \
	elif command -v micromamba >/dev/null; then \
		echo "Installing $* from conda-forge" && rm -rf "$(@D)/$*" && \
		micromamba create --yes --quiet --no-deps --override-channels --channel conda-forge \
			--prefix "$$(cd $(@D) && pwd)/$*" spacy-model-$* && \
		package=$$(find "$$(cd $(@D) && pwd)/$*" -path '*/$*/__init__.py' | head -n 1) && \
		site=$$($(VENV_PYTHON) -c 'import sysconfig; print(sysconfig.get_path("purelib"))') && \
		dirname "$$(dirname "$${package:?}")" > "$$site/$*.pth"; \
	else $(VENV_PYTHON) -m spacy download $*; fi
	@touch $@
