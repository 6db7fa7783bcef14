import type { SourceType } from '../lib/plugins/plugin.js';

/** The built-in source types for folders, archives and mods. */
export const sourceTypes: readonly SourceType[] = [];
