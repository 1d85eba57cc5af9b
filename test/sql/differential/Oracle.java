import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.ArrayData;
import org.apache.spark.sql.catalyst.util.MapData;
import org.apache.spark.sql.types.*;
import org.apache.spark.unsafe.types.CalendarInterval;

/** Answers queries with Apache Spark. Each line of input is a `Question` and each line of output an `Answer`. */
public class Oracle {
  public static void main(String[] args) throws Exception {
    SparkSession spark = SparkSession.builder()
        .master("local[1]")
        .config("spark.ui.enabled", "false")
        .config("spark.log.level", "OFF")
        .config("spark.sql.ansi.enabled", "true")
        .config("spark.sql.shuffle.partitions", "1")
        // For a few rows, planning and compiling would take nearly all of the time.
        .config("spark.sql.adaptive.enabled", "false")
        .config("spark.sql.codegen.wholeStage", "false")
        .config("spark.sql.codegen.factoryMode", "NO_CODEGEN")
        .getOrCreate();
    ObjectMapper json = new ObjectMapper();
    BufferedReader input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    PrintStream output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
    for (String line; (line = input.readLine()) != null; ) {
      JsonNode question = json.readTree(line);
      spark.conf().set("spark.sql.session.timeZone", question.get("timeZone").asText());
      output.println(json.writeValueAsString(answer(spark, question.get("sql").asText())));
    }
    spark.stop();
  }

  static Map<String, Object> answer(SparkSession spark, String sql) {
    Map<String, Object> answer = new LinkedHashMap<>();
    try {
      Dataset<Row> result = spark.sql(sql);
      StructType schema = result.schema();
      answer.put("columns", Arrays.stream(schema.fields()).map(f -> List.of(f.name(), f.dataType().catalogString())).toList());
      InternalRow[] rows = result.queryExecution().executedPlan().executeCollect();
      answer.put("rows", Arrays.stream(rows).map(row -> encode(row, schema)).toList());
    } catch (Exception | AssertionError | VirtualMachineError failure) {
      answer.put("error", errorClass(failure));
      answer.put("message", String.valueOf(failure.getMessage()).lines().findFirst().orElse(""));
    }
    return answer;
  }

  static String errorClass(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof SparkThrowable known && known.getCondition() != null) return known.getCondition();
    }
    return "UNCLASSIFIED";
  }

  /** Nested lists of strings, in the form of Kindling's constants: days, microseconds, and decimals without a point. */
  static Object encode(Object value, DataType type) {
    if (value == null) return null;
    List<Object> items = new ArrayList<>();
    if (type instanceof StructType struct) {
      InternalRow row = (InternalRow) value;
      for (int i = 0; i < struct.size(); i++) {
        DataType field = struct.fields()[i].dataType();
        items.add(row.isNullAt(i) ? null : encode(row.get(i, field), field));
      }
    } else if (type instanceof ArrayType array) {
      ArrayData data = (ArrayData) value;
      for (int i = 0; i < data.numElements(); i++) items.add(element(data, i, array.elementType()));
    } else if (type instanceof MapType map) {
      MapData data = (MapData) value;
      for (int i = 0; i < data.numElements(); i++) {
        items.add(Arrays.asList(element(data.keyArray(), i, map.keyType()), element(data.valueArray(), i, map.valueType())));
      }
    } else if (value instanceof CalendarInterval interval) {
      return interval.months + " " + interval.days + " " + interval.microseconds;
    } else if (value instanceof Decimal decimal) {
      return decimal.toJavaBigDecimal().setScale(((DecimalType) type).scale()).unscaledValue().toString();
    } else if (value instanceof byte[] bytes) {
      return HexFormat.of().formatHex(bytes);
    } else {
      return value instanceof Float number ? String.valueOf(number.doubleValue()) : value.toString();
    }
    return items;
  }

  static Object element(ArrayData data, int index, DataType type) {
    return data.isNullAt(index) ? null : encode(data.get(index, type), type);
  }
}
