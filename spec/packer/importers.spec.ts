import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Assets } from '../../engine/index.js';
import { listPlugins, openProject, openSource, openStorage } from '../../index.js';
import { ROBOT, qubicleOf } from '../support/qubicle.js';
import { contentsOf, failureOf, packed, tempFolder, writeTree } from '../support/trees.js';

beforeEach(() => (process.env.JADE_VFS_CACHE = tempFolder()));
afterAll(() => delete process.env.JADE_VFS_CACHE);

/** A project file whose folder `art` has these files. */
function projectOf(files, fields) {
  const root = tempFolder({ 'game.json': JSON.stringify({ version: 1, inputs: ['art'], ...fields }) });
  writeTree(join(root, 'art'), files);
  return join(root, 'game.json');
}

const archiveOf = async (project, options = {}) => openStorage(await packed(project, options));
const imported = (bytes, options = {}) =>
  archiveOf(projectOf({ 'models/robot.qb': bytes }, { imports: [{ type: 'qubicle', options }] }));
const meshIn = async (source, path) => (await new Assets(source, { hotReload: false }).load(path)).value;
const alongAxis = ({ vertices }, axis) =>
  [...new Set(vertices.filter((_, at) => at % 3 === axis))].sort((a, b) => a - b);

describe('the Qubicle importer', () => {
  test('a model becomes a palette and a grid for each matrix, which load as meshes', async () => {
    const archive = await imported(qubicleOf(ROBOT));
    expect(archive.getFiles('', { recurse: true })).toEqual([
      'models/robot-Body.voxels',
      'models/robot-Head.voxels',
      'models/robot.palette.json',
    ]);
    expect(JSON.parse(await archive.readFile('models/robot.palette.json', 'utf8'))).toEqual({
      colors: ['#ff0000', '#0000ff', '#00ff00'],
    });
    const body = await meshIn(archive, 'models/robot-Body.voxels');
    // Five cubes, of whose 30 sides 8 touch.
    expect(body.indices.length).toBe(22 * 6);
    expect([0, 1, 2].map((axis) => alongAxis(body, axis))).toEqual([
      [-2, -1, 0, 1, 2],
      [0, 1],
      [3, 4, 5],
    ]);
    expect([...(await meshIn(archive, 'models/robot-Head.voxels')).colors.slice(0, 3)]).toEqual([0, 1, 0]);
  });

  test('triangles face outwards', async () => {
    const { vertices, indices } = await meshIn(await imported(qubicleOf(ROBOT)), 'models/robot-Body.voxels');
    let volume = 0;
    for (let at = 0; at < indices.length; at += 3) {
      const [a, b, c] = [0, 1, 2].map((corner) => vertices.subarray(3 * indices[at + corner]));
      volume +=
        a[0] * (b[1] * c[2] - b[2] * c[1]) -
        a[1] * (b[0] * c[2] - b[2] * c[0]) +
        a[2] * (b[0] * c[1] - b[1] * c[0]);
    }
    expect(volume / 6).toBe(5);
  });

  test('colour order, runs and handedness give the same files', async () => {
    const mirrored = ROBOT.map(({ size, position: [x, y, z], voxels, name }) => ({
      ...{ name, size, position: [x, y, -z - size[2]] },
      voxels: [...voxels.slice(4), ...voxels.slice(0, 4)],
    }));
    const { contentId } = (await imported(qubicleOf(ROBOT))).info;
    for (const bytes of [
      qubicleOf(ROBOT, { bgra: true }),
      qubicleOf(ROBOT, { runs: true }),
      qubicleOf(mirrored, { rightHanded: false }),
    ])
      expect((await imported(bytes)).info.contentId).toBe(contentId);
  });

  test('the user chooses names, folders and matrices', async () => {
    const archive = await imported(qubicleOf(ROBOT), {
      folder: '/made',
      palette: 'colours/{file}',
      grid: '{matrix}',
      matrices: 'head',
    });
    expect(archive.getFiles('', { recurse: true }).sort()).toEqual([
      'made/Head.voxels',
      'made/colours/robot.palette.json',
    ]);
    expect((await meshIn(archive, 'made/Head.voxels')).indices.length).toBe(36);
  });

  test.each([
    [{ matrices: 'Haed' }, /no matrix "Haed".*Head/],
    [{ grid: 'same' }, /two matrices would be/],
    [{ grid: '{nmae}' }, /has no meaning/],
    [{ foldr: 'a' }, /foldr.*folder/],
  ])('the options %j are refused', async (options, message) => {
    await expect(imported(qubicleOf(ROBOT), options)).rejects.toThrow(message);
  });

  test('a file that is cut short or claims a huge size fails by name', async () => {
    const whole = qubicleOf(ROBOT, { runs: true });
    const huge = Buffer.from(whole).fill(0xff, 29, 41);
    for (const bytes of [
      huge,
      ...[0, 10, 30, 60, whole.length - 1].map((length) => whole.subarray(0, length)),
    ]) {
      const error = await failureOf(() => imported(bytes));
      expect(error).toMatchObject({
        code: bytes === huge ? 'ERR_VFS_LIMIT' : 'ERR_VFS_IMPORT',
        message: expect.stringContaining('models/robot.qb'),
      });
    }
  });
});

describe("a plugin's importer", () => {
  const convert = jest.fn(({ name, bytes }, { mark }) => ({
    [`${name}.loud`]: String(Buffer.from(bytes)).toUpperCase() + mark,
  }));
  const options = [{ name: 'mark', label: 'Mark', type: 'string', default: '!' }];
  const plugins = [
    { importers: [{ id: 'shout', label: 'Shouting', version: 1, endings: ['.txt'], options, convert }] },
  ];
  const contents = async (project) => contentsOf(await archiveOf(project, { plugins }));
  beforeEach(() => convert.mockClear());

  test('the first rule that matches takes a file, after the edits and exclusions', async () => {
    const project = projectOf(
      { 'a.TXT': 'a', 'b.txt': 'b', 'c.txt': 'c', 'd.md': 'd' },
      {
        edits: { move: 'b.txt', to: 'ask/b.txt' },
        exclude: 'c.*',
        imports: [{ type: 'shout', pattern: 'ask/', options: { mark: '?' } }, 'shout'],
      },
    );
    expect(await contents(project)).toEqual({ 'a.loud': 'A!', 'ask/b.loud': 'B?', 'd.md': 'd' });
    expect(listPlugins(plugins).importers.map(({ id }) => id)).toEqual(['shout', 'qubicle']);
  });

  test('only what has changed is converted again, and a damaged cache costs only time', async () => {
    const project = projectOf({ 'a.txt': 'a', 'b.txt': 'b' }, { imports: 'shout' });
    await contents(project);
    writeFileSync(join(project, '../art/b.txt'), 'c');
    expect(await contents(project)).toEqual({ 'a.loud': 'A!', 'b.loud': 'C!' });
    expect(convert.mock.calls.map(([{ path }]) => path).sort()).toEqual(['a.txt', 'b.txt', 'b.txt']);
    const cache = join(process.env.JADE_VFS_CACHE, 'imports');
    for (const name of readdirSync(cache)) writeFileSync(join(cache, name), '?', { flag: 'a' });
    expect(await contents(project)).toEqual({ 'a.loud': 'A!', 'b.loud': 'C!' });
  });

  test('without a version, its results serve only until its module is loaded again', async () => {
    const project = projectOf({ 'a.txt': 'a' }, { imports: 'stamp' });
    const load = (constant) => {
      const stamp = jest.fn(() => ({ 'a.out': constant }));
      return { id: 'stamp', label: 'Stamp', endings: ['.txt'], convert: stamp };
    };
    const madeBy = async (importer) =>
      contentsOf(await archiveOf(project, { plugins: [{ importers: [importer] }] }));
    const first = load('old');
    expect([await madeBy(first), await madeBy(first)]).toEqual([{ 'a.out': 'old' }, { 'a.out': 'old' }]);
    expect(first.convert).toHaveBeenCalledTimes(1);
    expect(await madeBy(load('new'))).toEqual({ 'a.out': 'new' });
  });

  test('it never replaces a file of the project', async () => {
    const project = projectOf({ 'a.txt': 'a', 'a.loud': 'by hand' }, { imports: 'shout' });
    await expect(contents(project)).rejects.toThrow(/"a.txt".*"a.loud", which the project has already/);
    const onWarning = jest.fn();
    const { source } = await openProject(project, { plugins, lenient: true, onWarning });
    expect([contentsOf(source), onWarning.mock.calls.length]).toEqual([
      { 'a.loud': 'by hand', 'a.txt': 'a' },
      1,
    ]);
    await source.close();
  });

  test('a configuration mounts a project with what it imports', async () => {
    const xml = join(projectOf({ 'a.txt': 'a' }, { imports: 'shout' }), '../game.xml');
    writeFileSync(xml, '<VFS><FilesSource Type="Project" Path="game.json" MountAt="in"/></VFS>');
    await using source = await openSource(xml, { plugins });
    expect(contentsOf(source)).toEqual({ 'in/a.loud': 'A!' });
  });
});

test.each([
  ['an ArrayBuffer', () => new ArrayBuffer(1)],
  ['a Blob', () => new Blob(['x'])],
])('%s in place of files is a failure, and not an import that makes nothing', async (_, convert) => {
  const plugins = [{ importers: [{ id: 'bare', label: 'Bare', endings: ['.png'], convert }] }];
  const project = { version: 1, inputs: [tempFolder({ 'a.png': 'png' })], imports: ['bare'] };
  await expect(openProject(project as never, { plugins } as never)).rejects.toThrow(
    /"a.png".*must return files by path/,
  );
});
