import js from '@eslint/js';
import globals from 'globals';
import tseslint from 'typescript-eslint';
import { importDirection } from './scripts/import-direction.mjs';

const NOT_THE_PRODUCT = ['spec/**', 'bench/**', 'demo/**', 'config-samples/**'];

/** Code that only Node runs. All the rest must also bundle for a page. */
const NODE_ONLY = [
  'lib/platform/node/**',
  'serving/local/**',
  'cli/**',
  'packager-ui/server/**',
  'integrations/**',
];
const PLATFORM_CODE = 'Platform code lives behind # imports.';

export default tseslint.config(
  { ignores: ['**/dist/', 'coverage/', '**/jade-vfs-env.d.ts'] },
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
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: NOT_THE_PRODUCT,
    plugins: { layout: { rules: { 'import-direction': importDirection } } },
    rules: { 'layout/import-direction': 'error' },
  },
  {
    files: ['**/*.ts', '**/*.tsx'],
    ignores: [...NOT_THE_PRODUCT, ...NODE_ONLY],
    rules: {
      'no-restricted-imports': [
        'error',
        { patterns: [{ regex: '^node:', allowTypeImports: true, message: PLATFORM_CODE }] },
      ],
      // The rule for imports does not look at import().
      'no-restricted-syntax': [
        'error',
        { selector: 'ImportExpression[source.value=/^node:/]', message: PLATFORM_CODE },
      ],
    },
  },
);
