import type { Chunk, Expression, Node } from 'luaparse';
import { VfsError } from '../../index.js';
import { type Limits, enforceLimit } from '../../lib/limits.js';
import { faultAt, lineAt } from '../asset-error.js';

const NOT_DATA =
  'This file is read as data and never run, so only numbers, strings and tables may stand here.';

/** A Lua file of the form `return { … }`, read by its syntax alone. */
export class LuaTable {
  /** The whole table, to blame for what it lacks. */
  readonly node: Node;
  private readonly fields = new Map<string, Expression>();

  /** Rejects with the file and line of a syntax error, or of anything that is not plain data. */
  static async parse(path: string, text: string, limits: Limits): Promise<LuaTable> {
    const { default: luaparse } = await import('luaparse');
    let chunk: Chunk;
    let nodes = 0;
    const onCreateNode = (): void => enforceLimit(limits, 'dataObjects', ++nodes);
    try {
      chunk = luaparse.parse(text, { luaVersion: '5.3', ranges: true, comments: false, onCreateNode });
    } catch (error) {
      if (error instanceof VfsError) throw error;
      const { line = 1, message } = error as Error & { line?: number };
      throw faultAt(path, line, `Syntax error: ${message.replace(/^\[\d+:\d+\] /, '')}.`);
    }
    return new LuaTable(path, text, chunk);
  }

  private constructor(
    private readonly path: string,
    private readonly text: string,
    { body: [statement] }: Chunk,
  ) {
    const [table, extra] = statement?.type === 'ReturnStatement' ? statement.arguments : [];
    if (table?.type !== 'TableConstructorExpression' || extra) {
      throw this.fault(statement, 'The file must be one "return { … }". It is read as data and never run.');
    }
    this.node = table;
    this.assertData(table);
    for (const field of table.fields) {
      if (field.type === 'TableValue') throw this.fault(field, 'This value needs a name, as in "name = …".');
      const name = field.type === 'TableKeyString' ? field.key.name : this.string(field.key, 'A name');
      if (this.fields.has(name)) throw this.fault(field, `"${name}" is given twice. Remove one.`);
      if (field.value.type !== 'NilLiteral') this.fields.set(name, field.value);
    }
  }

  get(name: string): Expression | undefined {
    return this.fields.get(name);
  }

  /** The items of a flat list. */
  list(node: Expression, name: string): Expression[] {
    const wrong = (at: Node): VfsError => this.fault(at, `"${name}" must be a flat list of numbers.`);
    if (node.type !== 'TableConstructorExpression') throw wrong(node);
    return node.fields.map((field) => {
      if (field.type !== 'TableValue' || numberOf(field.value) === undefined) throw wrong(field);
      return field.value;
    });
  }

  string(node: Expression, what: string): string {
    if (node.type !== 'StringLiteral') throw this.fault(node, `${what} must be a string in quotes.`);
    return node.raw.replace(/^(["']|\[=*\[)|(["']|\]=*\])$/g, '');
  }

  fault(node: Node | undefined, reason: string): VfsError {
    const offset = (node as { range?: number[] } | undefined)?.range?.[0] ?? 0;
    return faultAt(this.path, lineAt(this.text, offset), reason);
  }

  private assertData(node: Expression): void {
    if (node.type === 'TableConstructorExpression') {
      for (const field of node.fields) {
        if (field.type === 'TableKey') this.assertData(field.key);
        this.assertData(field.value);
      }
    } else if (numberOf(node) === undefined && !/^(String|Boolean|Nil)Literal$/.test(node.type)) {
      throw this.fault(node, NOT_DATA);
    }
  }
}

/** The value of a number, which Lua's grammar keeps apart from its minus sign. */
export function numberOf(node: Expression): number | undefined {
  if (node.type === 'NumericLiteral') return node.value;
  const isNegative = node.type === 'UnaryExpression' && node.operator === '-';
  return isNegative && node.argument.type === 'NumericLiteral' ? -node.argument.value : undefined;
}
