const OPERATIONS: Record<string, (a: number, b: number) => number> = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => a / b,
};

/** Enough for any sum of money, and few enough that 0.1 + 0.2 is 0.3. */
const SIGNIFICANT_DIGITS = 15;

export const CALCULATOR = {
  parameters: {
    type: 'object',
    required: ['operation', 'a', 'b'],
    properties: {
      operation: { type: 'string', enum: Object.keys(OPERATIONS) },
      a: { type: 'number' },
      b: { type: 'number' },
    },
  },
  run({ operation, a, b }: Record<string, unknown>): object {
    const result = OPERATIONS[String(operation)]?.(Number(a), Number(b)) ?? Number.NaN;
    if (!Number.isFinite(result)) return { error: 'The result is not a finite number.' };
    return { result: Number(result.toPrecision(SIGNIFICANT_DIGITS)) };
  },
};
