export const EXIT = { done: 0, no: 1, usage: 2, environment: 3, undecided: 4, interrupted: 130 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const EXIT_BY_CODE = {
  verification_failed: EXIT.no,
  wrong_thing_measured: EXIT.no,
  changed_midway: EXIT.usage,
  nothing_to_resume: EXIT.usage,
  bad_usage: EXIT.usage,
  unreadable_input: EXIT.usage,
  bad_workload: EXIT.usage,
  bad_experiment: EXIT.usage,
  bad_model: EXIT.usage,
  unsupported_setting: EXIT.usage,
  unsupported_model: EXIT.usage,
  model_not_found: EXIT.usage,
  prompt_too_long: EXIT.usage,
  access_denied: EXIT.usage,
  no_compiler: EXIT.environment,
  missing_program: EXIT.environment,
  build_failed: EXIT.environment,
  network: EXIT.environment,
  digest_mismatch: EXIT.environment,
  disk_full: EXIT.environment,
  cannot_write: EXIT.environment,
  out_of_memory: EXIT.environment,
  runtime_gone: EXIT.environment,
  baseline_failed: EXIT.environment,
} as const;

export type ErrorCode = keyof typeof EXIT_BY_CODE;

/** A failure that the user can act on: the message names the cause, and the remedy says what to do. */
export class LabError extends Error {
  override readonly name = 'LabError';
  readonly code: ErrorCode;
  readonly remedy: string;

  constructor(code: ErrorCode, message: string, remedy: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.remedy = remedy;
  }

  get exitCode(): ExitCode {
    return EXIT_BY_CODE[this.code];
  }
}

export class NewerFormat extends LabError {
  constructor(path: string, what: string) {
    super(
      'unreadable_input',
      `${path} is of a newer format than this aiglab knows (${what}), so it was not read.`,
      'Update aiglab.',
    );
  }
}

/** Adds to a `LabError`'s remedy. Any other error comes back as it is. */
export function withAdvice(error: unknown, advice: string): unknown {
  return error instanceof LabError
    ? new LabError(error.code, error.message, `${error.remedy} ${advice}`, { cause: error })
    : error;
}

/** The same error, said of `subject`. */
export function withSubject(error: LabError, subject: string): LabError {
  return new LabError(error.code, `${subject}: ${error.message}`, error.remedy, { cause: error });
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `ENOENT` of a failed system call, or undefined for any other error. */
export function systemCodeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

const WRITE_REFUSALS: Record<string, string> = {
  EACCES: 'permission is denied',
  EPERM: 'permission is denied',
  EROFS: 'the disk is read-only',
  ENOTDIR: 'a file stands where a folder is needed',
  EEXIST: 'a file of that name is in the way',
  EISDIR: 'it is a folder',
};

/** Explains a failure to write `path` when the disk is at fault; any other error comes back as it is. */
export function explainWriteError(error: unknown, path: string): unknown {
  const code = systemCodeOf(error) ?? '';
  if (['ENOSPC', 'EDQUOT', 'EFBIG'].includes(code))
    return new LabError(
      'disk_full',
      `There is no room on the disk to write ${path}.`,
      'Free some space, or choose another disk with --out (results) or AIGLAB_CACHE (models and builds).',
      { cause: error },
    );
  if (!Object.hasOwn(WRITE_REFUSALS, code)) return error;
  return new LabError(
    'cannot_write',
    `Cannot write ${path}: ${WRITE_REFUSALS[code]}.`,
    'Choose a folder that you may write to with --out (results) or AIGLAB_CACHE (models and builds).',
    { cause: error },
  );
}

/** For an error of any origin: a failed system call names its path. */
export function explainFileError(error: unknown): unknown {
  return error instanceof Error && 'path' in error ? explainWriteError(error, String(error.path)) : error;
}

/** What `read` gives, or null if it throws. */
export function orNull<T>(read: () => T): T | null {
  try {
    return read();
  } catch {
    return null;
  }
}

/** Refuses a flag that is given and is no whole number in this range. */
export function requireCount(flag: string, value: number | undefined, least: number, most: number): void {
  if (value === undefined || (Number.isInteger(value) && value >= least && value <= most)) return;
  throw new LabError('bad_usage', `${flag} cannot be ${value}.`, `Give a whole number from ${least} to ${most}.`);
}
