// Runs a script in a process of its own, with caps on its memory and time.
import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { tempFolder } from '../support/trees.js';

const KILLED_AFTER = 30_000;

/** Runs the body in a folder with these files. Gives the limit that stopped it, or else its error's code, or `done`. */
export async function outcomeIn(files, body, { heapMib = 256, memoryMib = 400 } = {}) {
  const script = `
    const entry = (folder) => require(require('node:path').join(${JSON.stringify(join(__dirname, '../../dist/cjs'))}, folder, 'index.js'));
    const jade = entry('');
    const fs = require('node:fs');
    // Linux carries maxRSS over from the parent. Buffers count too, since pages that are never touched are not resident.
    const peak = () => process.platform === 'linux'
      ? /VmHWM:\\s*(\\d+)/.exec(fs.readFileSync('/proc/self/status', 'utf8'))[1] : process.resourceUsage().maxRSS;
    (async () => { ${body} })().then(() => ({ code: 'done' }), (error) => error).then(({ code, message }) => {
      const memory = Math.max(peak() * 1024, process.memoryUsage().arrayBuffers);
      console.log(JSON.stringify({ code, message: message?.slice(0, 2000), memory }));
    });`;
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [`--max-old-space-size=${heapMib}`, '-e', script],
    {
      cwd: tempFolder(files),
      timeout: KILLED_AFTER,
      killSignal: 'SIGKILL',
    },
  );
  const { code, message, memory } = JSON.parse(stdout);
  expect(memory).toBeLessThan(memoryMib * 2 ** 20);
  return code === 'ERR_VFS_LIMIT' ? (/raise limits\.(\w+)/.exec(message)?.[1] ?? code) : (code ?? message);
}
