import { defineLate } from '../../base/late';

const { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval } = binding('timers');

const timers = { setTimeout, clearTimeout, setImmediate, clearImmediate, setInterval, clearInterval };
defineLate(timers, ['promises'], () => require('./promises'));

export = timers;
