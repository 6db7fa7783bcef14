import { type MatcherView, XMLParser, XMLValidator } from 'fast-xml-parser';
import { codeOf, explain, messageOf, printable } from '../../lib/errors.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { Entities } from './entities.js';
import { type Position, mistake } from './position.js';

/** An attribute, under its name without a namespace prefix. */
export interface XmlAttribute {
  readonly name: string;
  readonly at: Position;
  /** With entities expanded. That is done on request, so that the rest of a larger file cannot fail. */
  value(): string;
}

/** An element, under its name without a namespace prefix. */
export interface XmlElement {
  readonly name: string;
  readonly at: Position;
  /** Without namespace declarations and the attributes of other namespaces. */
  readonly attributes: readonly XmlAttribute[];
  readonly children: readonly XmlElement[];
  /** The first text that lies directly in it, if any. */
  readonly text: string | undefined;
}

/** As the parser gives it with `preserveOrder`: one key for the tag, and `:@` for the attributes. */
type ParsedNode = Record<string | symbol, unknown>;

/** Stands for `&` in the parser, which would drop every entity that refers to another. XML text has no NUL. */
const AMPERSAND = '\0';
const unmask = (text: string): string => text.replaceAll(AMPERSAND, '&');

/** The parser refuses elements of these names, which the rest of a larger file may have. */
const RESERVED_TAG = /^(constructor|prototype|__proto__)$/;

/** The line of an offset, counted from 1. */
function lineFinder(text: string): (offset: number) => number {
  const starts = [0];
  for (let end = text.indexOf('\n'); end >= 0; end = text.indexOf('\n', end + 1)) starts.push(end + 1);
  return (offset) => {
    let [low, high] = [0, starts.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (starts[middle] <= offset) low = middle + 1;
      else high = middle;
    }
    return low;
  };
}

/** Advice for what a word processor or a web page has done to a line, or for a tag that was left open above it. */
function adviceFor(line: string, reason: string): string {
  if (/=\s*[“”‘’„]/.test(line)) return ' Values go in straight quotes, not curly ones.';
  if (/<[^>]*\u00a0/.test(line)) return ' The line has a no-break space. Type a plain one.';
  return /ttribute '</.test(reason) ? ' The tag before this one lacks its ">" or "/>".' : '';
}

function broken(text: string, at: Position, reason: string): Error {
  const advice = adviceFor((text.split('\n')[at.line - 1] ?? '').slice(0, 1000), reason);
  return mistake(at, `The XML is broken: ${unmask(reason).slice(0, 300).replace(/\.?$/, '.')}${advice}`);
}

/** Parsing alone would accept mismatched tags and repeated attributes. */
function validate(text: string, file: string): void {
  const result = XMLValidator.validate(text);
  if (result === true) return;
  const { msg, line } = result.err;
  if (!/^Invalid '\[/.test(msg)) throw broken(text, { file, line }, msg);
  const lastLine = text.trimEnd().split('\n').length;
  const innermost = /"([^"]*)"\]/.exec(msg)?.[1];
  throw broken(text, { file, line: lastLine }, `The file ends before '${innermost}' is closed`);
}

function parseNodes(text: string, file: string, declared: Map<string, string>, limits: Limits): ParsedNode[] {
  const parser = new XMLParser({
    preserveOrder: true,
    captureMetaData: true,
    ignoreAttributes: false,
    attributeNamePrefix: '@',
    ignorePiTags: true,
    parseTagValue: false,
    transformTagName: (tag) => tag.replace(RESERVED_TAG, '$1 '),
    // The parser's own ceilings give way to `limits`.
    processEntities: { maxEntitySize: Infinity, maxEntityCount: Infinity },
    maxNestedTags: Infinity,
    jPath: false,
    updateTag(tag, path) {
      enforceLimit(limits, 'configDepth', (path as MatcherView).getDepth());
      return tag;
    },
    entityDecoder: {
      addInputEntities: (entities) =>
        Object.entries(entities).forEach(([name, value]) => declared.set(name, unmask(String(value)))),
      decode: (value) => value,
      setExternalEntities() {},
      setXmlVersion() {},
      reset() {},
    },
  });
  try {
    return parser.parse(text);
  } catch (error) {
    if (codeOf(error) === 'ERR_VFS_LIMIT') throw explain(error, printable(file), { path: file });
    // The parser gives no position. What the validator lets through is mostly in the DOCTYPE or an open comment.
    const reason = messageOf(error);
    const offset = /^Comment/.test(reason)
      ? text.indexOf('<!--', text.lastIndexOf('-->'))
      : text.indexOf('<!DOCTYPE');
    throw broken(text, { file, line: lineFinder(text)(Math.max(0, offset)) }, reason);
  }
}

/** Where each attribute of the start tag at `start` is, which the parser does not record. */
function attributeOffsets(text: string, start: number): Map<string, number> {
  const pattern = /((?:<\S+)?\s+)([^\s=<>]+)\s*=\s*(?:"[^"]*"|'[^']*')/y;
  pattern.lastIndex = start;
  const offsets = new Map<string, number>();
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    offsets.set(match[2], match.index + match[1].length);
  }
  return offsets;
}

/** The top elements of decoded XML. Throws `ERR_VFS_CONFIG` if it is not well formed. */
export function parseXml(decoded: string, file: string, limits: Limits): XmlElement[] {
  // The declaration has done its work, and people put blank lines above it.
  const text = decoded
    .replace(/^\s*<\?xml\s[^<>]*>/i, (declaration) => declaration.replace(/[^\n]/g, ' '))
    .replaceAll('&', AMPERSAND);
  if (text.trim() === '') throw mistake({ file, line: 1 }, 'The file is empty. It needs a <VFS> element.');
  validate(text, file);
  const declared = new Map<string, string>();
  const nodes = parseNodes(text, file, declared, limits);
  const entities = new Entities(declared, limits);
  const lineOf = lineFinder(text);

  const elementsOf = (siblings: ParsedNode[]): XmlElement[] =>
    siblings.filter((node) => !('#text' in node)).map(elementOf);

  function elementOf(node: ParsedNode): XmlElement {
    const tag = Object.keys(node).find((key) => key !== ':@')!;
    const prefix = tag.slice(0, tag.indexOf(':') + 1);
    const { startIndex } = node[XMLParser.getMetaDataSymbol() as symbol] as { startIndex: number };
    const offsets = node[':@'] ? attributeOffsets(text, startIndex) : undefined;
    const attributes = Object.entries((node[':@'] ?? {}) as Record<string, string>).flatMap(([key, raw]) => {
      const written = key.slice(1);
      const name = written.startsWith(prefix) ? written.slice(prefix.length) : written;
      if (name.includes(':') || /^xmlns$/i.test(name)) return [];
      const at = { file, line: lineOf(offsets?.get(written) ?? startIndex) };
      return [{ name, at, value: () => entities.expand(unmask(raw), at) }];
    });
    const content = node[tag] as ParsedNode[];
    const ownText = content.map((child) => String(child['#text'] ?? '').trim()).find(Boolean);
    return {
      name: tag.slice(prefix.length).trimEnd(),
      at: { file, line: lineOf(startIndex) },
      attributes,
      children: elementsOf(content),
      text: ownText && unmask(ownText),
    };
  }

  return elementsOf(nodes);
}
