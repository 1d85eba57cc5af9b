// One iteration of MLlib's KMeans: the median time between the ends of its jobs, in a second, warm run.
// Usage: DATA=DIR spark-shell --master 'local[2]' --driver-memory 6g -i mllib.scala
import org.apache.spark.mllib.clustering.{KMeans, KMeansModel}
import org.apache.spark.mllib.linalg.Vectors
import org.apache.spark.scheduler.{SparkListener, SparkListenerJobEnd}

object Bench {
  def run(sc: org.apache.spark.SparkContext, dir: String): Unit = {
    val points = sc.textFile(s"$dir/points.csv", 4).map(line => Vectors.dense(line.split(",").map(_.toDouble))).cache()
    val start = new KMeansModel(points.take(10))
    def train() = new KMeans().setK(10).setInitialModel(start).setMaxIterations(9).setEpsilon(0).run(points)
    train()
    val ends = new java.util.concurrent.CopyOnWriteArrayList[Long]()
    sc.addSparkListener(new SparkListener { override def onJobEnd(end: SparkListenerJobEnd): Unit = ends.add(end.time) })
    val check = train().clusterCenters.flatMap(_.toArray).sum
    sc.stop()
    val gaps = (ends.size - 8 until ends.size).map(i => ends.get(i) - ends.get(i - 1)).sorted
    println(s"""{"workload":"KMeans.train","ms":${gaps(gaps.size / 2)},"check":$check}""")
  }
}
Bench.run(sc, sys.env("DATA"))
System.exit(0)
