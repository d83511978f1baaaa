import type { ServerOptions } from '../../../src/index.ts';
import { equalBytes } from '../../../src/protocol/bytes.ts';
import type { Address } from '../../../src/testing/api.ts';
import { Deployment } from '../../../src/testing/deployment.ts';
import { commandRunner, only } from '../../scripts/command-runner.ts';
import type { Stage } from '../../scripts/stage.ts';
import { keyLine, kindOf, type ShownFile, showFile } from './file-contents.ts';

export interface FilesView {
  /** The keys in memory, or undefined while the server is down. */
  readonly memory: readonly string[] | undefined;
  readonly files: readonly ShownFile[];
}

const MAX_KEYS = 12;

/** One server that can crash, and is settled when it is not writing a snapshot. */
class LoneServer extends Deployment {
  readonly addresses: Address[] = [];
  readonly #config: ServerOptions['config'];

  constructor(config: ServerOptions['config']) {
    super({});
    this.#config = config;
  }

  protected async form(): Promise<void> {
    await this.add(1, { config: this.#config });
  }

  protected findUnrest(): string | undefined {
    const isSaving = /_(in_progress|scheduled):1/.test(this.nodes[0].info('persistence'));
    return isSaving ? 'the server is still writing a snapshot' : undefined;
  }
}

export async function startFiles(config: ServerOptions['config']): Promise<Stage<FilesView>> {
  const deployment = await new LoneServer({ save: '', ...config }).start();
  const [node] = deployment.nodes;
  const alreadyRead = new Map<string, { readonly bytes: Uint8Array; readonly shown: ShownFile }>();

  async function readFiles(): Promise<ShownFile[]> {
    const files: ShownFile[] = [];
    for (const file of await node.files()) {
      const kind = kindOf(file);
      if (!kind) continue;
      const bytes = await file.read();
      const before = alreadyRead.get(file.name);
      const shown = before && equalBytes(before.bytes, bytes) ? before.shown : await showFile(file.name, kind, bytes);
      alreadyRead.set(file.name, { bytes, shown });
      files.push(shown);
    }
    return files;
  }

  return {
    run: commandRunner({
      recipients: only(() => node.server),
      actions: { crash: () => node.crash(), restart: () => node.restart(), settle: () => deployment.settled() },
    }),
    look: async () => ({
      memory: node.role === 'down' ? undefined : node.server.contents().slice(0, MAX_KEYS).map(keyLine),
      files: await readFiles(),
    }),
    close: () => deployment.close(),
  };
}
