// `npm run test:platforms`. Its suite is not named *.spec.ts, so `npm test` leaves it out.
import whole from '../jest.config.js';
import { root } from './manifest.mjs';

export default {
  ...whole,
  rootDir: root,
  testMatch: ['**/platforms.suite.ts'],
  // Longer than the suite's own limit on a job, which says more.
  testTimeout: 600_000,
  verbose: true,
};
