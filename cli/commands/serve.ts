import type { Command } from 'commander';
import type { CliContext } from '../cli-context.js';

export function addServeCommand(program: Command, cli: CliContext): void {
  void [program, cli];
}
