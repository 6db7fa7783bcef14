// Breaks exported types into facts, in the form that api-facts.mjs compares.
import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import ts from 'typescript';
import { fact } from './api-facts.mjs';

/** Values go either from the library to the user or the other way, and a change that suits one breaks the other. */
const GIVES = 'gives';
const ACCEPTS = 'accepts';
const opposite = (flow) => (flow === GIVES ? ACCEPTS : GIVES);

const SHARED_NAMES = ['attach', 'default'];

const isOurs = (declaration) => !declaration.getSourceFile().fileName.includes('/node_modules/');
const has = (declaration, modifier) =>
  !!(ts.getCombinedModifierFlags(declaration) & ts.ModifierFlags[modifier]);
const isOptional = (property) => !!(property.flags & ts.SymbolFlags.Optional);
const isClass = (symbol) => !!(symbol?.flags & ts.SymbolFlags.Class);
const positionOf = (type) => type.symbol?.declarations?.[0].pos ?? 0;
const upTo = (least, most) => Array.from({ length: most - least + 1 }, (_, more) => least + more);
/** The first of several has no number, so that adding a second changes no fact. */
const numbered = (place, index) => (index === 0 ? place : `${place}/${index + 1}`);

const hasTag = (declaration, tag) => ts.getJSDocTags(declaration).some(({ tagName }) => tagName.text === tag);

function isPublic(declaration) {
  const isInternal = hasTag(declaration, 'internal');
  return (
    !has(declaration, 'Private') &&
    !isInternal &&
    !(declaration.name && ts.isPrivateIdentifier(declaration.name))
  );
}

class Describer {
  facts = new Set();
  /** Exported classes and interfaces by symbol. Any other type is spelled out, so renaming it changes nothing. */
  names = new Map();
  #flows = new Map();
  #open = new Set();

  constructor(checker, isComparing) {
    this.checker = checker;
    this.isComparing = isComparing;
  }

  add(place, relation, items) {
    this.facts.add(fact(place, relation, items));
  }

  exportValue(entry, name, symbol) {
    this.facts.add(`${entry} exports the value ${name}`);
    const type = this.checker.getTypeOfSymbol(symbol);
    if (isClass(symbol)) this.members(`class ${name}`, type, GIVES);
    // Each engine's entry has its own `attach`, and several have a default export.
    else this.use(SHARED_NAMES.includes(name) ? `${entry} ${name}` : name, type, GIVES);
  }

  exportType(entry, name, symbol) {
    this.facts.add(`${entry} exports the type ${name}`);
    const [declaration] = symbol.declarations;
    this.typeParameters(name, declaration.typeParameters);
    if (!this.names.has(symbol)) {
      // An alias is also spelled out wherever it is used, and flows there as that place does.
      this.use(name, this.checker.getDeclaredTypeOfSymbol(symbol), ACCEPTS);
    } else if (this.isComparing || isClass(symbol) || !this.#flows.has(symbol)) {
      [GIVES, ACCEPTS].forEach((flow) => this.flowOf(symbol, flow));
    }
  }

  /** Describes a named type for one direction, once. Only the library makes one that is `@sealed`, so it may grow. */
  flowOf(symbol, flow) {
    if (flow === ACCEPTS && hasTag(symbol.declarations[0], 'sealed')) return;
    const flows = this.#flows.get(symbol) ?? new Set();
    if (flows.has(flow)) return;
    this.#flows.set(symbol, flows.add(flow));
    const outer = this.#open;
    this.#open = new Set();
    const type = this.checker.getDeclaredTypeOfSymbol(symbol);
    const name = this.names.get(symbol);
    const ancestors = isClass(symbol) ? this.ancestorsOf(type) : [];
    if (ancestors.length > 0) this.add(name, 'extends', ancestors);
    this.members(name, type, flow);
    this.#open = outer;
  }

  ancestorsOf(type) {
    return (this.checker.getBaseTypes(type.target ?? type) ?? []).flatMap((base) => [
      ...(this.names.has(base.symbol) || !base.symbol.declarations.some(isOurs) ? [base.symbol.name] : []),
      ...this.ancestorsOf(base),
    ]);
  }

  /** A type in the place where it is used. `marks` are what the place itself may be, such as `readonly`. */
  use(place, type, flow, marks = []) {
    if (this.#open.has(type)) return;
    this.#open.add(type);
    const choices = type.isUnion() ? type.types : [type];
    const shapes = choices
      .filter((choice) => this.isShape(choice))
      .sort((a, b) => positionOf(a) - positionOf(b));
    shapes.forEach((shape, index) => this.members(numbered(place, index), shape, flow));
    this.add(place, flow, [
      ...marks,
      ...shapes.map((shape, index) => {
        const kind = numbered(shape.getCallSignatures().length > 0 ? 'function' : 'object', index);
        return [kind, ...this.recordedTypesLike(shape, flow)].join('~');
      }),
      ...choices
        .filter((choice) => !shapes.includes(choice))
        .flatMap((choice) => this.nameOf(place, choice, flow)),
    ]);
    this.#open.delete(type);
  }

  /** In a comparison: the recorded interfaces that a type without a recorded name can stand in for, member for member. */
  recordedTypesLike(shape, flow) {
    const { checker } = this;
    const isThere = ({ name }) => shape.getProperty(name);
    return [...(this.isComparing ? this.names : [])].flatMap(([symbol, name]) => {
      const type = checker.getDeclaredTypeOfSymbol(symbol);
      const members = type
        .getProperties()
        .filter(({ declarations }) => !declarations || isPublic(declarations[0]));
      if (isClass(symbol) || members.length === 0 || !members.every(isThere)) return [];
      return checker.isTypeAssignableTo(...(flow === GIVES ? [shape, type] : [type, shape])) ? [name] : [];
    });
  }

  /** An object or a function that has no public name. */
  isShape(type) {
    if (type.isIntersection()) return type.types.every(({ flags }) => flags & ts.TypeFlags.Object);
    if (!(type.flags & ts.TypeFlags.Object) || this.names.has(type.symbol)) return false;
    return !!(type.objectFlags & ts.ObjectFlags.Mapped || type.symbol?.declarations?.some(isOurs));
  }

  nameOf(place, type, flow) {
    const { checker } = this;
    if (type.isTypeParameter()) {
      const constraint = type.getConstraint();
      if (constraint) this.use(`${place}<extends>`, constraint, flow);
      return ['a type parameter'];
    }
    const isNamed = this.names.has(type.symbol);
    if (isNamed) this.flowOf(type.symbol, flow);
    const count = type.objectFlags & ts.ObjectFlags.Reference ? (type.target.typeParameters?.length ?? 0) : 0;
    if (!isNamed && count === 0) {
      const text = checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation);
      return [text.replace('string & {}', 'string').replaceAll(' | ', '|')];
    }
    const name = checker.isTupleType(type)
      ? `Tuple of ${count}`
      : (this.names.get(type.symbol) ?? type.symbol.name);
    const plain = name.replace(/^Readonly/, '');
    const typeArguments = count === 0 ? [] : checker.getTypeArguments(type).slice(0, count);
    typeArguments.forEach((argument, index) => {
      const isUsual = type.target.typeParameters[index].getDefault() === argument;
      if (!isUsual || (index === 0 && !isClass(type.symbol)))
        this.use(`${place}<${numbered(plain, index)}>`, argument, flow);
    });
    // Whatever is an Array is a ReadonlyArray too.
    return [plain, name];
  }

  members(place, type, flow) {
    type.getCallSignatures().forEach((one, index) => this.signature(numbered(place, index), one, flow));
    type.getConstructSignatures().forEach((one, index) => this.construct(numbered(place, index), type, one));
    const values = type.getStringIndexType();
    if (values) this.use(`${place}[]`, values, flow);
    const required = [];
    for (const property of type.getProperties()) {
      const [declaration] = property.declarations ?? [];
      if (declaration && !isPublic(declaration)) continue;
      if (isClass(type.symbol) && !this.concernsClass(type, property, flow)) continue;
      const name = declaration?.name?.getText() ?? property.name;
      if (isClass(type.symbol) ? has(declaration, 'Abstract') : !isOptional(property)) required.push(name);
      const access = declaration && has(declaration, 'Protected') ? '#' : '.';
      const marks = flow === GIVES ? this.marksOf(property) : [];
      this.use(place + access + name, this.checker.getTypeOfSymbol(property), flow, marks);
    }
    if (flow === ACCEPTS && type.getCallSignatures().length === 0) this.add(place, 'requires', required);
  }

  /** Users make a class's instance only by extending it, and then supply its abstract, optional and protected members. */
  concernsClass(type, property, flow) {
    const [declaration] = property.declarations ?? [];
    if (!declaration || !isOurs(declaration)) return false;
    if (flow === ACCEPTS && has(declaration, 'Abstract')) return true;
    const owner = ts.findAncestor(declaration, ts.isClassLike)?.symbol;
    if (!this.isComparing && owner !== type.symbol && this.names.has(owner)) return false;
    return flow === GIVES || isOptional(property) || has(declaration, 'Protected');
  }

  marksOf(property) {
    const isGetter =
      property.flags & ts.SymbolFlags.GetAccessor && !(property.flags & ts.SymbolFlags.SetAccessor);
    const isReadonly = isGetter || property.declarations?.some((one) => has(one, 'Readonly'));
    return [...(isReadonly ? ['readonly'] : []), ...(isOptional(property) ? ['absent'] : [])];
  }

  construct(place, type, signature) {
    const { declaration } = signature;
    if (declaration && !isPublic(declaration)) return;
    const isAbstract = has(type.symbol.valueDeclaration, 'Abstract');
    this.add(
      place,
      'allows',
      isAbstract || (declaration && has(declaration, 'Protected')) ? ['super'] : ['super', 'new'],
    );
    this.parameters(place, signature, GIVES);
  }

  signature(place, signature, flow) {
    if (signature.declaration && !isPublic(signature.declaration)) return;
    const { typeParameters } = signature.declaration ?? {};
    if (typeParameters) this.typeParameters(place, typeParameters);
    this.parameters(place, signature, flow);
    this.use(`${place}()`, signature.getReturnType(), flow);
  }

  parameters(place, { parameters }, flow) {
    const isRequired = ({ valueDeclaration }) =>
      !valueDeclaration.dotDotDotToken && !this.checker.isOptionalParameter(valueDeclaration);
    // A user's function may ignore arguments, so the library may pass it more.
    const least = flow === GIVES ? parameters.filter(isRequired).length : 0;
    this.add(place, flow === GIVES ? 'can be called with' : 'may declare', upTo(least, parameters.length));
    parameters.forEach((parameter, at) => {
      const marks = isRequired(parameter) ? [] : ['undefined'];
      this.use(`${place}(${at + 1})`, this.checker.getTypeOfSymbol(parameter), opposite(flow), marks);
    });
  }

  typeParameters(place, parameters = []) {
    const least = parameters.filter((parameter) => !parameter.default).length;
    this.add(place, 'takes type arguments', upTo(least, parameters.length));
  }
}

/**
 * `entries` gives each entry's source file by its name. In a fact, `f(2)` is a parameter, `f()` a result, `x<Array>`
 * what an array holds, `A#b` a protected member, and `f/2` a second overload or the second object of a union.
 *
 * For a comparison, `recordedTypes` are the names that the record has, so that exporting one more changes no fact.
 * Both directions and inherited members are then included, so that a type may get new uses and a member may move up.
 */
export function typeFacts(tsconfig, entries, recordedTypes) {
  const { config } = ts.parseConfigFileTextToJson(tsconfig, readFileSync(tsconfig, 'utf8'));
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, dirname(tsconfig));
  const program = ts.createProgram(Object.values(entries), options);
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
  const having = (flags) => exports.filter(([, , symbol]) => symbol.flags & flags);
  const describer = new Describer(checker, recordedTypes !== undefined);
  for (const [, name, symbol] of having(ts.SymbolFlags.Class | ts.SymbolFlags.Interface)) {
    if (recordedTypes?.has(name) ?? true) describer.names.set(symbol, name);
  }
  // Values and classes come first, since they decide in which directions the interfaces flow.
  having(ts.SymbolFlags.Value).forEach((one) => describer.exportValue(...one));
  having(ts.SymbolFlags.Class).forEach((one) => describer.exportType(...one));
  having(ts.SymbolFlags.Interface | ts.SymbolFlags.TypeAlias).forEach((one) => describer.exportType(...one));
  return [...describer.facts];
}
