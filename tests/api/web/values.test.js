// These globals must work on a page, where Node's modules are not at hand.
function same(actual, expected) {
  if (actual !== expected) throw new Error(`${actual} is not ${expected}`);
}

const url = new URL('../b?x=1', 'https://Bücher.example/a/c/');
url.searchParams.append('y', 'é &');
same(url.href, 'https://xn--bcher-kva.example/a/b?x=1&y=%C3%A9+%26');
same(new TextDecoder('latin1').decode(new Uint8Array([0x80, 0xe9])), '€é');
same(new TextEncoder().encode('\ud800').toHex(), 'efbfbd');
same(atob(btoa('é')), 'é');
same(crypto.getRandomValues(new Uint8Array(4)).length, 4);
same(typeof Buffer, 'undefined');
crypto.subtle.digest('SHA-1', new Uint8Array(0)).then((digest) => {
  same(new Uint8Array(digest).toHex(), 'da39a3ee5e6b4b0d3255bfef95601890afd80709');
});
