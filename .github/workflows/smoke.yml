name: Smoke test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  smoke:
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 30
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: pip install .
      - name: Write to a length, which needs no parser
        working-directory: ${{ runner.temp }}
        run: |
          ctg write "Why do cats purr?" --words 20-40 --device cpu --model HuggingFaceTB/SmolLM2-135M-Instruct > text.txt
          words=$(ctg count text.txt | tr -d '\r')
          test "$words" -ge 20
          test "$words" -le 40
      - name: Write to a style, with the shipped weights
        working-directory: ${{ runner.temp }}
        run: |
          python -m spacy download en_core_web_sm
          ctg style --model feedback --set total_words=12 --device cpu --json | grep '"achieved"'
