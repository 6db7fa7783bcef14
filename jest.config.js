import { entries, platformSources } from './scripts/manifest.mjs';

const aliases = [
  ...Object.entries(platformSources('node')),
  ...entries.map(({ name, source }) => [name, source]),
];

export default {
  roots: ['<rootDir>/spec'],
  testMatch: ['**/*.spec.[jt]s'],
  // Generous, because it only has to end a test that hangs: speed belongs to the benchmarks.
  testTimeout: 120_000,
  globalSetup: '<rootDir>/scripts/build-for-tests.mjs',
  transform: {
    '(^(?!.*/(node_modules|dist)/).*|/fossil-delta)\\.[jt]s$': [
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
  // It comes only as an ES module.
  transformIgnorePatterns: ['/node_modules/(?!fossil-delta/)'],
  moduleNameMapper: {
    ...Object.fromEntries(aliases.map(([name, source]) => [`^${name}$`, `<rootDir>/${source}`])),
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
