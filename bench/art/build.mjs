// node build.mjs <input> <archive> <import rules, as JSON>. It prints the most memory that it had resident.
import { openProject, pack } from '../../dist/esm/index.js';
import art from '../../dist/esm/integrations/art/index.js';

const [input, archive, imports] = process.argv.slice(2);
const project = { version: 1, inputs: [input], imports: JSON.parse(imports) };
const { source } = await openProject(project, { plugins: [art] });
const { size, storedSize } = await pack(source, archive);
await source.close();
console.log(JSON.stringify({ size, storedSize, megabytes: process.resourceUsage().maxRSS / 1024 }));
