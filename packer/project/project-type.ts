import type { SourceType } from '../../lib/plugins/plugin.js';
import type { ProjectNesting } from './project-nesting.js';

/** The source type `Project`. `nesting` is given where the configuration is itself the input of a project. */
export function projectType(nesting?: ProjectNesting): SourceType {
  return {
    id: 'Project',
    label: 'Project file',
    options: [{ name: 'path', label: 'File', type: 'string', required: true }],
    async create(options, { name, secret, plugins = [], limits, signal, onWarning, resolvePath }) {
      const path = resolvePath(String(options.path));
      const { openProject } = await import('./project.js');
      const settings = { name, secret, plugins, limits, signal, onWarning };
      return (await openProject(path, settings, nesting?.enter(path, limits))).source;
    },
  };
}
