// A game's site for browser tests: a folder behind nginx, whose index.html has the package as `window.jade`.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT, bundleForBrowser } from './browser.js';
import { startNginx } from './nginx.js';
import { tempFolder, writeTree } from './trees.js';

/** The first code block after a heading of a page in docs/. */
export function exampleFrom(page, heading) {
  const text = readFileSync(join(PROJECT_ROOT, 'docs', page), 'utf8');
  return /```\w+\n(.*?)```/s.exec(text.split(`# ${heading}\n`)[1])[1];
}

/** Call it inside a `describe`. */
export function useSite(locations = '') {
  const site = {
    write: (files) => writeTree(site.folder, files),
    /** Makes `<name>.html`, which runs the module. */
    async addPage(name, script) {
      await bundleForBrowser(script, site.folder, name);
      const head = '<!doctype html><link rel="icon" href="data:,">';
      site.write({ [`${name}.html`]: `${head}<body><script type="module" src="${name}.js"></script>` });
    },
  };
  beforeAll(async () => {
    site.folder = tempFolder({
      'jade-vfs-worker.js': readFileSync(join(PROJECT_ROOT, 'dist/jade-vfs-worker.js')),
    });
    await site.addPage('index', `import * as jade from 'jade-vfs'; window.jade = jade;`);
    Object.assign(site, await startNginx(site.folder, locations));
  });
  afterAll(() => site.stop?.());
  return site;
}
