"""One PTX instruction as one C++ statement."""

import re

TYPE = re.compile(r"[bsuf](8|16|32|64)$|pred$")
SPECIAL = {
    "%tid.x": "me->tid", "%ntid.x": "block_size", "%ctaid.x": "block_id",
    "%nctaid.x": "grid_size", "%laneid": "(me->tid % 32)", "%warpid": "(me->tid / 32)",
    "%lanemask_lt": "low_bits(me->tid % 32)", "WARP_SZ": "32",
    "%dynamic_smem_size": "(shared_memory.size() - STATIC_SHARED)",
    **{f"%{r}.{axis}": "0" for r in ("tid", "ctaid") for axis in "yz"},
    **{f"%{r}.{axis}": "1" for r in ("ntid", "nctaid") for axis in "yz"},
}  # fmt: skip
COMPARE = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=",
           "lo": "<", "ls": "<=", "hi": ">", "hs": ">="}  # fmt: skip
BITWISE = {"and": "&", "or": "|", "xor": "^"}
ROUND = {"rni": "nearbyint", "rzi": "trunc", "rmi": "floor", "rpi": "ceil"}
FLOAT = {
    "add": "a + b", "sub": "a - b", "mul": "a * b", "div": "a / b", "neg": "-a",
    "fma": "std::fma(a, b, c)", "mad": "std::fma(a, b, c)", "abs": "std::fabs(a)",
    "min": "std::fmin(a, b)", "max": "std::fmax(a, b)", "sqrt": "std::sqrt(a)",
    "rsqrt": "1 / std::sqrt(a)", "rcp": "1 / a", "ex2": "std::exp2(a)", "lg2": "std::log2(a)",
    "sin": "std::sin(a)", "cos": "std::cos(a)", "tanh": "std::tanh(a)",
    "copysign": "std::copysign(b, a)",
}  # fmt: skip
INTEGER = {
    "add": "(u64)a + b", "sub": "(u64)a - b", "neg": "-(u64)a", "abs": "a < 0 ? -(u64)a : a",
    "min": "std::min(a, b)", "max": "std::max(a, b)", "not": "~a", "cnot": "!a",
    "div": "b ? (s128)a / b : -1", "rem": "b ? (s128)a % b : -1",
    "and": "a & b", "or": "a | b", "xor": "a ^ b", "popc": "__builtin_popcountll(a)",
    "clz": "a ? __builtin_clzll(a) - (64 - BITS) : BITS", "brev": "reverse_bits(a, BITS)",
    "prmt": "permute_bytes(a, b, c)", "sad": "(u64)c + (a < b ? (u64)b - a : (u64)a - b)",
}  # fmt: skip
ATOMIC = {
    "add": "old + a", "min": "std::min(old, a)", "max": "std::max(old, a)", "and": "old & a",
    "or": "old | a", "xor": "old ^ a", "exch": "a", "cas": "old == a ? b : old",
    "inc": "old >= a ? 0 : old + 1", "dec": "!old || old > a ? a : old - 1",
}  # fmt: skip


def name(symbol: str) -> str:
    """A PTX identifier as a C++ one."""
    return "x_" + re.sub(r"\W", "_", symbol)


def c_type(ptx_type: str) -> str:
    return "u8" if ptx_type == "pred" else ptx_type.replace("b", "u")


def raw(operand: str) -> str:
    """An operand's 64 raw bits."""
    if operand in SPECIAL:
        return SPECIAL[operand]
    if operand.startswith("!"):
        return f"!{raw(operand[1:])}"
    if re.match(r"0[fFdD]", operand):
        return f"0x{operand[2:]}ull"
    if re.match(r"-?\d", operand):
        return f"(u64){operand.rstrip('U')}ull"
    base, _, offset = operand.partition("+")
    return f"((u64){name(base)} + {offset or 0})"


def typed(operand: str, t: str) -> str:
    return f"get<{t}>({raw(operand)})"


def vector(operand: str) -> list[str]:
    return [part.strip() for part in operand.strip("{}").split(",")]


def assign(target: str, t: str, value: str) -> str:
    return "" if target == "_" else f"{name(target)} = put<{t}>({value});"


def pointer(operand: str, mods: list[str], t: str, count: int, where: str) -> str:
    address = raw(operand.strip("[]"))
    if "param" in mods:
        return f"({t} *){address}"
    if "shared" in mods:
        address = f"shared_base() + (u32){address}"
    return f"at<{t}>({address}, {count} * sizeof({t}), {where})"


def memory(op: str, mods: list[str], t: str, args: list[str], where: str) -> str:
    if op == "ld":
        regs = vector(args[0])
        moves = "".join(assign(reg, t, f"p[{i}]") for i, reg in enumerate(regs))
        return f"{t} *p = {pointer(args[1], mods, t, len(regs), where)}; {moves}"
    if op == "st":
        regs = vector(args[1])
        moves = "".join(f"p[{i}] = {typed(reg, t)};" for i, reg in enumerate(regs))
        return f"{t} *p = {pointer(args[0], mods, t, len(regs), where)}; {moves}"
    target, address, *values = args if op == "atom" else ["_", *args]
    update = next(ATOMIC[mod] for mod in mods if mod in ATOMIC)
    return (
        f"{t} *p = {pointer(address, mods, t, 1, where)}, old = *p; {bind(values, t)}"
        f"*p = {update}; {assign(target, t, 'old')}"
    )


def bind(operands: list[str], t: str) -> str:
    """Declare the source operands as a, b, c."""
    return "".join(f"{t} {v} = {typed(o, t)};" for v, o in zip("abc", operands, strict=False))


def collective(op: str, mods: list[str], t: str, args: list[str], line: int) -> str:
    if op == "shfl":
        target, _, flag = args[0].partition("|")
        value = f"shuffle('{mods[1][0]}', {', '.join(map(raw, args[1:]))}, ok, {line})"
        return f"u64 ok; {assign(target, t, value)} {assign(flag or '_', 'u8', 'ok')}"
    if op == "vote":
        result = {"any": "b != 0", "all": "b == me->seen_mask", "ballot": "b",
                  "uni": "b == 0 || b == me->seen_mask"}[mods[1]]  # fmt: skip
        votes = f"ballot({raw(args[2])}, {raw(args[1])}, {line})"
        return f"u32 b = {votes}; {assign(args[0], t, result)}"
    if op == "match" and mods[0] == "any":
        fold = "[a](u64 t, u64 v, u32 lane) { return t | (u64)(v == a) << lane; }"
        return bind([args[1]], t) + assign(
            args[0], "u32", f"over_lanes({raw(args[2])}, a, {line}, 0, {fold})"
        )
    if op == "match":
        raise NotImplementedError("match.all")
    if op == "redux":
        fold = f"{t} old = total, a = v; return ({t})({ATOMIC[mods[1]]});"
        start = "0" if mods[1] in ("add", "xor") else raw(args[1])
        call = f"over_lanes({raw(args[2])}, {raw(args[1])}, {line}, {start}"
        return assign(args[0], t, f"{call}, [](u64 total, u64 v, u32) -> u64 {{ {fold} }})")
    if "warp" in mods:
        return f"wait(IN_WARP, {raw(args[0])}, 0, {line}); me->warp_syncs++;"
    if "red" in mods:
        count = {"popc": "", "or": " != 0", "and": " == me->seen[1]"}
        result = "me->seen[0]" + next(count[mod] for mod in mods if mod in count)
        return f"wait(IN_BLOCK, 0, {raw(args[-1])}, {line}); {assign(args[0], 'u32', result)}"
    return f"wait(IN_BLOCK, 0, 0, {line});"


def move(t: str, target: str, source: str) -> str:
    if "{" not in target + source:
        return assign(target, t, f"{raw(source)} != 0" if t == "u8" else typed(source, t))
    parts = vector(target if "{" in target else source)
    width = int(t[1:]) // len(parts)
    if "{" in target:
        halves = (assign(p, f"u{width}", f"a >> {i * width}") for i, p in enumerate(parts))
        return bind([source], t) + "".join(halves)
    shifted = (f"(u64){typed(p, f'u{width}')} << {i * width}" for i, p in enumerate(parts))
    return assign(target, t, " | ".join(shifted))


def convert(mods: list[str], to: str, source: str, args: list[str]) -> str:
    value = typed(args[1], source)
    for mod in ROUND.keys() & mods:
        value = f"std::{ROUND[mod]}({value})"
    if to[0] != "f" and (source[0] == "f" or "sat" in mods):
        value = f"to_int<{to}>((long double){value})"
    elif "sat" in mods:
        value = f"std::fmin(std::fmax({value}, 0), 1)"
    for mod, mode in {"rz": "TOWARDZERO", "rm": "DOWNWARD", "rp": "UPWARD"}.items():
        if mod in mods:
            rounded = f"volatile {source} a = {value}; volatile {to} r = a;"
            return f"fesetround(FE_{mode}); {rounded} fesetround(0); {assign(args[0], to, 'r')}"
    return assign(args[0], to, value)


def compare(mods: list[str], t: str, args: list[str]) -> str:
    kind = mods[0]
    if kind in ("nan", "num"):
        test = f"{'!' * (kind == 'num')}(a != a || b != b)"
    elif kind in COMPARE:
        test = f"(a == a && b == b && a {COMPARE[kind]} b)"
    else:
        test = f"(a != a || b != b || a {COMPARE[kind[:2]]} b)"
    tail = f" {BITWISE[mods[1]]} {raw(args[3])}" if len(args) == 4 else ""
    target, _, negated = args[0].partition("|")
    results = assign(target, "u8", f"r{tail}") + assign(negated or "_", "u8", f"!r{tail}")
    return f"{bind(args[1:3], t)} bool r = {test}; {results}"


def multiply_add(op: str, mods: list[str], t: str, args: list[str]) -> str:
    """mul, mad and the additions that use the carry flag."""
    bits = int(t[1:])
    out = f"u{bits * 2 if 'wide' in mods else bits}"
    if op[:3] in ("add", "sub"):
        total = f"(u128)({out})a {'+' if op[:3] == 'add' else '-'} ({out})b"
    else:
        total = f"(u128)({out})(({t[0]}128)a * b >> {bits if 'hi' in mods else 0})"
        total += f" + {typed(args[3], out)}" if op != "mul" else ""
    if op.endswith("c"):
        total += " - carry" if op == "subc" else " + carry"
    flag = f"carry = r >> {bits} & 1;" if "cc" in mods else ""
    return f"{bind(args[1:3], t)} u128 r = {total}; {assign(args[0], out, 'r')} {flag}"


def bit_field(op: str, mods: list[str], t: str, args: list[str]) -> str:
    bits = int(t[1:])
    a, *rest = args[1:]
    n = [typed(operand, "u32") for operand in rest]
    if op == "shl":
        value = f"{n[0]} >= {bits} ? 0 : (u64)a << {n[0]}"
    elif op == "shr":
        value = f"({t[0]}128)a >> std::min({n[0]}, {bits}u)"
    elif op == "shf":
        count = f"({n[1]} & 31)" if "wrap" in mods else f"std::min({n[1]}, 32u)"
        pair = f"((u64){n[0]} << 32 | a)"
        value = f"{pair} << {count} >> 32" if "l" in mods else f"{pair} >> {count}"
    elif op == "bfe":
        field = f"({t[0]}64)(({t[0]}128)a >> {n[0]} << (64 - {n[1]}))"
        value = f"{n[1]} ? {field} >> (64 - {n[1]}) : 0"
    elif op == "bfi":
        mask = f"(low_bits({n[2]}) << {n[1]})"
        value = f"({typed(rest[0], t)} & ~{mask}) | ((u64)a << {n[1]} & {mask})"
    else:  # bfind
        top = "63 - __builtin_clzll(a < 0 ? ~a : a)"
        found = f"{bits - 1} - ({top})" if "shiftamt" in mods else top
        value = f"(a < 0 ? ~a : a) ? {found} : -1"
    return bind([a], t) + assign(args[0], t, value)


def statement(opcode: str, args: list[str], basic_block: int, line: int) -> str:
    """C++ for one instruction. Raises NotImplementedError for one it does not know."""
    op, *mods = opcode.replace("::cta", "").split(".")
    types = [c_type(mod) for mod in mods if TYPE.match(mod)]
    t = types[-1] if types else ""
    if op == "bra":
        return f"goto {name(args[0])};"
    if op == "ret":
        return "return;"
    if op == "exit":
        return "me->state = DONE; _longjmp(scheduler, 1);"
    if op in ("trap", "brkpt"):
        return f'fault("trap", {line});'
    if op in ("membar", "fence", "prefetch", "nanosleep"):
        return ""
    if op in ("shfl", "vote", "match", "redux", "bar", "barrier"):
        return collective(op, mods, t, args, line)
    if not t or {"f16", "f16x2", "bf16"} & set(mods):
        raise NotImplementedError(opcode)
    if op in ("ld", "st", "atom", "red"):
        kind = {"ld": "READ", "st": "WRITE"}.get(op, "ATOMIC")
        return memory(op, mods, t, args, f"{basic_block}, {line}, {kind}")
    if op == "mov":
        return move(t, *args)
    if op == "cvta":
        shift = f"{'-' if 'to' in mods else '+'} shared_base()" if "shared" in mods else ""
        return assign(args[0], t, f"{raw(args[1])} {shift}")
    if op == "cvt":
        return convert(mods, types[0], t, args)
    if op == "setp":
        return compare(mods, t, args)
    if op == "selp":
        return bind(args[1:3], t) + assign(args[0], t, f"{raw(args[3])} ? a : b")
    if "pred" in mods:
        value = "!a" if op == "not" else f"(a != 0) {BITWISE[op]} (b != 0)"
        return bind(args[1:], t) + assign(args[0], t, value)
    if t[0] == "f" and op in FLOAT:
        result = assign(args[0], t, FLOAT[op])
        for mod, mode in {"rz": "TOWARDZERO", "rm": "DOWNWARD", "rp": "UPWARD"}.items():
            if mod in mods:
                fence = 'asm volatile("" : "+m"({}) :: "memory");'
                before, after = fence.format("a"), fence.format(name(args[0]))
                result = f"fesetround(FE_{mode}); {before} {result} {after} fesetround(0);"
        return bind(args[1:], t) + result
    if op in ("mul", "mad", "madc", "addc", "subc") or "cc" in mods:
        return multiply_add(op, mods, t, args)
    if op in ("shl", "shr", "shf", "bfe", "bfi", "bfind"):
        return bit_field(op, mods, t, args)
    if op in ("dp4a", "dp2a"):
        ta, tb = types[0][0] + ("8" if op == "dp4a" else "16"), t[0] + "8"
        width, first = int(ta[1:]), 16 if "hi" in mods else 0
        terms = (
            f"(u32)({ta})(a >> {i * width}) * ({tb})(b >> {first + i * 8})"
            for i in range(32 // width)
        )
        return bind(args[1:], "u32") + assign(args[0], t, f"c + {' + '.join(terms)}")
    if op in INTEGER and len(mods) == 1:
        return bind(args[1:], t) + assign(args[0], t, INTEGER[op].replace("BITS", t[1:]))
    raise NotImplementedError(opcode)
