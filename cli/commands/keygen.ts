import { closeSync, fsyncSync, openSync, rmSync, writeFileSync } from 'node:fs';
import type { Command } from 'commander';
import { VfsError, generateKey, generateSigningKeys } from '../../index.js';
import type { Invocation } from '../invocation.js';

const REASONS: Record<string, string> = {
  EEXIST: 'it exists, and may be the only key to an archive. Name a new file',
  ENOENT: 'its folder does not exist',
};

/** Half a key would stand in the way of the next attempt, or pass for a password. */
function createPrivateFile(path: string, text: string): void {
  const descriptor = openSync(path, 'wx', 0o600);
  try {
    writeFileSync(descriptor, text, { flush: true });
    fsyncSync(descriptor);
  } catch (error) {
    rmSync(path, { force: true });
    throw error;
  } finally {
    closeSync(descriptor);
  }
}

function saveKey(key: string, path: string): void {
  try {
    createPrivateFile(path, `${key}\n`);
  } catch (cause) {
    const { code = 'EIO', message } = cause as NodeJS.ErrnoException;
    throw new VfsError(code, `Cannot write "${path}": ${REASONS[code] ?? message}.`, { path, cause });
  }
}

async function makeSigningKeys(output: string | undefined, cli: Invocation): Promise<void> {
  const { signingKey, publicKey } = await generateSigningKeys();
  if (output === undefined) return cli.print({ signingKey, publicKey }, [signingKey, publicKey]);
  saveKey(signingKey, output);
  cli.terminal.note(
    `Saved a new signing key in ${output}. Keep a copy, and keep it secret. The public key is:`,
  );
  cli.print({ output, publicKey }, [publicKey]);
}

/** `jade-vfs keygen` */
export function addKeygenCommand(program: Command, cli: Invocation): void {
  program
    .command('keygen')
    .summary('make a random key')
    .description('Prints a new random key. An archive opens at once with a key; a password takes a moment.')
    .option('-o, --output <file>', 'save it in a new file that only you can read')
    .option('--signing', 'make a key to sign releases with, and print its public key')
    .action(({ output, signing }: { output?: string; signing?: boolean }) => {
      if (signing) return makeSigningKeys(output, cli);
      const key = generateKey();
      if (output === undefined) return cli.print({ key }, [key]);
      saveKey(key, output);
      cli.print({ output }, [
        `Saved a new key in ${output}. Keep a copy: nothing else opens what it encrypts.`,
      ]);
    });
}
