const assert = require('assert');

/(y+)(z)?/.test('dd-yyyy-mm');
const found = [RegExp.$1, RegExp.$2, RegExp.leftContext, RegExp.lastMatch, RegExp.rightContext];
'a1'.replace(/(\d)/, '');
/absent/.test('');
found.push(RegExp.$1);
assert.deepStrictEqual(found, ['yyyy', '', 'dd-', 'yyyy', '-mm', '1']);
