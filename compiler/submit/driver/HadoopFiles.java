package millrace;

import java.io.Closeable;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.io.IOUtils;

/** Answers one process's requests for files. */
final class HadoopFiles implements Closeable {
  private final Supplier<Configuration> configuration;
  private final Map<Path, OutputStream> outputs = new HashMap<>();
  private Path inputPath;
  private FSDataInputStream input;

  HadoopFiles(Supplier<Configuration> configuration) {
    this.configuration = configuration;
  }

  void answer(Frame request, OutputStream out) throws IOException {
    byte[] bytes = request.bytes();
    int pathEnd = 0;
    while (bytes[pathEnd] != 0) pathEnd++;
    int rest = bytes.length - pathEnd - 1;
    Path path = new Path(new String(bytes, 0, pathEnd, StandardCharsets.UTF_8));
    FileSystem system = path.getFileSystem(configuration.get());
    switch (request.kind()) {
      case STATUS -> {
        try {
          describe(system.getFileStatus(path), out);
        } catch (FileNotFoundException absent) {
          // An answer without an entry says so.
        }
      }
      case LIST -> {
        for (FileStatus each : system.listStatus(path)) describe(each, out);
      }
      case READ ->
        new Frame(Frame.Kind.ENTRY, 0, 0, 0, read(system, path, request.label(), request.index())).write(out);
      case APPEND -> {
        if (!outputs.containsKey(path))
          outputs.put(path, system.create(path, false));
        outputs.get(path).write(bytes, pathEnd + 1, rest);
      }
      case CLOSE -> outputs.remove(path).close();
      case RENAME -> rename(new String(bytes, pathEnd + 1, rest, StandardCharsets.UTF_8).split("\0"));
      case DISCARD -> system.deleteOnExit(path);
      case MAKE_TEMPORARY -> {
        if (!system.mkdirs(path, new FsPermission("700")))
          throw new IOException("cannot make the folder");
        system.deleteOnExit(path);
      }
      default -> throw new IOException("unexpected " + request.kind());
    }
    Frame.END.write(out);
  }

  /** Pairs of paths, all or none. The driver takes this class's lock before it exits. */
  private void rename(String[] paths) throws IOException {
    Map<Path, FsPermission> vacated = new HashMap<>();
    int next = 0;
    synchronized (HadoopFiles.class) {
      try {
        for (; next < paths.length; next += 2) {
          Path from = new Path(paths[next]);
          Path to = new Path(paths[next + 1]);
          FileSystem system = from.getFileSystem(configuration.get());
          if (next + 2 < paths.length)
            vacated.put(from, system.getFileStatus(from).getPermission());
          if (vacated.containsKey(to))
            system.setPermission(from, vacated.get(to));
          move(from, to);
        }
      } catch (IOException | RuntimeException failure) {
        for (next -= 2; next >= 0; next -= 2) move(new Path(paths[next + 1]), new Path(paths[next]));
        throw failure;
      }
    }
  }

  private void move(Path from, Path to) throws IOException {
    FileSystem system = from.getFileSystem(configuration.get());
    system.mkdirs(to.getParent());
    if (system.exists(to) || !system.rename(from, to))
      throw new IOException("cannot rename " + from + " to " + to);
  }

  private static void describe(FileStatus status, OutputStream out) throws IOException {
    byte[] name = status.getPath().getName().getBytes(StandardCharsets.UTF_8);
    new Frame(Frame.Kind.ENTRY, status.isDirectory() ? 1 : 0, status.getLen(), status.getModificationTime(), name)
        .write(out);
  }

  /** A stream that is kept open and moves forward is one request to an object store. */
  private byte[] read(FileSystem system, Path path, long offset, int count) throws IOException {
    if (!path.equals(inputPath)) {
      IOUtils.closeStream(input);
      input = system.open(path);
      inputPath = path;
    }
    byte[] bytes = new byte[count];
    input.seek(offset);
    input.readFully(bytes);
    return bytes;
  }

  @Override
  public void close() {
    IOUtils.closeStream(input);
    outputs.values().forEach(IOUtils::closeStream);
  }
}
