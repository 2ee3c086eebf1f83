"""Single machine instructions that Numba has no word for. They work inside kernels only."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

_INT = ir.IntType(32)


def _instruction(returns: Any) -> Callable[[Callable[..., Any]], Callable[..., Any]]:
    """Turn `emit(builder, *operands)` into a call for kernels. An array arrives as its address."""

    def define(emit: Callable[..., Any]) -> Callable[..., Any]:
        def generate(context: Any, builder: Any, signature: Any, packed: Any) -> Any:
            operands = [
                context.make_array(kind)(context, builder, value).data
                if isinstance(kind, types.Array)
                else context.cast(builder, value, kind, types.int64)
                for kind, value in zip(
                    signature.args[0], cgutils.unpack_tuple(builder, packed[0]), strict=True
                )
            ]
            result = emit(builder, *operands)
            return context.get_dummy_value() if returns is types.none else result

        def type_call(_context: Any, *operands: Any) -> Any:
            return returns(types.StarArgTuple.from_types(operands)), generate

        type_call.__name__, type_call.__doc__ = emit.__name__, emit.__doc__
        call: Callable[..., Any] = intrinsic(type_call)
        return call

    return define


def _address(builder: Any, array: Any, index: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array, [index]), kind.as_pointer())


@_instruction(types.int64)
def popcount(builder: Any, word: Any) -> Any:
    """`popcount(word)` counts the set bits."""
    return builder.ctpop(word)


@_instruction(types.int64)
def lowest_bit(builder: Any, word: Any) -> Any:
    """`lowest_bit(word)` gives the position of the lowest set bit, or 64."""
    return builder.cttz(word, ir.Constant(ir.IntType(1), 0))


@_instruction(types.int64)
def choose(builder: Any, condition: Any, if_true: Any, if_false: Any) -> Any:
    """`choose(condition, if_true, if_false)` picks an integer, and never becomes a branch."""
    is_true = builder.icmp_unsigned("!=", condition, condition.type(0))
    chosen = builder.select(is_true, if_true, if_false)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    return chosen


@_instruction(types.int64)
def poll(builder: Any, cells: Any, index: Any) -> Any:
    """`poll(cells, index)` reads an int64 that another thread writes; a plain read is hoisted."""
    return builder.load_atomic(builder.gep(cells, [index]), "monotonic", 8)


@_instruction(types.int64)
def add_shared(builder: Any, cells: Any, index: Any, amount: Any) -> Any:
    """`add_shared(cells, index, amount)` adds to an int64 that threads share, and gives the sum."""
    before = builder.atomic_rmw("add", builder.gep(cells, [index]), amount, "monotonic")
    return builder.add(before, amount)


@_instruction(types.none)
def prefetch(builder: Any, array: Any, index: Any) -> None:
    """`prefetch(array, index)` starts to load an element to be read soon. It cannot fault."""
    for_reading, keep_close, of_data = _INT(0), _INT(3), _INT(1)
    address = _address(builder, array, index, ir.IntType(8))
    _call(builder, "prefetch.p0", ir.VoidType(), address, for_reading, keep_close, of_data)


@_instruction(types.uint64)
def load_word(builder: Any, array: Any, index: Any) -> Any:
    """`load_word(array, index)` reads the 8 bytes that start at an element, unchecked."""
    return builder.load(_address(builder, array, index, ir.IntType(64)), align=1)


@_instruction(types.none)
def copy_block(builder: Any, source: Any, start: Any, target: Any, place: Any) -> None:
    """`copy_block(source, start, target, place)` copies 16 bytes at once, unchecked."""
    _copy(builder, (source, start), (target, place), ir.VectorType(ir.IntType(8), 16))


@_instruction(types.none)
def copy_ids(builder: Any, source: Any, start: Any, target: Any, place: Any) -> None:
    """`copy_ids(source, start, target, place)` copies 16 ids at once, unchecked."""
    _copy(builder, (source, start), (target, place), ir.VectorType(_INT, 16))


def _call(builder: Any, name: str, returns: Any, *operands: Any) -> Any:
    """Call one of LLVM's own functions."""
    kind = ir.FunctionType(returns, [operand.type for operand in operands])
    function = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}")
    return builder.call(function, operands)


def _copy(builder: Any, source: tuple[Any, Any], target: tuple[Any, Any], block: Any) -> None:
    loaded = builder.load(_address(builder, *source, block), align=1)
    builder.store(loaded, _address(builder, *target, block), align=1)


def _repeat(builder: Any, value: Any, block: Any) -> Any:
    first = builder.insert_element(block(None), builder.trunc(value, block.element), _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, block.count)(None))


def _compare(builder: Any, test: str, array: Any, index: Any, value: Any, block: Any) -> Any:
    """Compare a block of elements with one value, giving a bit for each."""
    repeated = _repeat(builder, value, block)
    loaded = builder.load(_address(builder, array, index, block), align=1)
    bits = builder.bitcast(builder.icmp_unsigned(test, loaded, repeated), ir.IntType(block.count))
    return builder.zext(bits, ir.IntType(64))


@_instruction(types.uint64)
def match_bytes(builder: Any, text: Any, index: Any, byte: Any) -> Any:
    """`match_bytes(text, index, byte)` has a bit for each of 64 bytes that is `byte`, unchecked."""
    return _compare(builder, "==", text, index, byte, ir.VectorType(ir.IntType(8), 64))


@_instruction(types.int64)
def common_start(builder: Any, text: Any, index: Any, other: Any, place: Any) -> Any:
    """`common_start(text, index, other, place)` counts equal bytes, up to 64, unchecked."""
    block = ir.VectorType(ir.IntType(8), 64)
    mine, theirs = (
        builder.load(_address(builder, *each, block), align=1)
        for each in ((text, index), (other, place))
    )
    differs = builder.bitcast(builder.icmp_unsigned("!=", mine, theirs), ir.IntType(64))
    return builder.cttz(differs, ir.Constant(ir.IntType(1), 0))


@_instruction(types.uint64)
def hash_block(builder: Any, text: Any, index: Any, size: Any) -> Any:
    """`hash_block(text, index, size)` hashes `size` bytes, from 0 to 64. It reads 64, unchecked."""
    block, words = ir.VectorType(ir.IntType(8), 64), ir.VectorType(ir.IntType(64), 8)
    is_wanted = builder.icmp_unsigned("<", block(list(range(64))), _repeat(builder, size, block))
    loaded = builder.load(_address(builder, text, index, block), align=1)
    data = builder.bitcast(builder.select(is_wanted, loaded, block(None)), words)
    # Each word has a constant of its own, so that the order of the words matters.
    salted = builder.xor(data, words([pow(0x9E3779B97F4A7C15, n + 1, 2**63) for n in range(8)]))
    low, high = builder.and_(salted, words([2**32 - 1] * 8)), builder.lshr(salted, words([32] * 8))
    return _call(
        builder, "vector.reduce.add.v8i64", words.element, builder.add(builder.mul(low, high), data)
    )


def _sorting_network(width: int) -> Callable[..., Any]:
    """Return the instruction that sorts a block of ids with Batcher's bitonic network."""

    def sort_block(builder: Any, ids: Any, index: Any, count: Any, out: Any, place: Any) -> None:
        block, lanes = ir.VectorType(_INT, width), list(range(width))
        is_wanted = builder.icmp_unsigned("<", block(lanes), _repeat(builder, count, block))
        loaded = builder.load(_address(builder, ids, index, block), align=1)
        values = builder.select(is_wanted, loaded, block([-1] * width))
        for run in range(1, width.bit_length()):
            # Each lane meets its mirror image in a run, and then ever nearer neighbours.
            for flip in (2**run - 1, *(2**power for power in reversed(range(run - 1)))):
                others = builder.shuffle_vector(values, values, block([i ^ flip for i in lanes]))
                least, most = (
                    _call(builder, f"{end}.v{width}i32", block, values, others)
                    for end in ("umin", "umax")
                )
                picks = [i + width * (i > i ^ flip) for i in lanes]
                values = builder.shuffle_vector(least, most, block(picks))
        builder.store(values, _address(builder, out, place, block), align=1)

    return _instruction(types.none)(sort_block)


#: `sort_16(ids, index, count, out, place)` writes `count` ids, rising. It reads and overwrites 16
#: cells, unchecked. `sort_64` does the same for 64.
sort_16, sort_64 = _sorting_network(16), _sorting_network(64)


@_instruction(types.int64)
def ids_below(builder: Any, ids: Any, index: Any, bound: Any) -> Any:
    """`ids_below(ids, index, bound)` has a bit for each of 16 ids under `bound`, unchecked."""
    return _compare(builder, "<", ids, index, bound, ir.VectorType(_INT, 16))


@_instruction(types.float64)
def greatest_ratio(builder: Any, counts: Any, above: Any, below: Any, lanes: Any) -> Any:
    """`greatest_ratio(counts, above, below, lanes)` gives the greatest of up to 16 ratios.

    `lanes` has a bit for each wanted count from `above` on. They are divided, in turn, by the
    counts from `below` on. A ratio with 0 below it counts as 0. Nothing is checked.
    """
    block, floats = ir.VectorType(_INT, 16), ir.VectorType(ir.DoubleType(), 16)
    words, flags = ir.VectorType(ir.IntType(64), 16), ir.VectorType(ir.IntType(1), 16)
    is_wanted = builder.bitcast(builder.trunc(lanes, ir.IntType(16)), flags)
    top = builder.load(_address(builder, counts, above, block), align=1)
    first = builder.gep(counts, [below])
    bottom = _call(builder, "masked.expandload.v16i32", block, first, is_wanted, block(None))
    ratios = builder.fdiv(builder.sitofp(top, floats), builder.sitofp(bottom, floats))
    ratios = builder.select(builder.icmp_signed("!=", bottom, block(None)), ratios, floats(None))
    # The bits of a float rise with it, and integers are quicker to compare.
    greatest = _call(
        builder, "vector.reduce.smax.v16i64", words.element, builder.bitcast(ratios, words)
    )
    return builder.bitcast(greatest, floats.element)


@_instruction(types.uint64)
def bits_at(builder: Any, words: Any, bit: Any) -> Any:
    """`bits_at(words, bit)` gathers that bit of each of the first 64 words, unchecked."""
    block = ir.VectorType(ir.IntType(64), 64)
    loaded = builder.load(builder.bitcast(words, block.as_pointer()), align=1)
    shifted = builder.shl(loaded, _repeat(builder, builder.sub(bit.type(63), bit), block))
    return builder.bitcast(builder.icmp_signed("<", shifted, block(None)), ir.IntType(64))


@_instruction(types.int64)
def words_outside(builder: Any, part: Any, whole: Any, index: Any) -> Any:
    """`words_outside(part, whole, index)` is not 0 if 8 words have a bit that `whole` lacks."""
    block = ir.VectorType(ir.IntType(64), 8)
    own, other = (builder.load(_address(builder, a, index, block), align=1) for a in (part, whole))
    differs = builder.icmp_unsigned("!=", builder.and_(own, other), own)
    return builder.zext(builder.bitcast(differs, ir.IntType(8)), ir.IntType(64))


@_instruction(types.int64)
def intersect_words(builder: Any, left: Any, right: Any, out: Any, n_words: Any) -> Any:
    """`intersect_words(left, right, out, n_words)` writes the shared bits and counts them.

    It works on blocks of 8 words, unchecked, so it overwrites up to 7 more.
    """
    return _intersect(builder, (left, right, out), n_words, None)


@_instruction(types.int64)
def intersect_weighted(
    builder: Any, left: Any, right: Any, out: Any, n_words: Any, shifts: Any
) -> Any:
    """Do what `intersect_words` does, and count each bit of word `i` as `2 ** shifts[i]`."""
    return _intersect(builder, (left, right, out), n_words, shifts)


def _intersect(builder: Any, arrays: tuple[Any, Any, Any], n_words: Any, shifts: Any) -> Any:
    block, number = ir.VectorType(ir.IntType(64), 8), n_words.type
    total = cgutils.alloca_once_value(builder, block(None))
    with cgutils.for_range_slice(builder, number(0), n_words, number(8)) as (first, _):
        left, right, out = (_address(builder, array, first, block) for array in arrays)
        shared = builder.and_(builder.load(left, align=1), builder.load(right, align=1))
        builder.store(shared, out, align=1)
        counts = _call(builder, "ctpop.v8i64", block, shared)
        if shifts is not None:
            counts = builder.shl(
                counts, builder.load(_address(builder, shifts, first, block), align=1)
            )
        n_left = _repeat(builder, builder.sub(n_words, first), block)
        counts = builder.select(
            builder.icmp_signed("<", block(list(range(8))), n_left), counts, block(None)
        )
        builder.store(builder.add(builder.load(total), counts), total)
    return _call(builder, "vector.reduce.add.v8i64", number, builder.load(total))
