import type { OperationName, StoredDeparture } from './format';
import type { Words } from './words';

const number = (value: number) => value.toLocaleString('zh');

function operation({ kind, place, aspect }: OperationName): string {
  const where = place && `（${place.slice(place.lastIndexOf('/') + 1)}）`;
  return `${kind}${where}${aspect && '的实际生效'}`;
}

function departure({ kind, subject, until, value }: StoredDeparture): string {
  if (subject.kind === 'changed') return `缓冲区在被读取之前已被程序改写`;
  if (subject.kind === 'filled') return `数据先写入缓冲区，随后被程序改写`;
  if (subject.kind === 'shared') return `回调之前，另一次读取又写入了同一个缓冲区`;
  if (subject.kind === 'overtaken') return 'worker 的消息与它的其他事件交换了先后';
  if (subject.kind === 'merged') return '信号与尚未处理的同一信号合并了';
  if (subject.kind === 'landed') return '进程被终止之前，它的文件操作又完成了一步';
  if (subject.kind === 'delayed') return 'late() 的 promise 到之后的回调才敲定';
  if (subject.kind === 'chosen') return `choose() 返回了 ${value}`;
  if (/^E[A-Z]+$/.test(subject.kind)) return `一个操作${value > 1 ? '只写入了一半，随后' : ''}以 ${subject.kind} 失败`;
  if (subject.kind === 'slow') return `上一个操作花了 ${value} ms`;
  if (subject.kind === 'stall') return `一个线程停顿了 ${value} ms`;
  if (subject.kind === 'reading') return `读取时钟之前，时间过去了 ${value} ms`;
  if (kind === 'cut') return `一次读取只得到了前 ${number(value)} 个字节`;
  if (kind === 'clock') {
    if (value === 0) return '第一轮循环开始时，1 ms 的定时器还没有到期';
    return `${subject.kind === 'start' ? '启动定时器' : '循环检查定时器'}之前，时间过去了 ${value} ms`;
  }
  if (!until.kind) return `${operation(subject)}被推迟到没有别的事可做为止`;
  if (subject.kind === 'poll') return `${operation(until)}在循环离开 poll 阶段之前到达`;
  if (subject.kind === 'wait') return `${operation(until)}提前到达`;
  const events: Record<string, string> = { poll: '这一轮循环', wait: '下一个定时器到期' };
  return `${operation(subject)}被推迟到${events[until.kind] ?? ` ${operation(until)}`}之后`;
}

export const chinese: Words = {
  otherLanguage: 'English',
  theme: '切换浅色或深色主题',
  hosts: { node: 'Node', node10: 'Node 10', browser: '浏览器' },
  worlds: { real: '真实时间', simulated: '模拟时间' },
  titles: {
    source: '源代码',
    console: '控制台',
    document: 'DOM',
    stack: '调用栈',
    heap: '堆',
    loop: '事件循环',
    queues: '队列：已就绪，等待执行',
    outside: 'JavaScript 线程之外：尚未就绪',
    chain: '任务的来历',
  },
  panes: { queues: '队列', memory: '栈与堆', console: '控制台', loop: '循环', document: 'DOM' },
  search: '搜索输出',
  found: (count) => `整次运行中找到 ${number(count)} 条`,
  controls: {
    first: '第一步（Home）',
    previousTask: '上一个任务（Shift ←）',
    previous: '上一步（←）',
    play: '播放（空格）',
    pause: '暂停（空格）',
    next: '下一步（→）',
    nextTask: '下一个任务（Shift →）',
    last: '最后一步（End）',
    speed: '速度',
    timeline: '时间轴',
    keys: '← → 单步 · Shift ← → 按任务 · 空格 播放',
  },
  lanes: {
    script: '脚本',
    ticks: 'nextTick',
    microtasks: '微任务',
    timers: '定时器',
    io: 'I/O',
    immediates: 'Immediate',
    closing: '关闭回调',
    messages: '消息',
    dom: 'DOM 任务',
    input: '输入',
    frames: '动画帧',
    idle: '空闲回调',
  },
  places: {
    timers: '时钟',
    pool: '线程池',
    network: '网络',
    system: '系统',
    messages: '端口',
    input: '用户',
    dom: '页面',
  },
  phases: {
    script: '脚本',
    timers: 'timers',
    pending: 'pending',
    poll: 'poll',
    check: 'check',
    close: 'close',
    task: '一个任务',
    render: '渲染',
    idle: '空闲',
    exit: '退出',
  },
  waitPhase: '等待',
  drainRule: { node: '每个回调之后', node10: '每批回调之后', browser: '每当调用栈清空' },
  task: '任务',
  microtask: '微任务',
  emptyStack: '调用栈为空',
  runtimeCode: '运行时或依赖包的代码',
  suspended: '已挂起',
  captured: '来自闭包',
  notYet: '尚未赋值',
  heldElsewhere: '仍被闭包或回调引用',
  emptyHeap: '没有对象',
  notRecorded: '未记录',
  noOutput: '还没有输出',
  noChain: '点击任务，查看是谁把它加入队列的',
  noDocument: '还没有文档',
  documentStopped: '之后的 DOM 变化太大，没有记录。',
  held: '被推迟',
  mainThread: '主线程',
  threadStates: { unborn: '尚未启动', waiting: '等待中', ended: '已结束' },
  failingOrder: '出错的顺序',
  otherOrder: '这种顺序',
  defaultOrder: '默认顺序',
  parting: '从这里分岔',
  cutShort: '记录在这里达到大小上限，程序则继续运行。',
  byTask: '这份记录只显示任务。',
  coarse: (steps) => `记录满 ${number(steps)} 步之后只显示任务（--max-steps）。`,
  newerFormat: (version) => `这份记录的格式版本是 ${version}，比本页面新。`,
  line: (line) => `第 ${line} 行`,
  step: (step, count) => `第 ${number(step)} 步，共 ${number(count)} 步`,
  turn: (turn) => `第 ${number(turn)} 轮`,
  process: (pid) => `进程 ${pid}`,
  worker: (thread) => `Worker ${thread}`,
  more: (count) => `还有 ${number(count)} 个`,
  waiting: (count) => `共 ${number(count)} 个`,
  earlier: (count) => `之前还有 ${number(count)} 个`,
  lines: (count) => `还有 ${number(count)} 行`,
  leftOut: (bytes) => `……另有 ${number(bytes)} 字节`,
  due: (time) => `${time} 到期`,
  queuedAt: (place) => `入队于 ${place}`,
  restOf: (name) => `${name} 的剩余部分`,
  functionAt: (line) => `第 ${line} 行的函数`,
  status: (status) => `退出码 ${status}`,
  departureTitle: '偏离默认顺序：',
  departure,
  ends: {
    exit: (status) => `程序结束，退出码为 ${status}。`,
    idle: () => '只剩下监听器，而且不会再有事件触发它们，所以模拟结束。',
    limit: () => '程序总有做不完的事，所以在回调次数达到上限时被停止。',
    stuck: () => '程序一直没有回到事件循环，排队的回调都无法执行，所以被停止。',
    refused: () => 'rondo 无法继续，原因见控制台。',
    signal: () => '程序在这里被信号（例如 Ctrl-C）终止。',
  },
  why: {
    script: '脚本最先执行，从上到下。它加入队列的回调都不能打断它。',
    workerScript: 'Worker 从自己的脚本开始。它的线程有独立的调用栈、堆和事件循环。',
    beforeExit: '事件循环已经无事可做，于是 Node 触发 `beforeExit`，这是添加任务的最后机会。',
    exit: '仍然没有新任务，于是 Node 触发 `exit`。',
    tick: '调用栈一清空，`nextTick` 回调就执行，然后事件循环才继续。',
    tickBeforePromises: '`nextTick` 先于 Promise 执行：微任务要等它的队列清空。',
    tickAfterMicrotasks: '微任务队列终于清空，又轮到 `nextTick` 队列。',
    microtask: '调用栈为空，所以执行最早入队的微任务。',
    microtaskResumes: '调用栈为空，所以执行最早入队的微任务：函数从 `await` 处继续。',
    microtaskBeforeTask: (task) => `所有微任务都先于下一个任务执行，所以 \`${task}\` 只能等待。`,
    microtaskBeforeTick: '微任务一旦开始就会全部执行完，连 `nextTick` 也要等待。',
    microtaskBetweenCallbacks: '调用栈为空，所以微任务现在就执行，先于当前任务的下一个回调。',
    moduleBody: 'ES 模块本身作为微任务执行，所以其中的 Promise 回调先于 `nextTick` 回调。',
    node10Batch: 'Node 10 先执行完整批定时器或 immediate，然后才执行 `nextTick` 和 Promise 回调。',
    skippedDrain: '异常使这一次清空队列被跳过，`nextTick` 和微任务要等到这个回调之后。',
    timer: (deadline) => `这个定时器在 ${deadline} 到期，在 timers 阶段排在最前。`,
    timerBeforeImmediate: '这个定时器已到期，而循环正处于 timers 阶段，所以 immediate 要等到 check 阶段。',
    immediate: 'check 阶段按入队顺序执行 immediate。',
    immediateBeforeTimer: 'check 紧跟在 poll 之后，所以这个 immediate 先执行，之后循环才再次检查定时器。',
    closing: 'close 阶段执行已关闭句柄的回调。',
    pending: 'pending 阶段执行被延后的 I/O 回调。',
    message: 'poll 阶段投递已到达的消息，同一端口的消息保持顺序。',
    io: (kind) => `\`${kind}\` 已完成，poll 阶段按完成顺序执行 I/O 回调。`,
    oldestTask: '微任务已经清空，所以浏览器取出最早就绪的任务。',
    frames: '渲染步骤先执行 `requestAnimationFrame` 回调，然后绘制页面。',
    idle: '没有就绪的任务，浏览器有时间执行空闲回调。',
    input: '用户的一次输入是一个任务，它逐个调用相关事件的监听器。',
    end: '调用栈为空，也没有微任务在等待。',
    endBeforeDrain: '调用栈已清空。直到此时，排队的回调才有机会执行。',
    wait: '没有就绪的任务，线程进入休眠，直到定时器到期或外部有事件到达。',
    turnTo: (phase) => `事件循环进入 ${phase} 阶段。`,
    turnToTimers: (time) => `事件循环来到 timers 阶段。现在是 ${time}，有定时器到期了。`,
    turnToPoll: (kind) => `事件循环在 poll 阶段查询 I/O，发现 \`${kind}\` 已就绪。`,
    turnToMessage: '事件循环来到 poll 阶段，发现有消息到达。',
    turnToRender: '该绘制新的一帧了。浏览器只在任务之间渲染，从不在任务中途渲染。',
    turnToIdle: '任务队列都空了，空闲时段开始。',
    timerJoins: '定时器到期，它的回调进入任务队列。',
    inputJoins: '用户进行了操作，它进入任务队列。',
    taskJoins: (kind) => `\`${kind}\` 已就绪，进入任务队列。`,
    queuedMicrotask: '一个微任务入队。即使 Promise 已有结果，回调也要等调用栈清空才执行。',
    queuedByChain: '这使一个 Promise 有了结果，等待它的回调随即进入微任务队列。',
    queuedContinuation: (name) => `\`${name}\` 等待的值已有结果，它的剩余部分进入微任务队列。`,
    queuedReady: (kind, lane) => `\`${kind}\` 把回调放入“${lane}”队列，然后立即返回。`,
    queuedTimer: (kind, deadline) => `\`${kind}\` 启动定时器后立即返回。回调最早在 ${deadline} 才能执行。`,
    queuedOutside: (kind, place) => `\`${kind}\` 在线程之外（${place}）等待，程序继续执行。`,
    queuedByRuntime: '运行时把自己的一项工作放入 `nextTick` 队列。',
    sendWorker: '创建一个 Worker。它在自己的线程上启动，当前线程继续执行。',
    sendMessage: '消息被复制后发出。接收方稍后会在一个单独的任务里收到它。',
    cancel: (name) => `\`${name}\` 被取消，不会再执行。`,
    output: (text) => `程序输出 \`${text}\``,
    uncaught: (error) => `\`${error}\` 没有被捕获，交由宿主处理。`,
    file: (name) => `\`${name}\` 从上到下执行。`,
    call: (name) => `调用 \`${name}\`，它的栈帧压入栈顶。`,
    callback: (name) => `同一个任务接着执行下一个回调 \`${name}\`。`,
    statement: (line) => `接下来执行第 ${line} 行标出的语句。`,
    statementFirst: (line) => `接下来执行第 ${line} 行。队列里的回调不能打断正在执行的代码。`,
    return: (name) => `\`${name}\` 执行完毕，它的栈帧出栈。`,
    returnValue: (name, value) => `\`${name}\` 返回 \`${value}\`，它的栈帧出栈。`,
    throw: (name) => `异常使 \`${name}\` 中止，它的栈帧出栈。`,
    generatorEnds: (name) => `\`${name}\` 提前结束：它被关闭了，或者抛出了异常。`,
    await: (name) => `\`await\` 挂起 \`${name}\`：它的栈帧被暂存，调用者继续执行。`,
    yield: (name) => `\`yield\` 挂起 \`${name}\`，直到再次向它取值。`,
    resume: (name) => `\`${name}\` 从挂起处继续，变量保持原样。`,
  },
};
