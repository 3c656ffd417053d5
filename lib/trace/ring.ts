const CHUNK_BITS = 7;
const CHUNK_ROWS = 1 << CHUNK_BITS;

interface Chunk<Tag> {
  values: Float64Array;
  tags: Tag[];
  /** How many `Rows` read this chunk. While any does, it is not written over. */
  readers: number;
}

/** The rows that a ring held at one moment, oldest first. They never change. */
export class Rows<Tag> {
  constructor(
    private readonly chunks: readonly Chunk<Tag>[],
    private readonly skip: number,
    readonly width: number,
    readonly length: number,
  ) {
    for (const chunk of chunks) chunk.readers += 1;
  }

  get(row: number, column: number): number {
    const at = row + this.skip;
    return this.#chunkOf(at).values[(at & (CHUNK_ROWS - 1)) * this.width + column] as number;
  }

  tag(row: number): Tag {
    const at = row + this.skip;
    return this.#chunkOf(at).tags[at & (CHUNK_ROWS - 1)] as Tag;
  }

  /** Says that these rows will not be read again, so that the ring can reuse their memory. */
  release(): void {
    for (const chunk of this.chunks) chunk.readers -= 1;
  }

  /** Counts the rows with at most `value` in a column, which must be in ascending order. */
  countUpTo(column: number, value: number): number {
    let low = 0;
    for (let high = this.length; low < high; ) {
      const middle = (low + high) >>> 1;
      if (this.get(middle, column) <= value) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #chunkOf(at: number): Chunk<Tag> {
    return this.chunks[at >> CHUNK_BITS] as Chunk<Tag>;
  }
}

/**
 * Keeps the latest rows of a table, each some numbers and one tag. It is stored in chunks, so that
 * it grows as it fills, and so that reading it while it is being written needs no copy.
 */
export class Ring<Tag> {
  readonly #chunks: Chunk<Tag>[] = [];
  /** The rows in all the chunks, of which the oldest few may be beyond the capacity. */
  #stored = 0;
  /** How many rows have ever been added. */
  added = 0;
  #newest: Chunk<Tag> = { values: new Float64Array(0), tags: [], readers: 0 };

  constructor(
    readonly width: number,
    readonly capacity: number,
  ) {}

  /** Rows that it holds now. */
  get length(): number {
    return Math.min(this.#stored, this.capacity);
  }

  /** Where the numbers of the row that `open` began are to be written. */
  get values(): Float64Array {
    return this.#newest.values;
  }

  /** Adds a row for the caller to fill in, and returns its first index in `values`. */
  open(tag: Tag): number {
    const at = this.#stored % CHUNK_ROWS;
    if (at === 0) this.#addChunk();
    this.#newest.tags[at] = tag;
    this.#stored += 1;
    this.added += 1;
    return at * this.width;
  }

  add(tag: Tag, row: ArrayLike<number>, from = 0): void {
    const at = this.open(tag);
    const { values, width } = this;
    for (let index = 0; index < width; index++) values[at + index] = row[from + index] as number;
  }

  /** The latest `count` rows, or as many as it holds. */
  rows(count = Infinity): Rows<Tag> {
    const length = Math.min(count, this.length);
    const first = this.#stored - length;
    return new Rows(
      this.#chunks.slice(first >> CHUNK_BITS),
      first % CHUNK_ROWS,
      this.width,
      length,
    );
  }

  /** Frees the chunks that hold none of the latest `count` rows. */
  keepLatest(count: number): void {
    const spare = this.#chunks.splice(0, Math.floor((this.#stored - count) / CHUNK_ROWS));
    this.#stored -= spare.length * CHUNK_ROWS;
  }

  #addChunk(): void {
    const oldest = this.#stored - CHUNK_ROWS >= this.capacity ? this.#chunks.shift() : undefined;
    if (oldest) this.#stored -= CHUNK_ROWS;
    this.#newest =
      oldest?.readers === 0
        ? oldest
        : { values: new Float64Array(CHUNK_ROWS * this.width), tags: [], readers: 0 };
    this.#chunks.push(this.#newest);
  }
}
