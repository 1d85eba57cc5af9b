package kindling;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.spark.sql.execution.InputAdapter;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.adaptive.AdaptiveSparkPlanExec;
import org.apache.spark.sql.execution.adaptive.QueryStageExec;
import org.apache.spark.sql.execution.joins.BaseJoinExec;
import org.apache.spark.sql.execution.metric.SQLMetric;
import org.apache.spark.util.AccumulatorV2;
import scala.collection.JavaConverters;

/** The operators of a plan that has run, with their metrics, as `QueryOperator` in events.ts describes them. */
final class SqlOperators {
  static List of(SparkPlan plan) {
    List operators = new ArrayList();
    add(plan, 0, operators);
    return operators;
  }

  private static void add(SparkPlan plan, int depth, List operators) {
    if (plan instanceof AdaptiveSparkPlanExec) {
      add(((AdaptiveSparkPlanExec) plan).executedPlan(), depth, operators);
    } else if (plan instanceof QueryStageExec) {
      add(((QueryStageExec) plan).plan(), depth, operators);
    } else if (plan instanceof InputAdapter) {
      add(((InputAdapter) plan).child(), depth, operators);
    } else {
      operators.add(describe(plan, depth));
      for (Object input : JavaConverters.asJavaIterable(plan.children())) add((SparkPlan) input, depth + 1, operators);
    }
  }

  private static Map describe(SparkPlan plan, int depth) {
    Map<String, Object> operator = new HashMap<String, Object>();
    operator.put("name", plan.nodeName().trim());
    operator.put("detail", null);
    if (plan instanceof BaseJoinExec) operator.put("detail", ((BaseJoinExec) plan).joinType().sql().toLowerCase());
    operator.put("depth", depth);
    operator.put("rows", null);
    operator.put("ms", null);
    Map metrics = JavaConverters.mapAsJavaMap(plan.metrics());
    for (Object name : metrics.keySet()) {
      SQLMetric metric = (SQLMetric) metrics.get(name);
      double value = Math.max(0.0, ((Number) ((AccumulatorV2) metric).value()).doubleValue());
      if (name.equals("numOutputRows") || name.equals("shuffleRecordsWritten")) operator.put("rows", value);
      if (metric.metricType().equals("timing")) addTime(operator, value);
      if (metric.metricType().equals("nsTiming")) addTime(operator, value / 1e6);
    }
    return operator;
  }

  private static void addTime(Map operator, double ms) {
    Number before = (Number) operator.get("ms");
    operator.put("ms", Double.valueOf(before == null ? ms : before.doubleValue() + ms));
  }
}
