import type { Band, Sheet, SheetCell } from '../../report/configurations/sheet.ts';
import { table } from '../table.ts';
import { oneLine, printable, styled, widthOf } from '../terminal.ts';

/** A band as lines of equal width. Colour is added after padding, since its codes take no room. */
interface Block {
  width: number;
  lines: string[];
}

const COLUMN_GAP = '  ';
const BAND_GAP = '   ';
const HEADINGS = 3;
export const UNBEATEN_MARK = '●';

const cellLine = (text: string): string => printable(oneLine(text));
const longest = (texts: string[]): number => texts.reduce((most, { length }) => Math.max(most, length), 0);
const faint = (text: string): string => (text.trim() ? styled('dim', text) : text);

function blockOf({ title, unit, isText, columns }: Band, showsSpread: boolean): Block {
  const pad = (text: string, width: number): string => (isText ? text.padEnd(width) : text.padStart(width));
  const laid = columns.map(({ heading, cells }) => {
    const spreads = cells.map(({ spread }) => (showsSpread && spread ? ` ${spread}` : ''));
    const spreadWidth = longest(spreads);
    const textWidth = Math.max(
      longest(cells.map(({ text }) => cellLine(text))),
      cellLine(heading).length - spreadWidth,
    );
    const cellText = ({ text, isBest, isFaint }: SheetCell, at: number): string => {
      const own = pad(cellLine(text), textWidth);
      return (
        (isBest ? styled(['bold', 'green'], own) : isFaint ? faint(own) : own) +
        faint((spreads[at] ?? '').padEnd(spreadWidth))
      );
    };
    const width = textWidth + spreadWidth;
    // A heading stands over the figures, and not over their spreads.
    return { width, lines: [faint(pad(cellLine(heading), textWidth).padEnd(width)), ...cells.map(cellText)] };
  });
  const inner = laid.reduce((sum, { width }) => sum + width + COLUMN_GAP.length, -COLUMN_GAP.length);
  // A title that is wider than its columns lends its last words to the line of the unit.
  const [, start = title, end = ''] = (cellLine(title).length > inner && /^(.+) (\S+ \S+|\S+)$/.exec(title)) || [];
  const [top, second] = (unit === '' && end ? [start, end] : [title, unit]).map(cellLine) as [string, string];
  const width = Math.max(inner, top.length, second.length);
  const body = (laid[0]?.lines ?? []).map(
    (_, at) => ' '.repeat(width - inner) + laid.map(({ lines }) => lines[at]).join(COLUMN_GAP),
  );
  const place = (text: string): string =>
    columns.length > 1 ? text.padStart(Math.floor((width + text.length) / 2)).padEnd(width) : pad(text, width);
  const [headings = '', ...figures] = body;
  const titles = [
    top && styled('bold', place(top)),
    second && faint(place(second)),
    columns.some(({ heading }) => heading) && headings,
  ];
  const above = titles.filter((line) => line !== '' && line !== false);
  return { width, lines: [...Array(HEADINGS - above.length).fill(place('')), ...above, ...figures] };
}

function marks({ configurations }: Sheet): Block[] {
  if (!configurations.some(({ unbeaten }) => unbeaten === false)) return [];
  const lines = configurations.map(({ unbeaten }) => (unbeaten ? styled('green', UNBEATEN_MARK) : ' '));
  return [{ width: 1, lines: [...Array(HEADINGS).fill(' '), ...lines] }];
}

function sideBySide(blocks: Block[], gap: string): Block {
  return {
    width: blocks.reduce((sum, { width }) => sum + width + gap.length, -gap.length),
    lines: (blocks[0]?.lines ?? []).map((_, at) => blocks.map(({ lines }) => lines[at]).join(gap)),
  };
}

/** A band with more columns than fit becomes several. */
function fitted(band: Band, showsSpread: boolean, room: number): Block[] {
  const whole = blockOf(band, showsSpread);
  const half = Math.ceil(band.columns.length / 2);
  if (whole.width <= room || band.columns.length === 1) return [whole];
  return [band.columns.slice(0, half), band.columns.slice(half)].flatMap((columns) =>
    fitted({ ...band, columns }, showsSpread, room),
  );
}

/** The sheet's cells under one line of headings, with the spread of the first rate beside it. */
export function flatRows({ names, bands, configurations }: Sheet): string[][] {
  const withSpread = bands.find(({ unit }) => unit !== '');
  const columns = [names, ...bands].flatMap((band) =>
    band.columns.map(({ heading, cells }) => ({
      heading:
        [band.title === 'quality' ? '' : band.title, heading].filter(Boolean).join(' ') +
        (band.unit && `, ${band.unit}`),
      cells: cells.map((cell) => cell.text + (band === withSpread && cell.spread ? ` ${cell.spread}` : '')),
    })),
  );
  return [
    columns.map(({ heading }) => heading),
    ...configurations.map((_, at) => columns.map(({ cells }) => cells[at] ?? '')),
  ];
}

/** Bands that do not fit the terminal go into a further table, which repeats the names. */
export function sheetView(sheet: Sheet, width = widthOf()): string {
  const names = sideBySide([...marks(sheet), blockOf(sheet.names, false)], ' ');
  const room = width - names.width - BAND_GAP.length;
  const withSpread = sheet.bands.find(({ unit }) => unit !== '');
  const blocks = sheet.bands.flatMap((band) => fitted(band, band === withSpread, room));
  if (blocks.some((block) => block.width > room))
    return table(
      flatRows(sheet).map((row) => row.map(cellLine)),
      { headings: 1, width },
    );
  const parts: Block[][] = [];
  for (const block of blocks) {
    const last = parts.at(-1);
    if (last && sideBySide([...last, block], BAND_GAP).width <= room) last.push(block);
    else parts.push([block]);
  }
  const textOf = (part: Block[]): string =>
    sideBySide([names, ...part], BAND_GAP)
      .lines.map((line) => line.trimEnd())
      .filter(Boolean)
      .join('\n');
  return parts.map(textOf).join('\n\n');
}
