import { readFileSync } from 'node:fs';
import { Command, CommanderError } from 'commander';
import { packageFile } from '../serving/local/package-file.js';
import { addCatCommand } from './commands/cat.js';
import { addConflictsCommand } from './commands/conflicts.js';
import { addDiffCommand } from './commands/diff.js';
import { addExtractCommand } from './commands/extract.js';
import { addGuiCommand } from './commands/gui.js';
import { addInfoCommand } from './commands/info.js';
import { addKeygenCommand } from './commands/keygen.js';
import { addListCommand } from './commands/list.js';
import { addModsCommand } from './commands/mods.js';
import { addPackCommand } from './commands/pack.js';
import { addPullCommand } from './commands/pull.js';
import { addRollBackCommand } from './commands/roll-back.js';
import { addServeCommand } from './commands/serve.js';
import { addTypesCommand } from './commands/types.js';
import { addVerifyCommand } from './commands/verify.js';
import { addWhichCommand } from './commands/which.js';
import { UsageError, reportFailure } from './failure.js';
import { addGlobalOptions, readGlobalOptions } from './arguments/global-options.js';
import { Interruption } from './interruption.js';
import { Invocation } from './invocation.js';
import { describePlugins } from './output/plugin-help.js';
import { Terminal } from './output/terminal.js';

const COMMANDS = [
  addPackCommand,
  addDiffCommand,
  addPullCommand,
  addRollBackCommand,
  addListCommand,
  addInfoCommand,
  addCatCommand,
  addExtractCommand,
  addVerifyCommand,
  addWhichCommand,
  addConflictsCommand,
  addModsCommand,
  addTypesCommand,
  addServeCommand,
  addGuiCommand,
  addKeygenCommand,
];

const OVERVIEW = `
A <source> is a folder, an archive, a URL, a configuration XML or a project.json.
The secret comes from --secret-file, from JADE_VFS_SECRET, or from a prompt.
Exit status: 0, 1 for a failure, 2 for wrong usage.

Examples:
  jade-vfs pack assets -o base.jpak --encrypt
  jade-vfs diff base.jpak assets -o patch-1.jpak --encrypt
  jade-vfs which configuration.xml textures/hero.png
  jade-vfs help pack`;

function version(): string {
  return JSON.parse(readFileSync(packageFile('package.json'), 'utf8')).version;
}

function createProgram(cli: Invocation): Command {
  const program = addGlobalOptions(new Command('jade-vfs'))
    .description("Packs, inspects, patches and serves a game's files.")
    .option('-V, --version', 'print the version')
    .on('option:version', () => {
      cli.print({ version: version() }, [version()]);
      throw new CommanderError(0, 'commander.version', '');
    })
    .addHelpText('after', () => describePlugins(cli.plugins))
    .addHelpText('after', OVERVIEW)
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  COMMANDS.forEach((addCommand) => addCommand(program, cli));
  return program;
}

/** A script's variable that is not set leaves an empty argument, which as a path would mean the working folder. */
function refuseEmptyPaths(command: Command): void {
  const empty = command.registeredArguments.find((_, position) => command.args[position] === '');
  const name = empty ? `<${empty.name()}>` : command.opts().output === '' ? '--output' : undefined;
  if (name) throw new UsageError(`${name} is empty. For the current folder, write ".".`);
}

/** Commander ends every parse that runs no action by throwing, `--help` included. */
async function execute(args: string[], cli: Invocation): Promise<void> {
  const program = createProgram(cli);
  let command = 'jade-vfs';
  program.hook('preSubcommand', (_, chosen) => void (command += ` ${chosen.name()}`));
  program.hook('preAction', (_, chosen) => refuseEmptyPaths(chosen));
  try {
    await program.parseAsync(args, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (error.exitCode === 0) return;
    if (error.code === 'commander.help') throw new UsageError('Name one of these commands.');
    throw UsageError.fromCommander(error, command);
  }
}

/** Runs one command line, and gives its exit status. */
export async function run(args: string[]): Promise<number> {
  const interruption = new Interruption();
  const terminal = new Terminal(args.includes('--json'), interruption.signal);
  try {
    const options = readGlobalOptions(args);
    terminal.json = options.json ?? false;
    const cli = await Invocation.start(options, terminal, interruption.signal);
    interruption.listen();
    await execute(args, cli);
    await terminal.flush();
    return cli.failed ? 1 : 0;
  } catch (error) {
    if (!interruption.signal.aborted) {
      const status = reportFailure(error, terminal);
      // There, 1 says that the versions differ, and a pipeline must not take a failure for that.
      return args.includes('--exit-code') ? 2 : status;
    }
    reportFailure(interruption.signal.reason, terminal);
    return interruption.passOn();
  }
}
