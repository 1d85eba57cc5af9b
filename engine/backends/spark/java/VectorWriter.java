package kindling;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.BitSet;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.CalendarInterval;

/** Gathers the values of one column of a chunk. A whole chunk is a vector of structs. */
final class VectorWriter {
  private static final int SECTION_HEAD_BYTES = 8;

  int length;
  private final DataType type;
  private final int kind;
  private final int width;
  private final VectorWriter[] children;
  private final BitSet nulls = new BitSet();
  private ByteBuffer data = littleEndian(256);

  VectorWriter(DataType type) {
    this.type = type;
    kind = VectorKind.of(type);
    width = VectorKind.width(type);
    DataType[] inner = VectorKind.children(type);
    children = new VectorWriter[inner.length];
    for (int i = 0; i < inner.length; i++) children[i] = new VectorWriter(inner[i]);
  }

  void addStruct(InternalRow struct) {
    for (int i = 0; i < children.length; i++) children[i].add(struct, i);
    length++;
  }

  /** The size of {@link #toChunk}. */
  int size() {
    int size = 2 * SECTION_HEAD_BYTES + padded(validityBytes()) + padded(data.position());
    for (VectorWriter child : children) size += child.size();
    return size;
  }

  byte[] toChunk() {
    ByteBuffer chunk = littleEndian(size());
    writeTo(chunk);
    return chunk.array();
  }

  private void add(SpecializedGetters row, int at) {
    if (row.isNullAt(at)) addNull();
    else if (kind == VectorKind.STRUCT) addStruct(row.getStruct(at, children.length));
    else {
      reserve(width);
      putValue(row, at);
      length++;
    }
  }

  private void addNull() {
    reserve(width);
    data.position(data.position() + width);
    if (kind == VectorKind.STRUCT) for (VectorWriter field : children) field.addNull();
    nulls.set(length++);
  }

  private void putValue(SpecializedGetters row, int at) {
    switch (kind) {
      case VectorKind.BOOLEAN:
        data.put((byte) (row.getBoolean(at) ? 1 : 0));
        break;
      case VectorKind.BYTE:
        data.put(row.getByte(at));
        break;
      case VectorKind.SHORT:
        data.putShort(row.getShort(at));
        break;
      case VectorKind.INT:
        data.putInt(row.getInt(at));
        break;
      case VectorKind.LONG:
        data.putLong(row.getLong(at));
        break;
      case VectorKind.FLOAT:
        data.putFloat(row.getFloat(at));
        break;
      case VectorKind.DOUBLE:
        data.putDouble(row.getDouble(at));
        break;
      case VectorKind.DECIMAL:
        putDecimal(row.getDecimal(at, ((DecimalType) type).precision(), ((DecimalType) type).scale()));
        break;
      case VectorKind.INTERVAL:
        CalendarInterval interval = row.getInterval(at);
        data.putInt(interval.months).putInt(interval.days).putLong(interval.microseconds);
        break;
      case VectorKind.STRING:
        putBytes(row.getUTF8String(at).getBytes());
        break;
      case VectorKind.BINARY:
        putBytes(row.getBinary(at));
        break;
      case VectorKind.ARRAY:
        putArray(row.getArray(at));
        break;
      default:
        putMap(row.getMap(at));
    }
  }

  private void putDecimal(Decimal decimal) {
    if (width == 2) data.putShort((short) decimal.toUnscaledLong());
    else if (width == 4) data.putInt((int) decimal.toUnscaledLong());
    else if (width == 8) data.putLong(decimal.toUnscaledLong());
    else {
      BigInteger digits = decimal.toJavaBigDecimal().setScale(((DecimalType) type).scale()).unscaledValue();
      data.putLong(digits.longValue()).putLong(digits.shiftRight(64).longValue());
    }
  }

  private void putBytes(byte[] bytes) {
    VectorWriter all = children[0];
    data.putInt(all.length).putInt(bytes.length);
    all.reserve(bytes.length);
    all.data.put(bytes);
    all.length += bytes.length;
  }

  private void putArray(ArrayData array) {
    data.putInt(children[0].length).putInt(array.numElements());
    for (int i = 0; i < array.numElements(); i++) children[0].add(array, i);
  }

  private void putMap(MapData map) {
    VectorWriter entries = children[0];
    data.putInt(entries.length).putInt(map.numElements());
    for (int i = 0; i < map.numElements(); i++) {
      entries.children[0].add(map.keyArray(), i);
      entries.children[1].add(map.valueArray(), i);
    }
    entries.length += map.numElements();
  }

  private void reserve(int bytes) {
    if (data.remaining() >= bytes) return;
    data = littleEndian(2 * (data.position() + bytes)).put(data.array(), 0, data.position());
  }

  private int validityBytes() {
    return nulls.isEmpty() ? 0 : (length + 7) / 8;
  }

  private void writeTo(ByteBuffer chunk) {
    byte[] validity = Arrays.copyOf(nulls.toByteArray(), validityBytes());
    for (int i = 0; i < validity.length; i++) validity[i] = (byte) ~validity[i];
    writeSection(chunk, length, validity, validity.length);
    writeSection(chunk, children.length, data.array(), data.position());
    for (VectorWriter child : children) child.writeTo(chunk);
  }

  private static void writeSection(ByteBuffer chunk, int tag, byte[] body, int length) {
    chunk.putInt(tag).putInt(length).put(body, 0, length);
    chunk.position(padded(chunk.position()));
  }

  static int padded(int length) {
    return (length + 7) / 8 * 8;
  }

  private static ByteBuffer littleEndian(int capacity) {
    return ByteBuffer.allocate(capacity).order(ByteOrder.LITTLE_ENDIAN);
  }
}
