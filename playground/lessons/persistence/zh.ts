import type { LessonText } from '../lesson.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  memory: '内存',
  disk: '磁盘',
  running: '运行中',
  down: '已崩溃',
  noKeys: '没有键',
  memoryGone: '内存中的数据已全部丢失。',
  noFiles: '还没有文件',
  kinds: {
    aof: (count) => `日志，共 ${count} 条命令`,
    rdb: (count) => `快照，共 ${count} 个键`,
    manifest: () => '清单：依次加载哪些文件',
  },
};

export const zh: LessonText<Labels> = {
  name: '持久化',
  title: 'AOF 与快照',
  help: '`!crash` 像 `kill -9` 一样终止服务器，`!restart` 让它从文件重新启动，`!settle` 等待快照或重写完成。这些文件都是真的，只不过“磁盘”位于本页面的内存中。',
  steps: [
    {
      title: '每次写入都先记日志',
      intro:
        '数据放在内存里，而进程一结束，内存就没了。所以服务器在回复一次写入之前，会先把它追加到 AOF 文件中。请对比你发出的命令和文件里记下的内容。',
      outcome:
        '`GET` 没有改动数据，所以没被记录。有两条写命令换了一种写法：`EX 3600` 变成了绝对时间，随机的 `SPOP` 变成了针对所选成员的 `SREM`。这样，无论何时重放日志，得到的数据都一样。',
      experiment: '加一行 `INCRBYFLOAT price 0.1`。日志里记下的是写入计算结果的 `SET`，重放时就不会出现舍入差异。',
    },
    {
      title: '崩溃，然后重放',
      intro: '直接杀掉服务器，不给它任何保存的机会；两秒后再启动。',
      outcome:
        '内存清空了，文件还在。新进程先加载基础文件，再逐条执行日志里的命令，所有确认过的写入都回来了。只有断电才可能丢数据：默认的 `appendfsync everysec` 大约丢一秒，`always` 则一条不丢。',
      experiment: '在崩溃前加上 `SET code 4711 EX 1`，在末尾加上 `GET code`。服务器停机期间，键照样会到期。',
    },
    {
      title: '用重写给日志瘦身',
      intro: '日志记录的是历史，所以即使数据量不变，它也会越来越大。先再计 200 次访问，然后发起一次重写。',
      outcome:
        '两百多条命令浓缩成了一个值。服务器写出一份快照作为新的基础文件，另起一个空日志记录后续写入，再让清单文件指向这两个新文件。AOF 体积翻倍且超过 64 MB 时，重写会自动进行。',
      experiment: '在脚本开头加上 `CONFIG SET aof-use-rdb-preamble no`，基础文件就会以命令的形式写出。',
    },
    {
      title: '只靠快照会丢数据',
      intro:
        '这台新服务器没有开启 AOF。`BGSAVE` 把某一时刻的全部数据写入 `dump.rdb`，期间照常处理命令。为此，Redis 会 fork 一个子进程，respite 则利用命令之间的空隙分批完成。',
      outcome:
        '计数器本已加到 8，重启后却回到了 3。快照体积小、加载快，很适合做备份；但一旦崩溃，上次快照之后的写入就全丢了。',
      experiment: '在崩溃前加一行 `SAVE`。这样不会丢数据，代价是 `SAVE` 执行期间所有客户端都得等着。',
    },
  ],
  labels,
};
