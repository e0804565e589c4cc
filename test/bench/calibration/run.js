// How much the lab itself adds to what it measures. See docs/benchmarks.md.
// Usage: node test/bench/calibration/run.js [peers|rates|lanes|sampling]...   (exits 1 if a target is missed)
import { median } from 'simple-statistics';
import { observe } from './observe.js';
import { samplingCost } from './sampling.js';
import { aiglab, peersIn } from './tools.js';

const percent = (share, digits) => `${(share * 100).toFixed(digits)}%`;

function target(text, isMet) {
  console.log(`${isMet ? 'met   ' : 'MISSED'} ${text}`);
  if (!isMet) process.exitCode = 1;
}

async function measure(tool, script) {
  const { requests, ...rest } = await observe(tool, script);
  const figures = {
    ...rest,
    firstTokenError: median(requests.map(({ firstTokenMs }) => Math.abs(firstTokenMs - script.firstTokenMs))),
    rateError: median(requests.map(({ rate }) => Math.abs(rate / script.tokensPerSecond - 1))),
  };
  const cells = [
    `${script.lanes ?? 1} x ${script.tokensPerSecond} tokens/s`,
    `first token off by ${figures.firstTokenError.toFixed(2)} ms`,
    `rate by ${percent(figures.rateError, 3)}`,
    `${percent(figures.cpuShare, 1)} of a core`,
    `${Math.round(figures.bytes / 1e6)} MB`,
  ];
  console.log(`${tool.name.padEnd(13)}${cells.join(', ')}`);
  return figures;
}

const PARTS = {
  async peers() {
    const bin = process.env.AIGLAB_PEERS;
    if (!bin) throw new Error('Set AIGLAB_PEERS to the bin folder of a venv that has llama-benchy and guidellm.');
    const script = { firstTokenMs: 100, tokensPerSecond: 100, tokens: 128, requests: 9 };
    const ours = await measure(aiglab, script);
    target('first-token error under 2 ms', ours.firstTokenError < 2);
    target('under 3% of a core', ours.cpuShare < 0.03);
    target('under 100 MB', ours.bytes < 100e6);
    for (const peer of peersIn(bin)) {
      const theirs = await measure(peer, script);
      target(
        `first-token error ${(ours.firstTokenError / theirs.firstTokenError).toFixed(2)} of ${peer.name}'s`,
        ours.firstTokenError < theirs.firstTokenError,
      );
      target(`CPU ${(ours.cpuShare / theirs.cpuShare).toFixed(2)} of ${peer.name}'s`, ours.cpuShare < theirs.cpuShare);
    }
  },
  async rates() {
    for (const [tokensPerSecond, tokens] of [
      [10, 12],
      [100, 128],
      [1000, 512],
    ]) {
      const { rateError } = await measure(aiglab, { firstTokenMs: 100, tokensPerSecond, tokens, requests: 6 });
      target(`rate error under 0.2% at ${tokensPerSecond} tokens/s`, rateError < 0.002);
    }
  },
  async lanes() {
    const { mostInFlight } = await measure(aiglab, {
      firstTokenMs: 100,
      tokensPerSecond: 20,
      tokens: 20,
      requests: 5,
      lanes: 128,
    });
    target(`${mostInFlight} of 128 lanes in flight at once`, mostInFlight === 128);
  },
  async sampling() {
    const [ratio, low, high] = (await samplingCost()).map((value) => value.toFixed(3));
    target(
      `the engine decodes at ${ratio} of its speed while it is sampled (95% interval ${low} to ${high})`,
      high >= 1,
    );
  },
};

for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS)) {
  if (!Object.hasOwn(PARTS, name)) throw new Error(`The parts are ${Object.keys(PARTS).join(', ')}.`);
  await PARTS[name]();
}
