import './depth-bottom.mjs';

console.log('middle');
