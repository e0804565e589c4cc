// The files of a new results repository.

export const PACKAGE_FILE = 'aiglab.tgz';
export const WORKFLOW_FILE = '.github/workflows/results.yaml';

/** The standard suite takes a context of its depth and this much. */
const CONTEXT_BEYOND_DEPTH = 768;
const DEPTHS = [0, 4096, 16_384];

export function policyText(isHarnessClean: boolean): string {
  const tests = DEPTHS.map((depth) => {
    const pins = `depth: ${depth}, context: ${depth + CONTEXT_BEYOND_DEPTH}, min_repetitions: ${depth === 0 ? 5 : 3}`;
    return `  - { workload: standard@1.0.0, ${pins} }`;
  });
  return `# What this repository accepts. A rule that is left out is not applied.
# To try it: aiglab verify results --policy policy.yaml

# The suite of aiglab bench, run as it is defined.
tests:
${tests.join('\n')}
prompt_tokens: 512
output_tokens: 128
sampling: greedy
cache: cold
concurrency: 1
warmups: { min: 1 }
quality: true

required_checks: [artifact_hash, serving_requested_artifact, no_reload_during_run]
allow_synthetic: false
${isHarnessClean ? '' : '# '}allow_dirty_harness: false
allow_incomplete: false
allow_plugins: false
allow_copies: false

# A model's name is its submitter's word. To pin the files, list their digests:
# weights: [sha256:...]
# runtimes: [llama-server, ollama@0.24.0]
# allow_drafting: false
# A load test must also be one of the tests above, and meet the other rules.
# allow_load_tests: true
# This downloads each result's weights, and checks that they wrote its tokens.
# Submitters must then measure with --publish tokens. A verdict takes 300 distinct tokens, and the suite's
# repetitions may repeat one answer of 128, so this rule can refuse honest results. To audit without refusing
# those, give aiglab site the flag --audit instead.
# require_audit: fetch
`;
}

const NODE = `      - uses: actions/setup-node@v4
        with: { node-version: 22 }`;

const install = (from: string): string => `      - name: Install aiglab
        run: |
          npm install --prefix "$RUNNER_TEMP/aiglab" --ignore-scripts "./${from}"
          echo "$RUNNER_TEMP/aiglab/node_modules/.bin" >> "$GITHUB_PATH"`;

export function workflowText(title: string): string {
  return `# Verifies every pull request, and publishes the site from the default branch.
# Once, in Settings > Pages, set the source to GitHub Actions.
name: results
on:
  pull_request:
  push:
  workflow_dispatch:
permissions:
  contents: read
defaults:
  run:
    shell: bash
jobs:
  # The verifier and the policy come from the base branch, and nothing of the submission is run.
  # A pull request can still change this file, so read any that touches more than results/ and signers.
  verify:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          ref: \${{ github.event.pull_request.base.sha }}
          path: base
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submission
          persist-credentials: false
${NODE}
${install(`base/${PACKAGE_FILE}`)}
      - name: Verify every result
        # Each is named, since a search would pass over a file that is no result.
        run: |
          shopt -s nullglob
          results=(submission/results/*)
          if [ "\${#results[@]}" -gt 0 ]; then aiglab verify "\${results[@]}" --policy base/policy.yaml; fi
      - name: Check that the site builds
        run: aiglab site submission/results --out "$RUNNER_TEMP/site" --policy base/policy.yaml --keys submission/signers --allow-empty

  build:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
${NODE}
${install(PACKAGE_FILE)}
      - name: Build the site
        env:
          TITLE: ${JSON.stringify(title)}
        # What is left out is listed on the site, and must not keep the rest from being published.
        run: |
          aiglab site results --out "$RUNNER_TEMP/site" --policy policy.yaml --keys signers --title "$TITLE" --allow-empty ||
            test -f "$RUNNER_TEMP/site/index.html"
      - uses: actions/upload-pages-artifact@v3
        with:
          path: \${{ runner.temp }}/site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: \${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
`;
}

export function readmeText(title: string): string {
  return `# ${title.replace(/[\\`*_<>[\]&#]/g, '\\$&')}

Benchmarks of local language models. Each is a sealed record that anyone can verify, and every pull request is held to
[the policy](policy.yaml). The site is built from [results/](results) by each change to the default branch.

To add yours, see [Submitting a result](CONTRIBUTING.md). To see the site without GitHub:

\`\`\`sh
npm install --global ./${PACKAGE_FILE}
aiglab site results --out site --policy policy.yaml --keys signers --allow-empty
\`\`\`

Then open \`site/index.html\`.
`;
}

export const INSTRUCTIONS = `# Submitting a result

You need Node 20.19 or later, and a fork of this repository. Run these in it, with a name of your own for \`NAME\`.

1. Install the copy of aiglab that checks your submission.

   \`\`\`sh
   npm install --global ./${PACKAGE_FILE}
   \`\`\`

2. Close other programs, plug in, and measure. \`--model\` takes a Hugging Face name or a GGUF file. Add \`--quant\` and
   \`--runtime\` as you like; [the policy](policy.yaml) says what is accepted. Use a new folder for each submission.

   \`\`\`sh
   aiglab bench --model HuggingFaceTB/SmolLM2-135M-Instruct --out measured/NAME
   \`\`\`

3. Sign it, if you want credit. Only signed results can count as reproducing each other. The first time, also add your
   name and public key as a line of [signers](signers).

   \`\`\`sh
   aiglab sign measured/NAME/extracts --key ~/.ssh/id_ed25519
   \`\`\`

4. Pack it, and check it as the pull request will.

   \`\`\`sh
   aiglab pack measured/NAME/extracts --out results/NAME.tgz
   aiglab verify results/NAME.tgz --policy policy.yaml
   \`\`\`

5. Commit \`results/NAME.tgz\`, and open a pull request.

The archive names your hardware, system, runtime and model, and holds every timing. It holds no path, address, prompt or
answer: those stay in \`measured/NAME/runs\`, which git ignores.

## Reproducing a result

The page of each result has its download and the \`aiglab reproduce\` command that measures it again. Give that command
\`--out measured/NAME\`, and go on from step 3.
`;

export const SIGNERS = `# The names that the site shows for keys. One to a line: a name without spaces, then the line of a .pub file.
`;

export const IGNORED = '/measured/\n/site/\n';

export const ATTRIBUTES = '# Converting line ends would break the checksums.\n* -text\n';
