const BATCH = 200;

/** The CPU time of the whole process, with its compiler and collector. */
export async function cpuUs(work) {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

/** For one call, after some rounds of all of them to warm up. */
export async function meanUs(inputs, call, warmUpRounds = 1) {
  const round = async () => {
    for (const input of inputs) await call(input);
  };
  for (let i = 0; i < warmUpRounds; i++) await round();
  return (await cpuUs(round)) / inputs.length;
}

export function heapBytes() {
  globalThis.gc();
  return process.memoryUsage().heapUsed;
}

/** Sends a command for each item, many at a time. */
export async function sendAll(server, items, commandOf) {
  for (let at = 0; at < items.length; at += BATCH)
    await Promise.all(items.slice(at, at + BATCH).map((item, i) => server.call(...commandOf(item, at + i))));
}
