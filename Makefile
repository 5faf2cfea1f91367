PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin
EXTENSIONS := $(wildcard extensions/*/pyproject.toml)

# The tests start a thousand processes, and each would compile its imports anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test precompiled peers lint format bench blender-addon clean

demo: $(VENV)/.has-product
	$(BIN)/ambf demo

test: precompiled
	.ci/on-loopback $(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder $(ARGS)

# Once here, or else in many of the processes that the tests start.
precompiled: $(VENV)/.has-test
	export AMBF_CACHE_DIR="$${AMBF_CACHE_DIR:-.pytest_cache/d/meshes}"; \
	  $(BIN)/python -c 'from ambf_sim.solvers.soft.solver import SoftSolver; SoftSolver.prepare()' && \
	  $(BIN)/python -c 'from ambf_sim.solvers.soft.cutting.meshes import prepare; prepare()' && \
	  $(BIN)/ambf check human_arm > /dev/null & \
	  $(BIN)/python -c 'from ambf_sim.solvers.rigid.islands import prepare; prepare()' && \
	  $(BIN)/python -c 'from ambf_drilling.solver import VolumeSolver; VolumeSolver.prepare()' && \
	  $(BIN)/python -c 'from ambf_sim.solvers.fluid.solver import prepare_kernels; prepare_kernels()' && wait $$!

peers: $(foreach peer,python38 ros2 blender,$(VENV)/peers/$(peer)/.ready)

$(VENV)/peers/%/.ready: tests/peers.sh | $(BIN)/python
	PYTHON=$(PYTHON) tests/peers.sh $* $(@D)

lint: $(VENV)/.has-lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=.:python_client $(BIN)/lint-imports

format: $(VENV)/.has-lint
	$(BIN)/ruff check --fix --exit-zero --quiet .
	$(BIN)/ruff format .

bench: $(VENV)/.has-bench $(if $(filter release,$(or $(ARGS),release)),$(VENV)/release/.ready) \
  $(if $(filter sofa,$(or $(ARGS),sofa)),$(VENV)/sofa/sofa_runner)
	.ci/on-loopback $(BIN)/python benchmarks/run.py $(ARGS)

$(VENV)/release/.ready: | $(VENV)/.has-bench
	benchmarks/install_release.sh $(BIN)/python $(@D)

$(VENV)/sofa/sofa_runner: benchmarks/sofa_runner.cpp benchmarks/install_sofa.sh | $(VENV)/.has-bench
	benchmarks/install_sofa.sh $(@D)

blender-addon: $(VENV)/.has-product
	$(BIN)/python blender_addon/build.py dist

clean:
	rm -rf $(VENV) build dist python_client/build python_client/*.egg-info

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

$(VENV)/.has-product: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -e .
	@touch $@

# Most of what these bring is never imported, so it is not compiled.
$(VENV)/.has-%: pyproject.toml $(EXTENSIONS) | $(BIN)/python
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --no-compile -e '.[$*]' \
	  $(addprefix -e ,$(dir $(EXTENSIONS)))
	@touch $@
