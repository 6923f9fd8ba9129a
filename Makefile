PYTHON := .venv/bin/python
GENERATED := libs
SEED ?= 1
DATA ?= data
PEER_TOOLS ?= $(DATA)/../tools

.PHONY: demo cluster-demo servers chaos k8s-check test lint format protos generate licences bench

demo: .venv/installed
	.venv/bin/seamwatch demo

cluster-demo: .venv/installed-dev
	$(PYTHON) -m devtools.cluster_demo

servers: .venv/installed-dev
	$(PYTHON) -m devtools.servers

chaos: .venv/installed-dev
	$(PYTHON) -m devtools.chaos --seed $(SEED) $(CHAOS)

k8s-check: .venv/installed-dev
	$(PYTHON) -m pytest tests/test_deploy.py

test: lint
	$(PYTHON) -m devtools.programs
	$(PYTHON) -m pytest --numprocesses 2 --dist loadfile

lint: .venv/installed-dev
	.venv/bin/ruff check .
	.venv/bin/ruff format --check .
	.venv/bin/mypy
	.venv/bin/lint-imports

format: .venv/installed-dev
	.venv/bin/ruff check --fix-only .
	.venv/bin/ruff format .

protos: .venv/installed-dev generate

generate:
	$(PYTHON) -m grpc_tools.protoc -I protos --python_out=$(GENERATED) --pyi_out=$(GENERATED) protos/seamwatch/v1/*.proto
	$(PYTHON) -m grpc_tools.protoc -I protos --grpc_python_out=$(GENERATED) $$(grep -l ^service protos/seamwatch/v1/*.proto)

licences: .venv/installed-dev
	$(PYTHON) -m devtools.licences

bench: .venv/installed-dev .peers/installed
	$(PYTHON) -m benchmarks.speed $(DATA) $(PEER_TOOLS)

bench-accuracy bench-tracking: .peers/installed

$(addprefix bench-,accuracy masks networks recipes dust tracking bounds cluster outage rules soak views): bench-%: .venv/installed-dev
	$(PYTHON) -m benchmarks.$* $(DATA) $(PEER_TOOLS)

# These need no data.
$(addprefix bench-,history gateway scale batches limits): bench-%: .venv/installed-dev
	$(PYTHON) -m benchmarks.$*

# Random scenes, beside release 0.1.0. SCENES passes options, such as SCENES="--count 20 --folder clips".
BASELINE := 40cb8b3
WITH_BASELINE = old=$$(mktemp -d) && trap 'rm -rf "$$old"' EXIT && \
	git archive $(BASELINE) libs cli services training | tar -x -C "$$old" && \
	$(PYTHON) -m benchmarks.$(1) --baseline-name 0.1.0 --baseline \
	"env PYTHONPATH=$$(printf '%s:' $$old/libs $$old/cli $$old/services/*)$$old/training $(PYTHON) -m seamwatch_cli"

bench-alarms bench-flow: bench-%: .venv/installed-dev
	$(call WITH_BASELINE,$*) $(SCENES)

bench-composed: .venv/installed-dev
	$(call WITH_BASELINE,composed $(DATA)) $(SCENES)

# The constraints are the versions that the tests last passed with.
INSTALL := $(PYTHON) -m pip install --quiet --constraint constraints.txt

$(PYTHON):
	python3 -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(PYTHON)
	$(INSTALL) --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(PYTHON)
	$(INSTALL) --editable '.[dev,gateway,train]'
	touch $@ .venv/installed

# The peers bring AGPL code and another OpenCV, so they get an environment of their own.
.peers/installed: benchmarks/peers.txt
	python3 -m venv .peers
	.peers/bin/python -m pip install --quiet --requirement benchmarks/peers.txt
	touch $@
