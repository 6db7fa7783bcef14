// Lets `npm start` and `npm test` work on a fresh clone, and on what the source says now.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const root = new URL('..', import.meta.url);
const run = (command) => execSync(command, { cwd: root, stdio: 'inherit' });

if (!existsSync(new URL('node_modules/rolldown', root))) run('npm ci --include=dev --no-audit --no-fund');
await import('./build.mjs');
