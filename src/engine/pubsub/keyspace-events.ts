import type { Gate } from '../../keyspace/gate.ts';
import { ByteBuffer } from '../../protocol/byte-buffer.ts';
import type { Slice } from '../../protocol/slice.ts';
import type { EventClass } from '../../values/value-type.ts';
import { type Setting, setting } from '../config/setting.ts';
import { ConfigError } from '../config/setting-types.ts';
import type { PubSub } from './pubsub.ts';

/** The classes that "A" stands for. */
const USUAL_CLASSES = 'g$lshzxetad';
/** In the order that CONFIG GET shows them. */
const LETTERS = `${USUAL_CLASSES}nocKEmSTIV`;
const KEPT_BUFFER_BYTES = 64 * 1024;
const LINE_FEED = 0x0a;

/** Its value is the chosen letters, with "A" spelt out. */
export const notifyKeyspaceEvents = setting<string>({
  name: 'notify-keyspace-events',
  summary: 'Which changes are published: classes of events, and the kinds of channel K, E, S, T, I and V.',
  default: '',
  type: {
    description: `letters of A${LETTERS}`,
    parse([word]) {
      const chosen = word.replaceAll('A', () => USUAL_CLASSES);
      if ([...chosen].some((letter) => !LETTERS.includes(letter)))
        throw new ConfigError("Invalid event class character. Use 'Ag$lshzxeKEtmdnocaSTIV'.");
      return [...LETTERS].filter((letter) => chosen.includes(letter)).join('');
    },
    format: (letters) => letters.replace(USUAL_CLASSES, 'A'),
  },
});

type Piece = Slice | string;

/** Builds a channel's name or a message in a buffer that is used again and again. */
class Joiner {
  readonly #buffer = new ByteBuffer();

  join(...pieces: Piece[]): Slice {
    const buffer = this.#buffer;
    buffer.length = 0;
    for (const piece of pieces) {
      if (typeof piece === 'string') buffer.appendText(piece);
      else buffer.append(piece);
    }
    const joined = buffer.contents();
    if (buffer.capacity > KEPT_BUFFER_BYTES) buffer.release();
    return joined;
  }
}

/** Publishes the write gate's events, listening only while the setting and a subscriber make them matter. */
export function publishKeyspaceEvents({ keyEvent, subkeys }: Gate, pubsub: PubSub, letters: Setting<string>): void {
  const channel = new Joiner();
  const message = new Joiner();
  const wants = (letter: string): boolean => letters.value.includes(letter);

  const publishSubkeys = (at: string, key: Slice, event: string): void => {
    const list = subkeys.list.contents();
    if (wants('S')) pubsub.publish(channel.join('__subkeyspace', at, key), message.join(event, '|', list));
    if (wants('T'))
      pubsub.publish(channel.join('__subkeyevent', at, event), message.join(`${key.length}:`, key, '|', list));
    // A line feed ends the key in these channels' names.
    if (wants('I') && !key.toBuffer().includes(LINE_FEED))
      subkeys.forEach((subkey) => {
        pubsub.publish(channel.join('__subkeyspaceitem', at, key, '\n', subkey), message.join(event));
      });
    if (wants('V')) pubsub.publish(channel.join('__subkeyspaceevent', at, event, '|', key), list);
  };

  const onEvent = (dbIndex: number, key: Slice, eventClass: EventClass, event: string): void => {
    const hasSubkeys = eventClass === 'h' && subkeys.list.length > 0;
    if (wants(eventClass)) {
      const at = `@${dbIndex}__:`;
      if (wants('K')) pubsub.publish(channel.join('__keyspace', at, key), message.join(event));
      if (wants('E')) pubsub.publish(channel.join('__keyevent', at, event), key);
      if (hasSubkeys) publishSubkeys(at, key, event);
    }
    if (hasSubkeys) subkeys.clear();
  };

  const update = (): void => {
    const hasAudience = pubsub.subscribers.size > 0;
    subkeys.isWanted = hasAudience && wants('h') && /[STIV]/.test(letters.value);
    subkeys.clear();
    keyEvent.toggle(onEvent, subkeys.isWanted || (hasAudience && /[KE]/.test(letters.value)));
  };
  letters.follow(update);
  pubsub.audienceChanged.listen(update);
}
