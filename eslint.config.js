import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';

/** The folders of the library, each of which may import only those before it. */
const LIBRARY = ['lib', 'filters', 'sources', 'packer'];
/** What is built on the library, and may use only its public API. */
const APPLICATIONS = ['cli', 'packager-ui', 'engine'];

const folders = (names, message) => ({ regex: `^(\\.\\./)+(${names.join('|')})/`, message });
const restrict = (files, patterns, ignores = []) => ({
  files,
  ignores,
  rules: { 'no-restricted-imports': ['error', { patterns }] },
});

const upward = (folder) => [
  folders([...LIBRARY.slice(LIBRARY.indexOf(folder) + 1), ...APPLICATIONS], 'Imports point towards lib.'),
  { regex: '^(\\.\\./)+index\\.js$', message: 'The entry imports the library, not the reverse.' },
];
const nodeOnly = {
  regex: '^node:',
  allowTypeImports: true,
  message: 'Platform code lives behind # imports.',
};

export default tseslint.config(
  { ignores: ['**/dist/', 'coverage/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: ['spec/**'],
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  { files: ['spec/**'], languageOptions: { globals: globals.jest } },
  { files: ['**/*.cjs'], rules: { '@typescript-eslint/no-require-imports': 'off' } },
  ...LIBRARY.map((folder) => restrict([`${folder}/**`], [...upward(folder), nodeOnly])),
  restrict(['lib/platform/node/**'], upward('lib')),
  restrict(
    APPLICATIONS.map((folder) => `${folder}/**`),
    [folders(LIBRARY, 'Use the public API in index.ts.'), { regex: '^#', message: 'Use the public API.' }],
  ),
);
