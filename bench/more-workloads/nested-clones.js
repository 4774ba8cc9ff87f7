// A document of nested records, with dates, maps and bytes in it, cloned again and again.
const N = 300;
const tree = (depth, id) => ({
  id,
  title: `section ${id}`,
  weight: id / 7,
  tags: ['draft', 'shared', `level ${depth}`],
  author: { name: 'Zoë', roles: [{ role: 'editor', active: id % 2 === 0 }] },
  children: depth === 0 ? [] : [0, 1, 2, 3].map((i) => tree(depth - 1, id * 4 + i)),
});
let doc = { root: tree(4, 1), saved: new Date(0), bytes: new Uint8Array(4096), index: new Map() };
for (const child of doc.root.children) doc.index.set(child.id, child);
for (let i = 0; i < N; i++) doc = structuredClone(doc);
console.log('done ' + doc.index.get(5).children.length);
