import { runtime } from '#runtime';
import { quote } from '../../lib/errors.js';
import type { MountOptions } from '../../lib/mount-options.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { nearestName, suggestNames } from '../../lib/paths/nearest-name.js';
import { fold } from '../../lib/paths/fold.js';
import { Glob } from '../../lib/paths/glob.js';
import { cleanPath } from '../../lib/paths/path.js';
import type { PluginSet } from '../../lib/plugins/plugin-set.js';
import { type AttributeDescription, Attributes, splitList } from './attributes.js';
import type { Configuration, DeclaredFilter, DeclaredPath, DeclaredSource } from './declarations.js';
import type { NamedValues } from './named-values.js';
import type { XmlElement } from './parse-xml.js';
import { type Position, checkAt, mistake } from './position.js';
import { ON_DISK, refuseShellNotation } from './shell-notation.js';

const TYPE = { name: 'type', type: 'string' } as const;
const NAME = { name: 'name', type: 'string' } as const;
const PATH = { name: 'path', type: 'string' } as const;
const SECRET = { name: 'secret', type: 'string' } as const;
const MOUNT_AT = { name: 'mountAt', type: 'string', default: '' } as const;
const INCLUDE = { name: 'include', type: 'string' } as const;
const EXCLUDE = { name: 'exclude', type: 'string' } as const;
const OPTIONAL = { name: 'optional', type: 'boolean', default: false } as const;
const CHECK_BASE = { name: 'checkBase', type: 'boolean', default: true } as const;
const PLATFORM = { name: 'platform', type: 'string', choices: ['node', 'web'] } as const;
const OF_EVERY_SOURCE = [TYPE, NAME, MOUNT_AT, OPTIONAL, SECRET, INCLUDE, EXCLUDE, PLATFORM, CHECK_BASE];

const isNamed = (element: XmlElement, name: string): boolean => fold(element.name) === fold(name);

/** The one `VFS` element, which may sit anywhere in a larger file. */
function findVfs(top: readonly XmlElement[], file: string): XmlElement {
  const search = (element: XmlElement): XmlElement[] =>
    isNamed(element, 'VFS') ? [element] : element.children.flatMap(search);
  const [first, second] = top.flatMap(search);
  if (second) throw mistake(second.at, `There is a <VFS> in line ${first.at.line} already. A file has one.`);
  if (first) return first;
  const misspelt = top.find(({ name }) => nearestName(name, ['VFS']));
  const advice = misspelt ? `Did you mean "VFS" for ${quote(misspelt.name)}?` : 'The sources go inside one.';
  throw mistake((misspelt ?? top[0])?.at ?? { file, line: 1 }, `There is no <VFS> element. ${advice}`);
}

/** The element's children of each of these kinds. Anything else in it is a mistake. */
function childrenOf(element: XmlElement, kinds: readonly string[]): XmlElement[][] {
  if (element.text !== undefined) {
    const text = quote(element.text.slice(0, 60));
    throw mistake(element.at, `There is stray text in <${element.name}>: ${text}. Values go in attributes.`);
  }
  const stranger = element.children.find((child) => !kinds.some((kind) => isNamed(child, kind)));
  if (stranger) {
    const advice = kinds.length > 0 ? suggestNames(stranger.name, kinds) : 'It holds none: end it with "/>".';
    throw mistake(
      stranger.at,
      `There is no element ${quote(stranger.name)} for <${element.name}>. ${advice}`,
    );
  }
  return kinds.map((kind) => element.children.filter((child) => isNamed(child, kind)));
}

function refuseRepeats(kind: string, declared: readonly { name: string | undefined; at: Position }[]): void {
  const lines = new Map<string, number>();
  for (const { name, at } of declared) {
    if (name === undefined) continue;
    const line = lines.get(fold(name));
    if (line)
      throw mistake(at, `The ${kind} in line ${line} is named ${quote(name)} too. Give each its own name.`);
    lines.set(fold(name), at.line);
  }
}

function secretNameIn(attributes: Attributes): string | undefined {
  const name = attributes.get(SECRET) as string | undefined;
  if (!/^hex:/i.test(name ?? '')) return name;
  const advice =
    'Write a name such as "GAME_KEY", and give the key in the "secrets" option or the environment.';
  throw mistake(
    attributes.positionOf('secret'),
    `The attribute "Secret" holds a key, not its name. ${advice}`,
  );
}

/** Checks the elements against the descriptions that the plugins give. */
class ConfigurationReader {
  /** Of all the file's globs together. */
  private globSize = 0;

  constructor(
    private readonly plugins: PluginSet,
    private readonly values: NamedValues,
    private readonly limits: Limits,
    private readonly platform: string,
  ) {}

  vfs(element: XmlElement): Configuration {
    new Attributes(element, this.values).allowOnly([]);
    const [sourceElements, pathElements] = childrenOf(element, ['FilesSource', 'DefinedPath']);
    checkAt(element.at, () => enforceLimit(this.limits, 'configSources', sourceElements.length));
    const sources = sourceElements.flatMap((child) => this.source(child) ?? []);
    refuseRepeats('source', sources);
    return { sources, paths: this.paths(pathElements) };
  }

  /** `undefined` for another platform's, whose type, variables and secrets need not exist here. */
  private source(element: XmlElement): DeclaredSource | undefined {
    const attributes = new Attributes(element, this.values);
    if ((attributes.get(PLATFORM) ?? this.platform) !== this.platform) return undefined;
    const type = this.typeOf(element, attributes, this.plugins.sources, (id) => this.plugins.source(id));
    const owner = `the source type ${quote(type.id)}`;
    attributes.allowOnly([...(type.options ?? []), ...OF_EVERY_SOURCE], owner);
    if (ON_DISK.includes(type.id)) refuseShellNotation(attributes);
    const [filters, paths] = childrenOf(element, ['Filter', 'DefinedPath']);
    const secret = secretNameIn(attributes);
    return {
      at: element.at,
      type,
      options: attributes.getAll(type.options ?? [], owner),
      name: attributes.get(NAME) as string | undefined,
      secret,
      optional: attributes.get(OPTIONAL) as boolean,
      checkBase: attributes.get(CHECK_BASE) as boolean,
      mount: this.mountOptions(attributes),
      filters: filters.map((child) => this.filter(child, secret)),
      paths: this.paths(paths),
    };
  }

  private mountOptions(attributes: Attributes): MountOptions {
    const mountAt = attributes.get(MOUNT_AT) as string;
    const at = checkAt(attributes.positionOf('mountAt'), () => {
      enforceLimit(this.limits, 'pathLength', mountAt.length);
      return cleanPath(mountAt);
    });
    return {
      at,
      include: this.globs(attributes, INCLUDE),
      exclude: this.globs(attributes, EXCLUDE),
      limits: this.limits,
    };
  }

  private globs(attributes: Attributes, option: AttributeDescription): string[] | undefined {
    const { limits } = this;
    const patterns = splitList(attributes.get(option) ?? '');
    checkAt(attributes.positionOf(option.name), () =>
      enforceLimit(limits, 'globSize', (this.globSize += new Glob(patterns, { limits }).size)),
    );
    return patterns.length > 0 ? patterns : undefined;
  }

  private filter(element: XmlElement, secretOfSource: string | undefined): DeclaredFilter {
    const attributes = new Attributes(element, this.values);
    const type = this.typeOf(element, attributes, this.plugins.filters, (id) => this.plugins.filter(id));
    const owner = `the filter ${quote(type.id)}`;
    attributes.allowOnly([...(type.options ?? []), TYPE, SECRET], owner);
    childrenOf(element, []);
    return {
      at: element.at,
      spec: { ...attributes.getAll(type.options ?? [], owner), type: type.id },
      secret: secretNameIn(attributes) ?? secretOfSource,
    };
  }

  private paths(elements: readonly XmlElement[]): DeclaredPath[] {
    const paths = elements.map((element) => {
      const attributes = new Attributes(element, this.values);
      attributes.allowOnly([NAME, PATH]);
      childrenOf(element, []);
      const name = attributes.get({ ...NAME, required: true }) as string;
      // An empty Path is the root, and one that is left out is a mistake.
      const folder = attributes.get({ ...PATH, required: !attributes.has('path') }) ?? '';
      return { at: element.at, name, folder: folder as string };
    });
    refuseRepeats('defined path', paths);
    return paths;
  }

  private typeOf<Type extends { id: string }>(
    element: XmlElement,
    attributes: Attributes,
    known: readonly Type[],
    find: (id: string) => Type,
  ): Type {
    const id = attributes.get(TYPE) as string | undefined;
    if (id !== undefined) return checkAt(attributes.positionOf('type'), () => find(id));
    const others = element.attributes.map(({ name }) => name).filter((name) => !/^(type|name)$/i.test(name));
    const misspelt = nearestName('Type', others);
    const hint = misspelt === undefined ? '' : ` Did you mean "Type" for ${quote(misspelt)}?`;
    const types = known.map((type) => quote(type.id)).join(', ');
    throw mistake(
      element.at,
      `The attribute "Type" is needed for <${element.name}>.${hint} Known types: ${types}.`,
    );
  }
}

/** Finds the `VFS` element among a file's top elements and checks all of it. Every mistake is `ERR_VFS_CONFIG`. */
export function readConfiguration(
  top: readonly XmlElement[],
  file: string,
  plugins: PluginSet,
  values: NamedValues,
  limits: Limits,
  platform = runtime.platform,
): Configuration {
  return new ConfigurationReader(plugins, values, limits, platform).vfs(findVfs(top, file));
}
