import type { LessonText } from '../lesson.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  noTrials: '运行这一步，给数据库加点压力。',
  legend: (ms) => `每根柱子代表 ${ms} 毫秒的流量。灰色是全部请求，彩色是打到数据库的部分。`,
  requests: '请求数',
  queries: '数据库查询',
  peak: '峰值',
  keys: 'Redis 键数',
};

export const zh: LessonText<Labels> = {
  name: '缓存',
  title: '缓存雪崩、击穿与穿透',
  help: '`redis` 是服务器。`db` 是一个模拟数据库，`db.ids` 是其中的 100 个 id，`db.find(id)` 每次耗时 20 毫秒。`measure(label, read, visitors)` 先清空 Redis 并预热缓存，然后进行 30 轮：每轮对 `visitors()` 返回的所有 id 调用 `read`。',
  steps: [
    {
      title: '雪崩：大量缓存同时过期',
      intro:
        '缓存是数据库的挡箭牌。这里的 100 件商品在同一时刻写入缓存，就像刚发布完新版本那样，而且件件有人访问。同样的流量先经过手写的缓存，再经过工具包的缓存。',
      outcome:
        '手写的缓存同时过期，全部流量一下子砸到数据库上，而且周而复始。`jitter` 把每条缓存的寿命随机缩短一些，过期时间就错开了。查询总数虽然多了，但压垮数据库的是峰值。',
      experiment: '把 `jitter` 设为 0，尖峰就回来了。它默认是 0.1，对于几分钟长的 TTL 已经足够。',
    },
    {
      title: '击穿：热点键过期',
      intro: '现在所有访客都在看同一件商品。它的缓存一过期，在重新加载完成之前到达的请求就都会落空。',
      outcome:
        '手写的缓存让一百个访客同时未命中，同一条查询执行了一百遍。用工具包时，第一个请求在 Redis 里取得租约并去加载，其余的等它的结果。无论有多少个进程，都只查询一次。',
      experiment: '加上 `neverExpire: true`，也就是逻辑过期：读者立刻拿到旧值，同时由其中一个在后台刷新。',
    },
    {
      title: '穿透：查询不存在的数据',
      intro: '爬虫或攻击者在请求凭空编造的 id。数据库里没有这些记录，也就没有东西可以缓存，下一次请求照样落空。',
      outcome:
        '手写的缓存形同虚设，每个请求都打到了数据库。工具包会先问布隆过滤器：它是 Redis 里的一张位图，由真实存在的 id 构建而成。存在的 id 绝不会被拦下，不存在的大约只有百分之一能漏过去。',
      experiment:
        '删掉 `bloom` 那一行。工具包仍会缓存空值，可 id 从不重复，这一招就不管用了：看看 Redis 里的键是怎样越积越多的。',
    },
  ],
  labels,
};
