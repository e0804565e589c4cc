import { appendFileSync, closeSync, fsyncSync, openSync } from 'node:fs';
import { explainWriteError } from '../base/errors.ts';
import type { JournalRecord } from '../record/generated/journal.ts';
import { undiscardedRecords } from '../record/journal.ts';

export interface Journal {
  /** Hands the record to the system before it returns, so that it survives `kill -9`. */
  append(record: JournalRecord): void;
  /** Waits for the disk. Call it only while nothing is being timed. */
  flush(): void;
  /** Reads back the records that count, from the first on. */
  records(): AsyncIterable<JournalRecord>;
  close(): void;
}

export function openJournal(path: string): Journal {
  function writing<T>(action: () => T): T {
    try {
      return action();
    } catch (error) {
      throw explainWriteError(error, path);
    }
  }
  const file = writing(() => openSync(path, 'a', 0o600));
  return {
    append: (record) => writing(() => appendFileSync(file, `${JSON.stringify(record)}\n`)),
    flush: () => writing(() => fsyncSync(file)),
    records: () => undiscardedRecords(path),
    close: () => closeSync(file),
  };
}

type EndRecord = Extract<JournalRecord, { type: 'end' }>;

export function endRecord(cell: { id: string }, ending: EndRecord['ending'], detail: string | null = null): EndRecord {
  return { type: 'end', cell: cell.id, at: new Date().toISOString(), ending, detail };
}
