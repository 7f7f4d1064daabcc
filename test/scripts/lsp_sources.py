"""Two modules for the tests of the language server."""

LIB = """module Lib

type span = { data: buf<u8>, len: u32 }

/// Copies `n` bytes. See <b>[this](http://x)</b>.
fn copy(dst: buf<u8>, src: buf<u8>, n: u32): unit
  requires valid(dst, n) && valid(src, n) && disjoint(dst, src)
= for i in 0 .. n do dst[i] <- src[i] done

private fn hidden(): u32 = 1
"""

MAIN = """module Main

fn run(view: Lib.span, loose: buf<buf<u8>>): u8 =
  let heap = malloc(0u8, 16) in
  scope
    let stack = create(1u8, 4) in
    /* é😀 */ Lib.copy(heap, stack, 4)
  end;
  let first = heap[0] in
  free(heap);
  let other = loose[0] in
  if heap == other then view.data[0] else first end
"""
