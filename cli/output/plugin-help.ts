import { type OptionDescription, type Plugin, type PluginList, listPlugins } from '../../index.js';
import { table } from './wording.js';

function describeOption(option: OptionDescription): string[] {
  const { name, type, choices, min, max } = option;
  const range = min === undefined && max === undefined ? undefined : `${min ?? ''}..${max ?? ''}`;
  const values = choices?.join('|') ?? range ?? (type === 'boolean' ? 'true|false' : type);
  const need = option.required ? ' (required)' : '';
  const fallback = option.default === undefined ? '' : ` (default: ${option.default})`;
  return [`  :${name}=<${values}>`, (option.description ?? option.label ?? '') + need + fallback];
}

function describeFormat({ id, label, writer }: PluginList['formats'][number]): string[] {
  if (!writer) return [id, `${label} (read only)`];
  return [id, writer.features.length > 0 ? `${label} (with ${writer.features.join(', ')})` : label];
}

/** The part of the help that lists the filters and formats, those of the plugins among them. */
export function describePlugins(plugins: readonly Plugin[]): string {
  const { filters, formats } = listPlugins(plugins);
  const filterRows = filters.flatMap(({ id, label = '', options = [] }) => [
    [id, label],
    ...options.map(describeOption),
  ]);
  return [
    '',
    'Filters:',
    ...table([...filterRows, ['none', 'Store files as they are']], { indent: '  ' }),
    '',
    'Formats:',
    ...table(formats.map(describeFormat), { indent: '  ' }),
  ].join('\n');
}
