// The wide section on Scala Spark. Files are read and written through DataFrames, as Spark's users do, with the
// schema given. It is compiled and submitted, with the variables DATA, OUT and WORKLOADS set.
import java.sql.Timestamp
import org.apache.spark.sql.{DataFrame, SparkSession}
import org.apache.spark.storage.StorageLevel

case class Flight(date: Timestamp, delay: Int, distance: Int, origin: String, destination: String)
case class Monthly(date: Timestamp, delay: Int, distance: Int, origin: String, destination: String, month: Int)
case class Metric(date: Timestamp, delay: Int, distance: Int, origin: String, destination: String, km: Double)
case class Trip(origin: String, destination: String, delay: Int, distance: Int) { def lateness = delay / (distance + 1.0) }
case class Punctuality(origin: String, late: Boolean)

object Wide extends Serializable {
  val wanted = sys.env("WORKLOADS").split(",").toSet
  def cpuMs = ProcessHandle.current.info.totalCpuDuration.get.toNanos / 1e6
  def report(name: String, verify: String => Any = null)(body: String => Any): Unit = if (wanted(name)) {
    val path = (run: Int) => s"${sys.env("OUT")}/$name-$run"
    val runs = (0 until 3).map { run =>
      val (cpuBefore, start) = (cpuMs, System.nanoTime)
      val answer = body(path(run))
      ((System.nanoTime - start) / 1e6, cpuMs - cpuBefore, answer)
    }
    val check = if (verify == null) runs.last._3 else verify(path(0))
    println(s"""{"workload":"$name","ms":${runs.map(_._1).sorted.apply(1)},"cpuMs":${runs.map(_._2).sorted.apply(1)},"check":$check}""")
  }
  def digest(f: Flight): Double = f.date.getTime / 60000 % 1440 + f.delay + f.distance + f.origin(0) + f.destination(1)
  def error(weights: Array[Double], label: Int, x: Array[Double]): Double = {
    var dot = 0.0; var i = 0
    while (i < x.length) { dot += weights(i) * x(i); i += 1 }
    1 / (1 + math.exp(-dot)) - label
  }
  def addTo(sum: Array[Double], x: Array[Double], factor: Double): Array[Double] = {
    var i = 0
    while (i < x.length) { sum(i) += factor * x(i); i += 1 }
    sum
  }

  def main(args: Array[String]): Unit = {
    val spark = SparkSession.builder().getOrCreate()
    val dir = sys.env("DATA")
    import spark.implicits._
    val sc = spark.sparkContext
    spark.conf.set("spark.sql.session.timeZone", "UTC")
    def typed = spark.read.schema("date TIMESTAMP, delay INT, distance INT, origin STRING, destination STRING")
    def parquet = typed.parquet(s"$dir/flights.parquet")
    def total(table: DataFrame) = table.as[Flight].rdd.map(digest).sum()
    // Both of Spark's threads get a partition of the small files too.
    spark.conf.set("spark.sql.files.openCostInBytes", "65536")
    val flights = parquet.as[Flight].rdd.cache()
    val rows = flights.count()
    val airports = spark.read.option("header", true).csv(s"$dir/airports.csv").select("iata", "state").as[(String, String)].rdd
    val examples = flights.filter(_.distance % 5 == 0)
      .map(f => (if (f.delay > 15) 1 else 0, Array.tabulate(128)(i => (f.distance * (i + 1) + f.delay) % 97 / 97.0)))

    report("readParquet") { _ => total(parquet) }
    report("readParquetColumn") { _ => parquet.select("delay").as[Int].rdd.sum() }
    report("countParquet") { _ => parquet.count() }
    report("readCsv") { _ => total(typed.option("header", true).csv(s"$dir/flights.csv")) }
    report("readJson") { _ =>
      spark.read.schema("date STRING, delay INT, distance INT, origin STRING, destination STRING").json(s"$dir/flights.jsonl")
        .as[(String, Int, Int, String, String)].rdd.map(f => f._2 + f._3 + f._4.length + f._5.length + f._1.length).sum()
    }
    report("readText") { _ => sc.textFile(s"$dir/flights.txt").map(_.split(",")).filter(_(3).startsWith("S")).map(_(1).toDouble).sum() }

    report("writeParquet", path => total(typed.parquet(path))) { path => flights.toDF().write.parquet(path) }
    report("writePartitioned", path => {
      val saved = spark.read.parquet(path)
      total(saved) + saved.select("month").as[Int].rdd.sum()
    }) { path =>
      flights.map(f => Monthly(f.date, f.delay, f.distance, f.origin, f.destination,
        java.time.LocalDate.ofEpochDay(f.date.getTime / 86400000).getMonthValue - 1)).toDF().write.partitionBy("month").parquet(path)
    }
    report("writeCsv", path => total(typed.option("header", true).csv(path))) { path => flights.toDF().write.option("header", true).csv(path) }
    report("writeJson", path => total(typed.json(path))) { path => flights.toDF().write.json(path) }
    report("writeText", path => sc.textFile(path).map(_.length).sum()) { path =>
      flights.map(f => s"${f.origin}-${f.destination}\t${f.delay}").saveAsTextFile(path)
    }
    report("objectFile") { path => flights.saveAsObjectFile(path); sc.objectFile[Flight](path).map(digest).sum() }

    report("scanRows") { _ => flights.filter(f => f.origin == "SFO" && f.delay > 15).map(digest).sum() }
    if (wanted("scanSerialized")) {
      val packed = flights.map(f => f).persist(StorageLevel.MEMORY_ONLY_SER)
      packed.count()
      report("scanSerialized") { _ => packed.map(digest).sum() }
      packed.unpersist(true)
    }
    report("top") { _ => flights.map(f => (f.delay, f.origin)).top(100).map(_._1).sum }
    report("addField") { _ =>
      val metric = flights.map(f => Metric(f.date, f.delay, f.distance, f.origin, f.destination, f.distance * 1.609)).cache()
      try metric.map(f => f.km + f.delay).sum() finally metric.unpersist(true)
    }
    report("classes") { _ =>
      val trips = flights.map(f => Trip(f.origin, f.destination, f.delay, f.distance)).cache()
      try (1 to 3).map(_ => trips.map(_.lateness).sum()).sum finally trips.unpersist(true)
    }

    if (wanted.exists(_.startsWith("gradient"))) examples.cache().count()
    val weights = Array.fill(128)(0.01)
    report("gradient") { _ =>
      examples.map { case (label, x) => addTo(new Array[Double](x.length), x, error(weights, label, x)) }.reduce(addTo(_, _, 1)).sum
    }
    report("gradientInPlace") { _ =>
      examples.aggregate(new Array[Double](128))({ case (sum, (label, x)) => addTo(sum, x, error(weights, label, x)) }, addTo(_, _, 1)).sum
    }
    examples.unpersist(true)

    report("stringKeys") { _ =>
      flights.map(f => (f.origin, (f.delay, 1))).reduceByKey((a, b) => (a._1 + b._1, a._2 + b._2))
        .map { case (_, (sum, n)) => sum.toDouble / n }.sum()
    }
    report("tupleKeys") { _ => flights.map(f => ((f.origin, f.destination), f.delay)).reduceByKey(math.max(_, _)).values.sum() }
    report("dateKeys") { _ =>
      val perHour = flights.map(f => new Timestamp(f.date.getTime - f.date.getTime % 3600000)).countByValue()
      perHour.size + perHour.values.max
    }
    report("objectKeys") { _ => flights.keyBy(f => Punctuality(f.origin, f.delay > 15)).aggregateByKey(0L)(_ + _.distance, _ + _).values.max() }
    report("groupBy") { _ => flights.groupBy(_.origin).map { case (_, group) => group.map(_.delay).toArray.sorted.apply(group.size / 2) }.sum() }
    report("join") { _ => flights.keyBy(_.origin).join(airports).map { case (_, (f, state)) => (state, f.delay) }.reduceByKey(_ + _).values.max() }
    report("joinLarge") { _ =>
      val departures = flights.map(f => (s"${f.origin} ${f.date.getTime}", f.delay))
      val arrivals = flights.map(f => (s"${f.destination} ${f.date.getTime}", f.distance))
      departures.leftOuterJoin(arrivals).map { case (_, (delay, distance)) => delay + distance.getOrElse(0) }.sum()
    }
    report("broadcast") { _ =>
      val states = sc.broadcast(airports.collectAsMap())
      try flights.filter(f => states.value.get(f.origin) == states.value.get(f.destination)).count() finally states.destroy()
    }
    report("sortRows") { _ => flights.sortBy(_.distance).zipWithIndex().map { case (f, rank) => f.distance * (rank % 10) }.sum() }
    report("sortStrings") { _ =>
      flights.map(f => (s"${f.origin}-${f.destination}-${f.delay}", f.delay)).sortByKey().zipWithIndex()
        .map { case ((_, delay), rank) => delay * (rank % 10) }.sum()
    }
    report("distinct") { _ => flights.map(f => (f.origin, f.destination, f.delay)).distinct().count() }
    report("repartition") { _ => flights.repartition(8).map(digest).sum() }
    report("manyPartitions") { _ => sc.range(0, rows, 1, 200).map(id => (id * 7919 % 100003, 1)).reduceByKey(_ + _, 200).count() }
    report("collect") { _ => flights.filter(_.delay > 0).collect().foldLeft(0.0)(_ + digest(_)) }
    if (wanted("parallelize")) {
      val local = flights.filter(_.delay > 0).collect().toSeq
      report("parallelize") { _ => sc.parallelize(local).map(digest).sum() }
    }
    spark.stop()
  }
}
