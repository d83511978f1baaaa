import { saveDump } from '../../backup/save.ts';
import type { Session } from '../session.ts';

/** `--rdb`: saves a dump, and reports on standard error as redis-cli does. */
export async function fetchRdb(session: Session, path: string): Promise<void> {
  let hasKnownSize = false;
  const sizeBytes = await saveDump(await session.connect(), path, {
    started(header) {
      hasKnownSize = 'sizeBytes' in header;
      const amount = 'sizeBytes' in header ? `${header.sizeBytes} bytes` : 'bytes of bulk transfer until EOF marker';
      console.error(`SYNC sent to master, writing ${amount} to '${path}'`);
    },
  });
  console.error(`Transfer finished with success${hasKnownSize ? '.' : ` after ${sizeBytes} bytes`}`);
}
