name: Publish the book

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: write

concurrency:
  group: pages
  cancel-in-progress: true

jobs:
  publish:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: mamba-org/setup-micromamba@v2
      - run: make check
        env:
          CTG_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}
      # A branch, and not an artifact, because Colab opens the site's notebooks from it.
      - run: pipx run ghp-import --no-jekyll --no-history --force --push _build/html
        env:
          GIT_COMMITTER_NAME: github-actions
          GIT_COMMITTER_EMAIL: github-actions@users.noreply.github.com
