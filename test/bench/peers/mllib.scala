// MLlib's side of the `learning` section.
// Usage: LEARNING=PLAN spark-submit --master 'local[2]' --driver-memory 6g --class Learning JAR
import java.nio.{ByteBuffer, ByteOrder}
import java.nio.file.{Files, Paths}
import org.apache.spark.ml.classification.LogisticRegression
import org.apache.spark.mllib.clustering.{KMeans, KMeansModel}
import org.apache.spark.mllib.linalg.Vectors
import org.apache.spark.sql.SparkSession
import scala.jdk.CollectionConverters._

object Learning {
  def readRows(file: String, dimension: Int, count: Int, partition: Int): Iterator[(Double, Array[Double])] = {
    val numbers = ByteBuffer.wrap(Files.readAllBytes(Paths.get(file))).order(ByteOrder.LITTLE_ENDIAN).asDoubleBuffer
    numbers.position(partition * (count / 2) * (dimension + 1))
    Iterator.fill(count / 2) {
      val point = new Array[Double](dimension)
      numbers.get(point)
      (numbers.get, point)
    }
  }

  def timeFits[M](workload: String, repeats: Int, fit: () => M)(checkOf: M => Double): Unit = {
    val runs = Seq.fill(repeats) {
      val start = System.nanoTime
      val model = fit()
      ((System.nanoTime - start) / 1e6, model)
    }
    val (ms, model) = runs.sortBy(_._1).apply(repeats / 2)
    println(s"""{"workload":"$workload","ms":$ms,"check":${checkOf(model)}}""")
  }

  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    spark.sparkContext.setLogLevel("WARN")
    val plan = new com.fasterxml.jackson.databind.ObjectMapper().readTree(sys.env("LEARNING"))
    val repeats = plan.get("repeats").asInt
    for (input <- plan.get("inputs").asScala) {
      val (file, dimension, count) = (input.get("file").asText, input.get("dimension").asInt, input.get("count").asInt)
      val rows = spark.sparkContext.parallelize(0 until 2, 2).flatMap(readRows(file, dimension, count, _))
      val shape = s"$count x $dimension"

      for (k <- input.get("ks").asScala.map(_.asInt)) {
        val points = rows.map(row => Vectors.dense(row._2)).cache()
        points.count()
        val kmeans = new KMeans().setK(k).setInitialModel(new KMeansModel(points.take(k)))
        kmeans.setMaxIterations(plan.get("iterations").asInt).setEpsilon(0)
        timeFits(s"KMeans $shape, k = $k", repeats, () => kmeans.run(points))(_.clusterCenters.flatMap(_.toArray).map(_.abs).sum)
        points.unpersist(true)
      }

      val labelled = rows.map(row => (row._1, Vectors.dense(row._2).asML))
      val examples = spark.createDataFrame(labelled).toDF("label", "features").cache()
      examples.count()
      // Without standardization the penalty is on the same weights as the other programs'.
      val regression = new LogisticRegression().setRegParam(plan.get("regParam").asDouble).setStandardization(false)
      timeFits(s"LogisticRegression $shape", repeats, () => regression.fit(examples))(_.summary.objectiveHistory.last)
      examples.unpersist(true)
    }
    spark.stop()
  }
}
