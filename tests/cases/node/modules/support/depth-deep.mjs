import './depth-middle.mjs';

console.log('deep');
