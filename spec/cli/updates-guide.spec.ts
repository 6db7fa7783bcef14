import { join } from 'node:path';
import { followGuide, testWithShell } from '../support/guides.js';
import { ROOT } from './command-line.js';

testWithShell('the guide to shipping updates runs as it stands', () =>
  followGuide(join(ROOT, 'docs/updates.md')),
);
