#include "compiler/lsp/document.h"

#include <array>
#include <set>

#include "compiler/assist/completion.h"
#include "compiler/assist/help.h"
#include "compiler/syntax/format.h"
#include "runtime/abi/error.h"

namespace millrace::lsp {

namespace {

/// A message can quote bytes that are no text.
std::string asText(const std::string& bytes) { return json::fixUTF8(rt::withoutPasswords(bytes)); }

std::string codeBlock(const std::string& code) { return "````millrace\n" + code + "\n````\n"; }

std::string markdownOf(const assist::HelpTopic& topic) {
  const std::size_t examples = std::min(topic.text.find(">>> "), topic.text.size());
  return codeBlock(topic.usage) + topic.text.substr(0, examples) +
         (examples == topic.text.size() ? ""
                                        : codeBlock(topic.text.substr(examples, topic.text.size() - examples - 1)));
}

}  // namespace

Document::Document(std::string uri, std::string text)
    : uri_(std::move(uri)),
      text_(std::move(text)),
      path_(pathOf(uri_)),
      folder_(path_.empty() ? std::filesystem::current_path() : std::filesystem::path(path_).parent_path()),
      checked_(std::make_unique<Compilation>(path_, text_, folder_, JobArguments(), Purpose{.isForEditor = true})) {}

json::Object Document::locationOf(Span span) const {
  return json::Object{{"uri", isOwn(span) ? uri_ : uriOf(span.file->name())}, {"range", rangeOf(span)}};
}

json::Array Document::diagnostics() const {
  constexpr std::size_t kMost = 100;
  json::Array all;
  std::set<std::pair<std::uint32_t, std::string>> seen;
  for (const Diagnostic& error : checked_->diagnostics().all()) {
    if (all.size() == kMost || !seen.emplace(error.span.begin, error.message).second) continue;
    std::string message = error.message;
    json::Array related;
    const auto relate = [&](Span span, const std::string& text) {
      related.push_back(json::Object{{"location", locationOf(span)}, {"message", asText(text)}});
    };
    if (error.span.file != nullptr && !isOwn(error.span)) {
      message.insert(0, "in " + error.span.file->name() + ": ");
      relate(error.span, error.message);
    }
    for (const auto& [span, text] : error.labels) {
      if (span.file == nullptr) message += "\nnote: " + text;
      if (span.file != nullptr) relate(span, text);
    }
    for (const std::string& hint : error.hints) message += "\nhelp: " + hint;
    all.push_back(json::Object{{"range", isOwn(error.span) ? rangeOf(error.span) : rangeOf(text_, 0, 0)},
                               {"severity", 1},
                               {"source", "mrc"},
                               {"message", asText(message)},
                               {"relatedInformation", std::move(related)}});
  }
  return all;
}

std::pair<std::size_t, std::size_t> Document::wordAt(std::size_t offset) const {
  std::size_t begin = offset;
  while (begin != 0 && assist::isInName(text_[begin - 1])) --begin;
  while (assist::isInName(text_[offset])) ++offset;
  return {begin, offset};
}

const ast::Function* Document::functionNamed(std::string_view name) const {
  for (const check::Module& module : checked_->modules()) {
    for (const ast::Function& function : module.script.functions) {
      if (function.name.text == name) return &function;
    }
  }
  return nullptr;
}

json::Value Document::hover(std::size_t offset) const {
  const auto [begin, end] = wordAt(offset);
  if (begin == end) return nullptr;
  const std::string word = text_.substr(begin, end - begin);
  std::set<std::string> typed;
  for (const auto& [span, type, declaration] : checked_->mentions()) {
    const bool isWordOrField =
        span.end == end && (span.begin == begin || (span.begin < begin && text_[begin - 1] == '.'));
    if (isOwn(span) && isWordOrField && !type->is(Kind::Error)) typed.insert(word + ": " + types::spell(type));
  }
  std::string markdown;
  for (const std::string& each : typed) markdown += codeBlock(each);
  if (const ast::Function* function = functionNamed(word); markdown.empty() && function != nullptr)
    markdown = markdownOf(assist::helpFor(*function));
  if (markdown.empty() && text_[end] == '(') {
    for (const assist::HelpTopic& topic : assist::helpForBuiltIn(word)) markdown += markdownOf(topic);
  }
  if (markdown.empty()) return nullptr;
  return json::Object{{"contents", json::Object{{"kind", "markdown"}, {"value", asText(markdown)}}},
                      {"range", rangeOf(text_, begin, end)}};
}

json::Value Document::definition(std::size_t offset) const {
  for (const auto& [span, type, declaration] : checked_->mentions()) {
    if (isOwn(span) && declaration.file != nullptr && span.begin <= offset && offset <= span.end)
      return locationOf(declaration);
  }
  const auto [begin, end] = wordAt(offset);
  const std::string word = text_.substr(begin, end - begin);
  if (const ast::Function* function = functionNamed(word)) return locationOf(function->name.span);
  for (const check::Module& module : checked_->modules()) {
    for (const ast::TypeAlias& alias : module.script.types) {
      if (alias.name.text == word) return locationOf(alias.name.span);
    }
  }
  return nullptr;
}

json::Value Document::completion(std::size_t offset) const {
  // Variable, Property, Function, Keyword and File.
  constexpr std::array kKinds{6, 10, 3, 14, 17};
  const auto [start, choices] = assist::complete(text_, offset, folder_, nullptr);
  const json::Object range = rangeOf(text_, start, offset);
  json::Array items;
  for (const auto& [text, kind] : choices) {
    items.push_back(json::Object{{"label", text},
                                 {"kind", kKinds.at(std::to_underlying(kind))},
                                 {"sortText", std::to_string(std::to_underlying(kind)) + text},
                                 {"textEdit", json::Object{{"range", json::Object(range)}, {"newText", text}}}});
  }
  // With more typed, functions may join them.
  return json::Object{{"isIncomplete", true}, {"items", std::move(items)}};
}

json::Value Document::formatting(std::size_t /*nowhere*/) const {
  Diagnostics ignored;
  const std::optional<std::string> formatted = formatScript(SourceFile(path_, text_), ignored);
  if (!formatted || *formatted == text_) return json::Array();
  return json::Array{json::Object{{"range", rangeOf(text_, 0, text_.size())}, {"newText", *formatted}}};
}

}  // namespace millrace::lsp
