PYTHON := .venv/bin/python
GENERATED := libs
DATA ?= data
PEER_TOOLS ?= $(DATA)/../tools

.PHONY: demo test lint format protos generate bench

demo: .venv/installed
	.venv/bin/seamwatch demo

test: lint
	$(PYTHON) -m devtools.programs
	$(PYTHON) -m pytest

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

bench: .venv/installed-dev .peers/installed
	$(PYTHON) -m benchmarks.speed $(DATA) $(PEER_TOOLS)

bench-%: .venv/installed-dev .peers/installed
	$(PYTHON) -m benchmarks.$* $(DATA) $(PEER_TOOLS)

# uv installs in seconds what takes pip minutes. The constraints are the versions that the tests last passed with.
INSTALL := .venv/bin/uv pip install --quiet

.venv/bin/uv:
	python3 -m venv .venv
	$(PYTHON) -m pip install --quiet uv

.venv/installed: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) --python $(PYTHON) --constraints constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | .venv/bin/uv
	$(INSTALL) --python $(PYTHON) --constraints constraints.txt --editable '.[dev,train]'
	touch $@ .venv/installed

# The peers bring AGPL code and another OpenCV, so they get an environment of their own.
.peers/installed: benchmarks/peers.txt | .venv/bin/uv
	python3 -m venv .peers
	$(INSTALL) --python .peers/bin/python --requirements benchmarks/peers.txt
	touch $@
