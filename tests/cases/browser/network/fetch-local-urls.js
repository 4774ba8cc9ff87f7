(async () => {
  const blobUrl = URL.createObjectURL(new Blob(['from a blob'], { type: 'a/b' }));
  for (const url of ['data:,a%20b', 'data:text/html;base64,w6k=', blobUrl, 'support/../support/hello.txt?a#b']) {
    const pending = fetch(url);
    URL.revokeObjectURL(url);
    const response = await pending;
    console.log(response.status, response.type, response.headers.get('content-type').split(';')[0], (await response.text()).trim());
  }
  for (const url of [blobUrl, 'data:;base64,*', 'other:a']) await fetch(url).catch((error) => console.log(error.name, error.message));
  const reader = (await fetch('support/hello.txt')).body.getReader();
  console.log((await reader.read()).value.length, (await reader.read()).done);
})();
