import fs from 'node:fs';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Disk } from '../contracts.js';

export const disk: Disk = {
  fs,
  path,
  isWindows: process.platform === 'win32',
  pathOfUrl: fileURLToPath,
};
