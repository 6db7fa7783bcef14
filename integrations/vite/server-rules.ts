// Vite's own rules for what its server gives out, and to whom. They hold for the plugin's route too.
import { isIP } from 'node:net';
import { type ResolvedConfig, isFileLoadingAllowed, normalizePath } from 'vite';

/** Whether `server.fs.deny` names a file. `server.fs.allow` is passed over: to name assets to the plugin allows them. */
export function isDenied(config: ResolvedConfig, file: string): boolean {
  // Vite refuses any name with a colon, whatever the list says.
  const path = normalizePath(file).replace(/(?<!^[a-z]):/gi, '_');
  const server = { ...config.server, fs: { ...config.server.fs, allow: [path] } };
  return !isFileLoadingAllowed({ ...config, server } as Parameters<typeof isFileLoadingAllowed>[0], path);
}

/** Whether a `Host` passes `server.allowedHosts`. Vite 6 checks that only after a plugin's middleware has run. */
export function isAllowedHost(
  config: ResolvedConfig & { additionalAllowedHosts?: string[] },
  host = '',
): boolean {
  const { allowedHosts = [], https } = config.server;
  if (allowedHosts === true || https) return true;
  const name = host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/, '$1');
  const names = (allowed: string): boolean =>
    allowed.startsWith('.') ? `.${name}`.endsWith(allowed) : name === allowed;
  return (
    isIP(name) !== 0 || ['.localhost', ...allowedHosts, ...(config.additionalAllowedHosts ?? [])].some(names)
  );
}
