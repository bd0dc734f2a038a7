"""One vectorised draw of a topic. numba's own loops cannot vectorise a running sum."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

LANES = 8  # the narrowest row: one AVX2 register, or two of NEON
CACHE_LINE = 64  # bytes


def padded_width(n_topics: int) -> int:
    """Other widths than powers of two compile to slower code."""
    return max(LANES, 1 << (n_topics - 1).bit_length())


def aligned(table: np.ndarray) -> np.ndarray:
    """A copy that starts on a cache line, so that a row spans as few lines as it can."""
    room = np.empty(table.nbytes + CACHE_LINE, np.uint8)
    start = -room.ctypes.data % CACHE_LINE
    copy = room[start : start + table.nbytes].view(table.dtype).reshape(table.shape)
    copy[:] = table
    return copy


def _draw_topic(
    _typing: Any,
    doc_counts: Any,
    doc: Any,
    word_counts: Any,
    word: Any,
    scales: Any,
    modality: Any,
    old: Any,
    alpha: Any,
    beta: Any,
    uniform: Any,
    blocks: Any,
) -> Any:
    """Draw k in proportion to (doc_counts[doc, k] + alpha) (word_counts[word, k] + beta)
    scales[modality, k], with one count of topic `old` left out of both tables.

    Counts are int32, and scales and scalars float32. `blocks` is any tuple with one item for each
    LANES columns: its length is part of its type, so the width is known when compiling.
    """
    width = LANES * len(blocks)
    whole, real = ir.IntType(32), ir.FloatType()
    wholes, reals = ir.VectorType(whole, width), ir.VectorType(real, width)

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def row(at: int, kind: Any) -> Any:
            table = context.make_array(signature.args[at])(context, builder, args[at])
            start = builder.gep(table.data, [builder.mul(args[at + 1], args[at + 1].type(width))])
            return builder.load(builder.bitcast(start, kind.as_pointer()), align=4)

        def shuffle(vector: Any, lanes: list[int]) -> Any:  # lane `width` reads as zero
            return builder.shuffle_vector(vector, vector.type(None), wholes(lanes))

        def spread(value: Any) -> Any:
            empty = ir.VectorType(value.type, width)(None)
            return shuffle(builder.insert_element(empty, value, whole(0)), [0] * width)

        own = builder.zext(
            builder.icmp_signed("==", wholes(list(range(width))), spread(args[6])), wholes
        )
        sums = row(4, reals)
        for at, prior in (0, args[7]), (2, args[8]):
            counts = builder.sitofp(builder.sub(row(at, wholes), own), reals)
            sums = builder.fmul(sums, builder.fadd(counts, spread(prior)))
        for level in range((width - 1).bit_length()):  # Sklansky's parallel running sum
            lanes = [(k >> level << level) - 1 if k >> level & 1 else width for k in range(width)]
            sums = builder.fadd(sums, shuffle(sums, lanes))
        mark = builder.fmul(shuffle(sums, [width - 1] * width), spread(args[9]))
        bits = builder.bitcast(builder.fcmp_ordered("<", sums, mark), ir.IntType(width))
        count = builder.ctpop(bits)
        return builder.trunc(count, whole) if width > 32 else builder.zext(count, whole)

    index, single = types.intp, types.float32
    tables = doc_counts, index, word_counts, index, scales, index
    return types.int32(*tables, types.int32, single, single, single, blocks), generate


draw_topic: Any = intrinsic(_draw_topic)  # callable from kernels only, without the first argument
