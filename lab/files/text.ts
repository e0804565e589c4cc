import { readFile, stat } from 'node:fs/promises';
import { getBOMEncoding, legacyHookDecode, TextDecoder } from '@exodus/bytes/encoding-lite.js';
import { LabError, messageOf, systemCodeOf } from '../base/errors.ts';
import { MIB } from '../base/units.ts';

const ZIP_MARK = 'PK\x03\x04';

export function unreadable(path: string, cause: unknown): LabError {
  if (/^https?:\/\//i.test(path))
    return new LabError(
      'unreadable_input',
      `${path} is an address, and not a path.`,
      'Download it, and name the file.',
    );
  const causes: Record<string, string> = { ENOENT: 'it does not exist', EACCES: 'permission is denied' };
  const why = causes[systemCodeOf(cause) ?? ''] ?? messageOf(cause);
  return new LabError('unreadable_input', `Cannot read ${path}: ${why}.`, 'Check the path and its permissions.', {
    cause,
  });
}

/** Reads a plain file, after checking its size: a device or a pipe might never end. */
export async function readBytes(path: string, limitMib: number): Promise<Buffer> {
  const fail = (error: unknown): never => {
    throw unreadable(path, error);
  };
  const status = await stat(path).catch(fail);
  if (status.isDirectory()) throw new LabError('unreadable_input', `${path} is a folder.`, 'Name a file.');
  if (!status.isFile()) throw new LabError('unreadable_input', `${path} is not a plain file.`, 'Name a file.');
  if (status.size > limitMib * MIB) {
    throw new LabError(
      'unreadable_input',
      `${path} has ${Math.ceil(status.size / MIB)} MiB, and the limit for such a file is ${limitMib} MiB.`,
      'Check that it is the right file, or split it.',
    );
  }
  return readFile(path).catch(fail);
}

function firstInvalidLine(bytes: Buffer): number {
  const [valid = ''] = legacyHookDecode(bytes).split('\uFFFD', 1);
  return valid.split(/\r\n?|\n/).length;
}

/** Decodes a user's file: UTF-8, or UTF-16 with a byte-order mark. The mark is dropped, and line ends become LF. */
export function decodeText(bytes: Buffer, path: string): string {
  if (bytes.toString('latin1', 0, ZIP_MARK.length) === ZIP_MARK)
    throw new LabError(
      'unreadable_input',
      `${path} is a zip archive, and not text.`,
      'Unpack it, or save a spreadsheet as CSV.',
    );
  const remedy = 'Save it as UTF-8.';
  let text: string;
  try {
    text = new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch (cause) {
    // Legacy code pages cannot be told apart, and a wrong guess would silently change a prompt.
    const message = `${path}:${firstInvalidLine(bytes)}: this is not UTF-8 text, nor UTF-16 with a byte-order mark.`;
    throw new LabError('unreadable_input', message, remedy, { cause });
  }
  if (text.includes('\0')) {
    const message = `${path} holds a zero byte, so it is not UTF-8 text, nor UTF-16 with a byte-order mark.`;
    throw new LabError('unreadable_input', message, remedy);
  }
  // A file that was converted twice has two marks, or CR CR LF.
  const unmarked = text.replace(/^\uFEFF+/, '');
  return unmarked.includes('\r') ? unmarked.replace(/\r{1,2}\n|\r/g, '\n') : unmarked;
}

/** An escape such as `\ud83d` can name half of a character, which no encoding can store or send. */
export function hasHalfCharacter(text: string): boolean {
  return /\p{Surrogate}/u.test(text);
}

export async function readText(path: string, limitMib: number): Promise<string> {
  return decodeText(await readBytes(path, limitMib), path);
}
