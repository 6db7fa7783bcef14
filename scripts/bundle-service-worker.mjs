// A ready Service Worker script, for pages whose bundler does not build one: they copy it beside index.html.
import { build } from 'esbuild';

export default function bundleServiceWorker(root) {
  const contents = `
    import { relayRequests } from './serving/worker/service-worker.ts';
    relayRequests();
    // It keeps no state, so a new version can take over from an old one at once.
    self.skipWaiting();`;
  return build({
    stdin: { contents, resolveDir: root },
    absWorkingDir: root,
    bundle: true,
    target: 'es2022',
    outfile: 'dist/jade-vfs-worker.js',
  });
}
