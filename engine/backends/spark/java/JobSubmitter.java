package kindling;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import org.apache.spark.SparkContext;
import scala.collection.Iterator;
import scala.collection.JavaConverters;
import scala.runtime.AbstractFunction0;
import scala.runtime.AbstractFunction1;
import scala.runtime.AbstractFunction2;
import scala.runtime.BoxedUnit;

/** Submits and cancels jobs, and passes each partition's result to Node as it arrives. */
final class JobSubmitter {
  /** The local properties that hold Node's job id, what its workers are told, and how many bundles they need. */
  static final String JOB = "kindling.job";
  static final String SCOPE = "kindling.scope";
  static final String BUNDLES = "kindling.bundles";

  private final SparkContext sc;

  JobSubmitter(SparkContext sc) {
    this.sc = sc;
  }

  void submit(FragmentRDD rdd, Frame command) {
    final int job = command.integer("job");
    final List partitions = command.list("partitions");
    String description = command.text("description");
    // Spark keeps the properties object that it is given here, so each job needs its own.
    sc.setLocalProperties(new Properties());
    sc.setJobGroup(group(job), description == null ? rdd.name() : description, true);
    sc.setLocalProperty(JOB, String.valueOf(job));
    sc.setLocalProperty(SCOPE, command.text("scope"));
    sc.setLocalProperty(BUNDLES, String.valueOf(command.integer("bundles")));
    AbstractFunction2 sendResult = new AbstractFunction2() {
      @Override
      public Object apply(Object index, Object batches) {
        Frame result = new Frame("result").with("job", job).carrying((byte[][]) batches);
        Bridge.node.send(result.with("partition", partitions.get(((Integer) index).intValue())));
        return BoxedUnit.UNIT;
      }
    };
    AbstractFunction0 nothing = new AbstractFunction0() {
      @Override
      public Object apply() {
        return BoxedUnit.UNIT;
      }
    };
    sc.submitJob(rdd, new Collect(), JavaConverters.asScalaBuffer(partitions).toList(), sendResult, nothing);
  }

  /** The scheduler takes this after the submission, since both go through its one queue. */
  void cancel(int job) {
    sc.cancelJobGroup(group(job));
  }

  private static String group(int job) {
    return "kindling-" + job;
  }

  static final class Collect extends AbstractFunction1 implements Serializable {
    @Override
    public Object apply(Object iterator) {
      List<Object> batches = new ArrayList<Object>();
      for (Iterator rest = (Iterator) iterator; rest.hasNext(); ) batches.add(rest.next());
      return batches.toArray(new byte[0][]);
    }
  }
}
