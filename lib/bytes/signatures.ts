/** How a .jpak begins. Its reader needs this, and so does HTTP, which trusts such a file's own checks. */
export const JPAK_SIGNATURE = Uint8Array.of(0x89, 0x4a, 0x50, 0x41, 0x4b, 0x0d, 0x0a, 0x1a);

/** How a part of a .jpak begins, so that nothing takes the last file in it for an archive of its own. */
export const PART_SIGNATURE = /* @__PURE__ */ Uint8Array.of(0x89, 0x4a, 0x50, 0x52, 0x54, 0x0d, 0x0a, 0x1a);
