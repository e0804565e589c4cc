# For a repository of results: copy this to .github/workflows/results.yaml, with a policy.yaml beside extracts/.
# It checks every submission, and builds the report from what is accepted. It has not been run on GitHub.
name: results
on: [push, pull_request]
permissions:
  contents: read
jobs:
  verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with: { node-version: 22 }
      # Set the variable AIGLAB_SOURCE to aiglab's git URL and a commit: git+https://HOST/OWNER/aiglab.git#COMMIT
      - run: npm install --prefix "$RUNNER_TEMP" "$AIGLAB_SOURCE" && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
        env: { AIGLAB_SOURCE: "${{ vars.AIGLAB_SOURCE }}" }
      - run: aiglab verify extracts --policy policy.yaml
      - run: aiglab report extracts --out report.html
      - uses: actions/upload-artifact@v4
        with: { name: report, path: report.html }
