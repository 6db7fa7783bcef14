export default {
  roots: ['<rootDir>/spec'],
  testMatch: ['**/*.spec.[jt]s'],
  // Generous, because it only has to end a test that hangs: speed belongs to the benchmarks.
  testTimeout: 120_000,
  globalSetup: '<rootDir>/scripts/build-for-tests.mjs',
  transform: {
    '^(?!.*/(node_modules|dist)/).*\\.[jt]s$': [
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
  moduleNameMapper: {
    '^#(aes|digest|disk|legacy-crypto|runtime|yauzl|zip-writer|zlib)$': '<rootDir>/lib/platform/node/$1.ts',
    '^#disk-archive$': '<rootDir>/sources/storage/disk-archive.ts',
    '^#hard-disk$': '<rootDir>/sources/hard-disk/hard-disk-source.ts',
    '^jade-vfs$': '<rootDir>/index.ts',
    '^jade-vfs/(engine|jpath|testing)$': '<rootDir>/$1/index.ts',
    '^jade-vfs/service-worker$': '<rootDir>/serving/worker/service-worker.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
};
