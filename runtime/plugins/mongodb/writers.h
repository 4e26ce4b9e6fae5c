// Documents on their way to a server.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/formats/file_writer.h"
#include "runtime/plugins/mongodb/row_encoder.h"
#include "runtime/plugins/mongodb/server.h"

namespace millrace::rt::mongo {

/// Hands `take` a few MiB of documents at a time, on another thread, and calls `finish` after the last.
[[nodiscard]] std::unique_ptr<FileWriter> makeBatcher(RowEncoder encoder, std::function<void(std::string_view)> take,
                                                      std::function<void()> finish);

/// Inserts documents that lie one after another, or with a key, inserts or saves them by that.
void send(const Server& server, const std::string& collection, std::string_view documents,
          WriteMode mode = WriteMode::Append, std::span<const std::string> key = {});

/// Makes the unique index, unless there is one like it.
void indexKey(const Server& server, const std::string& collection, const std::vector<std::string>& key);
/// Throws JobError, with the difference, if indexKey() has been given another.
void requireSameKey(const Server& server, const std::string& collection, const std::vector<std::string>& key);
void copyIndexes(const Server& server, const std::string& from, const std::string& to);

}  // namespace millrace::rt::mongo
