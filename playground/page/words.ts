// What the lessons' screen says for itself. Each lesson has its own texts.

const en = {
  lessons: 'Lessons',
  steps: 'Steps',
  language: 'Language',
  script: 'Script',
  run: 'Run',
  runAgain: 'Run again',
  stop: 'Stop',
  restore: 'Undo my changes',
  nextStep: 'Next step',
  nextLesson: 'Next lesson',
  picture: 'Live picture',
  transcript: 'Replies',
  noReplies: 'Run the step, and the replies appear here.',
  outcome: 'What happened',
  outcomeUnedited: 'What happens without your changes',
  experiment: 'Try this',
  sources: 'Read the source',
  help: 'What a script can say',
  commandHelp:
    'Each line is a command, as in `redis-cli`, or an action such as `!wait 2`, which lets two real seconds pass.',
  hints: {
    repeat: 'A number before a command repeats it, and `$n` counts from 1.',
    target: '`A>` sends a command to the node A.',
    master: '`master>` sends it to the one that the sentinels name.',
    action: '`!` starts an action of the playground.',
    settle: '`!settle` waits until the servers are at rest.',
  },
  programHelp: 'A script is JavaScript, with all of `respite/toolkit`, `sleep(ms)` and `console.log`.',
  rerunHelp: 'Ctrl+Enter runs the script. Each run starts from the state that the steps before it have left.',
  status: {
    preparing: 'Preparing…',
    ready: 'Ready',
    running: 'Running…',
    done: 'Done',
    stopped: 'Stopped',
    failed: 'Failed',
  },
};

const zh: Words = {
  lessons: '课程',
  steps: '步骤',
  language: '语言',
  script: '脚本',
  run: '运行',
  runAgain: '重新运行',
  stop: '停止',
  restore: '撤销修改',
  nextStep: '下一步',
  nextLesson: '下一课',
  picture: '实时状态',
  transcript: '输出',
  noReplies: '运行这一步，输出会显示在这里。',
  outcome: '发生了什么',
  outcomeUnedited: '原脚本的运行结果',
  experiment: '动手试试',
  sources: '阅读源码',
  help: '脚本怎么写',
  commandHelp: '每行是一条命令，写法与 `redis-cli` 相同；或者是一个动作，例如 `!wait 2` 会实际等待两秒。',
  hints: {
    repeat: '行首的数字表示重复次数，`$n` 是从 1 开始的序号。',
    target: '`A>` 表示把命令发给节点 A。',
    master: '`master>` 表示发给哨兵认定的主节点。',
    action: '`!` 开头的是操控实验环境的动作。',
    settle: '`!settle` 会等到各服务器稳定下来。',
  },
  programHelp: '脚本是 JavaScript，可以使用 `respite/toolkit` 的全部功能，以及 `sleep(ms)` 和 `console.log`。',
  rerunHelp: '按 Ctrl+Enter 运行脚本。每次运行，都从前面几步留下的状态重新开始。',
  status: {
    preparing: '准备中…',
    ready: '就绪',
    running: '运行中…',
    done: '已完成',
    stopped: '已停止',
    failed: '出错了',
  },
};

export type Words = typeof en;

export const WORDS = { en, zh };

export type Language = keyof typeof WORDS;
