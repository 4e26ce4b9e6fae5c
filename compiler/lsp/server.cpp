#include "compiler/lsp/server.h"

#include <map>
#include <stdexcept>

#include "compiler/lsp/document.h"

namespace millrace::lsp {

namespace {

enum class Fault : std::int16_t {
  Unparsable = -32700,
  NoSuchMethod = -32601,
  WrongParameters = -32602,
  Internal = -32603
};

struct Refusal : std::runtime_error {
  Refusal(Fault kind, const std::string& message) : std::runtime_error(message), fault(kind) {}
  Fault fault;
};

void sendFault(json::Value id, Fault fault, const std::string& message) {
  send(json::Object{{"id", std::move(id)},
                    {"error", json::Object{{"code", std::to_underlying(fault)}, {"message", json::fixUTF8(message)}}}});
}

const json::Object& objectIn(const json::Object& parent, llvm::StringRef name) {
  static const json::Object kEmpty;
  const json::Object* found = parent.getObject(name);
  return found != nullptr ? *found : kEmpty;
}

std::string stringIn(const json::Object& parent, llvm::StringRef name) {
  if (const auto found = parent.getString(name)) return found->str();
  throw Refusal(Fault::WrongParameters, "the string `" + name.str() + "` is missing");
}

json::Value capabilities() {
  constexpr int kWholeText = 1;
  return json::Object{
      {"serverInfo", json::Object{{"name", "mrc"}, {"version", MILLRACE_VERSION}}},
      {"capabilities",
       json::Object{{"textDocumentSync", json::Object{{"openClose", true}, {"change", kWholeText}, {"save", true}}},
                    {"hoverProvider", true},
                    {"definitionProvider", true},
                    {"documentFormattingProvider", true},
                    {"completionProvider", json::Object{{"triggerCharacters", {".", "/"}}}}}}};
}

class Server {
 public:
  json::Value answer(const std::string& method, const json::Object& parameters) {
    static const std::map<std::string, json::Value (Document::*)(std::size_t) const> kQuestions{
        {"textDocument/hover", &Document::hover},
        {"textDocument/definition", &Document::definition},
        {"textDocument/completion", &Document::completion},
        {"textDocument/formatting", &Document::formatting}};
    if (method == "initialize") return capabilities();
    if (method == "shutdown") {
      isShutDown = true;
      return nullptr;
    }
    const auto question = kQuestions.find(method);
    if (question == kQuestions.end()) throw Refusal(Fault::NoSuchMethod, "`" + method + "` is not supported");
    const auto open = documents_.find(stringIn(objectIn(parameters, "textDocument"), "uri"));
    if (open == documents_.end()) throw Refusal(Fault::WrongParameters, "the document is not open");
    return (open->second.*question->second)(offsetOf(open->second.text(), objectIn(parameters, "position")));
  }

  void note(const std::string& method, const json::Object& parameters) {
    const json::Object& document = objectIn(parameters, "textDocument");
    const json::Array* changes = parameters.getArray("contentChanges");
    if (method == "textDocument/didOpen") {
      check(stringIn(document, "uri"), stringIn(document, "text"));
    } else if (method == "textDocument/didChange" && changes != nullptr && !changes->empty() &&
               changes->back().getAsObject() != nullptr) {
      check(stringIn(document, "uri"), stringIn(*changes->back().getAsObject(), "text"));
    } else if (method == "textDocument/didSave") {
      // Any of them may import it.
      for (const auto& [uri, open] : documents_) check(uri, open.text());
    } else if (method == "textDocument/didClose") {
      documents_.erase(stringIn(document, "uri"));
      publish(stringIn(document, "uri"), {});
    }
  }

  bool isShutDown = false;

 private:
  void check(const std::string& uri, std::string text) {
    publish(uri, documents_.insert_or_assign(uri, Document(uri, std::move(text))).first->second.diagnostics());
  }

  static void publish(const std::string& uri, json::Array diagnostics) {
    send(json::Object{{"method", "textDocument/publishDiagnostics"},
                      {"params", json::Object{{"uri", uri}, {"diagnostics", std::move(diagnostics)}}}});
  }

  std::map<std::string, Document> documents_;
};

void handle(Server& server, const json::Object& message) {
  const json::Value* id = message.get("id");
  try {
    const std::string method = stringIn(message, "method");
    if (id == nullptr) server.note(method, objectIn(message, "params"));
    if (id != nullptr) send(json::Object{{"id", *id}, {"result", server.answer(method, objectIn(message, "params"))}});
  } catch (const std::exception& error) {
    const auto* refusal = dynamic_cast<const Refusal*>(&error);
    if (id != nullptr) sendFault(*id, refusal != nullptr ? refusal->fault : Fault::Internal, error.what());
    if (id == nullptr) llvm::errs() << "error: " << error.what() << "\n";
  }
}

}  // namespace

int serve() {
  Server server;
  while (const std::optional<std::string> body = receive()) {
    llvm::Expected<json::Value> message = json::parse(*body);
    if (!message) {
      sendFault(nullptr, Fault::Unparsable, llvm::toString(message.takeError()));
    } else if (const json::Object* object = message->getAsObject()) {
      if (object->getString("method") == "exit") break;
      handle(server, *object);
    }
  }
  return server.isShutDown ? 0 : 1;
}

}  // namespace millrace::lsp
