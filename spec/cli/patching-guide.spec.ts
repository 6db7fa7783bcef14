import { join } from 'node:path';
import { followGuide, testWithShell } from '../support/guides.js';
import { ROOT } from './command-line.js';

testWithShell('the guide to patching runs as written, and prints what it says', () =>
  followGuide(join(ROOT, 'docs/patching.md')),
);
