/** A file of the cache of decoded archives. The first group is the hash of the archive's path. */
export const CACHE_FILE = /^([0-9a-f]{24})(\.txt|-[0-9a-f]{24}\.jpak)$/;
