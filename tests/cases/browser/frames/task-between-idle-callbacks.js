addEventListener('message', () => console.log('message'));
requestIdleCallback(() => {
  console.log('idle a');
  postMessage('', '*');
});
requestIdleCallback((deadline) => console.log(`idle b, timed out ${deadline.didTimeout}`));
