package kindling;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.util.ArrayBasedMapData;
import org.apache.spark.sql.catalyst.util.GenericArrayData;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.Decimal;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.unsafe.types.CalendarInterval;
import org.apache.spark.unsafe.types.UTF8String;

/** Gives the values of one column of a chunk, in the forms that Spark SQL uses inside. */
final class VectorReader {
  final int length;
  private final ByteBuffer chunk;
  private final DataType type;
  private final int kind;
  private final int width;
  /** Where the two sections start in the chunk. The first is -1 if no value is NULL. */
  private final int validity;
  private final int data;
  private final VectorReader[] children;

  static VectorReader open(byte[] chunk, DataType schema) {
    return new VectorReader(ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN), schema);
  }

  static int rowCount(byte[] chunk) {
    return ByteBuffer.wrap(chunk).order(ByteOrder.LITTLE_ENDIAN).getInt();
  }

  /** Reads the vector at the buffer's position, and moves that past it. */
  private VectorReader(ByteBuffer chunk, DataType type) {
    this.chunk = chunk;
    this.type = type;
    kind = VectorKind.of(type);
    width = VectorKind.width(type);
    length = chunk.getInt();
    int validityBytes = chunk.getInt();
    validity = validityBytes == 0 ? -1 : chunk.position();
    chunk.position(chunk.position() + VectorWriter.padded(validityBytes));
    children = new VectorReader[chunk.getInt()];
    int dataBytes = chunk.getInt();
    data = chunk.position();
    chunk.position(data + VectorWriter.padded(dataBytes));
    DataType[] inner = VectorKind.children(type);
    for (int i = 0; i < children.length; i++) children[i] = new VectorReader(chunk, inner[i]);
  }

  Object get(int index) {
    if (validity >= 0 && (chunk.get(validity + index / 8) & (1 << (index % 8))) == 0) return null;
    int at = data + index * width;
    switch (kind) {
      case VectorKind.BOOLEAN:
        return Boolean.valueOf(chunk.get(at) != 0);
      case VectorKind.BYTE:
        return Byte.valueOf(chunk.get(at));
      case VectorKind.SHORT:
        return Short.valueOf(chunk.getShort(at));
      case VectorKind.INT:
        return Integer.valueOf(chunk.getInt(at));
      case VectorKind.LONG:
        return Long.valueOf(chunk.getLong(at));
      case VectorKind.FLOAT:
        return Float.valueOf(chunk.getFloat(at));
      case VectorKind.DOUBLE:
        return Double.valueOf(chunk.getDouble(at));
      case VectorKind.DECIMAL:
        DecimalType decimal = (DecimalType) type;
        return Decimal.apply(new BigDecimal(digitsAt(at), decimal.scale()), decimal.precision(), decimal.scale());
      case VectorKind.INTERVAL:
        return new CalendarInterval(chunk.getInt(at), chunk.getInt(at + 4), chunk.getLong(at + 8));
      case VectorKind.STRUCT:
        Object[] fields = new Object[children.length];
        for (int i = 0; i < fields.length; i++) fields[i] = children[i].get(index);
        return new GenericInternalRow(fields);
      default:
        return span(chunk.getInt(at), chunk.getInt(at + 4));
    }
  }

  /** A value that is a run of its child's. */
  private Object span(int start, int count) {
    VectorReader child = children[0];
    switch (kind) {
      case VectorKind.STRING:
        return UTF8String.fromBytes(chunk.array(), child.data + start, count);
      case VectorKind.BINARY:
        return Arrays.copyOfRange(chunk.array(), child.data + start, child.data + start + count);
      case VectorKind.ARRAY:
        return child.slice(start, count);
      default:
        return new ArrayBasedMapData(child.children[0].slice(start, count), child.children[1].slice(start, count));
    }
  }

  private GenericArrayData slice(int start, int count) {
    Object[] values = new Object[count];
    for (int i = 0; i < count; i++) values[i] = get(start + i);
    return new GenericArrayData(values);
  }

  private BigInteger digitsAt(int at) {
    byte[] bigEndian = new byte[width];
    for (int i = 0; i < width; i++) bigEndian[i] = chunk.get(at + width - 1 - i);
    return new BigInteger(bigEndian);
  }
}
