// What the generator knows of the names in scope: enough to index within bounds, to keep no pointer
// too long, and to pass only what a contract allows.
#pragma once

#include "test/differential/generator/random.h"

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace kc::differential {

struct Piece {
  Piece(Text text) : text(std::move(text)) {}
  Piece(const char *text) : text(text) {}
  Piece(unsigned number) : text(std::to_string(number)) {}
  Text text;
};

/// Puts the pieces in place of each `$`. A braced list is evaluated in order, unlike arguments, so
/// pieces may draw random numbers.
Text form(std::string_view pattern, std::initializer_list<Piece> pieces);
Text join(const std::vector<Text> &items, std::string_view separator = ", ");

/// Indents each line by one level.
Text indented(const Text &lines);
/// The first place from `from` on where the name is a whole word, or npos.
size_t findWord(const Text &text, const Text &name, size_t from = 0);
inline bool mentions(const Text &text, const Text &name) {
  return findWord(text, name) != Text::npos;
}

bool isIntegerType(const Text &type);
inline bool isFloatType(const Text &type) { return type == "f32" || type == "f64"; }
inline bool isSignedType(const Text &type) { return type[0] == 'i'; }
/// `usize` and `isize` have 64, as on the machines that run the C.
unsigned bitsOf(const Text &type);

/// `constant`, plus `scale` times the `u32` expression `symbol` if there is one.
struct Length {
  unsigned constant = 0;
  Text symbol;
  unsigned scale = 1;

  bool covers(const Length &other) const {
    return constant >= other.constant &&
           (other.symbol.empty() || (symbol == other.symbol && scale >= other.scale));
  }
  Length times(unsigned factor) const { return {constant * factor, symbol, scale * factor}; }
  /// For a typical value of the symbol.
  unsigned estimate() const { return constant + (symbol.empty() ? 0 : 24 * scale); }
  Text text() const;
};

/// Sets of allocations, one bit each. Two that share a bit merely seem to overlap.
using Regions = uint64_t;
constexpr Regions everywhere = ~Regions{0};
constexpr Regions globalRegion = 1;

/// Which memory something is in.
struct Whereabouts {
  Regions regions = everywhere;
  Regions mayOverlap = everywhere;
  /// It lives as long as what was declared at this depth: 0 for a global, 1 for a parameter.
  unsigned depth = 0;
  bool writable = false;
};

/// An expression of pointer type with no effect.
struct View {
  Text text;
  Text element;
  Length length;
  Whereabouts where;
  /// Its type is `cbuf` or `ibuf`.
  bool readOnlyType = false;
  /// Views with one base, if it is not empty, lie `offset` elements from it.
  Text base;
  unsigned offset = 0;
};

bool areApart(const View &a, const Length &lengthOfA, const View &b, const Length &lengthOfB);

/// Every pointer that is stored, returned or passed to a callback has this many elements.
constexpr unsigned cellLength = 4;

/// A place that holds a writable pointer to the main element type.
struct Cell {
  Text text;
  unsigned depth;
};

/// Something to read, and to assign if it is writable.
struct Place {
  Text text;
  Text type;
  Whereabouts where;
};

/// A `u32` that is below `bound`.
struct Index {
  Text text;
  Length bound;
};

struct Field {
  Text name;
  /// Of its elements, if it is an array.
  Text type;
  bool isMutable = false;
  /// 0 unless it is an array.
  unsigned length = 0;
};

struct DataType {
  enum class Kind : uint8_t { Record, Tuple, Variant };
  struct Case {
    Text name;
    std::vector<Field> fields;
  };
  Kind kind;
  Text name;
  std::vector<Case> cases;
  /// A `@boxed` variant, whose cases after the first may hold the type itself.
  bool isRecursive = false;

  /// Without its type arguments.
  Text stem() const { return name.substr(0, name.find('<')); }
};

struct Parameter {
  enum class Kind : uint8_t {
    Value,
    /// The `n` that lengths refer to.
    Count,
    /// The first turn of a recursion that counts up to `n`.
    Start,
    Buffer,
    /// A `span` or `ref<span>`, whose fields stay as they are.
    Span,
    SpanReference,
    /// A `ref<span>` whose pointer the function may replace.
    Holder,
    StateReference,
    Callback,
    /// A `buf` of one pointer, which the function may use and replace.
    Slot,
    /// A `buf<node>`, whose nodes may point anywhere.
    List,
  };
  Kind kind;
  Text name;
  /// Of the value, or of the elements.
  Text type;
  Length length;
  bool writable = false;
  /// The type of a Buffer: `buf`, `ref`, `cbuf` or `ibuf`.
  Text pointer = "buf";
  /// A SpanReference to a record that holds the span.
  bool isNested = false;
  /// The earlier parameters that callers keep apart from it, or else pass the same pointer for.
  std::vector<unsigned> apartFrom;
  int mayEqual = -1;
  /// An earlier one whose first element is apart from its own.
  int startsApartFrom = -1;

  bool isReadOnly() const { return pointer == "cbuf" || pointer == "ibuf"; }
};

inline bool isPointer(const Parameter &parameter) {
  return parameter.kind >= Parameter::Kind::Buffer &&
         parameter.kind <= Parameter::Kind::StateReference;
}
/// The pointer that a contract names for it.
Text pointerOf(const Parameter &parameter);

/// Something that each turn of a kernel may read, and perhaps write.
struct Lane {
  Text load;
  /// A statement, with `$` for the value. Empty if it is only read.
  Text store;
  Text type;
};

/// A loop of the kind that kc rewrites, while it is being written.
struct Kernel {
  Length bound;
  /// The counter's value in a turn, and its type.
  Text counter;
  Text type;
  /// Lines to put before the loop, at the start and the end of each turn, and after the loop.
  Text before, opening, closing, after;
  /// Nothing may stand before the loop.
  bool isRecursion = false;
  bool hasCursor = false;
  Text lastStream;
  /// It maps streams to a stream, as vector units like best.
  bool isMap = false;
  /// Its one statement copies an element.
  bool onlyCopies = false;
  /// The counter of a short loop around each turn's statements, if there is one.
  Text inner;
  unsigned innerTurns = 0;

  Text limit() const {
    return type == "u32" ? bound.text() : form("(($ : u32) as $)", {bound.text(), type});
  }
};

struct Function {
  Text name;
  std::vector<Parameter> parameters;
  /// A type of value, `unit`, or empty for a pointer that comes from the arguments or a global.
  Text result;
  /// May write globals, call through pointers, and call externals that keep pointers.
  bool wild = false;
  /// The pointer that it returns is in a `span`.
  bool returnsSpan = false;
  /// About how many statements a call runs.
  unsigned cost = 0;
};

struct Scope {
  std::vector<Place> places;
  std::vector<View> views;
  std::vector<Cell> cells;
  std::vector<Index> indices;
  std::vector<Text> callbacks;
  std::vector<Text> lists;
  unsigned depth = 0;
  /// How often the code here may run in one call.
  unsigned turns = 1;
  bool canBreak = false;
  bool canContinue = false;
  bool canReturn = false;
  /// Only loads, stores and arithmetic, as in a hot loop.
  bool plain = false;
};

} // namespace kc::differential
