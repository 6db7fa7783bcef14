import { spawnSync } from 'node:child_process';
import { tempFolder } from '../support/trees.js';
import { BIN } from './command-line.js';

const REPORT = `data:text/javascript,process.on('exit', () => console.error(process.moduleLoadList.join(';')))`;

test('a command that serves nothing does not load node:http', () => {
  const cwd = tempFolder({ 'assets/a.txt': 'a' });
  const command = ['--import', REPORT, BIN, 'pack', 'assets', '-o', 'a.jpak'];
  const { status, stderr } = spawnSync(process.execPath, command, { cwd, encoding: 'utf8' });
  const loaded = stderr.trim().split(';');
  expect(status).toBe(0);
  expect(loaded).toContain('NativeModule fs');
  expect(loaded).not.toContain('NativeModule http');
});
