# Needs only Python 3.11+ and make: uv is installed into .tools/, and the locked dependencies into .venv/.
PYTHON ?= python3
UV := .tools/bin/uv
BIN := .venv/bin

.PHONY: demo test lint docs bench install lock

demo: install
	$(BIN)/zooaudit demo

test: install
	$(BIN)/pytest -n 2 --dist loadgroup

# mypy and import-linter cannot see that flows/ and sql/ are packaged inside zooaudit, hence the links.
lint: install
	ln -sfn ../flows zooaudit/flows
	ln -sfn ../sql zooaudit/sql
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: install
	$(BIN)/python docs/generate.py

bench: install
	$(BIN)/python benchmarks/speed.py

# Compiled here since some machines forbid it at run time, and every worker process would then do it again.
install: .venv/.installed
	@$(BIN)/python -m compileall -q zooaudit flows sql

.venv/.installed: pyproject.toml requirements.lock | $(UV)
	$(UV) venv --quiet --allow-existing --python $(PYTHON) .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode --require-hashes -r requirements.lock
	$(UV) pip install --quiet --python .venv --no-deps -e .
	touch $@

# The lock holds versions and hashes but no addresses, so it installs from any index or mirror.
lock: | $(UV)
	$(UV) pip compile --quiet pyproject.toml --group dev --universal --python-version 3.11 \
		--generate-hashes --no-header --no-annotate -o requirements.lock

$(UV):
	$(PYTHON) -m venv .tools
	.tools/bin/pip install --quiet "uv>=0.9"
