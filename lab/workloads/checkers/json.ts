import type { ValidateFunction } from 'ajv';
import { messageOf } from '../../format/errors.ts';
import type { JsonCheckDefinition } from '../../format/generated/workload.ts';
import { describeViolation, formatPath, type Path, violationsOf } from '../../format/validate.ts';
import { type Checker, objectUnless, type Refuse } from './checker.ts';

const CODE_FENCE = /```[\w-]*[ \t]*\n?([\s\S]*?)```/;

function parseAnswer(answer: string): { value: unknown } | undefined {
  for (const candidate of [answer, CODE_FENCE.exec(answer)?.[1] ?? '']) {
    try {
      return { value: JSON.parse(candidate) };
    } catch {}
  }
  return undefined;
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

function firstDifference(expected: unknown, actual: unknown, path: Path): Path | undefined {
  if (!isContainer(expected) || !isContainer(actual)) return expected === actual ? undefined : path;
  if (Array.isArray(expected) !== Array.isArray(actual)) return path;
  if (Array.isArray(expected) && expected.length !== actual.length) return path;
  for (const [key, value] of Object.entries(expected)) {
    const difference = firstDifference(value, actual[key], [...path, Array.isArray(expected) ? Number(key) : key]);
    if (difference) return difference;
  }
  return undefined;
}

const compiled = new Map<string, ValidateFunction>();

async function compileSchema(schema: Record<string, unknown>, refuse: Refuse): Promise<ValidateFunction> {
  const key = JSON.stringify(schema);
  const known = compiled.get(key);
  if (known) return known;
  const isDraft7 = /draft-0[67]/.test(String(schema.$schema));
  const Ajv = isDraft7 ? (await import('ajv')).Ajv : (await import('ajv/dist/2020.js')).Ajv2020;
  // Strict about keywords, as a mistyped one would pass every answer; lenient about style.
  const ajv = new Ajv({ strictTypes: false, strictTuples: false, verbose: true, logger: false });
  (await import('ajv-formats')).default.default(ajv);
  try {
    const validate = ajv.compile({ ...schema, $schema: undefined, $async: false });
    compiled.set(key, validate);
    return validate;
  } catch (error) {
    throw refuse(['json', 'schema'], `is not a usable JSON Schema (${messageOf(error)})`, 'Mend the schema.');
  }
}

export async function jsonChecker({ schema, fields }: JsonCheckDefinition, refuse: Refuse): Promise<Checker> {
  const validate = schema && (await compileSchema(schema, refuse));
  return {
    objectTo(answer) {
      const parsed = parseAnswer(answer);
      if (!parsed) return { category: 'invalid_json', explanation: 'it is not JSON, bare or in a code fence' };
      const [violation] = validate ? violationsOf(validate, parsed.value) : [];
      if (violation) {
        return { category: 'schema_violation', explanation: describeViolation(violation, 'it') };
      }
      const difference = fields && firstDifference(fields, parsed.value, []);
      return objectUnless(!difference, `${formatPath(difference ?? []) || 'it'} is not as expected`);
    },
  };
}
