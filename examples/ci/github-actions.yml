# Save as .github/workflows/zooaudit.yml. It takes the zoo to be the folder `models`.
# Set the repository variable ZOOAUDIT_PACKAGE to what `pip install` needs for your copy: a wheel or a git URL.
name: zooaudit

on:
  pull_request:

permissions:
  contents: read
  pull-requests: write

concurrency:
  group: zooaudit-${{ github.ref }}
  cancel-in-progress: true

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      # This checks out the merge of the pull request, whose first parent is the base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          lfs: true
      - name: Fetch the base's large files
        run: git lfs fetch origin "$(git rev-parse HEAD^1)"
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install zooaudit
        env:
          PACKAGE: ${{ vars.ZOOAUDIT_PACKAGE }}
        run: pip install "${PACKAGE:?set the variable ZOOAUDIT_PACKAGE}"
      - name: Gate
        shell: bash # with pipefail, so that the step has the gate's exit status
        run: zooaudit gate models --base HEAD^1 --format markdown | tee "$RUNNER_TEMP/gate.md" "$GITHUB_STEP_SUMMARY"
      # A fork's token cannot comment. Its verdict is on the job's summary page.
      - name: Comment
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: |
          if [ -s "$RUNNER_TEMP/gate.md" ]; then
            gh pr comment "$NUMBER" --body-file "$RUNNER_TEMP/gate.md" --edit-last --create-if-none
          fi
