package millrace;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import millrace.Frame.Kind;
import org.apache.spark.HashPartitioner;
import org.apache.spark.SimpleFutureAction;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.api.java.function.Function;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.storage.StorageLevel;
import org.apache.spark.util.SerializableConfiguration;
import scala.Tuple2;
import scala.runtime.AbstractFunction1;
import scala.runtime.BoxedUnit;

/** Does what `mrc submit` asks of Spark. It knows nothing of scripts or rows. */
public final class Driver {
  /** A task is sent with all the runs that it depends on since the last shuffle, which a loop would make ever more. */
  private static final int MOST_DEPTH = 16;
  private static final int PATIENCE_SECONDS = 20;

  private record Run(RDD<Frame> stored, RDD<Frame> frames, int depth) {}

  private final BlockingQueue<Frame> commands;
  private final OutputStream out;
  private final JavaSparkContext spark;
  private final HadoopFiles files;
  private final Broadcast<SerializableConfiguration> hadoop;
  private final Map<Long, Run> runs = new HashMap<>();
  private final Set<String> executables = new HashSet<>();

  public static void main(String[] arguments) throws Exception {
    BlockingQueue<Frame> commands = listen();
    OutputStream out = new BufferedOutputStream(new FileOutputStream("/dev/fd/4"));
    try {
      FutureTask<Driver> starting = new FutureTask<>(() -> new Driver(commands, out, arguments[0]));
      new Thread(starting).start();
      try {
        starting.get(PATIENCE_SECONDS, TimeUnit.SECONDS);
      } catch (TimeoutException slow) {
        Frame.of(Kind.NOTE, "waiting for " + System.getProperty("spark.master")).write(out);
        out.flush();
      }
      starting.get().serve();
    } catch (Exception failure) {
      Frame.of(Kind.FAILURE, "Spark has failed on " + System.getProperty("spark.master") + ": " + explain(failure))
          .write(out);
      out.flush();
      System.exit(1);
    }
  }

  /** On a thread of its own, so that Spark stops as soon as `mrc` does, whatever it is doing. */
  private static BlockingQueue<Frame> listen() throws IOException {
    BlockingQueue<Frame> commands = new LinkedBlockingQueue<>();
    DataInputStream in = new DataInputStream(new BufferedInputStream(new FileInputStream("/dev/fd/3")));
    new Thread(() -> {
      try {
        while (true) commands.add(Frame.read(in));
      } catch (IOException closed) {
        synchronized (HadoopFiles.class) {
          System.exit(0);
        }
      } finally {
        System.exit(1);
      }
    }).start();
    return commands;
  }

  /** One line, without a stack trace. */
  private static String explain(Throwable failure) {
    return String.valueOf(failure.getMessage())
        .lines()
        .findFirst()
        .orElse("")
        .replaceAll("\\bjava\\.[\\w.]+Exception: ", "");
  }

  private Driver(BlockingQueue<Frame> commands, OutputStream out, String name) {
    this.commands = commands;
    this.out = out;
    SparkConf conf = new SparkConf();
    if (conf.get("spark.app.name", Driver.class.getName()).equals(Driver.class.getName()))
      conf.setAppName(name);
    conf.setIfMissing("spark.ui.enabled", "false");
    conf.setIfMissing("spark.log.level", "WARN");
    // Tasks take about a second, so it is never worth waiting for one's rows to be near.
    conf.setIfMissing("spark.locality.wait", "0");
    // Java's serialiser keeps what it has written, and a frame is large.
    conf.setIfMissing("spark.serializer.objectStreamReset", "4");
    // A container must hold the tasks' processes beside the heap.
    if (!conf.contains("spark.executor.memoryOverheadFactor"))
      conf.setIfMissing("spark.executor.memoryOverhead", (TaskProcess.memoryOfAll(conf) >> 20) + 384 + "m");
    conf.set("spark.executor.extraJavaOptions",
        "-XX:TieredStopAtLevel=1 " + conf.get("spark.executor.extraJavaOptions", ""));
    spark = new JavaSparkContext(conf);
    // A standalone master gives the id, and Spark gives up on one without a word.
    if (spark.master().startsWith("spark://") && spark.sc().applicationId().startsWith("spark-application-"))
      throw new IllegalStateException("the master does not answer");
    files = new HadoopFiles(spark::hadoopConfiguration);
    hadoop = spark.broadcast(new SerializableConfiguration(spark.hadoopConfiguration()));
  }

  private void serve() throws Exception {
    while (true) {
      Frame command = commands.take();
      switch (command.kind()) {
        case RUN, SHUFFLE, FETCH -> runTasks(command);
        case DROP -> runs.remove(command.label()).stored.unpersist(false);
        case COUNT_SLOTS ->
          Frame.END.withLabel(spark.defaultParallelism() / spark.getConf().getInt("spark.task.cpus", 1)).write(out);
        default -> {
          try {
            files.answer(command, out);
          } catch (IOException | RuntimeException failure) {
            Frame.of(Kind.FAILURE, explain(failure)).write(out);
          }
        }
      }
      out.flush();
    }
  }

  private void runTasks(Frame command) throws Exception {
    List<Frame> shared = new ArrayList<>();
    List<List<Frame>> lists = new ArrayList<>();
    Map<Long, RDD<Frame>> parents = new HashMap<>();
    int depth = 0;
    for (Frame frame = commands.take(); frame.kind() != Kind.END; frame = commands.take()) {
      if (frame.kind() == Kind.TASK) {
        lists.add(new ArrayList<>());
        continue;
      }
      (lists.isEmpty() ? shared : lists.get(lists.size() - 1)).add(frame);
      if (!Tasks.isInput(frame))
        continue;
      parents.put(frame.label(), runs.get(frame.label()).frames);
      depth = Math.max(depth, runs.get(frame.label()).depth + 1);
    }
    if (command.kind() == Kind.FETCH) {
      fetch(new Tasks(spark.sc(), lists, parents, null), Frame.KINDS[command.index()], lists.get(0).get(0).order(),
          command.label());
      return;
    }
    File executable = new File(new String(command.bytes(), StandardCharsets.UTF_8));
    if (executables.add(executable.getName()))
      spark.addFile(executable.toURI().toString());
    boolean isShuffled = command.kind() == Kind.SHUFFLE;
    Tasks tasks = new Tasks(spark.sc(), lists, parents,
        new Tasks.Program(executable.getName(), spark.broadcast(shared.toArray(Frame[] ::new)), hadoop, isShuffled));
    if (isShuffled) {
      runs.put(command.label(), new Run(tasks, shuffle(tasks, command.index(), frame -> (int) frame.label()), 0));
    } else {
      tasks.persist(StorageLevel.DISK_ONLY());
      runs.put(command.label(),
          depth < MOST_DEPTH ? new Run(tasks, tasks, depth)
                             : new Run(tasks, shuffle(tasks, lists.size(), frame -> TaskContext.getPartitionId()), 0));
      passOnReports(tasks, lists.size());
    }
    Frame.END.write(out);
  }

  private static RDD<Frame> shuffle(Tasks tasks, int partitions, Function<Frame, Integer> partitionOf) {
    return tasks.toJavaRDD().keyBy(partitionOf).partitionBy(new HashPartitioner(partitions)).map(Tuple2::_2).rdd();
  }

  private static final class ReportOf
      extends AbstractFunction1<scala.collection.Iterator<Frame>, Frame> implements Serializable {
    @Override
    public Frame apply(scala.collection.Iterator<Frame> stored) {
      return Tasks.reportOf(stored);
    }
  }

  /** Once a task has failed and all before it have ended, the rest are cancelled. */
  private void passOnReports(Tasks tasks, int count) throws Exception {
    BlockingQueue<Frame> reports = new LinkedBlockingQueue<>();
    SimpleFutureAction<BoxedUnit> job = spark.sc().submitJob(tasks, new ReportOf(),
        Tasks.toScala(IntStream.range(0, count).<Object>mapToObj(i -> i).toList()), (task, report) -> {
          reports.add(report.withLabel((Integer) task));
          return BoxedUnit.UNIT;
        }, () -> BoxedUnit.UNIT);
    BitSet ended = new BitSet();
    long lastHope = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
    for (int wanted = count; ended.nextClearBit(0) < wanted;) {
      if (job.isCompleted())
        job.value().get().get();
      Frame report = reports.poll(100, TimeUnit.MILLISECONDS);
      if (report != null) {
        report.write(out);
        ended.set((int) report.label());
        if (report.isFailedReport())
          wanted = Math.min(wanted, (int) report.label());
      } else if (System.nanoTime() > lastHope && !spark.isLocal() && spark.sc().getExecutorIds().isEmpty()) {
        Frame.of(Kind.NOTE, "waiting for the cluster to have room for an executor").write(out);
        lastHope = Long.MAX_VALUE;
      }
      out.flush();
    }
    if (ended.cardinality() < count)
      job.cancel();
  }

  private void fetch(Tasks tasks, Kind kind, long skipped, long most) throws IOException {
    for (List<Frame> frames :
        tasks.toJavaRDD().mapPartitions(all -> List.of(window(all, kind, skipped, most)).iterator()).collect()) {
      for (Frame frame : frames) frame.write(out);
      Frame.END.write(out);
    }
  }

  private static List<Frame> window(Iterator<Frame> all, Kind kind, long skipped, long most) {
    List<Frame> frames = new ArrayList<>();
    for (long offset = -skipped; offset <= most && all.hasNext();) {
      Frame frame = all.next();
      if (frame.kind() != kind)
        continue;
      byte[] bytes = frame.bytes();
      // A task that has run again may have cut its frames elsewhere.
      if (offset + bytes.length > 0)
        frames.add(
            new Frame(kind, 0, frame.label(), 0, Arrays.copyOfRange(bytes, (int) Math.max(-offset, 0), bytes.length)));
      offset += bytes.length;
    }
    return frames;
  }
}
