# Builds the accuracy site on each push to the default branch, and deploys it as this repository's
# Pages site, in place of any other. Under Settings > Pages, set Source to "GitHub Actions".
# data/ must be committed.
name: Accuracy site

on:
  push:
    branches: ["**"]
  workflow_dispatch:

permissions:
  contents: read
  pages: write
  id-token: write

concurrency:
  # By branch, or a push to another would cancel a deployment that is waiting.
  group: pages-${{ github.ref }}
  cancel-in-progress: false

jobs:
  build:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch)
    runs-on: ubuntu-latest
    permissions:
      contents: read
    env:
      # Never the bare name: "sitegen" on PyPI is an unrelated package.
      SITEGEN_SOURCE: %source
      PROJECT: %project
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          lfs: true
          submodules: recursive
      - uses: actions/setup-python@v7
        with:
          python-version: "3.15"
      - run: python -m pip install "$SITEGEN_SOURCE"
      - run: sitegen build "$PROJECT" --out "$RUNNER_TEMP/site"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: ${{ runner.temp }}/site

  deploy:
    needs: build
    runs-on: ubuntu-latest
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
