import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';

export function sha256(data: string | Uint8Array): string {
  return createHash('sha256').update(data).digest('hex');
}

export async function sha256OfFile(
  path: string,
  { signal, onBytes }: { signal?: AbortSignal; onBytes?: (bytesRead: number) => void } = {},
): Promise<string> {
  const hash = createHash('sha256');
  const stream = createReadStream(path, { signal, highWaterMark: 1 << 20 });
  for await (const chunk of stream) {
    hash.update(chunk);
    onBytes?.(stream.bytesRead);
  }
  return hash.digest('hex');
}
