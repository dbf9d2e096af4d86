PYTHON ?= python3
EXTRAS ?= platform,dev
TEAM_PROGRAMS ?= $(CURDIR)/build/team
NEWEST_PYTHON ?= $(CURDIR)/build/python3.14
export PATH := $(CURDIR)/.venv/bin:$(PATH)
export PEER ?= $(abspath $(DATA)/../peers/gesture_recognizer.task)
export DVC_NO_ANALYTICS := 1
# Benchmarks drive the product with the tests' own helpers.
BENCHMARK := PYTHONPATH=tests .venv/bin/python -m benchmarks

.PHONY: demo test lint pytest team-test release-test real datasets bench drill pin

demo: .venv/ready
	@.venv/bin/dvc repro
	@echo "Next: source .venv/bin/activate && gestures predict pose PICTURE"

test: .venv/ready
	@$(MAKE) --no-print-directory --jobs 2 lint pytest

lint:
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports --no-cache

# Many tests wait for a server or a browser, so three workers keep two cores busy.
pytest:
	.venv/bin/pytest -n 3 --dist loadfile -m "not slow"

team-test: .venv/ready
	$(call install,platform$(comma)dev$(comma)team)
	@command -v weed >/dev/null && command -v initdb >/dev/null || test -d $(TEAM_PROGRAMS) || \
		micromamba create --yes --quiet --prefix $(TEAM_PROGRAMS) --channel conda-forge postgresql seaweedfs
	PATH="$$PATH:$(TEAM_PROGRAMS)/bin" .venv/bin/pytest tests/team

release-test: .venv/ready
	@command -v python3.14 >/dev/null || test -d $(NEWEST_PYTHON) || \
		micromamba create --yes --quiet --prefix $(NEWEST_PYTHON) --channel conda-forge python=3.14
	PATH="$$PATH:$(NEWEST_PYTHON)/bin" .venv/bin/pytest -n 2 tests/release
	.venv/bin/pytest -n 2 -m slow

real: .venv/ready
	$(call run_example,real-data,build/real)
	$(BENCHMARK).poses build/real "$(DATA)"

datasets: .venv/ready
	$(call run_example,datasets,build/datasets,evaluate)
	$(BENCHMARK).datasets build/datasets

# The comparisons with MediaPipe need DATA, and its model file: PEER, by default DATA/../peers/.
bench: .venv/ready $(if $(DATA),real)
ifdef DATA
	$(BENCHMARK).own_data "$(DATA)"
	$(BENCHMARK).generalising build/real
	$(BENCHMARK).viewpoints build/real
	$(BENCHMARK).exports build/real "$(DATA)"
	$(BENCHMARK).signs build/real
	$(BENCHMARK).review build/real
	$(BENCHMARK).streams build/real "$(DATA)"
	$(BENCHMARK).events build/real "$(DATA)" --folds
	$(BENCHMARK).uploads build/real
	$(BENCHMARK).serving build/real "$(DATA)/hagrid"
endif
	$(BENCHMARK).interfaces
	$(BENCHMARK).loading
	$(BENCHMARK).incremental
	$(BENCHMARK).scale
	$(BENCHMARK).training
	$(BENCHMARK).plumbing

drill: .venv/ready
	$(BENCHMARK).gate
	$(BENCHMARK).faults
	$(BENCHMARK).nightly

pin: .venv/ready
	.venv/bin/uv pip compile --quiet --universal --python-version 3.11 --all-extras --no-header \
		--no-annotate pyproject.toml --output-file constraints.txt

.venv/ready: pyproject.toml constraints.txt
	@echo "Installing into .venv"
	@test -x .venv/bin/pip || $(PYTHON) -m venv .venv
	@.venv/bin/pip install --quiet --disable-pip-version-check --constraint constraints.txt uv
	$(call install,$(EXTRAS))
	@touch $@

comma := ,

# uv is several times faster than pip, but does not read pip's settings, so it is handed pip's index.
# Without compiled bytecode, every stage would start over twice as slowly.
define install
@index="$${PIP_INDEX_URL:-$$(.venv/bin/pip config get global.index-url 2>/dev/null)}"; \
.venv/bin/uv pip install --quiet --python .venv --compile-bytecode $${index:+--default-index "$$index"} \
	--constraint constraints.txt --editable ".[$(1)]"
endef

define run_example
@test -d "$(DATA)" || { echo "Name the folder of datasets: make $@ DATA=DIR" >&2; exit 2; }
@test -f $(2)/dvc.yaml || .venv/bin/gestures init $(2)
@cp dvc.yaml examples/$(1)/params.yaml $(2)
@ln -sfn "$$(cd "$(DATA)" && pwd)" $(2)/data/external
@cd $(2) && git add params.yaml dvc.yaml && { git diff --cached --quiet || git commit --quiet -m "Use the $(1) example"; }
@cd $(2) && dvc repro $(3)
endef
