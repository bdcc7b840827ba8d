# Every target does its own set-up, and repeats it when the requirements change.
PYTHON ?= python3
VENV ?= .venv
PEERS ?= .venv-peers
BIN := $(VENV)/bin

# The extra that suits this machine's GPU, if it has one. CUDA 13 needs driver 580 and sm_75.
ifeq ($(origin CUDA_EXTRA),undefined)
CUDA_EXTRA := $(shell nvidia-smi --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null \
	| awk -F, '/^[0-9]/ { print ($$1 + 0 >= 580 && $$2 + 0 >= 7.5 ? "cuda13" : "cuda12"); exit }')
endif
# The tests compile GPU code even where they cannot run it.
TEST_EXTRA := $(or $(CUDA_EXTRA),cuda13)

FOR_DEMO := $(VENV)/.installed-$(or $(CUDA_EXTRA),cpu)
FOR_TESTS := $(VENV)/.installed-dev-$(TEST_EXTRA)
FOR_PEERS := $(PEERS)/.installed
INSTALL := -m pip install --quiet --disable-pip-version-check
BYTECODE := $(BIN)/python -m compileall -q gpuheur cuda_kernels
BENCH := $(BIN)/python -m benchmarks --peer-python $(PEERS)/bin/python

.PHONY: demo test test-all lint bench figures gpu-check install
.NOTPARALLEL:

demo: $(FOR_DEMO)
	$(BIN)/gpuheur demo

test: lint
	$(BIN)/pytest -n 2 --dist loadgroup -m "not slow"

test-all: lint
	$(BIN)/pytest -n 2 --dist loadgroup

lint: $(FOR_TESTS)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy

# For example: make bench ARGS="cuts --data DIR --write"
bench: install
	$(BENCH) $(ARGS)

# Every table and picture in the docs. The public instances are in GPUHEUR_DATA.
figures: install
	$(BENCH) --write $(ARGS)

gpu-check: install
	$(BIN)/pytest -n 2 --dist loadgroup --require-gpu -m "not slow" -k cuda
	$(BENCH) throughput cuts tours functions swarms genome steiner --quick --device cuda $(ARGS)

# After this, gpu-check needs no network.
install: $(FOR_TESTS) $(FOR_PEERS)

%/bin/pip:
	$(PYTHON) -m venv $*

$(FOR_DEMO): pyproject.toml | $(BIN)/pip
	$(BIN)/python $(INSTALL) --editable ".$(CUDA_EXTRA:%=[%])"
	$(BYTECODE)
	touch $@

$(FOR_TESTS): pyproject.toml | $(BIN)/pip
	$(BIN)/python $(INSTALL) --editable ".[dev,$(TEST_EXTRA)]"
	$(BIN)/python $(INSTALL) --no-deps tsplib95
	$(BYTECODE)
	touch $@ $(FOR_DEMO)

$(FOR_PEERS): benchmarks/workers/requirements.txt | $(PEERS)/bin/pip
	$(PEERS)/bin/python $(INSTALL) --requirement $<
	touch $@
