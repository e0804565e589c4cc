import { type Document, isAlias, isMap, isNode, isScalar, isSeq, LineCounter, parseDocument, visit } from 'yaml';
import { type ErrorCode, LabError, messageOf } from '../format/errors.ts';
import { describeViolation, type Path, type Validator, violationsOf } from '../format/validate.ts';
import { readText } from './text.ts';

const LIMIT_MIB = 16;

export interface YamlFile<T> {
  value: T;
  /** An error that names the file, and the line at which `path` stands in it. */
  errorAt(path: Path, problem: string, remedy: string): LabError;
}

/** Follows `path` as far as the document goes, for a key that is missing. */
function locate(document: Document, path: Path): { offset: number; node: unknown } {
  let node: unknown = document.contents;
  let offset = document.contents?.range?.[0] ?? 0;
  for (const step of path) {
    if (isAlias(node)) node = node.resolve(document);
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.value === String(step)) : undefined;
    const mark = isSeq(node) ? node.items[Number(step)] : pair?.key;
    if (!isNode(mark)) return { offset, node: undefined };
    offset = mark.range?.[0] ?? offset;
    node = pair ? pair.value : mark;
  }
  return { offset, node: isAlias(node) ? node.resolve(document) : node };
}

/** `007`, `0x10` and twenty-digit ids are written as names, and reading them as numbers would change them. */
function keepNumberLikeNames(document: Document): void {
  visit(document, {
    Scalar(_, node) {
      const { value, source = '' } = node;
      if (typeof value !== 'number') return;
      if (/^[-+]?0[\dxo]/.test(source) || (/^[-+]?\d+$/.test(source) && !Number.isSafeInteger(value))) {
        node.value = source;
      }
    },
  });
}

/** Reads a YAML file that `validator` accepts. Where text is wanted, `1.10` and `true` stay as they were written. */
export async function readYaml<T>(file: string, validator: Validator, code: ErrorCode): Promise<YamlFile<T>> {
  const lineCounter = new LineCounter();
  const text = await readText(file, LIMIT_MIB);
  const document = parseDocument(text, { lineCounter, prettyErrors: false, stringKeys: true, merge: true });
  const errorAtOffset = (offset: number, problem: string, remedy: string): LabError => {
    const { line, col } = lineCounter.linePos(offset);
    return new LabError(code, `${file}:${line}:${col}: ${problem.replace(/\.$/, '')}.`, remedy);
  };
  const errorAt = (path: Path, problem: string, remedy: string): LabError =>
    errorAtOffset(locate(document, path).offset, describeViolation({ path, problem }), remedy);
  const toValue = (): unknown => {
    try {
      keepNumberLikeNames(document);
      return document.toJS({ maxAliasCount: 1000 });
    } catch (error) {
      throw errorAtOffset(0, messageOf(error), 'Check its anchors and aliases, and how deep it nests.');
    }
  };

  const [syntaxError] = [...document.errors, ...document.warnings];
  if (syntaxError) {
    const remedy = 'Mend the YAML there. Indent with spaces, and quote text that holds ": " or starts with a sign.';
    throw errorAtOffset(syntaxError.pos[0], syntaxError.message, remedy);
  }
  for (const { path, wantsText } of violationsOf(validator, toValue())) {
    const { node } = locate(document, path);
    if (wantsText && isScalar(node) && node.source) node.value = node.source;
  }
  const value = toValue();
  const [violation] = violationsOf(validator, value);
  if (violation) throw errorAt(violation.path, violation.problem, violation.hint ?? 'Mend that line.');
  return { value: value as T, errorAt };
}
