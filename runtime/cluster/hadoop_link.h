#pragma once

#include <map>

#include "runtime/cluster/channel.h"
#include "runtime/storage/hadoop_files.h"

namespace millrace::rt {

/// While it lives, hadoopFiles() are those of the Java at the other end.
class HadoopLink final : public HadoopFiles {
 public:
  explicit HadoopLink(Channel& channel) : channel_(channel) { hadoopFiles() = this; }
  ~HadoopLink() override { hadoopFiles() = nullptr; }

  std::optional<Status> status(const std::string& path) override;
  std::vector<std::string> namesIn(const std::string& folder) override;
  void read(const std::string& path, std::uint64_t offset, std::span<char> into) override;
  void append(const std::string& path, std::string_view bytes) override;
  void close(const std::string& path) override;
  void rename(std::span<const Move> moves) override;
  void makeTemporary(const std::string& folder) override;
  void discard(const std::string& path) override;

 private:
  std::vector<Frame> ask(Frame request, std::string_view verb, const std::string& path, std::string_view more = "");
  void change(Frame::Kind kind, const std::string& path, std::string_view more = "");

  Channel& channel_;
  /// Since the last change. Each would otherwise be a request to a server, and several are made for every file listed.
  std::map<std::string, std::optional<Status>> known_;
};

}  // namespace millrace::rt
