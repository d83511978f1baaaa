import type { LessonText } from '../lesson.ts';
import { nodeLabels } from '../nodes/zh.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  ...nodeLabels,
  sentinelsName: '各哨兵认定的主节点',
  goodReplicas: (good, needed) => `正常的从节点 ${good} 个，需要 ${needed} 个`,
  twoMasters: (names) => `脑裂：${names.join(' 和 ')} 都自认为是主节点。`,
  lost: (keys) => `已确认却丢失的写入：${keys.join('、')}`,
};

export const zh: LessonText<Labels> = {
  name: '脑裂',
  title: '主从复制与脑裂',
  help: '每条命令都以节点名开头：`A>`、`B>`、`C>`，哨兵 `S1>` 到 `S3>`；`master>` 指哨兵当前认定的主节点，`all>` 指 A、B、C 三个节点。可用的动作有 `!cut A`（写多个名字时，它们彼此仍连通）、`!heal`、`!crash A`、`!restart A`，以及等待各节点达成一致的 `!settle`。',
  steps: [
    {
      title: '从节点复制主节点',
      intro:
        'A 是主节点，B 和 C 是它的从节点。三个哨兵监视着 A，一旦它出故障，就提升一个从节点接替。主节点收到写入后立即回复，随后才转发给从节点，也就是说，复制是异步的。',
      outcome: '`WAIT` 返回 2，说明两个从节点都收到了这次写入。从节点只提供读取、拒绝写入，因此数据的历史只有一条。',
      experiment: '把第二行改成 `A> WAIT 3 1000`。它等满一秒后，会如实回答：只有两个从节点。',
    },
    {
      title: '把主节点隔离开',
      intro: '现在 A 与其他节点之间的网络断了，但客户端仍然连得上 A。在哨兵看来，这和 A 宕机没有任何区别。',
      outcome:
        '哨兵把一个从节点提升成了主节点，而 A 对此一无所知。于是出现了两个主节点，都在回复 `OK`。这就是脑裂：图中琥珀色的键只存在于 A 上。',
      experiment:
        '改用 `!cut A S1 S2`，并把 `!settle` 换成 `!wait 5`。单独一个哨兵无权提升任何节点，所以 A 仍是唯一的主节点。',
    },
    {
      title: '网络恢复，写入丢失',
      intro: '修好网络。两边的历史已经分叉，而 Redis 不会合并它们。',
      outcome:
        '哨兵把 A 降为从节点，A 随即用新主节点的数据覆盖了自己的数据。订单 2 和 3 明明已经确认成功，现在却哪里都找不到了，而且没有任何客户端收到过错误。',
      experiment: '加一行 `A> SET order:5 paid`。仍向 A 写入的客户端现在会收到 `READONLY`，它应当去问哨兵谁是主节点。',
    },
    {
      title: '防患于未然',
      intro:
        '从头再来，这次加一条规则：最近两秒内至少有一个从节点应答过，主节点才接受写入。每个节点都可能成为主节点，所以都要配置。',
      outcome:
        'A 发现自己已经落单，于是回复 `NOREPLICAS`。客户端知道写入失败，便改写到新的主节点，什么都没丢。代价是可用性：失去从节点的主节点无法写入。',
      experiment: '改用 `!cut B C`。A 安然无恙，也仍是主节点，却照样拒绝写入。',
    },
    {
      title: '仍有一小段窗口',
      intro: '主节点要过几秒才能察觉从节点失联。这次在断网后立刻写入，再用 `WAIT` 问问有没有从节点收到。',
      outcome:
        '这次写入被接受了，随后还是丢了：`min-replicas-to-write` 只能把损失限制在几秒之内，无法彻底消除。好在 `WAIT` 返回了 0，客户端由此知道这次写入靠不住。重要的写入之后，请加上 `WAIT`。',
      experiment: '删掉 `!cut A` 这一行，看看 `WAIT` 又会返回什么。',
    },
  ],
  labels,
};
