// Breaks the exported types into one-line facts, so small that an addition leaves all the earlier ones true.
import { join } from 'node:path';
import ts from 'typescript';
import { root } from './compile.mjs';

const isOurs = (declaration) => !declaration.getSourceFile().fileName.includes('/node_modules/');

function isPublic(declaration) {
  const isPrivate = ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags.Private;
  const isInternal = ts.getJSDocTags(declaration).some(({ tagName }) => tagName.text === 'internal');
  return !isPrivate && !isInternal && !(declaration.name && ts.isPrivateIdentifier(declaration.name));
}

class Describer {
  facts = new Set();
  /** The exported names by symbol. Any other type of ours is spelled out, so that renaming it changes nothing. */
  names = new Map();
  #open = new Set();

  constructor(checker, withInherited) {
    this.checker = checker;
    this.withInherited = withInherited;
  }

  export(entry, name, symbol) {
    const { checker } = this;
    if (symbol.flags & ts.SymbolFlags.Type) {
      this.facts.add(`${entry} exports the type ${name}`);
      this.spellOut(name, checker.getDeclaredTypeOfSymbol(symbol));
    }
    if (symbol.flags & ts.SymbolFlags.Value) {
      this.facts.add(`${entry} exports the value ${name}`);
      const type = checker.getTypeOfSymbol(symbol);
      if (symbol.flags & ts.SymbolFlags.Variable) this.use(name, type);
      else this.spellOut(symbol.flags & ts.SymbolFlags.Class ? `class ${name}` : name, type);
    }
  }

  /** A type in the place where it is used. */
  use(place, type) {
    const { checker } = this;
    const isReference = type.objectFlags & ts.ObjectFlags.Reference && type.target.typeParameters?.length > 0;
    const isContainer = isReference && !checker.isTupleType(type) && !type.symbol.declarations.some(isOurs);
    const name =
      this.names.get(type.aliasSymbol) ?? this.names.get(type.symbol) ?? (isContainer && type.symbol.name);
    if (!name) return this.spellOut(place, type);
    this.facts.add(`${place}: ${name}`);
    const [first] = isContainer && name === type.symbol.name ? checker.getTypeArguments(type) : [];
    if (first) this.use(`${place}<>`, first);
  }

  spellOut(place, type) {
    if (this.#open.has(type)) return;
    this.#open.add(type);
    const isOurObject = type.flags & ts.TypeFlags.Object && type.symbol?.declarations?.some(isOurs);
    const isMapped = type.objectFlags & ts.ObjectFlags.Mapped && type.getProperties().length > 0;
    if (type.isUnionOrIntersection()) type.types.forEach((member) => this.use(place, member));
    else if (isOurObject || isMapped) this.members(place, type);
    else if (type.isTypeParameter()) this.facts.add(`${place}: a type parameter`);
    else
      this.facts.add(
        `${place}: ${this.checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation)}`,
      );
    this.#open.delete(type);
  }

  members(place, type) {
    type.getCallSignatures().forEach((signature) => this.signature(place, signature));
    type.getConstructSignatures().forEach((signature) => this.signature(`new ${place}`, signature));
    const values = type.getStringIndexType();
    if (values) this.use(`${place}[]`, values);
    const abstract = [];
    for (const property of type.getProperties()) {
      const [declaration] = property.declarations ?? [];
      if (!declaration || !isOurs(declaration) || !isPublic(declaration)) continue;
      const flags = ts.getCombinedModifierFlags(declaration);
      const name = declaration.name?.getText() ?? property.name;
      if (flags & ts.ModifierFlags.Abstract) abstract.push(name);
      const owner = declaration.parent.symbol;
      if (
        !this.withInherited &&
        owner !== type.symbol &&
        this.names.has(owner) &&
        this.names.has(type.symbol)
      )
        continue;
      const access = flags & ts.ModifierFlags.Protected ? '#' : '.';
      this.use(place + access + name, this.checker.getTypeOfSymbol(property));
    }
    // One fact for them all, since one more breaks every subclass.
    if (abstract.length > 0) this.facts.add(`${place} must be given ${abstract.sort().join(', ')}`);
  }

  signature(place, signature) {
    if (signature.declaration && !isPublic(signature.declaration)) return;
    const isRequired = ({ valueDeclaration }) =>
      !valueDeclaration.dotDotDotToken && !this.checker.isOptionalParameter(valueDeclaration);
    const { parameters } = signature;
    for (let count = parameters.filter(isRequired).length; count <= parameters.length; count++) {
      this.facts.add(`${place} can be called with ${count}`);
    }
    parameters.forEach((parameter, at) =>
      this.use(`${place}(${at + 1})`, this.checker.getTypeOfSymbol(parameter)),
    );
    this.use(`${place}()`, signature.getReturnType());
  }
}

/**
 * `entries` gives each entry's source file by its name. In a fact, `f(2)` is a parameter, `f()` a result, `x<>` what a
 * promise or an array holds, and `A#b` a protected member.
 *
 * For a comparison, `recordedTypes` are the names that the record has, so that exporting one more changes no fact.
 * Inherited members, which the record has under their own class alone, are then included, so that a member may move up.
 */
export function typeFacts(entries, recordedTypes) {
  const { config } = ts.readConfigFile(join(root, 'tsconfig.json'), ts.sys.readFile);
  const program = ts.createProgram(
    Object.values(entries),
    ts.parseJsonConfigFileContent(config, ts.sys, root).options,
  );
  const checker = program.getTypeChecker();
  const exports = Object.entries(entries).flatMap(([entry, file]) =>
    checker
      .getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(file)))
      .map((symbol) => [
        entry,
        symbol.name,
        symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
      ]),
  );
  const describer = new Describer(checker, recordedTypes !== undefined);
  for (const [, name, symbol] of exports) {
    if (symbol.flags & ts.SymbolFlags.Type && (recordedTypes?.has(name) ?? true))
      describer.names.set(symbol, name);
  }
  exports.forEach((one) => describer.export(...one));
  return [...describer.facts];
}
