// A folder behind nginx with HTTP/2, at the far end of a slow link. All of it is on loopback.
import { execFileSync, spawn } from 'node:child_process';
import { createHash, createPublicKey } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** One direction of the link. Bytes queue for the line, and then take half of the round trip. */
function lane({ latency, bytesPerSecond }) {
  let busyUntil = 0;
  return (from, to) => {
    let turn = Promise.resolve();
    const at = (time, step) => {
      turn = turn.then(() => time > performance.now() && sleep(time - performance.now())).then(step);
    };
    from.on('data', (chunk) => {
      busyUntil = Math.max(busyUntil, performance.now()) + (chunk.length / bytesPerSecond) * 1000;
      at(busyUntil + latency / 2, () => to.write(chunk));
    });
    from.on('close', () => at(0, () => to.destroy()));
    // The browser is ended with its connection open. What is still queued must not delay the next one.
    from.on('error', () => {}).on('close', () => (busyUntil = 0));
  };
}

/** Returns the hash by which Chromium is told to trust it. It caches nothing from a site whose error is ignored. */
function makeCertificate(home) {
  const request = 'req -x509 -newkey rsa:2048 -nodes -subj /CN=127.0.0.1 -keyout key.pem -out cert.pem';
  execFileSync('openssl', request.split(' '), { cwd: home, stdio: 'pipe' });
  const key = createPublicKey(readFileSync(join(home, 'key.pem'))).export({ type: 'spki', format: 'der' });
  return createHash('sha256').update(key).digest('base64');
}

/** Serves `<home>/site`. The link has a round trip of `latency` ms, and `bytesPerSecond` each way. `directives` go to nginx. */
export async function startSlowSite(home, link, directives = '') {
  const keyHash = makeCertificate(home);
  const socket = join(home, 'nginx.sock');
  const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
  const configuration = `
    daemon off; master_process off; pid nginx.pid; events {}
    http {
      ${temporary.map((kind) => `${kind}_temp_path ${kind};`).join(' ')}
      types { text/html html; text/javascript js; image/png png; image/jpeg jpg; image/webp webp; }
      default_type application/octet-stream;
      access_log off;
      # Or nginx would hang up on the loose files after each thousand.
      keepalive_requests 1000000;
      ssl_certificate cert.pem; ssl_certificate_key key.pem;
      server { listen unix:${socket} ssl http2; root site; ${directives} }
    }`;
  writeFileSync(join(home, 'nginx.conf'), configuration);
  const nginx = spawn(process.env.NGINX_PATH ?? 'nginx', ['-p', home, '-c', 'nginx.conf', '-e', 'stderr'], {
    stdio: 'inherit',
  });
  await once(nginx, 'spawn');
  while (nginx.exitCode === null && !existsSync(join(home, 'nginx.pid'))) await sleep(20);
  if (nginx.exitCode !== null) throw new Error('nginx did not start.');

  const [up, down] = [lane(link), lane(link)];
  let bytesSent = 0;
  const proxy = createServer({ noDelay: true }, (browser) => {
    const server = connect(socket);
    up(browser, server);
    down(server, browser);
    server.on('data', ({ length }) => (bytesSent += length));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `https://127.0.0.1:${proxy.address().port}/`,
    keyHash,
    bytesSent: () => bytesSent,
    stop: () => (proxy.close(), nginx.kill(), once(nginx, 'close')),
  };
}
