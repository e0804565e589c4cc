# For an engine's repository: copy this to .github/workflows/speed.yaml, with the gate.yaml of docs/experiments.md at the top.
# Its gate step is tested in a shell, but it has not been run on GitHub. A shared runner is noisy: if the gate often cannot
# tell, raise the budget or the margins, or use a runner of your own.
name: speed
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with: { fetch-depth: 0, persist-credentials: false }
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      - run: npm install --prefix "$RUNNER_TEMP" "$AIGLAB_SOURCE" && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
        env:
          # Put in aiglab's git URL, and the commit that you trust.
          AIGLAB_SOURCE: git+https://HOST/OWNER/aiglab.git#COMMIT
      - id: gate
        # Naming bash turns on pipefail, without which tee would hide the gate's exit code.
        shell: bash
        run: aiglab experiment gate.yaml --gate --format markdown | tee gate.md "$GITHUB_STEP_SUMMARY"
      # A pull request from a fork may not comment. Its answer is in the job's summary.
      - if: always() && !github.event.pull_request.head.repo.fork
        run: if [ -s gate.md ]; then gh pr comment "$NUMBER" --body-file gate.md; fi
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
      - if: always()
        uses: actions/upload-artifact@v4
        with: { name: extracts, path: extracts }
