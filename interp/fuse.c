/* interp/fuse.c: see fuse.h. */
#include "interp/fuse.h"

#include "interp/operate.h"
#include "interp/vm.h"

/* A smaller array stays in the cache between operators, where waiting gains nothing. */
enum { PENDING_FROM = 1024 };

/* Until it runs, a slot below 0 is the value of link -1 - slot. */
typedef struct {
    Value operands[MAX_CHAIN_OPERANDS];
    ChainLink links[MAX_CHAIN_LINKS];
    int operand_count, link_count;
    Tensor form; /* the shape and precision of the result */
} Chain;

typedef struct {
    Object object;
    Chain chain;
} Pending;

static void pending_children(Object *object, Visitor *visitor)
{
    Chain *chain = &((Pending *)object)->chain;
    visit_values(visitor, chain->operands, (size_t)chain->operand_count);
}

static const Type pending_type = {.name = "a list of numbers", .children = pending_children};

static Chain *as_chain(Value v)
{
    Pending *pending = as_type(v, &pending_type);
    return pending ? &pending->chain : NULL;
}

/* Takes `v`. */
static int add_operand(Chain *chain, Value v)
{
    for (int slot = 0; slot < chain->operand_count; slot++)
        if (identical(chain->operands[slot], v)) {
            release(v);
            return slot;
        }
    chain->operands[chain->operand_count] = v;
    return chain->operand_count++;
}

/* Takes `v`. A Pending has no other owner, so it is emptied. */
static int add_input(Chain *chain, Value v)
{
    Chain *inner = as_chain(v);
    if (!inner)
        return add_operand(chain, v);
    int moved[MAX_CHAIN_OPERANDS];
    for (int slot = 0; slot < inner->operand_count; slot++)
        moved[slot] = add_operand(chain, inner->operands[slot]);
    int before = chain->link_count;
    for (int i = 0; i < inner->link_count; i++) {
        ChainLink *link = &chain->links[chain->link_count++];
        *link = inner->links[i];
        for (int *slot = link->slots; slot < link->slots + 3; slot++)
            *slot = *slot < 0 ? *slot - before : moved[*slot];
    }
    inner->operand_count = 0;
    release(v);
    return -chain->link_count;
}

/* A sum with the product just before it joins that link. */
static void add_link(Chain *chain, Prim prim, int a, int b)
{
    int last = -chain->link_count;
    ChainLink *link = chain->links + chain->link_count;
    if (prim == PRIM_ADD && last < 0 && (a == last || b == last) && link[-1].prim == PRIM_MUL) {
        link[-1].prim = PRIM_MUL_ADD;
        link[-1].slots[2] = a == last ? b : a;
        return;
    }
    *link = (ChainLink){.prim = prim, .slots = {a, b}};
    chain->link_count++;
}

/* Gives the operands as tensors, and makes the slots those of chain_run(). */
static void lay_out(Chain *chain, Tensor *tensors, double *numbers)
{
    for (int i = 0; i < chain->operand_count; i++) {
        const Array *array = as_array(chain->operands[i]);
        numbers[i] = as_scalar(chain->operands[i]);
        tensors[i] = array ? array->tensor : (Tensor){&numbers[i], DOUBLE, SCALAR};
    }
    for (int i = 0; i < chain->link_count; i++)
        for (int *slot = chain->links[i].slots; slot < chain->links[i].slots + 3; slot++)
            *slot = *slot < 0 ? chain->operand_count - 1 - *slot : *slot;
}

static bool gives_booleans(const Chain *chain)
{
    return prim_gives_booleans(chain->links[chain->link_count - 1].prim);
}

/* Empties the chain. */
static Value run(Vm *vm, Chain *chain)
{
    Tensor tensors[MAX_CHAIN_OPERANDS];
    double numbers[MAX_CHAIN_OPERANDS];
    size_t count = (size_t)chain->operand_count;
    Array *result = NULL;
    lay_out(chain, tensors, numbers);
    for (size_t i = 0; !result && i < count; i++) {
        Array *array = as_array(chain->operands[i]);
        if (array && array_is_writable(array)) {
            result = array;
            chain->operands[i] = NIL;
        }
    }
    if (!result)
        result = array_new(vm, chain->form.shape, chain->form.precision);
    bool ok = result && chain_run(vm->cx, chain->links, (size_t)chain->link_count, tensors, count,
                                  &result->tensor);
    release_values(chain->operands, count);
    chain->operand_count = 0;
    if (ok) {
        result->boolean = gives_booleans(chain);
        return boxed(result);
    }
    drop(result);
    return FAILED;
}

static bool settle(Vm *vm, Value *slot)
{
    return !as_chain(*slot) || replace(slot, run(vm, as_chain(*slot)));
}

/* The form that all the operands share, if they fit in one chain. */
static const Tensor *common_form(const Value *operands, size_t count)
{
    const Tensor *form = NULL;
    int operand_count = 0, link_count = 1;
    for (size_t i = 0; i < count; i++) {
        const Chain *chain = as_chain(operands[i]);
        const Array *array = as_array(operands[i]);
        operand_count += chain ? chain->operand_count : 1;
        link_count += chain ? chain->link_count : 0;
        if (is_scalar(operands[i]))
            continue;
        const Tensor *own = chain ? &chain->form : array ? &array->tensor : NULL;
        if (!own || (form && (own->precision != form->precision ||
                              !shape_equal(&own->shape, &form->shape))))
            return NULL;
        form = own;
    }
    return operand_count <= MAX_CHAIN_OPERANDS && link_count <= MAX_CHAIN_LINKS ? form : NULL;
}

/* `and`, `or` and `not` check and convert anything but arrays of booleans in 64 bits. */
static bool suits_logic(const Value *operands, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const Array *array = as_array(operands[i]);
        const Tensor *form = array ? &array->tensor : pending_form(operands[i]);
        if (!form || form->precision != DOUBLE ||
            !(array ? array->boolean : pending_is_boolean(operands[i])))
            return false;
    }
    return true;
}

Value fuse(Vm *vm, Prim prim, Value *operands, size_t count, bool feeds)
{
    bool logical = prim == PRIM_AND || prim == PRIM_OR || prim == PRIM_NOT;
    bool suits = logical ? suits_logic(operands, count) : prim != PRIM_COUNT;
    const Tensor *form = suits ? common_form(operands, count) : NULL;
    if (!form) {
        for (size_t i = 0; i < count; i++)
            if (!settle(vm, &operands[i]))
                return FAILED;
        return ABSENT;
    }
    bool waits = feeds && shape_count(&form->shape) >= PENDING_FROM;
    size_t first = count > 1 && !as_chain(operands[0]); /* the one whose chain may go on */
    Value pending = as_chain(operands[first]) ? operands[first]
                    : waits ? boxed(object_new(vm, &pending_type, sizeof(Pending)))
                            : NIL;
    if (failed(pending))
        return FAILED;
    Chain brief;
    brief.operand_count = brief.link_count = 0;
    Chain *chain = is_nil(pending) ? &brief : as_chain(pending);
    int so_far = chain->link_count;
    if (so_far == 0)
        chain->form = *form;
    bool squares = prim == PRIM_POW && operands[1].number == 2;
    int slots[2] = {0};
    for (size_t i = 0; i < count; i++) {
        slots[i] = so_far && i == first ? -so_far : add_input(chain, operands[i]);
        operands[i] = NIL;
    }
    if (squares)
        add_link(chain, PRIM_MUL, slots[0], slots[0]);
    else
        add_link(chain, prim, slots[0], slots[1]);
    if (waits)
        return pending;
    Value result = run(vm, chain);
    release(pending);
    return result;
}

const Tensor *pending_form(Value v)
{
    return as_chain(v) ? &as_chain(v)->form : NULL;
}

bool pending_is_boolean(Value v)
{
    return as_chain(v) && gives_booleans(as_chain(v));
}

Value pending_reduce(Vm *vm, Prim prim, Value pending)
{
    Chain *chain = as_chain(pending);
    Tensor tensors[MAX_CHAIN_OPERANDS];
    double numbers[MAX_CHAIN_OPERANDS], answer;
    lay_out(chain, tensors, numbers);
    if (!chain_reduce(vm->cx, chain->links, (size_t)chain->link_count, tensors,
                      (size_t)chain->operand_count, &chain->form, prim, &answer))
        return FAILED;
    bool truth = gives_booleans(chain) && (prim == PRIM_LEAST || prim == PRIM_GREATEST);
    return truth ? boolean(answer != 0) : number(answer);
}
