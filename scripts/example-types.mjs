// The type-checking half of check-docs.mjs.
import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import ts from 'typescript';
import { entries } from './manifest.mjs';

const UNKNOWN_NAME = [2304, 2552, 18004];
const UNKNOWN_MODULE = [2307, 7016];

const SHARED = `
declare const vfs: import('jade-vfs', { with: { 'resolution-mode': 'import' } }).Vfs;
declare module 'virtual:jade-vfs' {
  export function openVfs(
    options?: import('jade-vfs/vite', { with: { 'resolution-mode': 'import' } }).OpenVfsOptions,
  ): Promise<typeof vfs>;
  export function asset(path: string): string;
  export type AssetPath = string;
}
`;

function boundNames(node) {
  if (ts.isIdentifier(node)) return [node.text];
  const parts = node.declarationList?.declarations ??
    node.elements ?? [node.importClause, node.name, node.namedBindings];
  return parts.filter(Boolean).flatMap(boundNames);
}

/** The names that an example imports or declares at its top level. */
function declaredNames(text) {
  return ts.createSourceFile('example.ts', text, ts.ScriptTarget.Latest).statements.flatMap(boundNames);
}

/** Saves each example as a module that exports its names, and imports those of the ones before it. Lines keep their numbers. */
function saveModules(examples) {
  const modules = new Map();
  const scopes = new Map();
  for (const example of examples) {
    const { page, line, text, extension, folder, runs } = example;
    const path = join(folder, `example-${line}.${extension}`).replaceAll('\\', '/');
    const scope = scopes.get(page) ?? new Map();
    const own = [...new Set(declaredNames(text))];
    const links = [...scope]
      .filter(([name]) => !runs && !own.includes(name))
      .map(([name, file]) => `import { $${name} as ${name} } from './${file}';`);
    links.push(`export { ${own.map((name) => `${name} as $${name}`).join(', ')} };`);
    writeFileSync(path, extension === 'cjs' ? text : text + links.join('\n'));
    if (extension !== 'cjs') own.forEach((name) => scope.set(name, basename(path)));
    scopes.set(page, scope);
    modules.set(path, example);
  }
  return modules;
}

/** Every name that the package's declarations export, from any of its files that the examples reach. */
function packageNames(program) {
  const checker = program.getTypeChecker();
  const endings = entries.map(({ source }) => `/dist/esm/${source.replace(/ts$/, 'd.ts')}`);
  return new Set(
    program
      .getSourceFiles()
      .filter(({ fileName }) => endings.some((ending) => fileName.endsWith(ending)))
      .flatMap((file) => checker.getExportsOfModule(checker.getSymbolAtLocation(file)))
      .map(({ name }) => name),
  );
}

/** `examples` are in the order of their pages. `project` is the folder that has the package installed. */
export function typeFaults(examples, project) {
  const modules = saveModules(examples);
  const shared = join(project, 'shared.d.ts');
  writeFileSync(shared, SHARED);
  const program = ts.createProgram([shared, ...modules.keys()], {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.NodeNext,
    checkJs: true,
    // Examples leave out the checks for undefined that would hide their point.
    strict: false,
    allowImportingTsExtensions: true,
    types: ['node'],
    typeRoots: [join(project, '../node_modules/@types')],
    noEmit: true,
  });
  const ours = packageNames(program);

  return [...modules].flatMap(([path, { page, line, runs }]) => {
    const file = program.getSourceFile(path);
    const isReadersOwn = ({ code, start, length }) => {
      const word = file.text.slice(start, start + length);
      if (UNKNOWN_MODULE.includes(code)) return !word.includes('jade-vfs');
      return UNKNOWN_NAME.includes(code) && !runs && !ours.has(word);
    };
    return [...program.getSyntacticDiagnostics(file), ...program.getSemanticDiagnostics(file)]
      .filter((diagnostic) => !isReadersOwn(diagnostic))
      .map(({ start, messageText }) => {
        const at = line + 1 + file.getLineAndCharacterOfPosition(start).line;
        return `${page}:${at}: ${ts.flattenDiagnosticMessageText(messageText, '\n')}`;
      });
  });
}
