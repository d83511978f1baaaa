/** What `program.js` sees, on every host. */
export const EXPECTED = {
  commands: {
    deferred: [1, 1],
    text: '你好',
    keepsBytes: true,
    copy: ['a', '1.5', 'b', '2'],
    sorted: ['one', null],
    bigInteger: '4611686018427387904',
    script: ['da39a3ee5e6b4b0d3255bfef95601890afd80709', '["你好"]'],
    error: ['RESPITE_ERROR_REPLY', 'WRONGTYPE'],
    messages: [['première', 'news.día']],
    stream: '+OK\r\n$19\r\n4611686018427387904\r\n+OK\r\n',
    files: ['appendonlydir/appendonly.aof.manifest', 'dump.rdb'],
    rival: 'RESPITE_DIR_IN_USE',
    kept: ['word', 42],
    afterClose: 'RESPITE_CLOSED',
  },
  controls: { expired: null, restoredTtl: 60, faults: '-LOADING later\r\n$1\r\nx\r\n+OK\r\n' },
  topologies: {
    filesWhileDown: true,
    afterCrash: 'before',
    restartedAs: 'replica',
    afterPartition: [true, 'replicated'],
  },
  toolkit: {
    loads: 1,
    keepsBytes: true,
    filtered: true,
    lock: [['lock:{bf}:é'], 'LockBusyError', 'TimeoutError', "not 'long'"],
    payload: 'payload',
    bigKeys: ['big:é', [98, 105, 103, 255]],
  },
};
