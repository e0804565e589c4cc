/** One report from a long step. A new `step` text ends the one before it. */
export interface Progress {
  step: string;
  done?: number;
  total?: number;
  unit?: 'bytes' | 'requests';
}

/** What every long operation accepts. */
export interface Observed {
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
}
