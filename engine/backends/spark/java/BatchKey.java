package kindling;

import java.io.Serializable;

/** Where a shuffled batch goes, and its place there. Spark delivers map output in any order, so reducers sort. */
final class BatchKey implements Comparable, Serializable {
  final int reducer;
  private final int mapper;
  private final int sequence;

  BatchKey(int reducer, int mapper, int sequence) {
    this.reducer = reducer;
    this.mapper = mapper;
    this.sequence = sequence;
  }

  @Override
  public int compareTo(Object other) {
    BatchKey key = (BatchKey) other;
    return mapper != key.mapper ? Integer.compare(mapper, key.mapper) : Integer.compare(sequence, key.sequence);
  }
}
