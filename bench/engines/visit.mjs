import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const LONGEST_VISIT_MS = 300_000;

/**
 * Opens a page in a new Chromium with an empty profile, and gives the JSON that the page logs as its result. No driver
 * is attached, since one is told of every request, which would slow loose files down.
 */
export async function visit(site, page, scratch) {
  const profile = mkdtempSync(join(scratch, 'profile-'));
  const flags = [
    ...['--headless', '--no-first-run', '--enable-unsafe-swiftshader', '--enable-logging=stderr'],
    ...['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1',
    `--ignore-certificate-errors-spki-list=${site.keyHash}`,
    `--user-data-dir=${profile}`,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  const browser = spawn(process.env.CHROMIUM_PATH ?? 'chromium', [...flags, site.url + page], {
    stdio: ['ignore', 'ignore', 'pipe'],
    timeout: LONGEST_VISIT_MS,
  });
  const closed = once(browser, 'close');
  try {
    for await (const line of createInterface(browser.stderr)) {
      const [, kind, text] = /"(RESULT|Uncaught) (.*)", source/.exec(line) ?? [];
      if (kind === 'RESULT') return JSON.parse(text);
      if (kind) throw new Error(`${page} failed: ${text}`);
    }
    throw new Error(`${page} gave no result.`);
  } finally {
    browser.stderr.resume();
    browser.kill();
    await closed;
    rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
  }
}
