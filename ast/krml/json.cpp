// Decodes the JSON encoding into a Document, without recursion: each `let` nests two levels.
#include "ast/krml/document.h"

#include <fmt/format.h>
#include <simdjson.h>

#include <vector>

namespace kc::krml {
namespace {

namespace dom = simdjson::dom;

class JsonDecoder {
public:
  Document run(dom::element root) {
    document_.isJson = true;
    pending_.push_back({root});
    while (!pending_.empty()) {
      const Step step = pending_.back();
      pending_.pop_back();
      if (step.closesFrom)
        close(*step.closesFrom);
      else
        visit(step.element);
    }
    document_.root = finished_.front();
    return std::move(document_);
  }

private:
  /// Visits an element, or makes a block of the values that were finished from some point on.
  struct Step {
    dom::element element;
    std::optional<size_t> closesFrom;
  };

  void visit(dom::element element) {
    switch (element.type()) {
    case dom::element_type::ARRAY: return openArray(element.get_array().value_unsafe());
    case dom::element_type::OBJECT: return openBinder(element.get_object().value_unsafe());
    case dom::element_type::STRING: {
      const std::string_view text = element.get_string().value_unsafe();
      finished_.push_back(document_.addString(document_.jsonStrings.size(), text.size()));
      document_.jsonStrings += text;
      return;
    }
    case dom::element_type::INT64:
      return finished_.push_back(integerWord(element.get_int64().value_unsafe()));
    case dom::element_type::BOOL:
      return finished_.push_back(integerWord(element.get_bool().value_unsafe() ? 1 : 0));
    case dom::element_type::NULL_VALUE: return finished_.push_back(nothing);
    default: refuseDamaged("a number is not a small integer");
    }
  }

  void openArray(dom::array array) {
    pending_.push_back({{}, finished_.size()});
    const auto first = static_cast<ptrdiff_t>(pending_.size());
    for (const dom::element element : array)
      pending_.push_back({element});
    std::reverse(pending_.begin() + first, pending_.end());
  }

  /// The only object of the format. It becomes the tuple that Marshal has, less the flags.
  void openBinder(dom::object binder) {
    pending_.push_back({{}, finished_.size()});
    for (const std::string_view key : {"mut", "typ", "name"}) {
      dom::element member;
      if (binder[key].get(member) != simdjson::SUCCESS)
        refuseDamaged(fmt::format("a binder has no \"{}\"", key));
      pending_.push_back({member});
    }
  }

  void close(size_t first) {
    const size_t size = finished_.size() - first;
    if (size > Document::largestBlock)
      throw Refusal{DiagnosticKind::Limit,
                    fmt::format("a list has more than {} elements", Document::largestBlock)};
    const Word block = document_.addBlock(0, size);
    std::copy_n(finished_.data() + first, size, document_.words.end() - size);
    finished_.resize(first);
    finished_.push_back(block);
  }

  Document document_;
  std::vector<Step> pending_;
  std::vector<Word> finished_;
};

} // namespace

Document decodeJson(llvm::StringRef text) {
  dom::parser parser;
  dom::element root;
  simdjson::error_code error =
      parser.allocate(text.size(), /*max_depth=*/text.count('[') + text.count('{') + 2);
  if (error == simdjson::SUCCESS)
    error = parser.parse(text.data(), text.size()).get(root);
  if (error != simdjson::SUCCESS)
    refuseDamaged(fmt::format("it is not valid JSON ({})", simdjson::error_message(error)));
  return JsonDecoder().run(root);
}

} // namespace kc::krml
