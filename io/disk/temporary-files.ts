// A temporary name has sixteen hex digits: four for the machine, six for the process, and six that count.
import { digest } from '#digest';
import { disk } from '#disk';
import { runtime } from '#runtime';
import { encodeText, toHex } from '../../lib/bytes/bytes.js';
import { codeOf } from '../../lib/errors.js';
import { fold } from '../../lib/paths/fold.js';
import { type Fs, call } from './file-system.js';

const TEMPORARY_NAME = /^\.([0-9a-f]{4})([0-9a-f]{6})[0-9a-f]{6}\.jade-tmp$/;
/** No write pauses this long, so an older temporary file was left by a process that was killed. */
const ABANDONED_AFTER_MS = 24 * 3600 * 1000;

let machine: string | undefined;
let counter: number | undefined;

const digits = (value: number, count: number): string =>
  (value % 16 ** count).toString(16).padStart(count, '0');

const machineTag = (): string => (machine ??= digits(runtime.crc32(encodeText(disk.processSpace())), 4));

/** @internal A new name in the folder. */
export function temporaryPathIn(folder: string): string {
  // It starts anywhere, since threads share a process id.
  counter = (counter ?? parseInt(toHex(digest.random(3)), 16)) + 1;
  const owner = process.pid < 16 ** 6 ? process.pid : 0;
  return disk.path.join(folder, `.${machineTag()}${digits(owner, 6)}${digits(counter, 6)}.jade-tmp`);
}

/** @internal The same hidden name in every process, for the lock on a file. It has no owner, so only age sweeps it. */
export function hiddenLockOf(path: string): string {
  // Without letter case, since the file may not exist yet and each process may spell it otherwise.
  const tag = digits(runtime.crc32(encodeText(fold(disk.path.basename(path)))), 10);
  return disk.path.join(disk.path.dirname(path), `.${tag.slice(0, 4)}000000${tag.slice(4)}.jade-tmp`);
}

/** Whether a name is one that an unfinished write or removal uses. */
export function isTemporaryName(name: string): boolean {
  return TEMPORARY_NAME.test(name);
}

function hasDeadOwner(name: string): boolean {
  const [, tag, owner] = TEMPORARY_NAME.exec(name)!;
  try {
    // Signal 0 only asks whether the process is there.
    if (tag === machineTag() && owner !== '000000') process.kill(parseInt(owner, 16), 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** @internal Removes a temporary file, or a folder that was on its way out. */
export function removeTemporary(fs: Fs, path: string): Promise<void> {
  return call((done) =>
    fs.lstatSync(path).isDirectory()
      ? fs.rm(path, { recursive: true, force: true }, done)
      : fs.unlink(path, done),
  );
}

/** @internal Removes what killed processes left in a folder. It is housekeeping, and never fails. */
export async function sweepFolder(fs: Fs, folder: string): Promise<void> {
  const sweep = async (name: string): Promise<void> => {
    const path = disk.path.join(folder, name);
    const stats = fs.lstatSync(path);
    if (hasDeadOwner(name) || Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS)
      await removeTemporary(fs, path);
  };
  try {
    await Promise.allSettled(fs.readdirSync(folder).filter(isTemporaryName).map(sweep));
  } catch {
    // The write that follows reports a folder that cannot be used.
  }
}
