import type { Lessons } from './lessons';

export const chinese: Lessons = {
  stack: {
    title: '栈与堆',
    idea: '每次调用都把一个带有自己变量的栈帧压入调用栈，返回时再弹出。对象存放在堆中，变量只是指向它。',
    watch: '按 → 直到 `rename` 执行。三个箭头指向同一个对象，而两个函数里的 `name` 互不相干。',
    change: '把第 2 行改成 `user = { name };`。只有这个栈帧的箭头变了，Ada 的名字不变。',
  },
  tasks: {
    title: '任务',
    idea: '`setTimeout` 并不调用传入的函数，而是安排一个任务入队。只有调用栈为空时，循环才开始下一个任务，每个任务都一口气执行完。',
    watch: '即使延时为 0，`third` 也排在 `second` 后面，而 `first` 会继续执行到最后一行。',
    change: '把 `second` 的延时改成 100。它要等时钟走到那里，于是被 `third` 超过。',
  },
  clamp: {
    title: '定时器的最小延时',
    idea: '延时只是至少要等多久。定时器里再设定时器，嵌套超过五层之后，浏览器会把不足 4 ms 的延时一律改为 4 ms。',
    watch: '按 Shift → 并留意时钟：它开始每次跳 4 ms。在深处，3 和 0 都等于 4，所以先设的定时器先执行。',
    change: '把 8 改成 2。延时不再被改写，默认顺序下两次都是 0 ms 先于 3 ms。',
  },
  microtasks: {
    title: '微任务',
    idea: 'promise 的回调是微任务，有自己的队列。调用栈一清空，所有微任务都会在下一个任务之前执行完，包括中途新加入的。',
    watch: '`one` 返回之后 `two` 才入队，所以排在 `other` 后面。定时器要等这三个都执行完。',
    change: '把第 13 到 15 行移到最前面。`other` 成了最早的微任务，但仍然在脚本结束之后才执行。',
  },
  await: {
    title: 'await',
    idea: 'async 函数会立即执行，直到第一个 `await`。这时它的栈帧被挂起，调用者继续执行。等待的值敲定之后，剩余部分作为微任务入队。',
    watch: '最后有三个栈帧被挂起。泡茶的 `brew` 返回后，`serve` 的剩余部分才入队，所以排在咖啡后面。',
    change: '删掉 `await null;`。`brew` 现在一口气执行完，但 `serve` 仍然要等到脚本结束。',
  },
  phases: {
    title: 'Node 的各个阶段',
    idea: 'Node 的循环沿着一个环转动，每个阶段有自己的队列：I/O 回调在 poll 阶段执行，immediate 在 check 阶段，定时器在 timers 阶段。',
    watch: '跟着亮起的阶段看。`read` 在 poll 阶段执行，紧接着是 check，所以 immediate 总是先于定时器。',
    change: '把这两个调用移到 `read` 外面，再打开“顺序图”。从脚本里发起时，谁都可能先执行。',
  },
  'next-tick': {
    title: 'nextTick',
    idea: 'Node 还多一个队列。每个回调之后，它先执行所有 `nextTick` 回调，再执行所有微任务，如此反复，直到两个队列都为空。',
    watch: '`tick 1` 最后入队，却最先执行。`tick 2` 是微任务加入的，所以要等微任务全部执行完。',
    change: '加上 `export {};`，让它成为 ES 模块。模块体本身就是一个微任务，于是 promise 先执行。',
  },
  'node-10': {
    title: 'Node 10',
    idea: 'Node 10 先执行完延时相同且已到期的所有定时器，才执行微任务。从 Node 11 起，每个定时器之后都执行微任务，与浏览器一致。较早的文章讲的是旧规则。',
    watch: '第二个定时器执行时，第一个 promise 回调还留在队列里。“对比”会把三个宿主并排显示。',
    change: '打开“顺序图”。如果两次 `setTimeout` 调用之间过去了 1 ms，Node 10 也可能把它们分开执行。',
  },
  clicks: {
    title: '点击与观察者',
    idea: '用户的一次点击是一个任务，它随着事件冒泡逐个调用监听器。`MutationObserver` 在微任务中得到通知，而调用栈一清空，微任务就会执行。',
    watch: '两个监听器之间调用栈是空的，所以任务还没结束，观察者就先执行了一次。',
    change: '取消 `inner.click()` 的注释。这次点击时脚本还在栈上，所以观察者只在两个监听器之后执行一次。',
  },
  frames: {
    title: '渲染帧',
    idea: '修改 DOM 并不会立即绘制。浏览器在任务之间渲染，大约每 16 ms 一次，并在渲染之前执行 `requestAnimationFrame` 的回调。',
    watch: 'DOM 里一度是“Saving”，但微任务在这一帧之前就改掉了它，用户永远看不到。',
    change: '改用 `setTimeout(…, 100)` 来执行 `finish`。这样会先渲染一帧，显示出“Saving”。',
  },
  workers: {
    title: 'Worker 线程',
    idea: 'worker 是另一个线程，有自己的栈、堆和事件循环。`postMessage` 发送的是一份副本，对方在自己的一个任务中收到它。',
    watch: '时间轴上每个线程各占一行。两个堆里各有一个 cart，只有 worker 的那个变了。',
    change: '在第 11 行之后加上 `cart.items = 10;`。worker 得到的仍然是 2，因为副本在调用时就已生成。',
  },
  race: {
    title: '竞态',
    idea: '事件循环确定了许多先后关系，却不保证两次读取哪个先完成。依赖其中一种顺序的程序，只是在大多数时候碰巧正确。',
    watch: '默认顺序能通过。打开“顺序图”，点击红色的叶子：较早的请求最后才返回，覆盖了较新的结果。',
    change: '修复它：把 `shown = page` 从 `loaded` 移到 `open` 的开头。“顺序图”里仍有两种顺序，但都能通过。',
  },
};
