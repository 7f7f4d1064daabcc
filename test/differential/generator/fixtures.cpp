// The declarations that any program may use.
#include "test/differential/generator/generator.h"

namespace kc::differential {

namespace {

struct Fixture {
  const char *name;
  /// `#` is the main element type, `@` some visibility, and `{{...}}` an optional contract.
  std::string_view text;
};

/// Each uses only those before it.
constexpr Fixture fixtures[] = {
    {"span", "type span = { mutable data: buf<#>, mutable len: u32 }"},
    {"outer", "type outer = { mutable flag: bool, mutable inner: span }"},
    {"pair", "type pair = { mutable low: #, mutable high: # }"},
    {"state", "type state = { mutable sum: #, mutable count: u32, mutable words: array<#, 8> }"},
    {"table", "private type table = { mutable rows: array<buf<#>, 2> }"},
    {"hook", "private type hook = { call: fn(buf<#>, buf<#>) -> # }"},
    {"node", "@type node = { mutable data: buf<#>, mutable next: buf<node> }"},
    {"vec", "@type vec = { mutable items: buf<#>, mutable size: u32 }"},
    {"blank", "@type blank = { }"},
    {"element", "type element = #"},
    {"untagged", "@union type untagged<t> = | Whole(whole: t) | Part(part: u8)"},
    {"duo", "type duo<a, b> = { mutable one: a, mutable two: array<b, 2> }"},
    {"Left", "type either<a, b> = | Left(left: a) | Right(right: b)"},
    {"spare", "private let spare : buf<#> = createL[1, 2, 3, 4, 5]"},
    {"shared", "private let mutable shared : buf<#> = spare"},
    {"nothing", "private let nothing<t> : option<t> = None"},
    {"doubled", "spec doubled(k: int): int = if k <= 0 then 0 else 2 + doubled(k - 1) end"},
    {"start", "private fn start(v: #): state = state { sum = v, count = 3, words = [v +% 1; 8] }"},
    {"choose", "private fn choose<t>(c: bool, a: t, b: t): t = if c then a else b end"},
    {"swap", "private fn swap<t>(a: ref<t>, b: ref<t>): unit = let t = *a in *a <- *b; *b <- t"},
    {"or_else", "private fn or_else<t>(o: option<t>, d: t): t = match o with case Some(v) => v "
                "case None => d end"},
    {"word", R"(private fn word(c: bool): string = if c then "yes" else "no" end)"},
    {"rounded", "private fn rounded(r: f64): u64 = if r > -1.0e12 && r < 1.0e12 then (r * 4096.0) "
                "as i64 as u64 else 9 end"},
    {"folded", "private fn folded(w: u128): u64 = (w as u64) +% 3 *% ((w >> 64) as u64)"},
    {"untag",
     "private fn untag<t>(u: untagged<t>): t requires true = match u with case Whole(w) => w end"},
    {"tagless", "private fn tagless<t>(v: t): t = untag(Whole(v))"},
    {"apply", "@inline private fn apply<t>(v: t, change: fn(t) -> t): t = change(v)"},
    {"last_data", "@fn last_data(p: buf<node>): buf<#> = if p->next == null then p->data else "
                  "last_data(p->next) end"},
    {"sum_of", "@fn sum_of(v: ref<vec>): # {{requires valid(v->items, v->size)}} = let mutable s : "
               "# = 0 in for i in 0 .. v->size do s <- s +% v->items[i] done; s"},
    {"drop_first", "@fn drop_first(v: ref<vec>): unit {{ensures v->size == old(v->size) - 1}} = "
                   "v->items <- offset(v->items, 1); v->size <- v->size - 1"},
    {"bump",
     "@fn bump(p: buf<#>): # {{ensures result == old(p[0]) +% 1}} = p[0] <- p[0] +% 1; p[0]"},
    {"mix", "@fn mix(a: #, b: #): # = (a *% 3) ^ (b >> 1)"},
    {"get", "@fn get(p: buf<#>, at: u32): # {{requires valid(p, at + 1)}} = p[at]"},
    {"put", "@fn put(p: buf<#>, at: u32, v: #): unit = p[at] <- v"},
    {"push", "@fn push(w: ref<span>, v: #): unit = w->data[w->len] <- v; w->len <- w->len + 1"},
    {"append", "@fn append(w: ref<span>, v: #): unit = let s = *w in s.data[s.len] <- v; *w <- "
               "span { data = s.data, len = s.len + 1 }"},
    {"twice", "@substitute private fn twice(step: fn(u32) -> unit): unit = step(0); step(1)"},
    {"release", "@fn release(p: buf<#>): unit {{frees p}} = free(p)"},
    {"regrow", "@fn regrow(p: buf<#>, v: #, n: u32): buf<#> = realloc(p, v, n)"},
    {"obtain", "private fn obtain(v: #, n: u32): buf<#> {{ensures fresh(result) && valid(result, "
               "n)}} = let p = malloc(v, n) in if p == null then abort \"out of memory\" end; p"},
};

} // namespace

std::vector<Text> Generator::fixturesFor(Text program) {
  std::vector<Text> all;
  for (size_t i = std::size(fixtures); i-- > 0;) {
    if (!mentions(program, fixtures[i].name))
      continue;
    Text text(fixtures[i].text);
    for (size_t at = 0; (at = text.find('#')) != Text::npos;)
      text.replace(at, 1, main_);
    if (text.starts_with("@fn"))
      text.replace(0, 1, random_.oneOf({"", "private ", "private ", "@inline private "}));
    else if (text.starts_with("@type"))
      text.replace(0, 1, random_.oneOf({"", "private ", "@abstract "}));
    if (const size_t open = text.find("{{"); open != Text::npos) {
      const size_t length = text.find("}}") - open;
      text.replace(open, length + 2, random_.percent(50) ? text.substr(open + 2, length - 2) : "");
    }
    program += all.emplace_back(text + "\n");
  }
  return {all.rbegin(), all.rend()};
}

} // namespace kc::differential
