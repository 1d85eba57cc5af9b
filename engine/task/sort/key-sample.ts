import { shuffleInPlace } from "../../values/random.js";
import { heapSize } from "../../values/size.js";

/** A sample of large keys is a smaller one, since the driver gets that of every partition. */
const MOST_BYTES = 8 * 2 ** 20;

/** A uniform sample of a stream of keys. Once it is full, it draws the gap to the next key that it takes. */
export class KeySample {
  keys: unknown[] = [];
  seen = 0;
  #bytes = 0;
  /** The count at which it next takes a key, and the chance of each key that the gap was drawn with. */
  #next = 1;
  #odds = 1;

  /** `keep` gives a key that may be held. */
  constructor(
    private size: number,
    private readonly random: () => number,
    private readonly keep: (key: unknown) => unknown,
  ) {}

  offer(key: unknown): void {
    this.seen++;
    if (this.seen === this.#next) this.#take(key);
  }

  #take(key: unknown): void {
    const { keys, random } = this;
    const at = keys.length < this.size ? keys.length : Math.floor(random() * this.size);
    this.#bytes += heapSize(key) - (at < keys.length ? heapSize(keys[at]) : 0);
    keys[at] = this.keep(key);
    if (this.#bytes > MOST_BYTES && keys.length > 1) this.#halve();
    this.#next++;
    if (this.keys.length < this.size) return;
    this.#odds *= (1 - random()) ** (1 / this.size);
    this.#next += Math.floor(Math.log(1 - random()) / Math.log1p(-this.#odds));
  }

  #halve(): void {
    this.size = this.keys.length >> 1;
    this.keys = shuffleInPlace(this.keys, this.random).slice(0, this.size);
    this.#bytes = this.keys.reduce<number>((sum, key) => sum + heapSize(key), 0);
    this.#odds = this.size / this.seen;
  }
}
