package kindling;

import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.CalendarIntervalType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.DayTimeIntervalType;
import org.apache.spark.sql.types.DecimalType;
import org.apache.spark.sql.types.MapType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.types.YearMonthIntervalType;

/** How a chunk holds the values of a Spark type. rows/chunk.ts describes the layout. */
final class VectorKind {
  static final int BOOLEAN = 0;
  static final int BYTE = 1;
  static final int SHORT = 2;
  static final int INT = 3;
  static final int LONG = 4;
  static final int FLOAT = 5;
  static final int DOUBLE = 6;
  static final int DECIMAL = 7;
  static final int INTERVAL = 8;
  static final int STRING = 9;
  static final int BINARY = 10;
  static final int ARRAY = 11;
  static final int MAP = 12;
  static final int STRUCT = 13;

  static int of(DataType type) {
    if (type instanceof DecimalType) return DECIMAL;
    if (type instanceof YearMonthIntervalType) return INT;
    if (type instanceof DayTimeIntervalType) return LONG;
    if (type instanceof CalendarIntervalType) return INTERVAL;
    switch (type.typeName()) {
      case "boolean":
        return BOOLEAN;
      case "byte":
        return BYTE;
      case "short":
        return SHORT;
      case "integer":
      case "date":
      case "void":
        return INT;
      case "long":
      case "timestamp":
      case "timestamp_ntz":
        return LONG;
      case "float":
        return FLOAT;
      case "double":
        return DOUBLE;
      case "string":
        return STRING;
      case "binary":
        return BINARY;
      case "array":
        return ARRAY;
      case "map":
        return MAP;
      case "struct":
        return STRUCT;
      default:
        throw new IllegalArgumentException("A chunk cannot hold the type " + type.sql());
    }
  }

  /** The bytes of {@code data} that each value takes. */
  static int width(DataType type) {
    switch (of(type)) {
      case STRUCT:
        return 0;
      case BOOLEAN:
      case BYTE:
        return 1;
      case SHORT:
        return 2;
      case INT:
      case FLOAT:
        return 4;
      case INTERVAL:
        return 16;
      case DECIMAL:
        int precision = ((DecimalType) type).precision();
        return precision <= 4 ? 2 : precision <= 9 ? 4 : precision <= 18 ? 8 : 16;
      default:
        return 8;
    }
  }

  /** The types of a vector's children. The child of a string is its bytes. */
  static DataType[] children(DataType type) {
    switch (of(type)) {
      case STRING:
      case BINARY:
        return new DataType[] {DataTypes.ByteType};
      case ARRAY:
        return new DataType[] {((ArrayType) type).elementType()};
      case MAP:
        MapType map = (MapType) type;
        return new DataType[] {new StructType().add("key", map.keyType()).add("value", map.valueType())};
      case STRUCT:
        StructField[] fields = ((StructType) type).fields();
        DataType[] types = new DataType[fields.length];
        for (int i = 0; i < types.length; i++) types[i] = fields[i].dataType();
        return types;
      default:
        return new DataType[0];
    }
  }
}
