import { InvalidArgumentError } from 'commander';

/** The argument of `--port`. 0 leaves the choice to the system. */
export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65535) return Number(text);
  throw new InvalidArgumentError('A port is a number from 0 to 65535.');
}
