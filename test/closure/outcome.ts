/** What a call gives, or the message that it fails with. */
export function outcome(fn, args) {
  try {
    return fn(...args);
  } catch (error) {
    return error.message;
  }
}
