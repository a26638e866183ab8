# The same steps without make are in book/manual/install.md.
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda || echo "$${MAMBA_EXE:-$$CONDA_EXE}")
ENV := .conda
RUN := PATH="$(CURDIR)/$(ENV)/bin:$$PATH"
WORKERS ?= 2
# Small models gain little from threads, so each of pytest's workers has one.
PYTEST := $(RUN) OMP_NUM_THREADS=1 python -m pytest --numprocesses $(WORKERS) --dist worksteal

.PHONY: book chapters check test test-slow test-all lint bench assignments env

book: env
	$(RUN) python tools/build_book.py

chapters: env
	$(RUN) python -m tools.book.executing

check: book
	$(RUN) python -m tools.book.checking

test: env
	$(PYTEST) -m "not slow"

test-slow: env
	$(PYTEST) -m slow

test-all: env
	$(PYTEST)

lint: env
	$(RUN) ruff check .
	$(RUN) ruff format --check .
	$(RUN) mypy
	$(RUN) lint-imports

# pip compiles llama.cpp for this processor, which takes a C++ compiler and about five minutes, once.
bench: env
	$(RUN) python -m pip install --quiet --no-binary llama-cpp-python "llama-cpp-python>=0.3,<0.4"
	$(RUN) python -m tools.speed

assignments: env
	$(RUN) python -m tools.course build

env: $(ENV)/.installed

$(ENV)/.created: environment.yml
	@test -n "$(CONDA)" || { echo "Install micromamba, mamba or conda first. Miniforge has the last two: https://conda-forge.org/download/" >&2; exit 1; }
	rm -rf $(ENV)
	"$(CONDA)" env create --yes --quiet --prefix "$(CURDIR)/$(ENV)" --file environment.yml
	touch $@

$(ENV)/.installed: $(ENV)/.created pyproject.toml
	$(RUN) python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@
