import type { Command } from 'commander';
import type { CliContext } from '../cli-context.js';

export function addGuiCommand(program: Command, cli: CliContext): void {
  void [program, cli];
}
