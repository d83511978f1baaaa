import type { LessonText } from '../lesson.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  noKeys: '服务器里还没有键。',
  size: (length, bytes) => `长度 ${length} · ${bytes} 字节`,
  pack: '一块连续内存',
  header: '头部',
  table: '哈希表',
  bucket: (index) => `桶 ${index}`,
  chain: 'listpack 链',
  growth: '每次变化后的 MEMORY USAGE（字节）',
};

export const zh: LessonText<Labels> = {
  name: '编码',
  title: '数据类型与编码',
  help: '图中的字节直接读自服务器的内存。字符串、列表、集合、哈希和有序集合都能画出来。',
  steps: [
    {
      title: '整数集合就是一个数组',
      intro:
        '类型决定一个键能做什么，编码决定它怎么存。服务器总是挑选放得下数据、又最省内存的编码；不管用哪种编码，命令的用法都一样。先从只有三个小整数的集合开始。',
      outcome:
        '这个集合的编码是 `intset`，也就是一个靠二分查找的有序数组。写入顺序是 30、10、20，存放时已经排好了序，每个成员只占两个字节。头部记录的正是这个宽度和成员个数。',
      experiment: '在第一行末尾加上 70000。两个字节装不下它，于是所有成员都会加宽到四个字节。',
    },
    {
      title: '加入文本，变成 listpack',
      intro: 'intset 只能存整数。一旦加入一个单词，服务器就会换一种编码，把整个集合重写一遍。',
      outcome:
        '`listpack` 是一整块连续的内存，元素首尾相接，没有任何指针。小整数只占一个字节；`tea` 用一个字节记长度，三个字节存字母。查找时要从头扫描，不过只要这块内存不大，扫描就很快。',
      experiment: '加入一个超过 64 个字符的成员。它超出了 `set-max-listpack-value`，集合会直接变成哈希表。',
    },
    {
      title: '继续增长，变成哈希表',
      intro:
        '成员不超过 128 个时，集合一直是 listpack。这一步把上限调低到 12，好让你看清越界那一刻的全貌。请留意第 13 个成员加入的瞬间。',
      outcome:
        '集合变成了 `hashtable`，内存占用陡然上升。这是在用空间换时间：现在无论集合多大，查找都只需算一次哈希、读一个桶。在 respite 中，每个桶有七个槽位，扩容时每次只分裂一个桶。',
      experiment: '删掉第一行，再把 `9 SADD` 改成 `130 SADD`，去突破真正的默认上限。',
    },
    {
      title: '变过去，就回不来了',
      intro: '删掉刚加的成员，让集合重新变小，再用它生成一个新集合。',
      outcome:
        '两个集合的五个成员完全相同，`tags` 却仍是哈希表。如果允许自动转回去，大小在上限附近波动的集合就得反复付出转换的代价。只有重建之后，比如服务器重启，它才会恢复紧凑编码。',
      experiment: '把 `SUNIONSTORE` 那一行换成 `COPY tags tags:rebuilt`。复制会保留原来的编码。',
    },
    {
      title: '其他类型也是如此',
      intro: '哈希、有序集合和列表，起初也都是 listpack。这里把列表的单个 listpack 限制为四个元素，默认上限则是 8 KB。',
      outcome:
        '哈希把字段和值交替存放；有序集合把成员和分值交替存放，并按分值排序。列表变长后成为 `quicklist`，即串成链的多个 listpack，因此入队、出队都只需改动端点上的那一个。',
      experiment:
        '把 `Ada` 和 `bob` 都换成超过 64 个字符的内容。哈希会变成 `hashtable`，有序集合会变成 `skiplist`，图中画出的是它附带的哈希表。',
    },
  ],
  labels,
};
