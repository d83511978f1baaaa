import type { VNode } from 'preact';
import { en as cachingEn } from '../lessons/caching/en.ts';
import { CachingPicture } from '../lessons/caching/picture.tsx';
import { zh as cachingZh } from '../lessons/caching/zh.ts';
import { en as encodingsEn } from '../lessons/encodings/en.ts';
import { EncodingsPicture } from '../lessons/encodings/picture.tsx';
import { zh as encodingsZh } from '../lessons/encodings/zh.ts';
import { en as expiryEn } from '../lessons/expiry/en.ts';
import { ExpiryPicture } from '../lessons/expiry/picture.tsx';
import { zh as expiryZh } from '../lessons/expiry/zh.ts';
import { en as failoverEn } from '../lessons/failover/en.ts';
import { FailoverPicture } from '../lessons/failover/picture.tsx';
import { zh as failoverZh } from '../lessons/failover/zh.ts';
import type { LessonText, PictureProps } from '../lessons/lesson.ts';
import { en as locksEn } from '../lessons/locks/en.ts';
import { LocksPicture } from '../lessons/locks/picture.tsx';
import { zh as locksZh } from '../lessons/locks/zh.ts';
import { en as persistenceEn } from '../lessons/persistence/en.ts';
import { PersistencePicture } from '../lessons/persistence/picture.tsx';
import { zh as persistenceZh } from '../lessons/persistence/zh.ts';
import { en as replicationEn } from '../lessons/replication/en.ts';
import { ReplicationPicture } from '../lessons/replication/picture.tsx';
import { zh as replicationZh } from '../lessons/replication/zh.ts';
import type { LessonId } from '../lessons/steps.ts';
import type { Language } from './words.ts';

export interface Presentation<View = unknown, Labels = unknown> {
  readonly scripts: 'commands' | 'JavaScript';
  readonly texts: Readonly<Record<Language, LessonText<Labels>>>;
  Picture(props: PictureProps<View, Labels>): VNode;
}

/** How each lesson is shown. What it does is in `lessons/steps.ts`. */
export const COURSE: Readonly<Record<LessonId, Presentation>> = {
  encodings: { scripts: 'commands', texts: { en: encodingsEn, zh: encodingsZh }, Picture: EncodingsPicture },
  expiry: { scripts: 'commands', texts: { en: expiryEn, zh: expiryZh }, Picture: ExpiryPicture },
  persistence: { scripts: 'commands', texts: { en: persistenceEn, zh: persistenceZh }, Picture: PersistencePicture },
  replication: { scripts: 'commands', texts: { en: replicationEn, zh: replicationZh }, Picture: ReplicationPicture },
  failover: { scripts: 'commands', texts: { en: failoverEn, zh: failoverZh }, Picture: FailoverPicture },
  caching: { scripts: 'JavaScript', texts: { en: cachingEn, zh: cachingZh }, Picture: CachingPicture },
  locks: { scripts: 'JavaScript', texts: { en: locksEn, zh: locksZh }, Picture: LocksPicture },
};
