// A real nginx on a free loopback port, serving one folder.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { findProgram } from './browser.js';
import { tempFolder, until } from './trees.js';

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** `locations` is more of the `server` block. The caller stops it. */
export async function startNginx(root, locations = '') {
  const home = tempFolder();
  const port = await freePort();
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map(
    (kind) => `${kind}_temp_path ${kind};`,
  );
  // One process, so that it runs as this user and can read the test's private folders.
  const configuration = `
    daemon off; master_process off; pid nginx.pid; events {}
    http {
      ${temporary.join(' ')}
      types { text/html html; text/javascript js; text/xml xml; }
      default_type application/octet-stream;
      log_format brief '$request_method $uri $status $body_bytes_sent';
      access_log access.log brief;
      server { listen 127.0.0.1:${port}; root "${root}"; ${locations} }
    }`;
  writeFileSync(join(home, 'nginx.conf'), configuration);
  const child = spawn(findProgram('nginx'), ['-p', home, '-c', 'nginx.conf', '-e', 'stderr']);
  const ended = once(child, 'close');
  let errors = '';
  child.stderr.on('data', (text) => (errors += text));
  // nginx writes its pid file once it listens.
  await until(() => child.exitCode !== null || existsSync(join(home, 'nginx.pid')));
  if (child.exitCode !== null) throw new Error(`nginx did not start: ${errors}`);
  return {
    url: `http://127.0.0.1:${port}/`,
    /** The same server as another site, to a browser. */
    otherUrl: `http://localhost:${port}/`,
    /** Every request so far. */
    requests: () =>
      readFileSync(join(home, 'access.log'), 'utf8')
        .split('\n')
        .filter(Boolean)
        .map((line) => line.split(' '))
        .map(([method, path, status, bytes]) => ({
          method,
          path,
          status: Number(status),
          bytes: Number(bytes),
        })),
    stop: () => (child.kill(), ended),
  };
}
