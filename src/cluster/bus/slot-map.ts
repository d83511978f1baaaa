import { countSlots, SLOT_COUNT, type SlotRange, slotsIn } from '../../protocol/slots.ts';
import type { ClusterNode } from './node.ts';

export interface SlotRun {
  readonly range: SlotRange;
  readonly owner: ClusterNode;
}

/** Who serves each slot, and which slots are on their way to or from this node. */
export class SlotMap {
  /** The nodes that have a slot. */
  readonly owners = new Set<ClusterNode>();
  readonly migratingTo = new Map<number, ClusterNode>();
  readonly importingFrom = new Map<number, ClusterNode>();
  /** Slots that their owner no longer claims. It keeps them until another does, whatever that one's epoch. */
  readonly disowned = new Set<number>();
  assignedCount = 0;
  readonly #ownerBySlot = new Array<ClusterNode | undefined>(SLOT_COUNT).fill(undefined);
  /** A bit for each slot. Every request asks, and unlike the owners this stays in the processor's cache. */
  readonly #ownBits = new Uint8Array(SLOT_COUNT / 8);
  readonly #myself: ClusterNode;
  readonly #onChange: (owner: ClusterNode) => void;

  constructor(myself: ClusterNode, onChange: (owner: ClusterNode) => void) {
    this.#myself = myself;
    this.#onChange = onChange;
  }

  get isComplete(): boolean {
    return this.assignedCount === SLOT_COUNT;
  }

  /** Whether the slot is this node's, and not on its way to another. */
  isSettledHere(slot: number): boolean {
    const isOwn = (this.#ownBits[slot >> 3] & (1 << (slot & 7))) !== 0;
    return isOwn && (this.migratingTo.size === 0 || !this.migratingTo.has(slot));
  }

  /** Whether a node owns a slot, or every slot, and none of their keys is known to be moving. */
  isWhollyWith(node: ClusterNode, slot?: number): boolean {
    if (slot !== undefined) return this.ownerOf(slot) === node && !this.migratingTo.has(slot);
    return this.isComplete && this.owners.size === 1 && this.owners.has(node) && this.migratingTo.size === 0;
  }

  ownerOf(slot: number): ClusterNode | undefined {
    return this.#ownerBySlot[slot];
  }

  /** Whether a claim with this config epoch wins the slot. An import is ended only by whoever began it. */
  yieldsTo(slot: number, epoch: bigint): boolean {
    if (this.importingFrom.size > 0 && this.importingFrom.has(slot)) return false;
    const owner = this.#ownerBySlot[slot];
    return !owner || owner.configEpoch < epoch || (this.disowned.size > 0 && this.disowned.has(slot));
  }

  assign(slot: number, owner: ClusterNode | undefined): void {
    const previous = this.#ownerBySlot[slot];
    if (this.disowned.size > 0) this.disowned.delete(slot);
    if (previous === owner) return;
    this.#ownerBySlot[slot] = owner;
    if (previous === this.#myself || owner === this.#myself) this.#ownBits[slot >> 3] ^= 1 << (slot & 7);
    if (previous) this.#count(previous, -1);
    if (owner) this.#count(owner, 1);
  }

  /** Gives all of a node's slots to another, or to nobody. */
  transfer(from: ClusterNode, to: ClusterNode | undefined): void {
    for (const slot of slotsIn(this.rangesOf(from))) this.assign(slot, to);
  }

  /** Calls off all migrations, or those to and from one node. */
  closeSlots(peer?: ClusterNode): void {
    for (const open of [this.migratingTo, this.importingFrom])
      for (const [slot, node] of open) if (!peer || node === peer) open.delete(slot);
  }

  ownsExactly(node: ClusterNode, ranges: readonly SlotRange[]): boolean {
    if (countSlots(ranges) !== node.slotCount) return false;
    const known = node.cachedRanges;
    if (known) return ranges.every(([first, last], i) => first === known[i]?.[0] && last === known[i][1]);
    const owners = this.#ownerBySlot;
    for (const [first, last] of ranges)
      for (let slot = first; slot <= last; slot++) if (owners[slot] !== node) return false;
    node.cachedRanges = ranges;
    return true;
  }

  rangesOf(node: ClusterNode): readonly SlotRange[] {
    if (node.slotCount === 0) return [];
    if (!node.cachedRanges) {
      const byOwner = new Map(Array.from(this.owners, (owner) => [owner, [] as SlotRange[]]));
      for (const { owner, range } of this.runs()) byOwner.get(owner)?.push(range);
      for (const [owner, ranges] of byOwner) owner.cachedRanges = ranges;
    }
    return node.cachedRanges ?? [];
  }

  /** Every stretch of slots with one owner, in order. */
  runs(): SlotRun[] {
    const owners = this.#ownerBySlot;
    const runs: SlotRun[] = [];
    for (let first = 0, next = 1; first < SLOT_COUNT; first = next++) {
      const owner = owners[first];
      while (next < SLOT_COUNT && owners[next] === owner) next++;
      if (owner) runs.push({ range: [first, next - 1], owner });
    }
    return runs;
  }

  #count(node: ClusterNode, change: 1 | -1): void {
    node.slotCount += change;
    node.cachedRanges = undefined;
    this.assignedCount += change;
    this.#onChange(node);
    if (node.slotCount === 0) this.owners.delete(node);
    else if (node.slotCount === 1) this.owners.add(node);
  }
}
