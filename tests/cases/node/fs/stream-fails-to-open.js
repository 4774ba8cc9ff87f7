const fs = require('fs');

const missing = `${__dirname}/no-such-folder/file`;
function watch(label, stream, next) {
  stream.on('close', () => console.log(`${label} close`));
  stream.on('error', (error) => {
    console.log(`${label} ${error.code}`);
    if (next) setImmediate(next);
  });
}
watch('reader', fs.createReadStream(missing), () => watch('writer', fs.createWriteStream(missing)));
