import { loadReadingCode } from '../../../lib/services/reading-code.js';

/**
 * Loads the parts of the package that a running game may come to need. They would be loaded on first use, but by then
 * the host may be out of reach, or a deploy may have replaced them.
 */
export function loadOwnCode(): void {
  void Promise.allSettled([
    loadReadingCode(),
    import('../../../io/http/prefetch.js'),
    import('../../../formats/jpak/hashes-and-deltas.js'),
    import('../../../lib/platform/web/pako-inflate.js'),
    import('../../../sources/patches/fit.js'),
    import('../../../updates/cache/check-for-update.js'),
  ]);
}
