function same(actual, expected) {
  if (JSON.stringify(actual) !== JSON.stringify(expected))
    throw new Error(`${JSON.stringify(actual)} is not ${JSON.stringify(expected)}`);
}

async function main() {
  const bytes = new Uint8Array([0x61, 0x62]);
  const blob = new Blob([bytes, 'é', new Blob(['c']), 1], { type: 'Text/Plain' });
  bytes[0] = 0;
  same([blob.size, blob.type, `${blob}`, await blob.text()], [6, 'text/plain', '[object Blob]', 'abéc1']);
  same([await blob.slice(-2).text(), blob.slice(4, 2).size, blob.slice(0, 1, 'é').type], ['c1', 0, '']);
  const pieces = [];
  for await (const piece of blob.stream().pipeThrough(new TextDecoderStream())) pieces.push(piece);
  same(pieces.join(''), 'abéc1');

  const encoded = ReadableStream.from(['\ud83d', '\ude00', '\ud83d']).pipeThrough(new TextEncoderStream());
  same(await Array.fromAsync(encoded, (chunk) => [...chunk]), [
    [240, 159, 152, 128],
    [239, 191, 189],
  ]);

  const form = new FormData();
  const file = new File([blob], 'a.txt', { lastModified: 5 });
  form.append('a', 1);
  form.append('b', file);
  form.append('a', blob);
  form.append('c', file, 'c.txt');
  same(
    [form.getAll('a')[1].name, form.get('b') === file, form.get('c').lastModified, form.get('d')],
    ['blob', true, 5, null],
  );
  form.set('a', 2);
  form.delete('b');
  same([[...form.keys()], form.get('a'), form.has('b')], [['a', 'c'], '2', false]);
}

const late = setTimeout(() => same('still waiting', 'done'), 10_000);
main().then(() => clearTimeout(late));
