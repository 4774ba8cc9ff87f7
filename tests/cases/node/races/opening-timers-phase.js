setTimeout(() => {
  console.log('timer');
  setTimeout(() => console.log('unreferenced timer'), 2).unref();
}, 2);
