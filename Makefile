# Needs only Python 3.11+ and make: uv is installed into .tools/, and the locked dependencies into .venv/.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo test test-system lint docs bench install install-dev lock

demo: install
	$(BIN)/zooaudit demo

test: install-dev
	$(BIN)/pytest -n 2 --dist loadgroup -m "not system"

# The tests that start Prefect, Dask, S3 and git servers, a browser or the demo.
test-system: install-dev
	$(BIN)/pytest -n 2 --dist loadgroup -m system

# mypy and import-linter cannot see that flows/ and sql/ are packaged inside zooaudit, hence the links.
lint: install-dev
	ln -sfn ../flows zooaudit/flows
	ln -sfn ../sql zooaudit/sql
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install-dev
	$(BIN)/python docs/generate.py

bench: install-dev
	$(BIN)/python benchmarks/speed.py
	$(BIN)/python benchmarks/gate.py

# Compiled here since some machines forbid it at run time, and every worker process would then do it again.
install: .venv/.installed
	@$(BIN)/python -m compileall -q zooaudit flows sql

install-dev: install .venv/.installed-dev

.venv/.installed-dev: requirements-dev.lock .venv/.installed
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r requirements-dev.lock
	touch $@

.venv/.installed: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps -e .
	touch $@

# The locks hold versions and hashes but no addresses, so they install from any index or mirror.
# The one for users is cut from the one for development, so that both have the same versions.
COMPILE = $(UV) pip compile --quiet pyproject.toml --universal --python-version 3.11 \
	--generate-hashes --no-header --no-annotate
lock: | $(UV)
	$(COMPILE) --group dev -o requirements-dev.lock
	$(COMPILE) --constraints requirements-dev.lock -o requirements.lock

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.9"
