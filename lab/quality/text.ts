import { join } from 'node:path';
import { parse } from 'yaml';
import { LabError } from '../base/errors.ts';
import { LIMITS } from '../base/limits.ts';
import { canonicalDigest } from '../files/json.ts';
import { PACKAGE_ROOT } from '../files/locations.ts';
import { sha256 } from '../files/sha256.ts';
import { readText } from '../files/text.ts';
import type { ChatMessage } from '../models/chat.ts';
import { textOf } from '../workloads/dataset/columns.ts';
import { chatMessageOf } from '../workloads/dataset/conversation.ts';
import { PROMPT_FILE } from '../workloads/dataset/file-kind.ts';
import { type Row, refuserAt } from '../workloads/dataset/rows.ts';

const DEFAULT_CORPUS = 'mixed@1.0.0';

/** Of a conversation, only the last message is scored: it is what the model would have had to write. */
export type Document = { id?: string; kind?: string } & ({ text: string } | { messages: ChatMessage[] });

export type Text = { corpus: string | null; digest: string } & ({ documents: Document[] } | { running: string });

const TEXT_COLUMNS = ['text', 'content'];
const CHAT_COLUMNS = ['messages', 'conversations', 'conversation'];
const ROW_REMEDY = 'Give each row a "text", or "messages" that end with a reply. For running text, name the file .txt.';

/** `name` is one of RELEASED_CORPORA, and never a user's or a stranger's text. */
export async function bundledText(name: string = DEFAULT_CORPUS): Promise<Text> {
  const { documents } = parse(
    await readText(join(PACKAGE_ROOT, 'workloads', 'corpora', `${name}.yaml`), LIMITS.yamlMib),
  );
  return { corpus: name, digest: `sha256:${canonicalDigest(documents)}`, documents };
}

function documentOf({ place, cells }: Row, path: string): Document | undefined {
  const refuse = refuserAt(path, place);
  const cellOf = (names: string[]): unknown => names.map((name) => cells.get(name)).find((cell) => cell !== undefined);
  const [chat, cell] = [cellOf(CHAT_COLUMNS), cellOf(TEXT_COLUMNS)];
  if (Array.isArray(chat)) {
    const messages = chat.map((item) => chatMessageOf(item, refuse));
    const reply = messages.findLastIndex(({ role, content }) => role === 'assistant' && content.trim() !== '');
    if (reply < 1) throw refuse('this conversation has no reply to score', ROW_REMEDY);
    return { messages: messages.slice(0, reply + 1) };
  }
  if (cell === undefined) throw refuse('this row has no "text" and no list of "messages"', ROW_REMEDY);
  const text = cell === null ? '' : textOf(cell, 'text', refuse);
  return text.trim() === '' ? undefined : { text };
}

async function readDocuments(path: string): Promise<Document[]> {
  const { readDataset } = await import('../workloads/dataset/read.ts');
  const { rows } = await readDataset(path, { prompt: 'text' }).catch((error) => {
    // That reader's advice is about workloads.
    const isAboutColumns = error instanceof LabError && /has no (column|rows)/.test(error.message);
    throw isAboutColumns ? new LabError('unreadable_input', error.message, ROW_REMEDY) : error;
  });
  return rows.flatMap((row) => documentOf(row, path) ?? []);
}

/** A file of rows holds a document in each. Any other is running text. */
export async function ownText(path: string): Promise<Text> {
  if (PROMPT_FILE.test(path) || /\.json$/i.test(path)) {
    const documents = await readDocuments(path);
    return { corpus: null, digest: `sha256:${canonicalDigest(documents)}`, documents };
  }
  // Editors differ in whether they end a file with a line break.
  const running = (await readText(path, LIMITS.workloadTextMib)).replace(/\n+$/, '');
  return { corpus: null, digest: `sha256:${sha256(running)}`, running };
}
