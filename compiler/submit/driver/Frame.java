package millrace;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;

/** What crosses a pipe to or from the job's own code. runtime/cluster/channel.h says what each kind means. */
record Frame(Kind kind, int index, long label, long order, byte[] bytes) implements Serializable {
  enum Kind {
    END,
    FAILURE,
    ROUND_ORDER,
    GLOBALS,
    SIDE,
    TASK_ORDER,
    ROWS,
    PRINTED,
    BAD_ROWS,
    REPORT,
    NEXT,
    RUN,
    SHUFFLE,
    FETCH,
    TASK,
    INPUT,
    FAILED_INPUT,
    DROP,
    COUNT_SLOTS,
    NOTE,
    STATUS,
    LIST,
    ENTRY,
    READ,
    APPEND,
    CLOSE,
    RENAME,
    MAKE_TEMPORARY,
    DISCARD,
  }

  static final Frame END = of(Kind.END, "");
  static final Kind[] KINDS = Kind.values();
  private static final int HEADER_BYTES = 32;

  static Frame of(Kind kind, String text) {
    return new Frame(kind, 0, 0, 0, text.getBytes(StandardCharsets.UTF_8));
  }

  static Frame read(DataInputStream in) throws IOException {
    ByteBuffer header = newHeader();
    in.readFully(header.array());
    Frame frame = new Frame(KINDS[header.getInt()], header.getInt(), header.getLong(), header.getLong(),
        new byte[Math.toIntExact(header.getLong())]);
    in.readFully(frame.bytes);
    return frame;
  }

  void write(OutputStream out) throws IOException {
    out.write(
        newHeader().putInt(kind.ordinal()).putInt(index).putLong(label).putLong(order).putLong(bytes.length).array());
    out.write(bytes);
  }

  Frame withLabel(long newLabel) {
    return new Frame(kind, index, newLabel, order, bytes);
  }

  boolean isFailedReport() {
    return kind == Kind.REPORT && index != 0;
  }

  private static ByteBuffer newHeader() {
    return ByteBuffer.allocate(HEADER_BYTES).order(ByteOrder.LITTLE_ENDIAN);
  }
}
