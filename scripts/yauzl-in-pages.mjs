// Stands in for the modules and globals of Node that yauzl asks for, so that a page needs no polyfills. Only its
// directory parser runs, which touches no file, stream or compressor.
function Unused() {}

export { Unused as PassThrough, Unused as Readable, Unused as Transform, Unused as Writable };
export const inherits = (child, parent) => Object.setPrototypeOf(child.prototype, parent.prototype);
export const setImmediate = (task) => queueMicrotask(task);
