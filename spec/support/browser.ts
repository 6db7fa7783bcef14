// Real browsers for tests: Chromium through playwright-core, and pages bundled as a user would bundle them.
import { build } from 'esbuild';
import { accessSync, constants } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const PROJECT_ROOT = join(__dirname, '../..');

const PROGRAMS = {
  chromium: {
    setting: 'CHROMIUM_PATH',
    names: ['chromium', 'chromium-browser', 'google-chrome', 'Google Chrome', 'chrome.exe'],
  },
  nginx: { setting: 'NGINX_PATH', names: ['nginx'] },
  firefox: { setting: 'FIREFOX_PATH', names: ['firefox-esr', 'firefox'] },
  MiniBrowser: { setting: 'MINIBROWSER_PATH', names: ['MiniBrowser'] },
};

/** Debian keeps nginx in a folder that only root has on its PATH. The others are on nobody's. */
const USUAL_FOLDERS = [
  '/usr/sbin',
  '/usr/lib/x86_64-linux-gnu/webkit2gtk-4.1',
  '/Applications/Google Chrome.app/Contents/MacOS',
  'C:/Program Files/Google/Chrome/Application',
];

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

/** A program's path: from its setting, such as CHROMIUM_PATH, else from PATH. */
export function findProgram(program) {
  const { setting, names } = PROGRAMS[program] ?? { names: [program] };
  if (process.env[setting]) return [process.env[setting]].find(isProgram);
  const folders = [...(process.env.PATH ?? '').split(delimiter), ...USUAL_FOLDERS];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find(isProgram);
}

function describeWith(programs) {
  return (title, body) => {
    const missing = programs.filter((program) => !findProgram(program));
    if (missing.length === 0) return describe(title, body);
    if (!process.env.CI) return describe.skip(`${title} (needs ${missing.join(' and ')})`, body);
    describe(title, () => {
      test('has the programs that it needs', () => expect(missing).toEqual([]));
    });
  };
}

/** A `describe` that is reported as skipped where Chromium is missing, and fails instead when CI is set. */
export const describeInBrowser = describeWith(['chromium']);

/** The same, for tests that need nginx too. They start and stop it as POSIX does. */
export const describeWithNginx =
  process.platform === 'win32' ? describe.skip : describeWith(['chromium', 'nginx']);

export const QUIET_CHROMIUM = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
  '--enable-unsafe-swiftshader',
  '--autoplay-policy=no-user-gesture-required',
];

/** A headless Chromium with software WebGL. The caller closes it. */
function launchBrowser(extraArguments = []) {
  return chromium.launch({
    executablePath: findProgram('chromium'),
    args: [...QUIET_CHROMIUM, ...extraArguments],
  });
}

/**
 * Call it inside a `describe`: one Chromium serves all its tests. `newPage(url?, contextOptions?)` gives a page with
 * storage of its own, which is closed after the test. An uncaught error in a page fails the test.
 */
export function useBrowser(extraArguments = []) {
  let browser;
  const errors = [];
  beforeAll(async () => {
    browser = await launchBrowser(extraArguments);
  });
  afterEach(async () => {
    await Promise.all(browser.contexts().map((context) => context.close()));
    expect(errors.splice(0)).toEqual([]);
  });
  afterAll(() => browser?.close());
  return {
    async newPage(url, contextOptions = {}) {
      const context = await browser.newContext(contextOptions);
      context.on('weberror', (event) => errors.push(event.error().stack ?? event.error().message));
      const page = await context.newPage();
      if (url) await page.goto(url);
      return page;
    },
  };
}

/** Bundles a module's text to `<folder>/<name>.js` and lazy chunks. `jade-vfs` in it is the built package. */
export function bundleForBrowser(contents, folder, name = 'main', options = {}) {
  return build({
    stdin: { contents, resolveDir: PROJECT_ROOT },
    absWorkingDir: PROJECT_ROOT,
    // The project's tsconfig points `#` imports at Node's code, which a user's does not.
    tsconfigRaw: {},
    bundle: true,
    splitting: true,
    format: 'esm',
    outdir: folder,
    entryNames: name,
    metafile: true,
    logLevel: 'silent',
    ...options,
  });
}
