/** How much unsent output a client may have: at any moment, and for longer than `softSeconds`. 0 is no limit. */
export interface OutputLimit {
  readonly hardBytes: number;
  readonly softBytes: number;
  readonly softSeconds: number;
}

export type OutputClass = 'normal' | 'replica' | 'pubsub';

export type OutputLimits = Readonly<Record<OutputClass, OutputLimit>>;
