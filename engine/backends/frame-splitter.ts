/**
 * Gives a function that takes a stream's chunks and passes on the body of each frame, in a buffer of its own.
 * A frame is a prefix of `prefixBytes`, from which `bodyLength` reads the length of the body that follows.
 */
export function frameSplitter(
  prefixBytes: number,
  bodyLength: (prefix: Buffer) => number,
  receive: (body: Buffer<ArrayBuffer>) => void,
): (chunk: Buffer) => void {
  const prefix = Buffer.alloc(prefixBytes);
  let target = prefix;
  let filled = 0;
  return (chunk) => {
    for (let offset = 0; offset < chunk.length; ) {
      const copied = chunk.copy(target, filled, offset);
      offset += copied;
      filled += copied;
      if (filled < target.length) return;
      filled = 0;
      if (target === prefix) {
        target = Buffer.allocUnsafeSlow(bodyLength(prefix));
      } else {
        const body = target;
        target = prefix;
        receive(body);
      }
    }
  };
}
