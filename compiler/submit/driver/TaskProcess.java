package millrace;

import java.io.DataInputStream;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.spark.SparkConf;
import org.apache.spark.SparkEnv;
import org.apache.spark.SparkFiles;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;
import org.apache.spark.util.Utils;

/** The job's executable running one task, as the frames that it gives. The last is its report. */
final class TaskProcess implements Iterator<Frame> {
  private static final long LEAST_MEMORY = 256L << 20;

  private final TaskContext context;
  private final Iterator<Frame> input;
  private final HadoopFiles files;
  private final File errors;
  private final Process process;
  private final DataInputStream fromProcess;
  private final OutputStream toProcess;
  private boolean hasReported;

  TaskProcess(TaskContext context, String executable, Iterator<Frame> input, HadoopFiles files) throws IOException {
    this.context = context;
    this.input = input;
    this.files = files;
    SparkConf conf = SparkEnv.get().conf();
    String folder = Utils.getLocalDir(conf);
    long memory = memory(conf, tasksAtOnce(conf, Runtime.getRuntime().availableProcessors()));
    errors = File.createTempFile("millrace-task", ".log", new File(folder));
    process = new ProcessBuilder(SparkFiles.get(executable), "--millrace-task", "--threads", "" + context.cpus(),
        "--memory", "" + memory, "--temp-dir", folder)
                  .redirectError(errors)
                  .start();
    fromProcess = new DataInputStream(process.getInputStream());
    toProcess = process.getOutputStream();
    context.addTaskCompletionListener((TaskCompletionListener) ended -> {
      process.destroyForcibly();
      files.close();
      errors.delete();
    });
    // Spark only sets a flag to kill a task, which a thread that waits for a pipe does not see.
    Thread watcher = new Thread(() -> {
      while (process.isAlive() && !context.isInterrupted()) LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(100));
      if (context.isInterrupted())
        process.toHandle().destroyForcibly();
    });
    watcher.setDaemon(true);
    watcher.start();
  }

  /** Unless it is given, the task's share of as much again as the executor's heap. */
  private static long memory(SparkConf conf, int tasksAtOnce) {
    long share = (conf.getSizeAsMb("spark.executor.memory", "1g") << 20) / tasksAtOnce;
    return conf.getLong("spark.millrace.task.memory", Math.max(share, LEAST_MEMORY));
  }

  private static int tasksAtOnce(SparkConf conf, int usualCores) {
    return Math.max(conf.getInt("spark.executor.cores", usualCores) / conf.getInt("spark.task.cpus", 1), 1);
  }

  /** On one executor of YARN or Kubernetes. A process may take a quarter and 100 MB more than its limit. */
  static long memoryOfAll(SparkConf conf) {
    int count = tasksAtOnce(conf, 1);
    return count * (memory(conf, count) / 4 * 5 + (100 << 20));
  }

  @Override
  public boolean hasNext() {
    return !hasReported;
  }

  @Override
  public Frame next() {
    while (true) {
      Frame frame = receive();
      try {
        if (frame.kind() == Frame.Kind.NEXT) {
          (input.hasNext() ? input.next() : Frame.END).write(toProcess);
        } else if (frame.kind().compareTo(Frame.Kind.STATUS) >= 0) {
          files.answer(frame, toProcess);
        } else {
          hasReported = frame.kind() == Frame.Kind.REPORT;
          return frame;
        }
        toProcess.flush();
      } catch (IOException failure) {
        throw new UncheckedIOException(failure);
      }
    }
  }

  private Frame receive() {
    try {
      return Frame.read(fromProcess);
    } catch (IOException closed) {
      context.killTaskIfInterrupted();
      throw new IllegalStateException(
          "a task's process ended with status " + process.onExit().join().exitValue() + lastWords());
    }
  }

  String lastWords() {
    try {
      List<String> lines = new String(Files.readAllBytes(errors.toPath()), StandardCharsets.UTF_8).lines().toList();
      return lines.isEmpty() ? ""
                             : ": " + String.join("; ", lines.subList(Math.max(lines.size() - 2, 0), lines.size()));
    } catch (IOException gone) {
      return "";
    }
  }
}
