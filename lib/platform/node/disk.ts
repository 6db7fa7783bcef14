import fs from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Disk } from '../contracts.js';

const PID_SPACE = '/proc/self/ns/pid';

export const disk: Disk = {
  fs,
  path,
  isWindows: process.platform === 'win32',
  pathOfUrl: fileURLToPath,
  // Sandboxes such as Flatpak keep the machine's name, and number their processes anew.
  processSpace: () => hostname() + (fs.existsSync(PID_SPACE) ? fs.readlinkSync(PID_SPACE) : ''),
};
