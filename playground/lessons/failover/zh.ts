import type { LessonText } from '../lesson.ts';
import { nodeLabels } from '../nodes/zh.ts';
import type { Labels } from './en.ts';

const labels: Labels = {
  ...nodeLabels,
  opinions: {
    ok: (master) => `主节点是 ${master}`,
    sdown: (master) => `${master} 主观下线`,
    odown: (master) => `${master} 客观下线`,
  },
  slotLine: '16,384 个槽及其归属',
  epoch: (epoch) => `纪元 ${epoch}`,
  health: { suspected: '疑似下线', failed: '已判定下线' },
  migrating: (slot, to) => `正把 ${slot} 迁往 ${to}`,
  importing: (slot) => `正在导入 ${slot}`,
  story: '日志摘录',
  milestones: {
    suspects: (node) => `怀疑 ${node} 已下线`,
    agrees: (node) => `确认 ${node} 客观下线`,
    votes: (node) => `投票给 ${node}`,
    leads: () => '当选领导者',
    promotes: (node) => `把 ${node} 提升为主节点`,
    switches: (node) => `改认 ${node} 为主节点`,
    demotes: (node) => `把 ${node} 降为从节点`,
    fails: (node) => `判定 ${node} 下线`,
    stands: (epoch) => `发起纪元 ${epoch} 的选举`,
    wins: () => '胜选，成为主节点',
    follows: (node) => `成为 ${node} 的从节点`,
    claims: (epoch) => `把纪元提高到 ${epoch}`,
  },
};

export const zh: LessonText<Labels> = {
  name: '故障转移',
  title: '哨兵与集群',
  help: '每条命令都以节点名开头，例如 `A>`。在哨兵模式下，`master>` 指哨兵认定的主节点。`$B.id` 和 `$B.port` 是节点的 ID 和端口。可用的动作有 `!crash A`、`!restart A`、`!cut A`、`!heal`，以及 `!settle`：等待各节点达成一致，最多等 20 秒。',
  steps: [
    {
      title: '哨兵更换主节点',
      intro:
        '三个哨兵不断向主节点 A 发送 PING。通常要 30 秒没有回应才会起疑，这里缩短为 1.5 秒。杀掉 A，跟着日志看看它们怎么做。',
      outcome:
        '哨兵先是各自怀疑，即主观下线（`sdown`）；一旦有两个哨兵（法定人数）都这么认为，就成为客观下线（`odown`）。接着选举领导者：每个纪元每个哨兵只有一票，票数分散就重选。领导者把数据最全的从节点提升为主节点，客户端再向哨兵询问新地址。',
      experiment: '在杀掉 A 之前，加上 `!crash S2` 和 `!crash S3`。S1 会怀疑 A，但孤掌难鸣。',
    },
    {
      title: '旧主节点归来',
      intro: '写入一些新数据，再重新启动 A。按它自己的文件，它仍然是主节点。',
      outcome: 'A 以主节点的身份回来，哨兵随即命令它去复制新的主节点，它也补齐了错过的数据。主从角色不会再换回去。',
      experiment: '在脚本末尾加上 `S1> SENTINEL FAILOVER mymaster`，无需其他哨兵同意，就能强制进行一次故障转移。',
    },
    {
      title: '集群按槽分片',
      intro:
        '集群把键分散到多个主节点上。每个键经过哈希，落入 16,384 个槽之一，而每个槽只有一个归属节点。这里 A、B、C 各管三分之一，并且各有一个从节点。',
      outcome:
        '`tea` 属于 3216 号槽，归 A 管。`bob` 属于 8955 号槽，所以 A 回复了 `MOVED` 和 B 的地址：节点从不代为转发命令。集群客户端会记住槽位表，直接去找对应的节点。',
      experiment:
        '加一行 `B> MSET bob:a 1 bob:b 2`，会得到 `CROSSSLOT` 错误。再把键改成 `{bob}:a` 和 `{bob}:b` 试试：只有花括号里的部分参与哈希。',
    },
    {
      title: '由主节点投票',
      intro: '集群不需要哨兵：节点之间互相 PING，并通过 gossip 消息传播谁失联了。杀掉 A，稍后再让它回来。',
      outcome:
        '多数主节点都怀疑 A 之后，它就被判定为下线。它的从节点 A2 发起选举，得到 B 和 C 的选票，以新的纪元接管了 A 的槽。A 回来时纪元较旧，争不过 A2，只好成为从节点。',
      experiment: '把脚本换成 `A2> CLUSTER FAILOVER`。这是计划内的切换：A 会暂停写入，直到 A2 追上全部数据。',
    },
    {
      title: '迁移一个槽',
      intro:
        '为了平衡负载，集群可以一边提供服务，一边迁移槽。把 8955 号槽的键逐个从 B 搬到 C，并在中途和结束后，各向 B 读一次。',
      outcome:
        '迁移到一半时，B 回复 `ASK`：这条命令请去问 C，但先别改槽位表。迁移结束后，B 回复 `MOVED`：这个槽从此归 C。C 提高了自己的纪元，所以各节点都会认可它的归属。',
      experiment:
        '在第一条 `GET` 之后，加上 `C> ASKING` 和 `C> GET {bob}:cart`。如果不先发 `ASKING`，C 会让你回去找 B。',
    },
  ],
  labels,
};
