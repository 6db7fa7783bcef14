import { VfsError } from '../../../index.js';
import type { ModuleHost } from './module-host.js';

/** The module that each object URL and alias stands for, since the browser's errors name those. */
const names = new Map<string, string>();

function explained(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  const name = names.get(/jade-vfs-cycle-\w+/.exec(error.message)?.[0] ?? '');
  if (name && error instanceof TypeError) {
    const message =
      `The module ${name} is part of a cycle of imports. That needs a further import map, which workers and some ` +
      'browsers do not take. Break the cycle, or bundle the modules.';
    return new VfsError('ERR_VFS_UNSUPPORTED', message, { cause: error });
  }
  // What links wrongly is a SyntaxError. Other errors are the module's own.
  if (error instanceof SyntaxError)
    error.message = error.message.replace(
      /blob:[^\s'"”]+|jade-vfs-cycle-\w+/g,
      (url) => names.get(url) ?? url,
    );
  return error;
}

/** Modules get object URLs. One exists only once its text does, so a cycle is closed through an import map. */
export const pageHost: ModuleHost = {
  // This build of the lexer needs neither WebAssembly nor `eval`, which a page's policy may forbid.
  lexer: async () => (await import('es-module-lexer/js')).parse,
  createAlias(name) {
    const alias = `jade-vfs-cycle-${crypto.getRandomValues(new BigUint64Array(1))[0].toString(36)}`;
    names.set(alias, name);
    return alias;
  },
  define(text, name, alias) {
    const url = URL.createObjectURL(new Blob([text, `\n//# sourceURL=${name}`], { type: 'text/javascript' }));
    names.set(url, name);
    if (alias && typeof document === 'object') {
      const textContent = JSON.stringify({ imports: { [alias]: url } });
      document.head.append(
        Object.assign(document.createElement('script'), { type: 'importmap', textContent }),
      );
    }
    return url;
  },
  import: (url) =>
    import(/* @vite-ignore */ /* webpackIgnore: true */ url).catch((error) => {
      throw explained(error);
    }),
};
