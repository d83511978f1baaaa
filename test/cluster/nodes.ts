import { execFile } from 'node:child_process';
import { onTestFinished } from 'vitest';
import { BUS_PORT_OFFSET } from '../../src/cluster/nodes-conf.ts';
import { asClusterProcess, type ClusterProcess, clusterArgs } from '../support/cluster-processes.ts';
import { type Executable, freePort, startRespite } from '../support/server-process.ts';

/** Empty nodes, which end with the test. */
export function startNodes(count: number, nodeTimeoutMs?: number, args: string[] = []): Promise<ClusterProcess[]> {
  const startNode = async (): Promise<ClusterProcess> => {
    const server = await startRespite({ args: [...(await clusterArgs(nodeTimeoutMs)), ...args] });
    onTestFinished(async () => void (await server.stop('SIGKILL')));
    return asClusterProcess(server);
  };
  return Promise.all(Array.from({ length: count }, startNode));
}

/** Runs a program to its end, while this process goes on serving its own clients. */
export function runTool(
  [program, ...leading]: Executable,
  args: readonly (string | number)[],
  input = '',
): Promise<{ status: number | null; stdout: string; stderr: string }> {
  return new Promise((resolve) => {
    const child = execFile(program, [...leading, ...args.map(String)], { timeout: 120_000 }, (_, stdout, stderr) =>
      resolve({ status: child.exitCode, stdout, stderr }),
    );
    child.stdin?.on('error', () => {}).end(input);
  });
}

/** The first of so many ports in a row that were free a moment ago, as were the bus ports above them. */
export async function freeClusterPorts(count: number): Promise<number> {
  for (let attempt = 0; attempt < 100; attempt++) {
    const first = await freePort();
    const ports = Array.from({ length: count }, (_, index) => [first + index, first + index + BUS_PORT_OFFSET]).flat();
    const checks = await Promise.allSettled(ports.map((port) => freePort(port)));
    if (checks.every(({ status }) => status === 'fulfilled')) return first;
  }
  throw new Error(`Found no ${count} free ports in a row`);
}
