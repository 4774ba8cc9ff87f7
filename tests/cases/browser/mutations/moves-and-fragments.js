const names = (nodes) => [...nodes].map((node) => node?.nodeName ?? '-').join('');
const box = document.createElement('div');
const [a, b, i] = ['a', 'b', 'i'].map((name) => document.createElement(name));
const observer = new MutationObserver(() => {});
observer.observe(box, { childList: true, characterData: true, attributes: true, subtree: true });
const changes = {
  fragment: () => box.append(a, b),
  move: () => box.append(a),
  replace: () => box.replaceChild(i, b),
  'replace by a sibling': () => box.replaceChild(a, i),
  markup: () => (box.innerHTML = '<p></p><p></p>'),
  text: () => (box.textContent = 'xy'),
  split: () => box.firstChild.splitText(1),
  normalize: () => box.normalize(),
  nothing: () => box.append(new DocumentFragment()),
  'same class': () => (box.classList.add('a'), box.classList.add('a'), box.classList.toggle('a', true)),
  'same style': () => ((box.style.color = 'red'), (box.style.color = 'red')),
};
for (const [label, change] of Object.entries(changes)) {
  change();
  const show = (r) => `${r.type} +${names(r.addedNodes)} -${names(r.removedNodes)} ${names([r.previousSibling, r.nextSibling])}`;
  console.log(`${label}: ${observer.takeRecords().map(show).join(', ')}`);
}
