import { join } from 'node:path';
import { entries, platformFiles, root } from './scripts/manifest.mjs';

const aliases = [
  ...Object.entries(platformFiles('node')),
  ...entries.map(({ name, source }) => [name, join(root, source)]),
];

export default {
  roots: ['<rootDir>/spec'],
  testMatch: ['**/*.spec.[jt]s'],
  // Generous, because it only has to end a test that hangs: speed belongs to the benchmarks.
  testTimeout: 120_000,
  globalSetup: '<rootDir>/spec/support/build-first.mjs',
  transform: {
    '(^(?!.*/(node_modules|dist)/).*|/fossil-delta|/potpack/index)\\.[jt]s$': [
      'ts-jest',
      {
        tsconfig: {
          target: 'ES2022',
          module: 'CommonJS',
          allowJs: true,
          isolatedModules: true,
          rootDir: '.',
        },
      },
    ],
  },
  // They come only as ES modules.
  transformIgnorePatterns: ['/node_modules/(?!fossil-delta/|potpack/)'],
  moduleNameMapper: {
    ...Object.fromEntries(aliases.map(([name, file]) => [`^${name}$`, file])),
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
