import type { Address } from '../config/names.ts';
import { MAX_PORT, parseCount, parseEpoch } from '../config/options.ts';
import type { Group } from '../monitoring/group.ts';

export const HELLO_CHANNEL = '__sentinel__:hello';

/**
 * What a sentinel keeps telling the others about itself and one master, as eight fields with commas between:
 * host, port, ID, epoch, the master's name, its host, its port, and the epoch in which it became master.
 */
export interface Hello {
  readonly sender: Address;
  readonly senderId: string;
  readonly epoch: bigint;
  readonly groupName: string;
  readonly master: Address;
  readonly configEpoch: bigint;
}

const FIELD_COUNT = 8;
const MAX_HELLO_BYTES = 4096;

export function formatHello({ self, name, currentAddress, configEpoch }: Group, localHost: string): string {
  const sender = `${self.options['announce-ip'] || localHost},${self.options['announce-port'] || self.port()}`;
  const master = `${self.names.shown(currentAddress)},${currentAddress.port}`;
  return `${sender},${self.id},${self.epoch},${name},${master},${configEpoch}`;
}

/** Anyone who may publish on the channel can send anything, so a malformed message is just ignored. */
export function parseHello(text: string): Hello | undefined {
  const fields = text.length > MAX_HELLO_BYTES ? [] : text.split(',');
  if (fields.length < FIELD_COUNT) return undefined;
  const [host, portText, senderId, epochText] = fields;
  const [masterHost, masterPortText, configEpochText] = fields.slice(-3);
  const port = parseCount(portText, 0, MAX_PORT);
  const masterPort = parseCount(masterPortText, 0, MAX_PORT);
  const epoch = parseEpoch(epochText);
  const configEpoch = parseEpoch(configEpochText);
  if (port === undefined || masterPort === undefined || epoch === undefined || configEpoch === undefined)
    return undefined;
  const groupName = fields.slice(4, -3).join(',');
  const master = { host: masterHost, port: masterPort };
  return { sender: { host, port }, senderId, epoch, groupName, master, configEpoch };
}
