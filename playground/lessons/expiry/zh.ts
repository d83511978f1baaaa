import type { LessonText } from '../lesson.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  clock: '时钟',
  advance: (seconds) => `+${seconds} 秒`,
  noKeys: '服务器里还没有键。',
  noTtl: '永不过期',
  left: (seconds) => `还剩 ${seconds} 秒`,
  stale: '已过期，仍占内存',
  deleted: { lazy: '已被惰性删除', active: '已被定期删除' },
  idle: '闲置秒数',
  frequency: '访问计数',
  evicted: (count) => `已淘汰 ${count} 个`,
};

export const zh: LessonText<Labels> = {
  name: '过期与淘汰',
  title: '过期与淘汰',
  help: '`!advance 15` 把服务器时钟拨快 15 秒。从第 3 步起，命令会同时发给两台服务器，除非以 `lru>` 或 `lfu>` 开头；`$page` 是一段 60,000 字节的文本。',
  steps: [
    {
      title: '给键设一个期限',
      intro:
        '`EX 10` 会随键记下一个时刻：当前时间加十秒。这台服务器的时钟是停着的，要用 `!advance` 或图中的按钮来拨动。',
      outcome:
        '`code` 过了期限，服务器主动删除了它。`session` 还剩 45 秒，`user` 则永不过期。继续拨动时钟，就能看到 `session` 消失。',
      experiment: '在拨动时钟之前加一行 `SET session bob`。普通的 `SET` 会清除过期时间，除非带上 `KEEPTTL`。',
    },
    {
      title: '过期不等于已删除',
      intro:
        '服务器并不会为每个键设一个定时器，而是每秒十次抽查带 TTL 的键，删掉其中到期的，这叫定期删除。这一步先把它关掉，看看另一种删除方式。',
      outcome:
        '四个键都已过期，`DBSIZE` 却仍把它们算在内。`GET` 检查了 `otp:1` 的期限，当场删除并返回 nil，这叫惰性删除，所以客户端永远读不到过期的值。另外三个键没人访问，就一直占着内存，这正是需要定期删除的原因。',
      experiment: '在脚本末尾加上 `DEBUG SET-ACTIVE-EXPIRE 1`，看定期删除如何清走剩下的键。',
    },
    {
      title: '给键排座次的两种办法',
      intro:
        '内存达到 `maxmemory` 后，服务器必须淘汰旧键才能写入新键。这两台服务器各有 1 MB 内存，收到的命令完全相同：一台淘汰最久没用的键（LRU），另一台淘汰用得最少的键（LFU）。先制造四个热点键。',
      outcome:
        'LRU 只记得上一次访问的时间，所以闲置了 20 秒的热点键，排名还不如从没人读过的 item。LFU 则为每个键维护一个计数器，从 5 起步，越往上涨得越慢；在这一边，热点键明显领先。',
      experiment: '把 `100 TOUCH` 改成 `5000 TOUCH`。计数器按对数增长，因此 8 个比特就能表示上百万次访问。',
    },
    {
      title: '一次扫描冲垮缓存',
      intro: '现在有个批处理任务写入 14 个键，而且再也不会读它们。内存放不下这么多，两台服务器会各自舍弃哪些键？',
      outcome:
        'LRU 把四个热点键全淘汰了，因为它们闲置得最久。LFU 保住了它们，舍弃的是只用过一次的键。两者都不会给所有键排序，而是抽取 `maxmemory-samples` 个样本，淘汰其中最差的。该值默认为 5，这里设为 64。',
      experiment:
        '在脚本开头加上 `lru> CONFIG SET maxmemory-policy noeviction`。这是默认策略：不淘汰任何键，而是拒绝写入。',
    },
    {
      title: '热度会消退',
      intro:
        '如果计数器只增不减，昨天的热点就会永远赖着不走。所以键每闲置一分钟，计数器就减一。让时间过去二十分钟，再写入今天的键。',
      outcome:
        '旧键的计数器都降到了 0，低于新键的 5，于是 LFU 也淘汰了昔日的热点。热点比较稳定时适合用 LFU；越新的数据越常被访问时，则适合用 LRU。',
      experiment: '在脚本开头加上 `CONFIG SET lfu-decay-time 0`。计数器不再衰减，热点键就会留下来。',
    },
  ],
  labels,
};
