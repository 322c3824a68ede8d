# Checks and publishes this repo's wiki. It is yours to edit; `oxflow-wiki init --refresh-workflow` writes it anew.
name: Wiki

on:
  push:
    branches: ["**"]
  pull_request:
  workflow_dispatch:
    inputs:
      attach:
        description: Attach the team's wiki to the run, unlocked, instead of publishing it
        type: boolean
        default: false

permissions: {}

env:
  # To upgrade, change the revision here and in .pre-commit-config.yaml.
  OXFLOW_WIKI: "%requirement%"

# GitHub bills each job by the whole minute, so a run has only one of these two.
jobs:
  # Pull requests and other branches, which may write nothing.
  check:
    if: github.ref != format('refs/heads/{0}', github.event.repository.default_branch) || inputs.attach
    runs-on: ubuntu-latest
    timeout-minutes: 20
    permissions:
      contents: read
    steps:
      # Dates and read-outs need every commit, but not every old version of every chat.
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
          filter: blob:none
          lfs: true
      - &python
        uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - &install
        name: Install the site's own requirements, if it has any, and oxflow-wiki
        env:
          TOKEN: ${{ secrets.OXFLOW_WIKI_TOKEN }} # Only if oxflow-wiki comes from a private repo.
        run: |
          pip install uv
          git grep -ilzE 'mkdocs|properdocs|markdown|pymdown' -- ':(glob)*requirements*.txt' 'doc*/*requirements*.txt' \
            'requirements/*.txt' | xargs -0 --no-run-if-empty -n 1 uv pip install --system -r
          export GIT_CONFIG_COUNT="${TOKEN:+1}" GIT_CONFIG_VALUE_0="https://github.com/"
          export GIT_CONFIG_KEY_0="url.https://x-access-token:$TOKEN@github.com/.insteadOf"
          uv pip install --system "$OXFLOW_WIKI"
      - &fetch
        name: Fetch the submodules, and the code repo if its token is set
        env:
          GITHUB_TOKEN: ${{ github.token }}
          CODE_TOKEN: ${{ secrets.CODE_TOKEN }}
        run: oxflow-wiki ci fetch
      - &gitleaks
        name: Install gitleaks
        working-directory: ${{ runner.temp }}
        env:
          VERSION: "%gitleaks_version%"
          SHA256: "%gitleaks_sha256%"
        run: |
          curl -fsSL --retry 3 -o gitleaks.tar.gz \
            "https://github.com/gitleaks/gitleaks/releases/download/v$VERSION/gitleaks_${VERSION}_linux_x64.tar.gz"
          echo "$SHA256  gitleaks.tar.gz" | sha256sum --check
          mkdir bin
          tar -xzf gitleaks.tar.gz -C bin gitleaks
          echo "$PWD/bin" >> "$GITHUB_PATH"
      - name: Scan the new commits for secrets
        run: oxflow-wiki ci scan

      # A badly formed file fails a pull request. Once it is on a branch, it never holds up the rest of the wiki.
      - &records
        name: Check the records
        if: ${{ !cancelled() }}
        continue-on-error: ${{ github.event_name != 'pull_request' }}
        run: oxflow-wiki check --github

      - name: Build the team's wiki
        if: ${{ !cancelled() }}
        run: oxflow-wiki build --profile team --no-lock --out "$RUNNER_TEMP/team"
      # Only on request, since a copy for every push soon fills a private repo's storage.
      - name: Attach it to this run, for the repo's readers
        if: ${{ !cancelled() && inputs.attach }}
        uses: actions/upload-artifact@v7
        with:
          name: wiki-team
          path: ${{ runner.temp }}/team
          retention-days: 1
          overwrite: true

  publish:
    if: github.ref == format('refs/heads/{0}', github.event.repository.default_branch) && !inputs.attach
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: wiki-pages # Of the runs that wait for their turn, GitHub keeps only the latest.
    permissions:
      actions: write # To find skipped runs, to delete the upload, and to deploy again if Pages kept the old site.
      contents: write
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      # The branch as it is now, so that a slow run never puts an older wiki over a newer one.
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.ref }}
          fetch-depth: 0
          filter: blob:none
          lfs: true
      - *python
      - *install
      - *fetch
      - *gitleaks
      - name: Scan the new commits for secrets, and those of skipped runs
        env:
          GITHUB_TOKEN: ${{ github.token }}
        run: oxflow-wiki ci scan --catch-up
      - *records

      # A Pages site is public even when its repo is private. A key locks it: see `oxflow-wiki key`.
      # Without one, this step stops the job unless oxflow.toml says what may be public.
      - name: Build the site for those who can see it
        env: &keys
          GITHUB_TOKEN: ${{ github.token }}
          OXFLOW_WIKI_KEY: ${{ secrets.OXFLOW_WIKI_KEY }}
          OXFLOW_STAKEHOLDER_KEY: ${{ secrets.OXFLOW_STAKEHOLDER_KEY }}
        run: oxflow-wiki ci site --out "$RUNNER_TEMP/pages"
      # An upload outlives a failed attempt, and Pages refuses to choose between two of one name.
      - id: upload
        uses: actions/upload-pages-artifact@v5
        with:
          name: github-pages-${{ github.run_attempt }}
          path: ${{ runner.temp }}/pages
      - id: deploy
        uses: actions/deploy-pages@v5
        with:
          artifact_name: github-pages-${{ github.run_attempt }}
      - name: Free the upload's storage
        continue-on-error: true
        env:
          GH_TOKEN: ${{ github.token }}
          UPLOAD: ${{ steps.upload.outputs.artifact_id }}
        run: gh api --method DELETE "repos/$GITHUB_REPOSITORY/actions/artifacts/$UPLOAD"
      - name: Check that the live site is this build
        env: *keys
        run: oxflow-wiki ci verify --out "$RUNNER_TEMP/pages"

      - name: Refresh INDEX.md
        if: ${{ !cancelled() }}
        run: oxflow-wiki ci index
