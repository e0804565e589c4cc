import { percent } from '../base/phrases.ts';

export function formatBytes(bytes: number): string {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  const power = Math.min(units.length - 1, Math.max(0, Math.floor(Math.log2(Math.abs(bytes) || 1) / 10)));
  return `${power === 0 ? Math.round(bytes) : formatNumber(bytes / 1024 ** power)} ${units[power]}`;
}

/** Three significant digits, or all of the whole part where that is longer. */
export function formatNumber(value: number): string {
  return Math.abs(value) >= 99.95 ? Math.round(value).toLocaleString('en-US') : value.toPrecision(3);
}

export function timesText(ratio: number): string {
  return `${ratio.toFixed(ratio < 10 ? 2 : 1)}×`;
}

/** A depth as people write it: 4k is 4096 tokens. */
export function depthText(tokens: number): string {
  return tokens > 0 && tokens % 1024 === 0 ? `${tokens / 1024}k` : String(tokens);
}

/** In whole percent, unless that would round a share to all or nothing. */
export function formatShare(share: number): string {
  if (share > 0 && share < 0.005) return '<1%';
  return share >= 0.995 && share < 1 ? '>99%' : percent(share, 0);
}

/** A figure without its unit, unless the unit depends on the figure. */
export function bareValue(value: number, unit: string): string {
  if (unit === 'bytes') return formatBytes(value);
  if (unit === 'fraction') return formatShare(value);
  return Number.isInteger(value) && unit === 'tokens' ? value.toLocaleString('en-US') : formatNumber(value);
}

export function withUnit(value: number, unit: string): string {
  if (value === 1 && unit === 'tokens') return '1 token';
  return unit === 'bytes' || unit === 'fraction' ? bareValue(value, unit) : `${bareValue(value, unit)} ${unit}`;
}
