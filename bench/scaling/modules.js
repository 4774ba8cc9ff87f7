// 500 run: CommonJS and ES modules, each in a file of its own.
const size = Number(process.argv[2]);
const fs = require('node:fs');
const folder = fs.mkdtempSync(`${require('node:os').tmpdir()}/modules-`);
process.on('exit', () => fs.rmSync(folder, { recursive: true }));
let imports = '';
for (let n = 0; n < size; n++) {
  fs.writeFileSync(`${folder}/${n}.js`, `exports.value = ${n};`);
  fs.writeFileSync(`${folder}/${n}.mjs`, `export const value = ${n};`);
  require(`${folder}/${n}.js`);
  imports += `import './${n}.mjs';\n`;
}
fs.writeFileSync(`${folder}/all.mjs`, imports);
import(`${folder}/all.mjs`);
