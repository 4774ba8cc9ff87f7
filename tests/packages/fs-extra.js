const fse = require('fs-extra');
const file = require('./support/scratch.cjs')();

async function main() {
  await Promise.all([
    fse.outputJson(file('site/data/config.json'), { title: 'Notes' }),
    fse.outputFile(file('site/pages/index.md'), '# Notes'),
  ]);
  await fse.ensureSymlink(file('site/pages/index.md'), file('site/home.md'));
  await fse.copy(file('site'), file('backup'), { preserveTimestamps: true });
  await fse.move(file('backup/data'), file('moved/data'));
  await fse.move(file('site/data'), file('moved/data')).catch((error) => console.log(error.message));
  console.log(await fse.readJson(file('moved/data/config.json')));
  console.log(await fse.readdir(file('backup')), await fse.readFile(file('backup/home.md'), 'utf8'));
  await fse.emptyDir(file('backup'));
  await fse.remove(file('site'));
  console.log(await fse.readdir(file('backup')), await fse.pathExists(file('site')));
}

main();
