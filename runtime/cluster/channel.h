// The pipes between a process of a job and the Java beside it, which only ever answers. Frame.java is the other end.
#pragma once

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "runtime/memory/block_writer.h"
#include "runtime/storage/file_descriptor.h"

namespace millrace::rt {

/// Some bytes, and three numbers whose meaning goes by the kind.
struct Frame {
  enum class Kind : std::int32_t {
    /// The last of an answer, or of a list. A Failure has a message.
    End,
    Failure,

    // What a task is given, in this order. Java looks inside none of them.
    RoundOrder,
    Globals,
    /// The right records of the join `label`.
    Side,
    TaskOrder,
    /// These come out too. `label` is their part or range, and after a shuffle, `order` sorts them.
    Rows,
    // What else comes out.
    Printed,
    BadRows,
    /// The last. `index` is 1 if the task stopped at an error.
    Report,
    /// A task asks for its next frame.
    Next,

    // The coordinator's commands. The first three are followed by frames for all tasks, by Tasks, and by an End.
    /// Runs tasks with the executable at this path, and keeps what they give as the run `label`. Each Report comes
    /// back with its task's number in `label`.
    Run,
    /// The same, but they run only when needed, and their Rows are shuffled into `index` partitions.
    Shuffle,
    /// Each task's frames of the kind `index` come back with an End, until they have `label` bytes.
    Fetch,
    /// Starts a task's list of frames.
    Task,
    /// Stands for what task or partition `index` of the run `label` holds, less the first `order` bytes.
    Input,
    /// The same for a task that is known to have stopped at an error.
    FailedInput,
    Drop,
    /// Its End has the number of tasks that can run at once in `label`.
    CountSlots,
    /// Something for the user, in the middle of an answer.
    Note,

    // Hadoop's files. The bytes are a path, a zero byte, and any data. For Rename, that is pairs of such paths.
    /// These two are answered with Entries: a name, `index` 1 for a folder, the size in `label` and time in `order`.
    Status,
    List,
    Entry,
    /// `index` bytes from `label` on, which come back as an Entry.
    Read,
    Append,
    Close,
    Rename,
    MakeTemporary,
    Discard,
  };

  Kind kind = Kind::End;
  std::int32_t index = 0;
  std::int64_t label = 0;
  std::int64_t order = 0;
  Piece piece;
};

class Channel {
 public:
  /// Once the other end has gone, `raiseClosed` is called, which must throw.
  Channel(FileDescriptor input, FileDescriptor output, std::function<void()> raiseClosed);

  /// It may wait in a buffer until flush() or receive(). Throws JobError if it is too large for Java.
  void send(const Frame& frame);
  void flush();
  /// Prints any Notes, and throws JobError for a Failure.
  [[nodiscard]] Frame receive();

  /// Where several threads use it, each holds this from a request to the end of its answer.
  std::mutex mutex;

 private:
  void write(std::string_view bytes);
  void read(std::span<char> into);

  FileDescriptor input_;
  FileDescriptor output_;
  std::function<void()> raiseClosed_;
  std::string unsent_;
  BlockWriter received_;
};

}  // namespace millrace::rt
