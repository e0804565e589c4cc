# For a repository of results: copy this to .github/workflows/results.yaml, with a policy.yaml beside extracts/.
# It checks every submission, and builds the report from what is accepted. actionlint accepts it, and its commands were run
# in a shell, but it has not been run on GitHub. A pull request can change this file and the policy: read such a one.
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
      - run: npm install --prefix "$RUNNER_TEMP" "$AIGLAB_SOURCE" && echo "$RUNNER_TEMP/node_modules/.bin" >> "$GITHUB_PATH"
        env:
          # Put in aiglab's git URL, and the commit that you trust.
          AIGLAB_SOURCE: git+https://HOST/OWNER/aiglab.git#COMMIT
      - run: aiglab verify extracts --policy policy.yaml
      - run: aiglab report extracts --out report.html
      - uses: actions/upload-artifact@v4
        with: { name: report, path: report.html }
