// Spot checks of the IR. What the code computes is tested through the executable, in tests/cases.

#include "compiler/backend/backend.h"
#include "tests/compiler/support.h"

namespace millrace {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

/// The optimised loop of the script's first stage.
std::string firstStageOf(const std::string& script) {
  const Compilation compilation("job.mr", script, ".");
  if (!compilation.ok()) return compilation.diagnostics().render(false);
  const std::string ir = backend::optimizedIr(compilation.generate());
  const std::size_t begin = ir.find("void @mr.stage");
  return ir.substr(begin, ir.find("\n}\n", begin) - begin);
}

TEST(Codegen, FusesRowStepsIntoOneLoop) {
  EXPECT_THAT(firstStageOf(R"(read("t.csv", columns=(a: int, b: int)) |> filter(a > 0) |> derive(c=a * b) |> write())"),
              AllOf(HasSubstr("llvm.smul.with.overflow"), Not(HasSubstr("@mr.filter")), Not(HasSubstr("@mr.derive"))));
}

TEST(Codegen, BuildsAListOfWordsOnlyIfOneIsNeeded) {
  const auto mapping = [](const std::string& body) {
    return firstStageOf("mapper m(row) { " + body + " }\nread_lines(\"t\") |> map(m) |> write()");
  };
  EXPECT_THAT(mapping("for word in row.line.split() { emit word }"), Not(HasSubstr("rt_list_reallocate")));
  EXPECT_THAT(mapping("emit row.line.split()[1]"), HasSubstr("rt_list_reallocate"));
}

TEST(Codegen, BuildsAConstantSetOutsideTheLoop) {
  EXPECT_THAT(firstStageOf(R"(read_lines("t") |> filter(line in {"a", "b"}) |> write())"),
              AllOf(HasSubstr("@global.constant"), Not(HasSubstr("rt_dict_reallocate"))));
}

}  // namespace
}  // namespace millrace
