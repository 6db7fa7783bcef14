import { join } from 'node:path';
import { followGuide, testWithShell } from '../support/guides.js';
import { ROOT } from './command-line.js';

testWithShell.each(['desktop', 'publishing'])('docs/%s.md runs as written, and prints what it says', (page) =>
  followGuide(join(ROOT, `docs/${page}.md`)),
);
