export interface Size {
  readonly memoryBytes: number;
  readonly diskBytes: number;
}

/** One executor's copy of a block. An empty partition is in memory with no bytes. */
export interface BlockCopy extends Size {
  readonly inMemory: boolean;
}

const NO_COPIES: ReadonlyMap<string, BlockCopy> = new Map();
const NO_SIZE: Size = { memoryBytes: 0, diskBytes: 0 };

/** Which executors hold the blocks of one cache, as they last said. Its own size is that of all the copies. */
export class BlockLocations implements Size {
  memoryBytes = 0;
  diskBytes = 0;
  readonly #partitions = new Map<number, Map<string, BlockCopy>>();
  readonly #sizeByExecutor = new Map<string, Size>();

  /** How many partitions have a block anywhere. */
  get heldPartitions(): number {
    return this.#partitions.size;
  }

  /** Those that have a block anywhere. */
  partitions(): number[] {
    return [...this.#partitions.keys()];
  }

  holds(partition: number): boolean {
    return this.#partitions.has(partition);
  }

  /** By executor. */
  copies(partition: number): ReadonlyMap<string, BlockCopy> {
    return this.#partitions.get(partition) ?? NO_COPIES;
  }

  partitionsOn(executor: string): number[] {
    return [...this.#partitions].flatMap(([partition, copies]) => (copies.has(executor) ? partition : []));
  }

  sizeOn(executor: string): Size {
    return this.#sizeByExecutor.get(executor) ?? NO_SIZE;
  }

  put(partition: number, executor: string, copy: BlockCopy): void {
    this.remove(partition, executor);
    const copies = this.#partitions.get(partition) ?? new Map<string, BlockCopy>();
    this.#partitions.set(partition, copies.set(executor, copy));
    this.#add(executor, copy.memoryBytes, copy.diskBytes);
  }

  remove(partition: number, executor: string): void {
    const copies = this.#partitions.get(partition);
    const copy = copies?.get(executor);
    if (!copies || !copy) return;
    copies.delete(executor);
    if (copies.size === 0) this.#partitions.delete(partition);
    this.#add(executor, -copy.memoryBytes, -copy.diskBytes);
  }

  clear(): void {
    this.#partitions.clear();
    this.#sizeByExecutor.clear();
    this.memoryBytes = 0;
    this.diskBytes = 0;
  }

  #add(executor: string, memoryBytes: number, diskBytes: number): void {
    const before = this.sizeOn(executor);
    this.#sizeByExecutor.set(executor, {
      memoryBytes: before.memoryBytes + memoryBytes,
      diskBytes: before.diskBytes + diskBytes,
    });
    this.memoryBytes += memoryBytes;
    this.diskBytes += diskBytes;
  }
}
