import { Command, type CommanderError, InvalidArgumentError } from 'commander';
import { UsageError } from '../failure.js';

/** The options that every command takes, anywhere on its line. */
export interface GlobalOptions {
  json?: boolean;
  plugin?: string[];
  secretFile?: string;
  publicKey?: string[];
  var?: Record<string, string>;
  nameEncoding?: string;
}

/** The parser of an option that may be given several times. */
export function repeatable(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function addVariable(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const [, name, value] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  if (!name) throw new InvalidArgumentError('Write it as NAME=value.');
  return { ...earlier, [name]: value };
}

function checkEncoding(label: string): string {
  try {
    // TextDecoder lacks ZIP's own code page, which the library supplies.
    if (!/^(cp|ibm)-?437$/i.test(label)) new TextDecoder(label);
    return label;
  } catch {
    throw new InvalidArgumentError('Name an encoding such as shift_jis, gbk, ibm866 or windows-1252.');
  }
}

/** Declares `GlobalOptions`. */
export function addGlobalOptions(command: Command): Command {
  return command
    .option('--json', 'print the result, or the error, as JSON')
    .option('--plugin <module>', 'load a plugin from a file or a package (repeatable)', repeatable)
    .option('--secret-file <file>', 'read the password or key from a file')
    .option('--public-key <key>', 'open only archives that this key has signed (repeatable)', repeatable)
    .option('--var <NAME=value>', 'set ${NAME} in a configuration XML (repeatable)', addVariable)
    .option('--name-encoding <label>', 'the code page of the names in an old ZIP', checkEncoding);
}

/** Reads them ahead of the rest of the line, because the help describes what the plugins bring. */
export function readGlobalOptions(args: string[]): GlobalOptions {
  const reader = addGlobalOptions(new Command())
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  try {
    reader.parseOptions(args);
  } catch (error) {
    throw UsageError.fromCommander(error as CommanderError, 'jade-vfs');
  }
  return reader.opts();
}
