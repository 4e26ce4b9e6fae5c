package millrace;

import java.io.IOException;
import java.io.Serializable;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.apache.spark.Dependency;
import org.apache.spark.NarrowDependency;
import org.apache.spark.Partition;
import org.apache.spark.SparkContext;
import org.apache.spark.TaskContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.rdd.RDD;
import org.apache.spark.util.SerializableConfiguration;
import scala.collection.JavaConverters;
import scala.reflect.ClassTag$;

/** Tasks as an RDD. Each is a list of frames, some of which stand for a partition of an earlier run. */
@SuppressWarnings("deprecation") // JavaConverters is what Scala 2.12 and 2.13 have in common.
final class Tasks extends RDD<Frame> {
  /** What the tasks run. Without one, they give the frames that they are given. */
  record Program(String executable, Broadcast<Frame[]> shared, Broadcast<SerializableConfiguration> hadoop,
      boolean isShuffled) implements Serializable {}

  private record Task(int index, List<Frame> frames, Map<List<Long>, Partition> inputs) implements Partition {}

  /** The report of the process that ended last on this thread, and the attempt that it was for. */
  private static final ThreadLocal<Frame> REPORT = new ThreadLocal<>();

  private final transient Partition[] tasks;
  private final Map<Long, RDD<Frame>> parents;
  private final Program program;

  Tasks(SparkContext spark, List<List<Frame>> lists, Map<Long, RDD<Frame>> parents, Program program) {
    super(spark, dependencies(lists, parents), ClassTag$.MODULE$.apply(Frame.class));
    this.parents = parents;
    this.program = program;
    tasks = new Partition[lists.size()];
    for (int i = 0; i < tasks.length; i++) {
      Map<List<Long>, Partition> inputs = new HashMap<>();
      for (Frame frame : lists.get(i)) {
        if (isInput(frame))
          inputs.put(placeOf(frame), parents.get(frame.label()).partitions()[frame.index()]);
      }
      tasks[i] = new Task(i, lists.get(i), inputs);
    }
  }

  static boolean isInput(Frame frame) {
    return frame.kind() == Frame.Kind.INPUT || frame.kind() == Frame.Kind.FAILED_INPUT;
  }

  private static List<Long> placeOf(Frame input) {
    return List.of(input.label(), (long) input.index());
  }

  static <T> scala.collection.immutable.List<T> toScala(List<T> items) {
    return JavaConverters.asScalaBuffer(items).toList();
  }

  private static final class OnRun extends NarrowDependency<Frame> {
    private final transient List<List<Frame>> lists;
    private final long run;

    OnRun(List<List<Frame>> lists, long run, RDD<Frame> parent) {
      super(parent);
      this.lists = lists;
      this.run = run;
    }

    @Override
    public scala.collection.immutable.List<Object> getParents(int task) {
      return toScala(
          lists.get(task).stream().filter(f -> isInput(f) && f.label() == run).<Object>map(Frame::index).toList());
    }
  }

  private static scala.collection.immutable.List<Dependency<?>> dependencies(
      List<List<Frame>> lists, Map<Long, RDD<Frame>> parents) {
    List<Dependency<?>> all = new ArrayList<>();
    parents.forEach((run, parent) -> all.add(new OnRun(lists, run, parent)));
    return toScala(all);
  }

  @Override
  public Partition[] getPartitions() {
    return tasks;
  }

  @Override
  public scala.collection.Iterator<Frame> compute(Partition partition, TaskContext context) {
    Task task = (Task) partition;
    List<Frame> frames = new ArrayList<>(program == null ? List.of() : List.of(program.shared.value()));
    frames.addAll(task.frames);
    Iterator<Frame> input = new Flattened<>(
        frames.iterator(), frame -> isInput(frame) ? open(frame, task, context) : List.of(frame).iterator());
    if (program == null)
      return JavaConverters.asScalaIterator(input);
    try {
      TaskProcess process =
          new TaskProcess(context, program.executable, input, new HadoopFiles(() -> program.hadoop.value().value()));
      return JavaConverters.asScalaIterator(new Flattened<>(process, frame -> {
        if (frame.kind() == Frame.Kind.REPORT)
          REPORT.set(frame.withLabel(context.taskAttemptId()));
        // Nobody reads the reports of a shuffle.
        if (program.isShuffled && frame.isFailedReport())
          throw new IllegalStateException("a task failed" + process.lastWords());
        return (program.isShuffled && frame.kind() != Frame.Kind.ROWS ? List.<Frame>of() : List.of(frame)).iterator();
      }));
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private Iterator<Frame> open(Frame input, Task task, TaskContext context) {
    Iterator<Frame> frames =
        JavaConverters.asJavaIterator(parents.get(input.label()).iterator(task.inputs.get(placeOf(input)), context));
    return new Flattened<>(frames, frame -> {
      // Its rows were lost and made again, and this time they are cut short.
      if (frame.isFailedReport() && input.kind() == Frame.Kind.INPUT)
        throw new IllegalStateException("a task failed when it ran again; its input may have changed");
      return (program == null || frame.kind() == Frame.Kind.ROWS ? List.of(frame) : List.<Frame>of()).iterator();
    });
  }

  /** For a task whose frames Spark has just stored. Reading them all again is the slow way to the last. */
  static Frame reportOf(scala.collection.Iterator<Frame> stored) {
    Frame report = REPORT.get();
    REPORT.remove();
    if (report != null && report.label() == TaskContext.get().taskAttemptId())
      return report;
    while (stored.hasNext()) report = stored.next();
    return report;
  }
}
