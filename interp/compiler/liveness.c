/* interp/compiler/liveness.c: marks the last use of each local, so that a value with no other owner
 * is updated in place and a large one is freed at once.
 *
 * A use that is missing from step_back() would empty a register too early. A missing definition
 * only keeps one longer. */
#include <string.h>

#include "interp/compiler/compiler.h"

/* A function with more registers than this keeps its locals until it returns. */
enum { WORDS = 4, MOST_REGISTERS = 64 * WORDS };

typedef struct {
    uint64_t bits[WORDS];
} Live;

static bool is_live(const Live *live, size_t reg)
{
    return live->bits[reg / 64] >> reg % 64 & 1;
}

static void use(Live *live, size_t first, size_t count)
{
    for (size_t reg = first; reg < first + count; reg++)
        live->bits[reg / 64] |= (uint64_t)1 << reg % 64;
}

static void define(Live *live, size_t first, size_t count)
{
    for (size_t reg = first; reg < first + count; reg++)
        live->bits[reg / 64] &= ~((uint64_t)1 << reg % 64);
}

/* Notes the use of an operand that the instruction is able to take. */
static void may_take(Instruction *in, Live *live, const Live *after, size_t reg, int flag)
{
    in->flags = is_live(after, reg) ? in->flags & ~flag : in->flags | flag;
    use(live, reg, 1);
}

static bool takes_b(Opcode op)
{
    return op == OP_MOVE || op == OP_MATH || op == OP_FIELD || op == OP_INDEX || op == OP_INDEX_1 ||
           op == OP_INDEX_2 || op == OP_UNPACK || op == OP_KEEP || op == OP_YIELD;
}

static bool defines_a(Opcode op)
{
    return op <= OP_GLOBAL || op == OP_CALL || op == OP_CALL_GLOBAL || op == OP_LIST ||
           op == OP_TUPLE || op == OP_GATHER || op == OP_PACK || op == OP_CLOSURE ||
           op == OP_SIBLING || op == OP_LAYER_PARAM ||
           (takes_b(op) && op != OP_KEEP && op != OP_YIELD);
}

/* From what is live after the instruction to what is live before it. */
static void step_back(Instruction *in, Live *live)
{
    Opcode op = in->op;
    if (defines_a(op))
        define(live, in->a, op == OP_UNPACK ? in->c : 1);
    const Live after = *live;
    if (takes_b(op) || (op <= OP_NOT && !(in->flags & B_IS_K)))
        may_take(in, live, &after, in->b, B_LAST);
    if (op == OP_INDEX_1 || (op < OP_NEG && !(in->flags & C_IS_K)))
        may_take(in, live, &after, in->c, C_LAST);
    if (op <= OP_GLOBAL)
        return;
    switch (op) {
    case OP_INDEX_2:
        use(live, in->c, 1);
        use(live, in->second, 1);
        break;
    case OP_INDEX:
        use(live, in->c, in->second);
        break;
    case OP_STORE:
        use(live, in->a, 1);
        use(live, in->b, in->c + 1U);
        break;
    case OP_CALL:
    case OP_CALL_GLOBAL:
        use(live, in->a + (op == OP_CALL_GLOBAL), in->b + (op == OP_CALL));
        break;
    case OP_LIST:
    case OP_TUPLE:
        use(live, in->b, in->c);
        break;
    case OP_RANGE_START:
    case OP_RANGE_STEP:
        use(live, in->a, 2);
        break;
    case OP_EACH_STEP:
        define(live, in->a + 3U, 1);
        use(live, in->a, 3);
        break;
    case OP_BRANCH:
    case OP_SKIP:
    case OP_DEFAULT:
    case OP_RETURN:
    case OP_KEEP:
    case OP_REPACK:
    case OP_EACH_START:
        use(live, in->a, 1);
        break;
    case OP_LOSS:
    case OP_LAYER_PARAM:
        use(live, in->b, 1);
        use(live, in->c, 1);
        break;
    case OP_SET_GLOBAL:
    case OP_SET:
    case OP_PACK:
    case OP_CLOSURE:
    case OP_NAME_SET:
        use(live, in->b, 1);
        break;
    default:
        break;
    }
}

static bool jumps(Opcode op)
{
    return op >= OP_JUMP && op <= OP_EACH_STEP;
}

/* One pass from the end. True if it found that more is live somewhere. */
static bool spread(Proto *proto, Live *before)
{
    bool changed = false;
    for (size_t i = proto->code.count; i-- > 0;) {
        Instruction *in = &proto->code.items[i];
        bool goes_on = in->op != OP_RETURN && in->op != OP_JUMP && in->op != OP_LOOP;
        Live live = goes_on ? before[i + 1] : (Live){0};
        for (int word = 0; jumps(in->op) && word < WORDS; word++)
            live.bits[word] |= before[jumped(in + 1, in) - proto->code.items].bits[word];
        step_back(in, &live);
        changed |= memcmp(&live, &before[i], sizeof live) != 0;
        before[i] = live;
    }
    return changed;
}

bool mark_last_uses(Context *cx, Proto *proto)
{
    if (proto->register_count > MOST_REGISTERS)
        return true;
    Live *before = NEW(cx, Live, proto->code.count + 1);
    while (before && spread(proto, before))
        continue;
    mem_free(before);
    return before != NULL;
}
