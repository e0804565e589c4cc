/**
 * The pieces of a response that have arrived and are not parsed yet. Their bytes wait outside the JavaScript heap: as
 * strings, those of a thousand streams would bring on a full garbage collection every few seconds.
 */
export class Backlog {
  readonly #bytes: Buffer;
  readonly #ends: number[] = [];
  readonly #times: number[] = [];
  #count = 0;

  constructor(size: number) {
    this.#bytes = Buffer.allocUnsafeSlow(size);
  }

  /** Each character of `piece` is a byte. Gives false, and keeps nothing, if there is no room for it. */
  add(piece: string, at: number): boolean {
    const start = this.#count === 0 ? 0 : (this.#ends[this.#count - 1] as number);
    if (start + piece.length > this.#bytes.length) return false;
    this.#ends[this.#count] = start + this.#bytes.write(piece, start, 'latin1');
    this.#times[this.#count++] = at;
    return true;
  }

  /** Hands on every piece with its time, in order, and is then empty. */
  drain(read: (piece: string, at: number) => void): void {
    const count = this.#count;
    this.#count = 0;
    for (let index = 0, start = 0; index < count; index++) {
      const end = this.#ends[index] as number;
      read(this.#bytes.toString('latin1', start, end), this.#times[index] as number);
      start = end;
    }
  }
}
