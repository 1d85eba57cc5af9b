import java.io.File;
import java.io.FileOutputStream;
import java.io.OutputStream;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.yarn.api.records.ApplicationReport;
import org.apache.hadoop.yarn.client.api.YarnClient;
import org.apache.hadoop.yarn.conf.YarnConfiguration;
import org.apache.hadoop.yarn.server.MiniYARNCluster;

/**
 * HDFS and YARN on loopback, with one node of each. It writes the clients' settings to the folder that it is given,
 * and then lives as long as its standard input is open. For each line there, it prints its applications' states.
 */
public class MiniCluster {
  public static void main(String[] args) throws Exception {
    // The daemons' threads would outlive a start that has failed.
    Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      Runtime.getRuntime().halt(1);
    });
    File folder = new File(args[0]);
    Configuration conf = new YarnConfiguration();
    conf.set("yarn.minicluster.yarn.nodemanager.resource.memory-mb", "16384");
    conf.set("yarn.scheduler.minimum-allocation-mb", "128");
    conf.set("yarn.nodemanager.vmem-check-enabled", "false");
    conf.set("yarn.nodemanager.disk-health-checker.enable", "false");
    conf.set("yarn.resourcemanager.nodemanagers.heartbeat-interval-ms", "200");
    conf.set("yarn.scheduler.capacity.root.queues", "default");
    conf.set("yarn.scheduler.capacity.root.default.capacity", "100");
    // One application runs at a time, so that a second has to wait in the queue.
    conf.set("yarn.scheduler.capacity.maximum-am-resource-percent", "0.01");
    for (String daemon : new String[] {"yarn.resourcemanager", "yarn.nodemanager"}) {
      conf.set(daemon + ".hostname", "localhost");
      conf.set(daemon + ".bind-host", "127.0.0.1");
    }

    MiniDFSCluster hdfs = new MiniDFSCluster.Builder(conf, new File(folder, "hdfs")).build();
    hdfs.waitActive();
    MiniYARNCluster yarn = new MiniYARNCluster("yarn", 1, 1, 1);
    yarn.init(conf);
    yarn.start();
    yarn.waitForNodeManagersToConnect(60_000);

    Configuration site = new Configuration(false);
    site.set("fs.defaultFS", hdfs.getURI().toString());
    site.set("dfs.replication", "1");
    for (Map.Entry<String, String> entry : yarn.getConfig()) {
      if (entry.getKey().matches("yarn\\.resourcemanager\\.(.*\\.)?address")) site.set(entry.getKey(), entry.getValue());
    }
    for (String name : new String[] {"core-site.xml", "yarn-site.xml"}) {
      try (OutputStream out = new FileOutputStream(new File(folder, "conf/" + name))) {
        site.writeXml(out);
      }
    }
    YarnClient client = YarnClient.createYarnClient();
    client.init(yarn.getConfig());
    client.start();
    System.out.println("mini-cluster ready");

    for (int next = System.in.read(); next >= 0; next = System.in.read()) {
      StringBuilder states = new StringBuilder("applications");
      for (ApplicationReport report : client.getApplications()) {
        states.append(" ").append(report.getName()).append("=").append(report.getYarnApplicationState());
      }
      System.out.println(states);
    }
    yarn.stop();
    Runtime.getRuntime().halt(0);
  }
}
