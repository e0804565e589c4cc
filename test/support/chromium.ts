import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export function launchChromium() {
  const executablePath = (process.env.PATH ?? '')
    .split(delimiter)
    .map((entry) => join(entry, 'chromium'))
    .find(existsSync);
  if (!executablePath) throw new Error('chromium is not on the PATH. On Debian: apt-get install chromium');
  return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
