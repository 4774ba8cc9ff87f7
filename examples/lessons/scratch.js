// Write or paste any program here.
setTimeout(() => console.log('timer'), 0);
Promise.resolve().then(() => {
  console.log('promise');
});
console.log('script');
