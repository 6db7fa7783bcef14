import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { tempFolder } from '../support/trees.js';

// Each case is an API, in which «old→new» marks the change. A `$` becomes the case's number, to keep its names apart.
const takes = (members) => `interface Options$ { ${members} } function call$(options: Options$): void;`;
const gives = (members) => `interface Result$ { ${members} } function call$(): Promise<Result$[]>;`;
const extendable = (members) => `abstract class Base$ { ${members} }`;

const BREAKS = {
  'a removed function': 'function kept$(): void; «function call$(): void;→»',
  'a class that becomes a type': '«class→interface» Thing$ {}',
  'a new required option': takes('a?: string; «→b: number;»'),
  'a new required option in a type without a name': 'function call$(options: { a?: string; «→b: 1» }): void;',
  'a new required option that is inherited': `interface Base$ { «→b: 1» } interface Options$ extends Base$ { a?: 1 } function call$(options: Options$): void;`,
  'a new required field in one kind of a union':
    'function call$(edit: { add: string } | { move: string; «→to: string» }): void;',
  'an option that becomes required': takes('a«?→»: string;'),
  'options in a new type that lacks one':
    'interface Old$ { a?: 1; b?: 2 } «→interface New$ { a?: 1 }» function call$(options: «Old$→New$»): void;',
  'options in a new type that requires more':
    'interface Old$ { a?: 1 } «→interface New$ extends Old$ { b: 2 }» function call$(options: «Old$→New$»): void;',
  'a result in a new type that has less':
    'interface Old$ { a: 1; b: 2 } «→interface New$ { a: 1; b?: 2 }» function call$(): «Old$→New$»;',
  'a removed option': takes('a?: string; «b?: number;→»'),
  'an option that becomes internal': takes('a?: string;\n«→/** @internal */» b?: number;'),
  'a narrowed option': takes(`a?: 'x'« | 'y'→»;`),
  'an option that no longer takes a readonly list': takes('a?: «readonly→» string[];'),
  'a new required parameter': 'function call$(a: string«→, b: number»): void;',
  'a removed parameter': 'function call$(a: string«, b?: number→»): void;',
  'swapped parameters': 'function call$(«a: string, b: number→b: number, a: string»): void;',
  'a widened return type': 'function call$(): string«→ | undefined»;',
  'a result that becomes a promise': 'function call$(): «string→Promise<string>»;',
  'a result that becomes unknown': 'function call$(): «string→unknown»;',
  'a widened value in a map': 'function call$(): Map<string, number«→ | null»>;',
  'a widened type argument': 'interface Box$<T> { value: T } function call$(): Box$<string«→ | null»>;',
  'swapped results of overloads':
    'function call$(a: 1): «string→number»; function call$(a: 2): «number→string»;',
  'a widened result field': gives(`type: 'file'«→ | 'link'»;`),
  'a widened alias in a result': `type Kind$ = 'a'«→ | 'b'»; function call$(): Kind$;`,
  'a result field that becomes optional': gives('size«→?»: number;'),
  'a result field that becomes readonly': gives('«→readonly» size: number;'),
  'a result list that becomes readonly': gives('paths: «→readonly» string[];'),
  'a removed result field': gives('size: number; «path: string;→»'),
  'a wider argument for a listener': takes('listener?: (path: string«→ | null») => void;'),
  'an argument that a listener no longer gets': takes('listener?: (a: 1«, b: 2→») => void;'),
  'a callback that may return less': takes('create(): string« | Promise<string>→»;'),
  'a new required method of what users implement': takes('read(): void; «→seek(): void;»'),
  'a new required field of what a callback returns': takes('probe(): { a: 1; «→b: 2» };'),
  'a new abstract method': extendable('abstract a(): void; «→protected abstract b(): void;»'),
  'a hook that must return more': extendable('protected hook?(): string« | undefined→»;'),
  'a method that becomes protected': extendable('«→protected» a(): void;'),
  'a class that becomes abstract': '«→abstract» class Thing$ {}',
  'a constructor that becomes private': 'class Thing$ { «→private» constructor(); }',
  'a class that loses its parent': 'class Base$ { a(): void } class Thing$ «extends Base$→» {}',
  'a removed static method': 'class Thing$ { «static make(): void→» }',
  'a new required type parameter': 'interface Thing$«→<T>» { a: 1 }',
};

const ADDITIONS = {
  'a new function and type': 'function call$(): void; «→interface More$ { a: 1 } function more$(): More$;»',
  'options and a result in a new type that extends the old':
    'interface Old$ { a: 1 } «→interface New$ extends Old$ { b?: 2 }» function call$(a: «Old$→New$»): «Old$→New$»;',
  'a new optional option': takes('a?: string; «→b?: number;»'),
  'an option that becomes optional': takes('a«→?»: string;'),
  'a widened option': takes(`a?: «'x' | 'y'→string | URL»;`),
  'an option that takes a readonly list too': takes('a?: «→readonly» string[];'),
  'a new optional parameter': 'function call$(a: string«→, b?: number»): void;',
  'a new last overload': 'function call$(a: 1): string; «→function call$(a: 2): number;»',
  'a new kind in a union that is only taken':
    'function call$(edit: { add: string }«→ | { move: string }»): void;',
  'a new result field': gives('size: number; «→path: string;»'),
  'a narrowed result field': gives('size«?→»: number;'),
  'a result in place of none': 'function call$(): «void→number»;',
  'one more argument for a listener': takes('listener?: (a: 1«→, b: 2») => void;'),
  'a new field of what a callback gets': takes('create(context: { a: 1; «→b: 2» }): void;'),
  'a new field of a sealed type': `\n/** @sealed */\n${takes('a: 1; «→b: 2»')}`,
  'a new use of a result as an input': `${gives('size: number;')} «→function more$(result: Result$): void;»`,
  'a name for a type that had none':
    '«→interface Options$ { a?: 1 }» function call$(options: «{ a?: 1 }→Options$»): void;',
  'a new method and an optional hook': extendable(
    'abstract a(): void; «→b(): void; protected hook?(): void;»',
  ),
  'a method that moves to the parent':
    'class Base$ { «→a(): void» } class Thing$ extends Base$ { «a(): void→» }',
  'a removed private member': extendable('«private a: string;→»'),
};

const CASES = Object.entries({ ...BREAKS, ...ADDITIONS });
const scriptUrl = (name) => JSON.stringify(pathToFileURL(join(__dirname, '../../scripts', name)));
const COMPARE = `
  import { resolve } from 'node:path';
  import { brokenPromises, typesIn } from ${scriptUrl('api-facts.mjs')};
  import { typeFacts } from ${scriptUrl('type-facts.mjs')};
  const factsOf = (file, types) => typeFacts(resolve('tsconfig.json'), { api: resolve(file) }, types);
  const recorded = factsOf('old.d.ts');
  console.log(JSON.stringify(brokenPromises(recorded, factsOf('new.d.ts', typesIn(recorded)))));`;

let broken;
beforeAll(() => {
  const all = CASES.map(([, api], number) => api.replaceAll('$', `_${number}_`)).join('\n');
  const version = (side) =>
    all
      .replace(/«(.*?)→(.*?)»/g, side)
      .replace(/\b(function|interface|type(?= )|(abstract )?class)\b/g, 'export $&');
  const cwd = tempFolder({
    'tsconfig.json': JSON.stringify({ compilerOptions: { strict: true, lib: ['ES2022', 'DOM'], types: [] } }),
    'old.d.ts': version('$1'),
    'new.d.ts': version('$2'),
  });
  broken = JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', COMPARE], { cwd }));
});

const brokenBy = (title) =>
  broken.filter((line) =>
    line.split(' (now ')[0].includes(`_${CASES.findIndex(([other]) => other === title)}_`),
  );

test.each(Object.keys(BREAKS))('the check of the API fails on %s', (title) => {
  expect(brokenBy(title)).not.toEqual([]);
});

test.each(Object.keys(ADDITIONS))('the check of the API passes %s', (title) => {
  expect(brokenBy(title)).toEqual([]);
});
