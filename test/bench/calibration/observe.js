import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { platformOf } from '../../../dist/host/platforms.js';
import { rssProbe } from '../../../dist/host/probes/rss.js';
import { withDescendants } from '../../../dist/host/process-tree.js';
import { realSystem } from '../../../dist/host/system.js';

const platform = platformOf(realSystem);
/** Makes a Node process leave its highest resident size behind, in KiB. */
const REPORT_PEAK = `--import=data:text/javascript,${encodeURIComponent(
  `import { writeFileSync } from 'node:fs'; process.on('exit', () => writeFileSync('peak', String(process.resourceUsage().maxRSS)));`,
)}`;

export async function usageOf(pid) {
  const table = await platform.processes();
  const family = [...withDescendants([pid], table)];
  const cpuSeconds = family.reduce((sum, member) => sum + table.get(member).cpuSeconds, 0);
  return { at: performance.now(), cpuSeconds, bytes: await rssProbe(realSystem).read(family) };
}

/**
 * Runs a tool against a fresh scripted server. The first request is a warm-up for every tool, and the last only
 * keeps the tool at work: its CPU time is taken between the middles of the second request and of the last.
 */
export async function observe(tool, script) {
  const { requests, lanes = 1, firstTokenMs, tokens, tokensPerSecond } = script;
  const server = fork(new URL('./server.js', import.meta.url), [JSON.stringify(script)]);
  const folder = mkdtempSync(join(tmpdir(), 'aiglab-calibration-'));
  try {
    const [{ port }] = await once(server, 'message');
    const [program, ...args] = tool.command({ ...script, url: `http://127.0.0.1:${port}`, pid: server.pid, folder });
    const env = {
      HOME: folder,
      HF_HUB_OFFLINE: '1',
      NO_PROXY: '127.0.0.1',
      no_proxy: '127.0.0.1',
      NODE_OPTIONS: REPORT_PEAK,
    };
    const child = execa(program, args, { cwd: folder, env, timeout: 300_000 });
    const midway = firstTokenMs + (500 * tokens) / tokensPerSecond;
    const marks = [];
    let [answered, mostInFlight] = [0, 0];
    server.on('message', (message) => {
      ({ mostInFlight } = message);
      if ([lanes, lanes * (requests - 1)].includes(++answered))
        marks.push(new Promise((resolve) => setTimeout(() => resolve(usageOf(child.pid)), midway)));
    });
    await child;
    const [first, last] = await Promise.all(marks);
    return {
      requests: tool.read(folder).slice(lanes),
      cpuShare: (last.cpuSeconds - first.cpuSeconds) / ((last.at - first.at) / 1000),
      bytes: program === process.execPath ? Number(readFileSync(join(folder, 'peak'), 'utf8')) * 1024 : last.bytes,
      mostInFlight,
    };
  } finally {
    server.disconnect();
    rmSync(folder, { recursive: true, force: true });
  }
}
