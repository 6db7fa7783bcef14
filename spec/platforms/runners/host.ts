// The origin of one job: a static host, and the few routes by which the job and the suite talk.
import { once } from 'node:events';
import { createServer, request as send } from 'node:http';
import { buffer, text } from 'node:stream/consumers';
import { pipeline } from 'node:stream/promises';
import serveHandler from 'serve-handler';
import { start } from '../../cli/command-line.js';
import { tempFolder, until, writeTree } from '../../support/trees.js';

/** Passes a request on to the Packager, whose page may then be framed. */
async function relay(request, response, origin) {
  const { method, headers, url } = request;
  const [answer] = await once(request.pipe(send(origin + url, { method, headers })), 'response');
  const policy = answer.headers['content-security-policy'].replace("ancestors 'none'", "ancestors 'self'");
  response.writeHead(answer.statusCode, { ...answer.headers, 'content-security-policy': policy });
  await pipeline(answer, response);
}

export async function startHost({ project, shared }) {
  let task, onEnding, waitingPage, release, packager, packagerUrl;
  const ROUTES = {
    'GET /task': () => JSON.stringify(task),
    async 'POST /ending'(request) {
      onEnding(await text(request));
      return new Promise((resolve) => (waitingPage = resolve));
    },
    'PUT /live': async (request) => void (release = await text(request)),
    async 'POST /packager'() {
      packager = start(shared, 'gui --no-open --json', {
        TMPDIR: tempFolder(),
        JADE_VFS_CACHE: tempFolder(),
      });
      await until(() => packager.output().endsWith('}\n'));
      packagerUrl = new URL(JSON.parse(packager.output()).url);
      return packagerUrl.pathname;
    },
  };

  async function answer(request, response) {
    const { method, url } = request;
    if (`${method} ${url}` in ROUTES) return response.end(await ROUTES[`${method} ${url}`](request));
    if (url.startsWith(packagerUrl?.pathname)) return relay(request, response, packagerUrl.origin);
    if (method === 'PUT') return response.end(void writeTree(project, { [url]: await buffer(request) }));
    if (url.startsWith('/live/') && release === 'nothing') return response.destroy();
    request.url = url.replace(/^\/live\//, `/shared/release-${release}/`);
    return serveHandler(request, response, { public: project, etag: true, cleanUrls: false });
  }

  const server = createServer((request, response) =>
    answer(request, response).catch(() => response.destroy()),
  );
  // A busy machine could otherwise send on a connection just as it is closed.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `http://127.0.0.1:${server.address().port}`,
    /** Resolves to what the page says when it has done the task. */
    offer: (next) => new Promise((resolve) => ([task, onEnding] = [next, resolve])),
    sendOn: (url) => waitingPage(url),
    async close() {
      server.close().closeAllConnections();
      packager?.child.kill();
      await packager?.ended;
    },
  };
}
