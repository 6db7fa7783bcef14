import { VfsError, printable } from '../../index.js';

/** Whether a person is there to answer. */
export function canPrompt(): boolean {
  return Boolean(process.stdin.isTTY && process.stderr.isTTY);
}

/** Asks each question in turn, and shows nothing of what is typed. An empty answer ends it as a failure. */
export async function askHidden(questions: readonly string[], signal: AbortSignal): Promise<string[]> {
  const { createInterface } = await import('node:readline');
  // With no output there is no echo, and the editing keys still work.
  const reader = createInterface({ input: process.stdin, terminal: true, historySize: 0, signal });
  // While keys are read one by one, Ctrl-C is a key like any other.
  reader.on('SIGINT', () => process.emit('SIGINT', 'SIGINT'));
  const lines = reader[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(`${printable(question)}: `);
      const { value } = await lines.next();
      process.stderr.write('\n');
      signal.throwIfAborted();
      if (!value) throw new VfsError('ERR_VFS_SECRET', 'No password or key was given.');
      answers.push(value);
    }
    return answers;
  } finally {
    reader.close();
  }
}
