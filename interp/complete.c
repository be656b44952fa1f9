/* interp/complete.c: the words that could finish a line. The line does not parse yet, so it is read
 * backwards from its end; and nothing of the user's is called. */
#include <ctype.h>
#include <string.h>

#include "interp/api.h"
#include "interp/call.h"
#include "interp/help.h"
#include "interp/library.h"
#include "interp/loss.h"
#include "interp/stepper/stepper.h"

typedef struct {
    Vm *vm;
    const char *text, *word; /* the word runs to the end of the text */
    Buffer found;            /* each followed by a line end */
} Completion;

bool is_name_byte(char byte)
{
    return isalnum((unsigned char)byte) || byte == '_' || byte & 0x80;
}

static const char *name_start(const char *text, const char *end)
{
    while (end > text && is_name_byte(end[-1]))
        end--;
    return end;
}

static bool follows_dot(const char *text, const char *at)
{
    return at - text >= 2 && at[-1] == '.' && at[-2] != '.';
}

static void offer(Completion *completion, const char *name, size_t length, const char *ending)
{
    size_t typed = strlen(completion->word);
    if (length > 0 && length >= typed && memcmp(name, completion->word, typed) == 0 &&
        name_start(name, name + length) == name)
        buffer_printf(&completion->found, "%.*s%s\n", (int)length, name, ending);
}

static void offer_lines(Completion *completion, const char *lines)
{
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1)
        offer(completion, lines, (size_t)(end - lines), "");
}

static void offer_names(Completion *completion, const Names *names, bool with_private)
{
    for (const NameSlot *slot = names->slots; slot && slot < names->slots + names->size; slot++)
        if (slot->chars && (with_private || slot->chars[0] != '_'))
            offer(completion, slot->chars, slot->length, "");
}

static Value value_named(Vm *vm, const Text *name)
{
    const Scope *scope = paused_scope(vm->hypo);
    const Cell *cell = scope ? names_get(&scope->names, name->chars, name->length) : NULL;
    if (cell || (cell = names_get(&vm->hypo->globals, name->chars, name->length)))
        return retain(cell->value);
    return library_find(vm->hypo->library, name->chars) ? retain(library_value(vm, name->chars))
                                                        : NIL;
}

/* The value of the `a.b.c` that ends at `end`, or nil if it has none. */
static Value value_before(const Completion *completion, const char *end)
{
    Vm *vm = completion->vm;
    const char *start = name_start(completion->text, end);
    Text *name = vm_descend(vm) ? as_text(text_new(vm, start, (size_t)(end - start))) : NULL;
    if (!name)
        return NIL;
    Value whole =
        follows_dot(completion->text, start) ? value_before(completion, start - 1) : ABSENT;
    Value value = is_absent(whole) ? value_named(vm, name) : value_field(vm, whole, name);
    vm->nesting--;
    release(whole);
    drop(name);
    return failed(value) ? NIL : value;
}

static void offer_fields(Completion *completion)
{
    Value whole = value_before(completion, completion->word - 1);
    Buffer names = {.cx = completion->vm->cx};
    if (is_object(whole) && type_of(whole)->list_fields)
        type_of(whole)->list_fields(whole, &names);
    offer_lines(completion, buffer_text(&names));
    buffer_free(&names);
    release(whole);
}

/* The `(` of the call in which an argument starts at the word, or NULL. */
static const char *call_around(const Completion *completion)
{
    const char *text = completion->text, *at = completion->word;
    while (at > text && isspace((unsigned char)at[-1]))
        at--;
    if (at == text || (at[-1] != '(' && at[-1] != ','))
        return NULL;
    bool quoted = false;
    for (int depth = 0; at-- > text;) {
        quoted ^= *at == '"' && (at == text || at[-1] != '\\');
        if (!quoted && (depth += (strchr(")]}", *at) != NULL) - (strchr("([{", *at) != NULL)) < 0)
            return *at == '(' ? at : NULL;
    }
    return NULL;
}

static void offer_settings(Completion *completion)
{
    const char *opening = call_around(completion);
    Value callee = opening ? value_before(completion, opening) : NIL;
    const Closure *closure = as_loss(callee) ? as_loss(callee)->closure : as_closure(callee);
    const NativeFunction *native = as_type(callee, &native_type);
    const Signature *signature = closure  ? &closure->proto->signature
                                 : native ? &native->signature
                                          : NULL;
    size_t count = signature ? signature->count - signature->gathers - signature->gathers_named : 0;
    for (size_t i = 0; i < count; i++)
        if (signature->formals[i].optional)
            offer(completion, signature->formals[i].name, signature->formals[i].length, " = ");
    release(callee);
}

/* Where no word is begun, a call's settings would drown among all the names. */
static void offer_all(Completion *completion)
{
    const Hypo *hypo = completion->vm->hypo;
    const Scope *scope = paused_scope(hypo);
    if (follows_dot(completion->text, completion->word)) {
        offer_fields(completion);
        return;
    }
    offer_settings(completion);
    if (!*completion->word && completion->found.length > 0)
        return;
    if (scope)
        offer_names(completion, &scope->names, true);
    offer_names(completion, &hypo->globals, true);
    if (!*completion->word)
        return;
    offer_names(completion, &hypo->library->entries, scope && scope->inside_library);
    offer_lines(completion, "and\nbreak\ncontinue\nelse\nfalse\nnil\nnot\nreturn\ntrue\n");
    for (const Keyword *keyword = keywords; keyword->word; keyword++)
        offer(completion, keyword->word, strlen(keyword->word), "");
}

HypoStatus hypo_complete(Hypo *hypo, const char *text, size_t *start, HypoValue **words)
{
    locale_t hosts = api_enter(hypo);
    Vm *vm = hypo->serving;
    Completion completion = {vm, text, name_start(text, text + strlen(text)), {.cx = vm->cx}};
    *start = (size_t)(completion.word - text);
    offer_all(&completion);
    completion.found.failed |= !vm_recover(vm);
    return api_leave(hypo, hosts, hand_over(hypo, sorted_lines(vm, &completion.found), words));
}
