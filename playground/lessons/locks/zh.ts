import type { LessonText } from '../lesson.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  noProcesses: '运行这一步，启动 Alice 和 Bob。',
  working: '工作中',
  paused: '停顿',
  lock: '锁',
  store: '存储',
  refused: '被拒绝',
  legend: '锁的高度是它在 Redis 中剩余的 TTL，颜色代表持有者。虚线表示进程正在等待。',
  holds: (writer) => `存储里现在是 ${writer} 写入的内容。`,
};

export const zh: LessonText<Labels> = {
  name: '分布式锁',
  title: '分布式锁与防护令牌',
  help: '`start(name, program)` 启动一个模拟进程，并把 `me` 传给程序。`me.redis` 是它的客户端，`me.work(ms)` 表示工作一段时间，`me.pause(ms)` 还会扣住它发往 Redis 的所有命令。`store.write(me, token)` 向存储写入；令牌比见过的小，存储就会拒绝。图中跟踪的是名字以 `lock` 开头的键。',
  steps: [
    {
      title: '锁提前过期了',
      intro:
        'Alice 和 Bob 必须轮流修改同一张发票。`SET NX` 保证只有一个人能创建锁对应的键，`PX` 保证持有者挂掉后锁会自动释放。可是，Alice 的工作比她预想的更耗时。',
      outcome:
        'Alice 还没做完，锁就过期了，Bob 随即拿到了锁，两人同时在工作。随后 Alice 的 `DEL` 又误删了 Bob 的锁，Bob 只能在没有锁的情况下继续。',
      experiment: '把 Alice 的工作时间缩短到 800。一切看起来都很正常，这样的代码正是这么混进生产环境的。',
    },
    {
      title: '让看门狗来续期',
      intro:
        '工具包的锁带有随机的持有者标识，只有持有者本人才能续期或删除。工作进行期间，看门狗会在每个 TTL 周期内续期四次。',
      outcome:
        'Alice 工作的时间超过 TTL 的两倍，却始终持有锁：图中的每个锯齿就是一次续期。Bob 则老老实实地排队。现在 TTL 只决定一件事：持有者挂掉之后，锁还会保留多久。',
      experiment: '把 `waitMs` 设为 500。Bob 会等不及，以 `LockBusyError` 告终。',
    },
    {
      title: '进程一停顿，看门狗也停',
      intro:
        '进程可能在任何一行停住，比如遇上一次漫长的垃圾回收，或者虚拟机被挂起。Alice 拿到了锁，却恰好在写入之前停顿了。',
      outcome:
        '没有续期，锁过期了，Bob 完成了他的工作。接着 Alice 醒来，用过时的结果覆盖了它。她的确收到了 `LockLostError`，可惜为时已晚。写入前先检查锁也无济于事，因为停顿可能恰好发生在检查之后。',
      experiment: '把 `ttlMs` 提高到 4000。这能扛过这一次停顿，却扛不过更长的；而且持有者一旦崩溃，别人要等得更久。',
    },
    {
      title: '用防护令牌拦住她',
      intro:
        '迟到的写入，只有存储自己才拦得住。每次加锁都会得到一个比以往更大的防护令牌（fencing token）。存储记住见过的最大值，就像 `UPDATE … WHERE token <= $1` 那样。脚本只多了一个参数。',
      outcome:
        'Alice 和上次一样停顿、醒来。但存储已经见过 Bob 更大的令牌，于是拒绝了她的写入。锁让各个持有者互不干扰；而当锁失效时，靠令牌保证数据正确。',
      experiment: '再加一行启动 Carol，让她做和 Bob 一样的工作。谁拿到锁更晚，谁的令牌就更大。',
    },
  ],
  labels,
};
