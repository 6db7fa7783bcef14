import type { SourceType } from '../lib/plugins/plugin.js';

/** The built-in source types for pages. */
export const webSourceTypes: readonly SourceType[] = [];
