import type { Progress } from '../base/progress.ts';
import { formatBytes } from '../report/numbers.ts';
import { printable } from './terminal.ts';

export interface ProgressDisplay {
  update(progress: Progress): void;
  clear(): void;
}

const REDRAW_MS = 250;
const PLAIN_LINE_MS = 15_000;
const CLEAR_LINE = '\r\x1b[2K';

export function formatDuration(seconds: number): string {
  const whole = Math.ceil(seconds);
  if (whole < 100) return `${whole} s`;
  return whole < 6000 ? `${Math.round(whole / 60)} min` : `${(whole / 3600).toFixed(1)} h`;
}

/** Estimates the seconds left from the rate so far. It starts again when the total changes or the count goes back. */
function timeLeftEstimator(now: () => number): (progress: Progress) => number | undefined {
  let origin: { total: number; done: number; at: number } | undefined;
  let lastDone = 0;
  return ({ done, total }) => {
    if (done === undefined || total === undefined) return undefined;
    if (origin?.total !== total || done < lastDone) origin = { total, done, at: now() };
    lastDone = done;
    return done > origin.done ? (((total - done) / (done - origin.done)) * (now() - origin.at)) / 1000 : undefined;
  };
}

function describe({ step, done, total, unit }: Progress, secondsLeft: number | undefined): string {
  const parts = [printable(step)];
  if (unit === 'bytes' && done !== undefined)
    parts.push(`${formatBytes(done)}${total ? ` of ${formatBytes(total)}` : ''}`);
  else if (done !== undefined && total) parts.push(`${Math.floor((100 * done) / total)}%`);
  if (secondsLeft) parts.push(`about ${formatDuration(secondsLeft)} left`);
  return parts.join(', ');
}

/** On a terminal, one line that is redrawn; elsewhere, a plain line for each step, and now and then within one. */
export function progressDisplay(
  stream: Pick<NodeJS.WriteStream, 'write' | 'isTTY' | 'columns'> = process.stderr,
  now: () => number = () => performance.now(),
): ProgressDisplay {
  const redraws = stream.isTTY && process.env.TERM !== 'dumb';
  const timeLeft = timeLeftEstimator(now);
  let shown: { step: string; at: number } | undefined;
  return {
    update(progress) {
      const secondsLeft = timeLeft(progress);
      if (shown?.step === progress.step && now() - shown.at < (redraws ? REDRAW_MS : PLAIN_LINE_MS)) return;
      shown = { step: progress.step, at: now() };
      const line = describe(progress, secondsLeft);
      stream.write(redraws ? CLEAR_LINE + line.slice(0, (stream.columns || 80) - 1) : `${line}\n`);
    },
    clear() {
      if (redraws && shown) stream.write(CLEAR_LINE);
      shown = undefined;
    },
  };
}

/** Lines that are due before the result, and stay. They take the place of the line of progress. */
export function printNotice(lines: readonly string[]): void {
  const isRedrawn = process.stderr.isTTY && process.env.TERM !== 'dumb';
  process.stderr.write(`${isRedrawn ? CLEAR_LINE : ''}${lines.join('\n')}\n\n`);
}
