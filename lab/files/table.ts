import { CsvError, type Info, type Options, parse } from 'csv-parse/sync';
import { LabError } from '../format/errors.ts';

const SEPARATORS = [',', ';', '\t', '|'];
/** Stands for the separator of a table with one column. Decoded text never holds it. */
const NO_SEPARATOR = '\0';
const LINES_SEARCHED = 50;
export const MOST_ROWS = 250_000;

export interface TableRow {
  /** The line of the file on which the row ends. */
  line: number;
  /** By `columnKey`, as they were written. A row that ends early lacks its last cells. */
  cells: Map<string, string>;
}

export interface Table {
  separator: string;
  /** The `columnKey` of each column that has a name. */
  columns: string[];
  rows: TableRow[];
}

/** `Expected Answer`, `expected-answer` and `EXPECTED_ANSWER` are one name. */
export function columnKey(name: string): string {
  return name
    .normalize()
    .trim()
    .toLowerCase()
    .replace(/[\s_-]+/g, '_');
}

interface Header {
  /** From 0. */
  at: number;
  keys: string[];
  options: Options & { delimiter: string };
}

function headerCandidates(line: string, at: number): Header[] {
  return SEPARATORS.flatMap((separator) => {
    // Spaces after a separator are padding if the header has them, and otherwise belong to the cell.
    const options = { delimiter: separator, relax_quotes: true, trim: line.includes(`${separator} `) };
    try {
      const [names = []] = parse(line, options);
      const delimiter = names.length > 1 ? separator : NO_SEPARATOR;
      return [{ at, keys: names.map(columnKey), options: { ...options, delimiter } }];
    } catch {
      return [];
    }
  });
}

/** A title may read as a header of one column, so a wider header below it comes first. */
function findHeader(lines: string[], isHeader: (keys: string[]) => boolean): Header | undefined {
  const found = lines.flatMap(headerCandidates).filter(({ keys }) => isHeader(keys));
  const width = ({ keys }: Header): number => keys.filter(Boolean).length;
  const first = found.find((header) => width(header) > 1) ?? found[0];
  return found.filter(({ at }) => at === first?.at).sort((a, b) => b.keys.length - a.keys.length)[0];
}

/**
 * Reads decoded CSV or TSV as people and spreadsheets save it: with any usual separator, a title above the header,
 * empty rows and columns, and the header repeated. Undefined if `isHeader` accepts none of the first lines.
 */
export function parseTable(text: string, path: string, isHeader: (keys: string[]) => boolean): Table | undefined {
  const lines = text.split('\n', LINES_SEARCHED);
  const header = findHeader(lines, isHeader);
  if (!header) return undefined;
  const { at, keys, options } = header;
  const errorAt = (line: number, problem: string, remedy: string): LabError =>
    new LabError('unreadable_input', `${path}:${line}: ${problem}.`, remedy);
  const columns = keys.filter(Boolean);
  const repeated = columns.find((key, index) => columns.indexOf(key) !== index);
  if (repeated) throw errorAt(at + 1, `two columns are named "${repeated}"`, 'Rename or remove one.');

  const rows: TableRow[] = [];
  let lastLine = at + 1;
  function addRow(cells: string[], info: Info): null {
    lastLine = at + 1 + info.lines;
    const isEmpty = cells.every((cell) => cell.trim() === '');
    if (isEmpty || keys.every((key, index) => key === columnKey(cells[index] ?? ''))) return null;
    if (cells.slice(keys.findLastIndex(Boolean) + 1).some((cell) => cell.trim() !== '')) {
      const remedy = `Put a cell that holds ${JSON.stringify(options.delimiter)} in double quotes, or name the column.`;
      throw errorAt(lastLine, 'this row has more cells than the header has names', remedy);
    }
    const named = cells.map((cell, index) => [keys[index] ?? '', cell] as const).filter(([key]) => key !== '');
    if (rows.push({ line: lastLine, cells: new Map(named) }) <= MOST_ROWS) return null;
    throw errorAt(lastLine, `a table may have ${MOST_ROWS} rows`, 'Split the file.');
  }
  try {
    const body = text.slice(lines.slice(0, at + 1).join('\n').length + 1);
    parse(body, { ...options, relax_column_count: true, on_record: addRow });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    const remedy = 'Put the whole cell in double quotes, and write each quote inside it twice.';
    throw errorAt(lastLine + 1, 'a quoted cell is not closed where it should be', remedy);
  }
  return { separator: options.delimiter, columns, rows };
}
