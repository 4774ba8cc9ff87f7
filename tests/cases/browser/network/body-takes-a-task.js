new Response('made here').text().then(console.log);

(async () => {
  for (let turn = 0; turn < 100; turn++) await null;
  console.log('100 microtasks');
})();
