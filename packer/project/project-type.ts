import { VfsError, quote } from '../../lib/errors.js';
import type { SourceType } from '../../lib/plugins/plugin.js';

/** The source type `Project`. `outer` are the project files that it is opened for, one inside the other. */
export function projectType(outer: readonly string[] = []): SourceType {
  return {
    id: 'Project',
    label: 'Project file',
    options: [{ name: 'path', label: 'File', type: 'string', required: true }],
    async create(options, { name, secret, plugins = [], limits, signal, onWarning, resolvePath }) {
      const path = resolvePath(String(options.path));
      if (outer.includes(path))
        throw new VfsError('ERR_VFS_CONFIG', `The project ${quote(path)} is an input of itself.`, { path });
      const inner = [{ sources: [projectType([...outer, path])] }, ...plugins];
      const { openProject } = await import('./project.js');
      return (await openProject(path, { name, secret, plugins: inner, limits, signal, onWarning })).source;
    },
  };
}
