// The built `jade-vfs gui` in a process of its own, and the moves that a user makes on its page.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { PROJECT_ROOT, useBrowser } from '../support/browser.js';
import { tempFolder, until } from '../support/trees.js';

export const BIN = join(PROJECT_ROOT, 'dist/esm/cli/bin.js');

export const PLAIN = { format: 'jpak', encrypt: false };

/** The files in the answer to a call that gives a view. */
export const namesIn = ({ result }) => result.listing.files.map(([path]) => path).sort();

const running = [];
afterEach(() => Promise.all(running.splice(0).map((packager) => packager.stop())));

/** Starts the packager in a folder. `stop()` presses Ctrl-C, and gives all that was printed. */
export async function launch(cwd, parameters, variables = {}, bin = BIN) {
  const env = {
    ...process.env,
    TMPDIR: tempFolder(),
    JADE_VFS_CACHE: tempFolder(),
    JADE_VFS_SECRET: undefined,
    ...variables,
  };
  const child = spawn(process.execPath, [bin, 'gui', ...parameters], { cwd, env });
  const ended = once(child, 'close');
  let printed = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (printed += text));
  await until(() => /http:\S+\n/.test(printed) || child.exitCode !== null);
  const url = /http:\S+/.exec(printed)?.[0];
  const packager = {
    url,
    /** The last line of the answer: `{ result }` or `{ failure }`. */
    async call(name, body = {}) {
      const response = await fetch(`${url}call/${name}`, { method: 'POST', body: JSON.stringify(body) });
      return JSON.parse((await response.text()).trim().split('\n').at(-1));
    },
    async stop() {
      child.kill('SIGINT');
      await ended;
      return printed;
    },
  };
  running.push(packager);
  return packager;
}

/** The same, without a browser. */
export const startPackager = (cwd, ...parameters) => launch(cwd, ['--no-open', ...parameters]);

/** Call it inside a `describe`. It gives a function that starts the packager in a folder, and opens its page. */
export function usePackagerPage() {
  const browser = useBrowser();
  return async (root, ...parameters) => {
    const packager = await startPackager(root, ...parameters);
    const page = await browser.newPage(packager.url);
    return { browser, packager, page, user: userOf(page) };
  };
}

/** Finds controls as a person does: by their role and label. */
export function userOf(page) {
  const user = {
    settled: () => page.locator('.app[aria-busy=false]').waitFor(),
    dialog: (name) => page.getByRole('dialog', { name }),
    row: (name) => page.getByRole('row').filter({ has: page.getByText(name, { exact: true }) }),
    tab: (name) => page.getByRole('tab', { name }).click(),
    async press(name) {
      await page.getByRole('button', { name, exact: true }).last().click();
    },
    /** Types into a dialog's field and presses Enter. */
    async answer(title, text) {
      const field = user.dialog(title).locator('input:not([type=checkbox])').first();
      await field.fill(text);
      await field.press('Enter');
    },
    async expectNames(names) {
      const shown = () => page.locator('[role=gridcell] bdi:first-of-type').allTextContents();
      await until(async () => String(await shown()) === String(names)).catch(() => {});
      expect(await shown()).toEqual(names);
    },
    /** Waits for a summary, closes it, and gives its text. */
    async finish(title) {
      const text = await user.dialog(title).innerText();
      await user.dialog(title).getByRole('button', { name: 'Done' }).click();
      return text;
    },
  };
  return user;
}
