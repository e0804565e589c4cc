import { median } from 'simple-statistics';
import type { Power } from '../../record/generated/samples.ts';
import type { Sensor, Stop } from './sensor.ts';

/** With fewer, the unobserved edges of a window are too much of it. */
const LEAST_UPDATES = 8;
/** A silence is a stall if it is this many times the sensor's usual one, and longer than a busy machine's delays. */
const STALL = { intervals: 5, leastMs: 2000 };
/** No machine draws this much. A counter that was reset, and is taken to have wrapped, seems to. */
const MOST_WATTS = 20_000;

/** By `performance.now()`. */
export interface Window {
  fromMs: number;
  toMs: number;
}

type Samples = Omit<Power, 'sensor'>;

const unobserved = (reason: string): Samples => ({ samples: [], reason });

/** A running sensor, and its updates on the lab's clock. */
export class SensorRecording {
  readonly sensor: Sensor;
  readonly stop: Stop;
  #updates: { at: number; watts: number }[] = [];
  #end: { at: number; reason: string } | undefined;

  constructor(sensor: Sensor) {
    this.sensor = sensor;
    this.stop = sensor.start({
      onUpdate: (watts) => this.#updates.push({ at: performance.now(), watts }),
      onEnd: (reason) => {
        this.#end ??= { at: performance.now(), reason };
      },
    });
  }

  /** Whether waiting is over: it has given this many updates, or will give no more. */
  hasGiven(count: number): boolean {
    return this.#end !== undefined || this.#updates.length >= count;
  }

  get firstUpdateMs(): number | undefined {
    return this.#updates[0]?.at;
  }

  /**
   * The power through exactly this window. Windows come in order, so older updates are dropped. An update whose
   * interval crosses an edge mixes in the power outside, so the nearest whole interval stands for each edge instead.
   */
  over({ fromMs, toMs }: Window, leastUpdates = LEAST_UPDATES): Samples {
    this.#updates = this.#updates.filter(({ at }) => at >= fromMs);
    if (this.#end && this.#end.at <= toMs) return unobserved(this.#end.reason);
    const updates = this.#updates.filter(({ at }) => at <= toMs);
    if (updates.length === 0) return unobserved('the sensor gave no new value: it is frozen, silent or very slow');
    const inside = updates.slice(1);
    if (inside.some(({ watts }) => watts === 0)) return unobserved('the sensor read 0 W, which cannot be true');
    if (!inside.every(({ watts }) => watts > 0 && watts < MOST_WATTS))
      return unobserved('the sensor read a power that cannot be true');
    if (updates.length < leastUpdates)
      return unobserved(`the sensor gave fewer than ${leastUpdates} updates in the time measured, which is too few`);
    const times = [fromMs, ...updates.map(({ at }) => at), toMs];
    const gaps = times.slice(1).map((at, before) => at - (times[before] ?? at));
    const stallMs = Math.max(STALL.leastMs, STALL.intervals * median(gaps));
    // Lines that a program buffered arrive together, and are many updates at very few times.
    const longestMs = Math.min(stallMs, (2 * (toMs - fromMs)) / leastUpdates);
    if (gaps.some((gap) => gap > longestMs)) return unobserved('the sensor stalled, or its values came in bursts');
    const samples = inside.map(({ at, watts }, index) => [
      Math.round(((index === inside.length - 1 ? toMs : at) - fromMs) * 1000) / 1e6,
      Number(watts.toPrecision(6)),
    ]);
    return { samples };
  }
}
