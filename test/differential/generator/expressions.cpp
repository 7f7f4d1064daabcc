// Values of every type. Each operator gets operands for which it is defined.
#include "test/differential/generator/generator.h"

#include <fmt/format.h>

namespace kc::differential {

Text Generator::integerType() {
  if (random_.percent(55))
    return random_.percent(60) ? main_ : "u32";
  return random_.oneOf(
      {"u8", "u16", "u32", "u64", "u128", "usize", "i8", "i16", "i32", "i64", "isize"});
}

Text Generator::elementType() {
  if (random_.percent(80))
    return main_;
  const Text type = random_.percent(40) ? random_.oneOf({"u8", "u8", "pair"}) : valueType();
  return type == "unit" ? main_ : type;
}

Text Generator::valueType() {
  if (!dataTypes_.empty() && random_.percent(20))
    return random_.pick(dataTypes_).name;
  return random_.percent(18) ? random_.oneOf({"bool", "bool", "f32", "f64"}) : integerType();
}

Text Generator::literal(const Text &type) {
  if (type == "bool")
    return random_.oneOf({"true", "false"});
  if (type == "unit")
    return "()";
  if (isFloatType(type))
    return form("($$)", {random_.oneOf({"0.0", "-0.0", "1.0", "0.1", "-2.5", "1.0e10", "3.0e-7",
                                        "0x1.8p3", "16777217.0"}),
                         type});
  if (!isIntegerType(type))
    return construct(type, 0);
  if (type == "u128" && random_.percent(30))
    return form("$$u128",
                {std::to_string(random_.next() >> 1 | 1), std::to_string(random_.next() >> 1)});
  if (random_.percent(55))
    return form("$$", {random_.below(10), type});
  const bool isSize = type[1] == 's';
  const unsigned bits = (isSize ? 32 : std::min(bitsOf(type), 64U)) - (isSignedType(type) ? 1 : 0);
  const uint64_t largest = ~uint64_t{0} >> (64 - bits);
  const uint64_t magnitude =
      random_.percent(40) ? largest - random_.below(2) : random_.next() & largest;
  if (isSignedType(type) && random_.percent(50))
    return form("(-$$)", {std::to_string(magnitude + 1), type});
  return (random_.percent(30) ? fmt::format("{:#x}", magnitude) : std::to_string(magnitude)) + type;
}

Text Generator::leaf(const Text &type) {
  if (isIntegerType(type) && random_.percent(scope_.plain ? 65 : 35))
    if (const std::optional<Place> load = element(false, 0))
      return load->type == type
                 ? load->text
                 : form("($ as $)",
                        {isIntegerType(load->type) ? load->text : digest(load->text, load->type),
                         type});
  if (!isIntegerType(type) && random_.percent(40))
    if (const std::optional<Place> load = element(false, 0, type); load && load->type == type)
      return load->text;
  for (unsigned attempt = 0; attempt < 4 && !scope_.places.empty() && random_.percent(90);
       ++attempt) {
    // The latest names are the likeliest, so that few go unused.
    const size_t count = scope_.places.size();
    const Place &place = scope_.places[count - 1 - random_.below(random_.below(count) + 1)];
    if (place.type == type)
      return place.text;
    if ((isIntegerType(type) || isFloatType(type)) && isIntegerType(place.type) &&
        place.type != "u128")
      return form("($ as $)", {place.text, type});
    if (isIntegerType(type) && place.type != "state" && random_.percent(60))
      return form("($ as $)", {digest(place.text, place.type), type});
  }
  return literal(type);
}

Text Generator::value(const Text &type, unsigned size) {
  if (type == "unit")
    return size > 0 && !scope_.plain ? form("($ ())", {assignment(0)}) : "()";
  if (size == 0 || random_.percent(15))
    return leaf(type);
  const unsigned rest = size - 1;
  switch (scope_.plain ? 99 : random_.below(21)) {
  case 0:
  case 1:
    return form("(if $ then $ else $ end)",
                {condition(rest), value(type, rest), value(type, rest)});
  case 2: return match(type, rest);
  case 3:
  case 4:
  case 5:
  case 6: return withEffects(type, rest);
  case 7: {
    const Nested nested(*this);
    Place local{"", valueType()};
    const Text bound = value(local.type, rest);
    local.text = random_.percent(60) ? freshName("uu____") : shadowingName();
    addPlace(local);
    return form("(let $ = $ in $)", {local.text, bound, value(type, rest)});
  }
  case 8: return form("choose($, $, $)", {condition(0), value(type, rest), leaf(type)});
  case 9: return roundabout(type, rest);
  default: break;
  }
  if (type == "bool")
    return condition(size);
  if (isFloatType(type))
    return real(type, rest);
  return isIntegerType(type) ? integer(type, rest) : construct(type, rest);
}

/// A value that goes through one of the language's rarer forms.
Text Generator::roundabout(const Text &type, unsigned size) {
  const Text given = value(type, size);
  const Text name = freshName("x");
  const auto closure = [&] {
    const Nested nested(*this);
    addPlace({name, type});
    return form("fun ($: $): $ => $", {name, type, type, value(type, size)});
  };
  switch (random_.below(8)) {
  case 0: return form("($)($)", {closure(), given});
  case 1: return form("apply($, $)", {given, closure()});
  case 2:
    return form("(let mutable $ : $ = undefined() in $ <- $; $)", {name, type, name, given, name});
  case 3: return form("or_else(nothing::<$>, $)", {type, given});
  case 4: return form("tagless($)", {given});
  case 5: return form("(blank { }, $).snd", {given});
  case 6: return form("(duo { one = $, two = [$; 2] }).one", {given, value("u8", size)});
  default: return form("($ : $)", {given, type == main_ ? "element" : type});
  }
}

Text Generator::real(const Text &type, unsigned size) {
  switch (random_.below(8)) {
  case 0: return form("(-$)", {value(type, size)});
  case 1:
    return form("($ as $)", {value(random_.oneOf({"f32", "f64", "i32", "u64", "i8"}), size), type});
  default:
    return form("($ $ $)",
                {value(type, size), random_.oneOf({"+", "-", "*", "/"}), value(type, size)});
  }
}

Text Generator::withEffects(const Text &type, unsigned size) {
  if (const Function *callee = findCallee(false); callee && random_.percent(60)) {
    if (callee->result == type)
      return call(*callee).text;
    if (callee->result != "unit" && isIntegerType(type) && isIntegerType(callee->result))
      return form("($ as $)", {call(*callee).text, type});
    return form("(let _ = $ in $)", {call(*callee).text, leaf(type)});
  }
  if (isIntegerType(type) && random_.percent(50)) {
    if (const std::optional<Text> text = indirectCall())
      return form("($ as $)", {*text, type});
    if (const std::optional<View> view = findView("u8", {1}, false); view && random_.percent(30))
      return form("(World.checksum($, $) as $)", {view->text, view->length.constant, type});
    if (random_.percent(15))
      return form("(World.pokes as $)", {type});
    if (const std::optional<View> view = findView(main_, {1}, true))
      return form("(bump($) as $)", {view->text, type});
    return form("(World.input() as $)", {type});
  }
  return form("($ $)", {assignment(size), value(type, size)});
}

Text Generator::integer(const Text &type, unsigned size) {
  const bool isSigned = isSignedType(type);
  switch (random_.below(14)) {
  case 0: return form("(~$)", {value(type, size)});
  case 1: return form("($ as $)", {value(integerType(), size), type});
  case 2:
  case 3: {
    const Text shift = isSigned ? ">>" : random_.oneOf({"<<", ">>"});
    if (random_.percent(70))
      return form("($ $ $)", {value(type, size), shift, random_.below(bitsOf(type))});
    return form("($ $ ($ & $))", {value(type, size), shift, value("u32", size), bitsOf(type) - 1});
  }
  case 4: return exactArithmetic(type, size);
  case 5:
    if (const std::optional<Place> load = element(false, size, type))
      return load->text;
    [[fallthrough]];
  default:
    return form("($ $ $)",
                {value(type, size), random_.oneOf({"+%", "+%", "-%", "*%", "^", "^", "&", "|"}),
                 value(type, size)});
  }
}

Text Generator::exactArithmetic(const Text &type, unsigned size) {
  const auto small = [&](unsigned mask) { return form("($ & $)", {value(type, size), mask}); };
  const auto signedSmall = [&] {
    return isSignedType(type) ? form("($ - 7)", {small(15)}) : small(15);
  };
  switch (random_.below(13)) {
  case 8: return form("($ * $)", {signedSmall(), signedSmall()});
  case 9:
    return form(
        "($ $ $)",
        {value(type, size), random_.oneOf({"/", "%"}),
         isSignedType(type) && random_.percent(50) ? "(-3)" : random_.oneOf({"2", "7", "16"})});
  case 10: return form("($ << ($ & 2))", {small(15), value("u32", size)});
  case 11: return form("($ as $)", {value("bool", size), type});
  case 12:
    if (const std::optional<View> view = findView("", {2}, true))
      return form("(difference(offset($, $), $) as $)",
                  {view->text, random_.below(3), view->text, type});
    return form("(size_of::<$>() as $)", {random_.oneOf({"u8", "u64", "f32", "i16"}), type});
  case 0: return form("($ + $)", {small(63), small(63)});
  case 1: return form("(($ | 64) - $)", {small(63), small(63)});
  case 2: return form("($ * $)", {small(15), small(7)});
  case 3: return isSignedType(type) ? form("(-$)", {small(127)}) : form("($ << 3)", {small(15)});
  case 4:
    return form("((($ as $) * 0.75 + 1.5) as $)",
                {small(127), random_.oneOf({"f32", "f64"}), type});
  case 5: return form("((($ as cint) * 3 - 7) as $)", {small(127), type});
  default: return form("($ $ ($ | 1))", {value(type, size), random_.oneOf({"/", "%"}), small(127)});
  }
}

Text Generator::condition(unsigned size) {
  const unsigned rest = size == 0 ? 0 : size - 1;
  if (!scope_.indices.empty() && random_.percent(20)) {
    const Text test =
        form("($ $ $)", {random_.pick(scope_.indices).text,
                         random_.oneOf({"<", "<", ">=", "==", "!="}), random_.below(6)});
    return size == 0 ? test : form("($ $ $)", {test, random_.oneOf({"&&", "||"}), condition(rest)});
  }
  if (!scope_.plain && random_.percent(3))
    return random_.oneOf({"World.is_on", "World.is_off"});
  switch (random_.below(size == 0 ? 5 : 10)) {
  case 0:
  case 1: return form("(($ & $) == 0)", {value("u32", rest), 1U << random_.below(3)});
  case 5:
  case 6:
    return form("($ $ $)", {value("bool", rest), random_.oneOf({"&&", "||"}), value("bool", size)});
  case 7: return form("(!$)", {value("bool", rest)});
  case 8: {
    const Text type = valueType();
    return form("($ $ $)", {value(type, rest), random_.oneOf({"==", "!="}), value(type, rest)});
  }
  case 9:
    // One past the end of a buffer may equal the start of another, so both have an element.
    if (const std::optional<View> first = findView(main_, {1}, true))
      return form("($ == $)",
                  {first->text, random_.percent(20) ? "null" : anyView(main_, {1}, true).text});
    [[fallthrough]];
  default: {
    if (size > 0 && random_.percent(4))
      return form("(word($) == $)", {condition(0), random_.oneOf({R"("yes")", R"("n\x6f")"})});
    const Text type = random_.percent(8) ? random_.oneOf({"f32", "f64"}) : integerType();
    return form("($ $ $)", {value(type, rest), random_.oneOf({"<", "<=", ">", ">=", "!="}),
                            value(type, rest)});
  }
  }
}

} // namespace kc::differential
