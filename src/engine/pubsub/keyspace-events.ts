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
const LETTERS = `${USUAL_CLASSES}nKEm`;
const KEPT_BUFFER_BYTES = 64 * 1024;

/** Its value is the chosen letters, with "A" spelt out. */
export const notifyKeyspaceEvents = setting<string>({
  name: 'notify-keyspace-events',
  summary: 'Which changes are published: K for keyspace channels, E for keyevent channels, and classes of events.',
  default: '',
  type: {
    description: `letters of A${LETTERS}`,
    parse([word]) {
      const chosen = word.replaceAll('A', () => USUAL_CLASSES);
      if ([...chosen].some((letter) => !LETTERS.includes(letter)))
        throw new ConfigError("Invalid event class character. Use 'Ag$lshzxeKEtmdn'.");
      return [...LETTERS].filter((letter) => chosen.includes(letter)).join('');
    },
    format: (letters) => letters.replace(USUAL_CLASSES, 'A'),
  },
});

/** Publishes the write gate's events, listening only while the setting and a subscriber make them matter. */
export function publishKeyspaceEvents({ keyEvent }: Gate, pubsub: PubSub, letters: Setting<string>): void {
  const channel = new ByteBuffer();
  const eventName = new ByteBuffer();

  const publish = (prefix: string, dbIndex: number, subject: Slice, message: Slice): void => {
    channel.length = 0;
    channel.appendText(prefix);
    channel.appendDecimal(dbIndex);
    channel.appendText('__:');
    channel.append(subject);
    pubsub.publish(channel.contents(), message);
    if (channel.capacity > KEPT_BUFFER_BYTES) channel.release();
  };

  const onEvent = (dbIndex: number, key: Slice, eventClass: EventClass, event: string): void => {
    if (!letters.value.includes(eventClass)) return;
    eventName.length = 0;
    eventName.appendText(event);
    if (letters.value.includes('K')) publish('__keyspace@', dbIndex, key, eventName.contents());
    if (letters.value.includes('E')) publish('__keyevent@', dbIndex, eventName.contents(), key);
  };

  const update = (): void => keyEvent.toggle(onEvent, pubsub.subscribers.size > 0 && /[KE]/.test(letters.value));
  letters.follow(update);
  pubsub.audienceChanged.listen(update);
}
