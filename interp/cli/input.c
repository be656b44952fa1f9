/* interp/cli/input.c: lines from standard input, and a look at those that are still to come. */
#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "interp/cli/repl.h"

/* A paste comes in pieces that are longer than typing gives, a few milliseconds apart. */
enum { PASTED_PIECE = 256, MOMENT_MS = 5, LOOK_AHEAD = 1 << 16, WAKE_EVERY_MS = 200 };

/* A zero byte would cut the text short, so becomes one that the parser refuses too. */
enum { NOT_ZERO = 034, CTRL_D = 004 };

void string_add(String *string, const char *chars, size_t length)
{
    if (string->length + length >= string->capacity) {
        string->capacity = 2 * (string->length + length) + 64;
        string->chars = allocated(realloc(string->chars, string->capacity));
    }
    memcpy(string->chars + string->length, chars, length);
    string->length += length;
    string->chars[string->length] = '\0';
}

void string_puts(String *string, const char *text)
{
    string_add(string, text, strlen(text));
}

const char *string_text(const String *string)
{
    return string->length ? string->chars : "";
}

void string_free(String *string)
{
    free(string->chars);
    *string = (String){0};
}

static size_t queued(const Input *input)
{
    return input->queue.length - input->taken;
}

static size_t read_piece(Input *input, int wait_ms)
{
    char piece[LOOK_AHEAD];
    if (input->ended || poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, wait_ms) <= 0)
        return 0;
    ssize_t got = read(STDIN_FILENO, piece, sizeof piece);
    input->ended = got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN);
    if (got <= 0)
        return 0;
    for (char *at = piece; at < piece + got; at++) {
        if (*at == '\0')
            *at = NOT_ZERO;
        else if (*at == '\r' && input->is_terminal)
            *at = '\n';
    }
    if (input->taken > 0) {
        input->queue.length = queued(input);
        memmove(input->queue.chars, input->queue.chars + input->taken, input->queue.length);
        input->taken = 0;
    }
    string_add(&input->queue, piece, (size_t)got);
    return (size_t)got;
}

/* False if nothing came. */
static bool receive(Input *input, int wait_ms)
{
    size_t got = read_piece(input, wait_ms);
    for (size_t more = got; more >= PASTED_PIECE && queued(input) < LOOK_AHEAD;)
        more = read_piece(input, MOMENT_MS);
    return got > 0;
}

void input_take_typed_ahead(Input *input)
{
    size_t got = read_piece(input, 0);
    for (size_t i = input->queue.length - got; i < input->queue.length; i++)
        if (input->queue.chars[i] == NOT_ZERO)
            input->queue.chars[i] = CTRL_D;
}

Reading input_await(Input *input)
{
    while (!was_interrupted() && !queued(input) && !input->ended) {
        flush_output();
        if (!receive(input, WAKE_EVERY_MS) && input->editor) /* a signal may precede the wait */
            editor_resume(input->editor);
    }
    return was_interrupted() ? CANCELLED : !queued(input) ? NO_MORE : GOT_LINE;
}

Reading input_line(Input *input, const char *prompt, String *text)
{
    if (input->editor)
        return editor_line(input->editor, prompt, text);
    if (input->is_terminal)
        fputs(prompt, stdout);
    size_t before = text->length;
    Reading reading;
    while ((reading = input_await(input)) == GOT_LINE) {
        const char *start = input->queue.chars + input->taken, *end = strchrnul(start, '\n');
        size_t length = (size_t)(end - start) + (*end == '\n');
        string_add(text, start, length);
        input->taken += length;
        if (*end)
            return GOT_LINE;
    }
    if (reading == CANCELLED || text->length == before)
        return reading;
    string_puts(text, "\n");
    return GOT_LINE;
}

const char *first_code(const char *text)
{
    while (*(text += strspn(text, " \t\r\n")) == '#')
        text = strchrnul(text, '\n');
    return text;
}

const char *input_waiting(Input *input)
{
    flush_output();
    for (;;) {
        const char *waiting = string_text(&input->queue) + input->taken;
        bool has_line = strchr(first_code(waiting), '\n') != NULL;
        if (queued(input) >= LOOK_AHEAD || !receive(input, has_line ? 0 : MOMENT_MS))
            return waiting;
    }
}
