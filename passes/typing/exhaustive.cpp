// Maranget's algorithm: split the rows by the constructor of their first column, and recurse.
#include "passes/typing/exhaustive.h"

#include "ast/support/limits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace kc::typing {
namespace {

using surface::Pattern;
using surface::PatternKind;

/// The first column is at the back. Null matches anything.
using Row = llvm::SmallVector<const Pattern *, 2>;
/// One example for each column, in the same order.
using Example = std::vector<std::string>;

/// The constructors of one column's type.
struct Shape {
  const Pattern *sample = nullptr;
  const Entity *type = nullptr;
  /// 0 for literals, which no list of patterns covers.
  size_t constructors = 0;
};

class Search {
public:
  Search(const Environment &environment, Terms types) : environment_(environment), types_(types) {}

  bool gaveUp() const { return work_ > mostWork; }

  std::optional<Example> find(const std::vector<Row> &rows, size_t columns, unsigned depth) {
    work_ += depth > limits::nesting ? mostWork : rows.size() * (columns + 1);
    if (rows.empty() || gaveUp())
      return Example(columns, "_");
    if (llvm::any_of(rows, [](const Row &row) { return llvm::all_of(row, matchesAll); }))
      return std::nullopt;

    const Shape shape = shapeOf(rows);
    std::vector<const Row *> catchAll;
    std::vector<std::vector<const Row *>> byConstructor(shape.constructors);
    for (const Row &row : rows)
      if (matchesAll(row.back()))
        catchAll.push_back(&row);
      else if (shape.constructors != 0)
        byConstructor[constructorOf(*row.back(), shape)].push_back(&row);

    const auto absent = llvm::find_if(byConstructor, [](const auto &some) { return some.empty(); });
    if (shape.constructors == 0 || absent != byConstructor.end()) {
      auto example = find(specialise(catchAll, shape, 0), columns - 1, depth + 1);
      const auto constructor = static_cast<size_t>(absent - byConstructor.begin());
      if (example)
        example->push_back(
            shape.constructors == 0
                ? "_"
                : spell(shape, constructor, Example(arity(shape, constructor), "_")));
      return example;
    }
    for (size_t constructor = 0; constructor < shape.constructors; ++constructor) {
      const size_t parts = arity(shape, constructor);
      llvm::append_range(byConstructor[constructor], catchAll);
      auto example = find(specialise(byConstructor[constructor], shape, parts), columns - 1 + parts,
                          depth + 1);
      if (!example)
        continue;
      const Example inner(example->rbegin(), example->rbegin() + static_cast<ptrdiff_t>(parts));
      example->resize(columns - 1);
      example->push_back(spell(shape, constructor, inner));
      return example;
    }
    return std::nullopt;
  }

private:
  static constexpr size_t mostWork = 50'000'000;

  static bool matchesAll(const Pattern *pattern) {
    return !pattern || pattern->kind == PatternKind::Wildcard ||
           pattern->kind == PatternKind::Variable ||
           (pattern->kind == PatternKind::Literal &&
            pattern->literal->kind == surface::ExprKind::Unit);
  }

  Shape shapeOf(const std::vector<Row> &rows) const {
    const auto row = llvm::find_if(rows, [](const Row &each) { return !matchesAll(each.back()); });
    if (row == rows.end())
      return {};
    const Pattern *sample = row->back();
    if (sample->kind == PatternKind::Literal)
      return {sample, nullptr, sample->literal->kind == surface::ExprKind::Bool ? 2U : 0U};
    if (sample->kind == PatternKind::Tuple)
      return {sample, nullptr, 1};
    const Entity *type = resolved(types_[sample->annotation - scalarCount])->entity;
    return {sample, type, type->decl->cases.size()};
  }

  size_t constructorOf(const Pattern &pattern, const Shape &shape) const {
    if (pattern.kind == PatternKind::Construct)
      return *environment_.findMember(*shape.type, pattern.name.name);
    return pattern.kind == PatternKind::Literal && pattern.literal->as<surface::Bool>().value ? 1
                                                                                              : 0;
  }

  static size_t arity(const Shape &shape, size_t constructor) {
    return shape.type ? shape.type->decl->cases[constructor].fields.size()
                      : shape.sample->parts.size();
  }

  /// The rows, with their first column replaced by its `parts` parts.
  std::vector<Row> specialise(const std::vector<const Row *> &rows, const Shape &shape,
                              size_t parts) const {
    std::vector<Row> result;
    for (const Row *row : rows) {
      Row &made = result.emplace_back(*row);
      const Pattern *head = made.pop_back_val();
      made.append(parts, nullptr);
      for (size_t i = 0; !matchesAll(head) && i < head->parts.size(); ++i) {
        const bool byName = head->kind == PatternKind::Record;
        const size_t position =
            byName ? *environment_.findMember(*shape.type, head->fields[i].name) : i;
        made[made.size() - 1 - position] = head->parts[i];
      }
    }
    return result;
  }

  static std::string spell(const Shape &shape, size_t constructor, Example parts) {
    if (shape.sample->kind == PatternKind::Literal)
      return constructor != 0 ? "true" : "false";
    if (!shape.type)
      return fmt::format("({})", fmt::join(parts, ", "));
    const surface::CaseDecl &declared = shape.type->decl->cases[constructor];
    if (shape.sample->kind == PatternKind::Construct)
      return parts.empty() ? declared.name.str().str()
                           : fmt::format("{}({})", declared.name.view(), fmt::join(parts, ", "));
    for (size_t i = 0; i < parts.size(); ++i)
      parts[i] = fmt::format("{} = {}", declared.fields[i].name.view(), parts[i]);
    return fmt::format("{} {{ {} }}", shape.type->name.name.view(), fmt::join(parts, ", "));
  }

  const Environment &environment_;
  Terms types_;
  size_t work_ = 0;
};

} // namespace

std::optional<std::string> findUnmatched(llvm::ArrayRef<const Pattern *> patterns,
                                         const Environment &environment, Terms types) {
  std::vector<Row> rows;
  for (const Pattern *pattern : patterns)
    rows.push_back({pattern});
  Search search(environment, types);
  const std::optional<Example> example = search.find(rows, 1, 0);
  if (!example)
    return std::nullopt;
  return search.gaveUp() ? "_" : example->front();
}

} // namespace kc::typing
