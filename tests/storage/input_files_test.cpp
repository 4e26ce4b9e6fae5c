#include "runtime/storage/input_files.h"

#include <gmock/gmock.h>

#include "tests/storage/scratch.h"

namespace millrace::rt {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;

std::string contents(const InputFiles& files) {
  std::string all;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const auto input = files.open(i);
    std::array<char, 5> chunk{};
    const std::size_t start = all.size();
    while (const std::size_t count = input->read(all.size() - start, chunk)) all.append(chunk.data(), count);
  }
  return all;
}

class InputFilesTest : public ScratchTest {
 protected:
  InputFiles list(const std::string& pattern, InputOptions options = {}) {
    return {{pattern}, options, staging_, pipes_};
  }

  std::vector<std::string> paths(const std::string& pattern) {
    const InputFiles files = list(pattern);
    std::vector<std::string> found(files.size());
    for (std::size_t i = 0; i < found.size(); ++i) found[i] = files.path(i);
    return found;
  }

  void stage(const std::string& path, std::string_view bytes) {
    const auto output = staging_.create(path);
    output->write(bytes);
    output->finish();
  }

 private:
  Staging staging_;
  Pipes pipes_{"."};
};

TEST_F(InputFilesTest, ExpandsGlobsAndFoldersInByteOrder) {
  for (const char* path :
       {"d/b.csv", "d/B.csv", "d/表.csv", "d/c.txt", "d/.hidden.csv", "d/sub/e.csv", "x[1]/f", "x1/g"})
    writeFile(path, "x");
  EXPECT_THAT(paths("d/?.csv"), ElementsAre("d/B.csv", "d/b.csv", "d/表.csv"));
  EXPECT_THAT(paths("d/"), ElementsAre("d/B.csv", "d/b.csv", "d/c.txt", "d/表.csv"));
  EXPECT_THAT(paths("**/[be].csv"), ElementsAre("d/b.csv", "d/sub/e.csv"));
  EXPECT_THAT(paths("d/s*"), ElementsAre("d/sub/e.csv"));
  EXPECT_THAT(paths("x[1]/*"), ElementsAre("x[1]/f"));
  EXPECT_THAT(paths(fs::absolute("x1/*")), ElementsAre(fs::absolute("x1/g").string()));
}

TEST_F(InputFilesTest, NothingFoundIsAnErrorUnlessAllowed) {
  fs::create_directory("empty");
  fs::create_symlink("gone", "broken.lnk");
  EXPECT_EQ(errorOf([&] { list("a.csv"); }), "cannot read a.csv: there is no such file");
  EXPECT_THAT(errorOf([&] { list("*.csv"); }), HasSubstr("no file matches"));
  EXPECT_THAT(errorOf([&] { list("empty"); }), HasSubstr("no files in that folder"));
  EXPECT_THAT(errorOf([&] { list("*.lnk"); }), HasSubstr("cannot read broken.lnk"));
  for (const char* pattern : {"a.csv", "*.csv", "empty"}) EXPECT_EQ(list(pattern, {.missingOk = true}).size(), 0);
}

TEST_F(InputFilesTest, SeesTheWritesThatCameBeforeItsListing) {
  writeFile("d/a.csv", "disk");
  const InputFiles before = list("d/a.csv");
  stage("d/a.csv", "one");
  stage("./d/b.csv", "B");
  const InputFiles between = list("d/*.csv");
  stage("d/a.csv", "two");
  EXPECT_EQ(contents(before), "disk");
  EXPECT_EQ(contents(between), "oneB");
  EXPECT_EQ(contents(list("d")), "twoB");
  EXPECT_EQ(contents(list("d/../d/b.csv")), "B");
}

TEST_F(InputFilesTest, AFileMayGrowButNotShrinkOrBeReplaced) {
  writeFile("a", "1234567");
  const InputFiles files = list("a");
  fs::resize_file("a", 20);
  EXPECT_EQ(contents(files), "1234567");
  fs::resize_file("a", 6);
  EXPECT_THAT(errorOf([&] { contents(files); }), HasSubstr("a: the file shrank"));
  writeFile("b", "another file");
  fs::rename("b", "a");
  EXPECT_THAT(errorOf([&] { contents(files); }), HasSubstr("a: the file was replaced"));
}

TEST_F(InputFilesTest, APipeIsReadOnce) {
  const FedPipe pipe("some bytes");
  const InputFiles files = list(pipe.path());
  EXPECT_EQ(contents(files), "some bytes");
  EXPECT_THAT(errorOf([&] { contents(files); }), HasSubstr("has been read already"));
  EXPECT_THAT(errorOf([&] { contents(list(pipe.path(), {.readRepeatedly = true})); }), HasSubstr("read already"));
}

TEST_F(InputFilesTest, AKeptPipeOutlastsAPassThatStopsEarly) {
  const FedPipe pipe("some bytes to keep");
  const InputFiles files = list(pipe.path(), {.readRepeatedly = true});
  std::array<char, 3> start{};
  EXPECT_EQ(files.open(0)->read(0, start), 3);
  EXPECT_EQ(contents(files), "some bytes to keep");
  EXPECT_EQ(files.open(0)->size(), 18);
  EXPECT_EQ(contents(files), "some bytes to keep");
  EXPECT_THAT(listFolder(), ElementsAre());
}

TEST_F(InputFilesTest, APipeListedTwiceIsKept) {
  const FedPipe pipe("shared");
  const Redirection redirection(STDIN_FILENO, FileDescriptor::open(pipe.path(), O_RDONLY));
  const InputFiles first = list("-");
  const InputFiles second = list("/dev/stdin");
  EXPECT_EQ(contents(first), "shared");
  EXPECT_EQ(contents(second), "shared");
}

TEST_F(InputFilesTest, RedirectedStandardInputIsAFileFromItsOffset) {
  writeFile("a", "head,tail");
  const Redirection redirection(STDIN_FILENO, FileDescriptor::open("a", O_RDONLY));
  lseek(STDIN_FILENO, 5, SEEK_SET);
  const InputFiles files = list("-");
  EXPECT_EQ(files.open(0)->size(), 4);
  EXPECT_EQ(contents(files) + contents(files), "tailtail");
}

TEST_F(InputFilesTest, FilesThatClaimToBeEmptyAreStreamed) {
  const InputFiles files = list("/proc/version");
  EXPECT_THAT(contents(files), HasSubstr("Linux"));
  EXPECT_THAT(contents(files), HasSubstr("Linux"));
  writeFile("empty", "");
  EXPECT_EQ(contents(list("empty", {.readRepeatedly = true})), "");
}

}  // namespace
}  // namespace millrace::rt
