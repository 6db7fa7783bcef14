import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { isAbsolute, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Plugin, VfsError, listPlugins } from '../../index.js';

/** A file or a package, as seen from the working folder and not from where this command is installed. */
function locate(name: string): string {
  const require = createRequire(resolve('package.json'));
  for (const request of [resolve(name), name]) {
    try {
      return pathToFileURL(require.resolve(request)).href;
    } catch (error) {
      // require() cannot find a package that exports only an ES module, and import() can.
      if ((error as NodeJS.ErrnoException).code === 'ERR_PACKAGE_PATH_NOT_EXPORTED') return name;
    }
  }
  if (name.startsWith('file:')) return name;
  const kind = isAbsolute(name) || name.startsWith('.') ? 'file' : 'file or installed package';
  throw new VfsError(
    'ENOENT',
    existsSync(name) ? 'It is a folder with no module.' : `There is no such ${kind}.`,
  );
}

/** What Node's own message leaves out. It gives no place for a syntax error in an ES module. */
function adviceFor({ name, code }: NodeJS.ErrnoException): string {
  if (code === 'ERR_UNKNOWN_FILE_EXTENSION') return '. Compile it to JavaScript first.';
  return name === 'SyntaxError' ? '. Run it with node to see the line.' : '';
}

/** Imports a module whose default export is a plugin, or whose named exports make one. */
export async function loadPlugin(name: string): Promise<Plugin> {
  try {
    const module = await import(locate(name));
    // The default export of TypeScript that was compiled to CommonJS lies one level further in.
    const plugin: Plugin =
      [module.default?.default, module.default].find((one) => Object.values(one ?? {}).some(Array.isArray)) ??
      module;
    listPlugins([plugin]);
    return plugin;
  } catch (cause) {
    const { code, message = String(cause) } = Object(cause);
    const reason = message
      .split('\n')[0]
      .replace(/^[A-Z](?=[a-z ])/, (letter: string) => letter.toLowerCase());
    const advice = adviceFor(Object(cause));
    const text = `Cannot load the plugin "${name}": ${advice ? reason.replace(/\.$/, '') : reason}${advice}`;
    throw new VfsError(code === 'ENOENT' ? code : 'EINVAL', text, { path: name, cause });
  }
}
