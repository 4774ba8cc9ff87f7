import type { OverviewWords } from './words';

const number = (value: number) => value.toLocaleString('zh');

/** By their names in src/explore/compare.c. */
const RULES: Record<string, string> = {
  'rules.drains_between_callbacks':
    'Node 在每个定时器和每个 immediate 之后都执行 nextTick 回调和微任务；Node 10 要等整个定时器列表或整批 immediate 执行完。',
  'rules.await_wraps_promises':
    '在 Node 中，await 一个 promise 只需一个微任务；Node 10 会把它再包进一个 promise，因此需要三个。',
  'rules.read_file_steps': '读取小文件时，readFile 在 Node 中只经过线程池一次，在 Node 10 中要经过四次。',
  'rules.write_file_steps': 'writeFile 在 Node 中只经过线程池一次，在 Node 10 中要经过三次。',
  'rules.whole_delays': 'Node 先把延时截成整毫秒，再选择定时器列表；Node 10 为每个精确的延时各设一个列表。',
  'rules.unref_leaves_list': '在 Node 10 中，unref() 会把定时器移出它的列表；在 Node 中它的位置不变。',
  'rules.rejection_is_fatal': '未处理的 promise 拒绝在 Node 中是未捕获的异常，在 Node 10 中只是一条警告。',
  'rules.throw_stops_interval': 'setInterval 的回调抛出异常后，在 Node 中会继续触发，在 Node 10 中则会停止。',
  'rules.throw_defers_ticks': '一个 nextTick 回调抛出异常后，Node 把其余的留到下一个回调之后；Node 10 则立即执行它们。',
  'rules.drains_after_script_throw': '脚本抛出异常后，Node 照常执行 nextTick 回调；Node 10 把它们留到下一个回调之后。',
  'rules.has_exception_monitor': 'Node 10 没有 uncaughtExceptionMonitor 事件。',
  'rules.warns_of_small_delays': '延时为负数或 NaN 时，Node 会发出警告，Node 10 不会。',
  'rules.bad_callback_code':
    '回调不是函数时，Node 的错误码是 ERR_INVALID_ARG_TYPE，Node 10 的是 ERR_INVALID_CALLBACK。',
  'rules.classic_streams': 'Node 的流在之后的 tick 中才结束或报错，并会自行销毁；Node 10 的流立即这样做，且不会销毁。',
  'rules.announces_spawn': 'Node 10 的子进程没有 spawn 事件。',
  turn: 'Node 在每一轮的末尾执行定时器，整个阶段只读一次时钟；Node 10 在每一轮的开头执行，每个列表都重新读时钟。',
  'rules.timer_objects':
    'Node 的定时器是对象，至少等待 1 ms；浏览器的定时器是数字，起初等待 0 ms，嵌套超过五层后等待 4 ms。',
  'rules.checkpoints_on_empty_stack': '每当监听器返回后调用栈为空，浏览器就执行微任务；Node 要等整个事件分发结束。',
  'rules.rethrows_listener_errors': '浏览器立即报告监听器中的错误；Node 在一个 nextTick 回调中重新抛出它。',
  'rules.has_capture_phase': '浏览器先执行捕获阶段的监听器；Node 一律按添加的顺序执行。',
  'rules.false_cancels_event': '事件处理函数返回 false 时，浏览器会取消该事件，Node 不会。',
  'rules.reads_take_a_task': '读取 Blob 或 body 在浏览器中需要一个任务，在 Node 中只需要微任务。',
  'rules.deadlines_keep_alive': 'Node 可以在 AbortSignal.timeout 或 Atomics.waitAsync 超时之前退出；页面则会等待它们。',
  'rules.follows_web_idl': '两者检查 Web API 参数的方式不同，错误信息的措辞也不同。',
  fatal_errors: '未捕获的错误或未处理的 promise 拒绝会结束 Node 程序，而页面会继续运行。',
  phases: '原因不止一条规则。浏览器总是执行最早就绪的任务，Node 则按阶段执行，而且两者的 API 不同。',
  unknown: '没有哪一条规则能单独解释这个差异。',
};

const KINDS: Record<string, string> = {
  always: '总是如此',
  race: '竞态',
  slow: '某个操作太慢',
  hang: '挂起',
  network: '网络',
  fault: '某个操作出错',
};

const CHANCES: Record<string, string> = {
  latency: '更慢的操作（--latency）',
  stall: '线程停顿（--stall）',
  network: '套接字上迟到或被截断的数据，或 mock 迟到的响应（--network slow）',
  cuts: '在一次写入的任意位置结束的读取（--split-writes）',
  taskSources: '较晚就绪的任务先执行（--any-source）',
  input: '与页面竞争的输入：输入总是等页面处理完（--expect）',
  random: '其他随机数（--seed）',
  date: '其他日期',
  faults: '文件或套接字出错（--fault）',
  sharedMemory: '对共享内存的普通读写',
  stop: 'worker 在两条消息之间被终止',
  earlyInput: '页面加载期间的输入（--early-input）',
  hiddenInput: '针对隐藏元素的竞争输入',
};

export const chinese: OverviewWords = {
  toMap: '顺序图',
  toHosts: '全部宿主',
  openTrace: '查看过程',
  allOrders: (orders, outcomes) =>
    orders === 1 ? '只有一种顺序。' : `全部 ${number(orders)} 种顺序都已运行，共有 ${number(outcomes)} 种结果。`,
  someOrders: (runs, outcomes) => `${number(runs)} 次运行找到 ${number(outcomes)} 种结果。搜索尚未穷尽，可能还有更多。`,
  failures: (failures, isPart) => `${isPart ? '至少' : '其中'} ${failures} 种失败。`,
  howToRead: '在分岔处，每个分支写着接下来发生的事，◆ 说明它需要什么条件。结果相同的顺序只画出最简单的一种。',
  noFork: '没有找到会改变结果的分岔。',
  leavesLeftOut: (shown, all) => `${number(all)} 种结果只画出了 ${shown} 种，失败的优先。explore --json 会列出全部。`,
  notKept: (runs) => `另有 ${number(runs)} 次运行的结果没有保留。`,
  unchecked: (why) => `未能检查：${why}。`,
  lacks: (what) => `程序请求的某项功能不存在，但它继续运行了：${what}。`,
  notTried: (chances) => `没有尝试：${chances.map(([name, text]) => CHANCES[name] ?? text).join('；')}。`,
  thenTasks: (tasks) => `随后还有 ${number(tasks)} 个任务`,
  prints: '输出',
  programEnds: '程序结束',
  printsNothing: '没有输出',
  passes: '通过',
  noVerdict: '没有结论',
  fails: (kind) => `失败（${KINDS[kind] ?? kind}）`,
  disagrees: '输出不同',
  ends: {
    exit: '退出',
    idle: '进入空闲',
    limit: '回调次数达到上限',
    stuck: '卡住',
    refused: '无法模拟',
    signal: '被终止',
  },
  agree: '三个宿主的输出相同。',
  partAt: (one, other, line) => `${one} 与 ${other} 从输出的第 ${line} 行开始不同。`,
  rule: (name, text) => RULES[name] ?? text,
  lacking: (host) => `程序用到了 ${host} 没有的东西：`,
  cannotRun: '无法运行。',
  freedom: (outputs, isComplete) =>
    outputs > 1 ? `${isComplete ? '' : '至少 '}${outputs} 种合法输出中的默认一种` : '默认顺序；可能还有别的输出',
  stillRunning: '正在执行的回调接着输出这一行，没有什么能打断它。',
  waiting: '已就绪，仍在等待：',
};
