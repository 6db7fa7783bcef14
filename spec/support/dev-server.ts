// Runs the built `jade-vfs serve`, as a developer would.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { until } from './trees.js';

const BIN = join(__dirname, '../../dist/esm/cli/bin.js');
const running = [];
afterEach(() => Promise.all(running.splice(0).map((server) => server.stop())));

/** Resolves once it listens, with its `url`, or once it has ended. It is stopped after the test. */
export async function serve(source, ...flags) {
  const child = spawn(process.execPath, [BIN, 'serve', source, '--json', '--port', '0', ...flags]);
  const ended = once(child, 'close');
  const server = {
    output: '',
    errors: '',
    url: undefined,
    stop: async () => (child.kill(), (await ended)[0]),
  };
  running.push(server);
  child.stdout.on('data', (text) => (server.output += text));
  child.stderr.on('data', (text) => (server.errors += text));
  let hasEnded = false;
  void ended.then(() => (hasEnded = true));
  await until(() => hasEnded || /"url".*\}/s.test(server.output));
  if (!hasEnded) server.url = JSON.parse(server.output).url;
  return server;
}
