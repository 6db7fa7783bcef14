// runtime-main <task.json>: runs one step of a job on Node, Bun or Deno. A failure is an uncaught error.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { dirname, join, resolve, sep } from 'node:path';
import { HardDiskSource } from 'jade-vfs';
import { EVERYWHERE } from './everywhere.js';
import { ON_DISK } from './on-disk.js';
import { RELEASES } from './releases.js';
import { SLOTS } from './saves.js';
import { WATCHING } from './watching.js';

const project = dirname(resolve(process.argv[1]));
const task = JSON.parse(fs.readFileSync(process.argv[2], 'utf8'));
const folder = join(tmpdir(), task.id, 'Mes jeux ゲーム игры');
fs.mkdirSync(folder, { recursive: true });
const shared = resolve(task.shared) + sep;

// Wine 8 fails every connection of `fetch` on this option.
if (task.platform === 'wine')
  Socket.prototype.setKeepAlive = function () {
    return this;
  };

/** Output goes to files, since Node cannot write to a pipe under Wine. */
function launch(script, parameters) {
  const logs = ['stdout', 'stderr'].map((name) => join(dirname(folder), name));
  const stdio = ['ignore', ...logs.map((path) => fs.openSync(path, 'w'))];
  const child = spawn(process.execPath, [...task.flags, script, ...parameters], { cwd: folder, stdio });
  stdio.slice(1).forEach((descriptor) => fs.closeSync(descriptor));
  return Object.assign(child, { logs });
}

const place = {
  ...task,
  folder,
  shared,
  output: (name) => join(shared, name),
  openSaves: async (name) => new HardDiskSource(join(folder, name), { writable: true, onWarning() {} }),
  /** Starts a module's text in a process of this runtime. */
  start(text, parameters) {
    const script = join(project, `${task.id}.mjs`);
    fs.writeFileSync(script, text);
    return launch(script, parameters);
  },
  async command(line) {
    const child = launch(join(project, 'node_modules/jade-vfs/dist/esm/cli/bin.js'), line);
    const [status] = await once(child, 'exit');
    return { status, stdout: fs.readFileSync(child.logs[0]), stderr: fs.readFileSync(child.logs[1], 'utf8') };
  },
};

const steps = [{ ...EVERYWHERE, ...RELEASES, ...SLOTS, ...ON_DISK, ...WATCHING }[task.name]].flat();
await steps[task.step](place);
if (task.step === steps.length - 1) fs.rmSync(dirname(folder), { recursive: true });
// A process also ends well when its work is left waiting for nothing.
console.log('Done.');
