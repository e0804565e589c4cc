import { createReadStream } from 'node:fs';
import { LabError, systemCodeOf } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { parseJson } from '../files/json.ts';
import { unreadable } from '../files/text.ts';
import type { JournalRecord } from './generated/journal.ts';
import validateRecord from './generated/journal.validate.js';
import { asStored } from './stored.ts';

/** A record is whole once its line has ended, so a last line that a crash tore is left out. */
async function* wholeLines(path: string): AsyncGenerator<string> {
  let rest = '';
  try {
    for await (const chunk of createReadStream(path, 'utf8')) {
      const lines: string[] = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      yield* lines;
      if (rest.length > LIMITS.jsonMib * 2 ** 20) {
        const message = `${path} has a line of more than ${LIMITS.jsonMib} MiB.`;
        throw new LabError('unreadable_input', message, 'Get a whole, unedited copy of the file.');
      }
    }
  } catch (error) {
    throw systemCodeOf(error) && !(error instanceof LabError) ? unreadable(path, error) : error;
  }
}

/** Every record, in order and validated, without holding the file in memory. */
export async function* readJournal(path: string): AsyncGenerator<JournalRecord> {
  let number = 0;
  for await (const line of wholeLines(path)) {
    const place = `${path}:${++number}`;
    yield asStored<JournalRecord>(parseJson(line, place), validateRecord, place);
  }
}

/** The records that still count: those of a slot that was discarded on resuming are left out. */
export async function* undiscardedRecords(path: string): AsyncGenerator<JournalRecord> {
  const discardedAt = new Map<number, number>();
  let position = 0;
  for await (const record of readJournal(path)) {
    position++;
    if (record.type === 'resume') for (const slot of record.discarded) discardedAt.set(slot, position);
  }
  position = 0;
  for await (const record of readJournal(path)) {
    position++;
    if (!('slot' in record) || position > (discardedAt.get(record.slot) ?? 0)) yield record;
  }
}
