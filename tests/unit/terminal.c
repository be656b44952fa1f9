/* The REPL and the progress line, as a person at a terminal meets them. */
#include "tests/unit/command.h"

#define CTRL_A "\001"
#define CTRL_C "\003"
#define CTRL_D "\004"
#define CTRL_U "\025"
#define LEFT "\033[D"
#define UP "\033[A"
#define BACKSPACE "\177"
#define PROMPT "\nhypo> "
#define PAUSED "\nstep> "

TestSuite(terminal, .init = enter_scratch, .fini = leave_scratch);

static void start_repl(void)
{
    start_terminal("hypo");
    await(PROMPT);
}

static void leave_repl(void)
{
    press(CTRL_D);
    cr_assert_eq(await_exit(), 0, "%s", terminal.text);
}

Test(terminal, editing_counts_characters_and_not_bytes)
{
    start_repl();
    say("\"aεβz\"" LEFT LEFT BACKSPACE "é\r", "\naεéz" PROMPT);
    say("2 * 3" CTRL_A "1\r", "\n36" PROMPT);
    say("nonsense" CTRL_U "_ + 1\r", "\n37" PROMPT);
    say(UP "\r", "\n38" PROMPT);
    leave_repl();
}

Test(terminal, history_outlasts_the_session)
{
    start_repl();
    say("len(\"größe\") * 111\r", PROMPT);
    leave_repl();
    start_repl();
    say(UP "\r", "\n555" PROMPT);
    leave_repl();
}

Test(terminal, tab_completes_names_fields_arguments_paths_and_commands)
{
    write_file("some script.ml", "let loaded = 77\n");
    start_repl();
    say("let größe = {inner: {width: 12, height: 5}}\r", PROMPT);
    say("grö\t.in\t.w\t\r", "\n12" PROMPT);
    say("linsp\t(0, 1, 2)\r", "\n[0, 1]" PROMPT);
    say("fn scale(x, multiplier = 2) = multiplier * x\r", PROMPT);
    say("scale(max(1, 3), multipl\t7)\r", "\n21" PROMPT);
    say("größe.inner.\t", "\nheight  width\n");
    say(CTRL_U ":loa\t so\t\r", PROMPT);
    say("loaded\r", "\n77" PROMPT);
    say("\"so\t\"\r", "\nsome script.ml" PROMPT);
    leave_repl();
}

Test(terminal, an_unfinished_statement_goes_on_until_it_is_whole_or_cancelled)
{
    start_repl();
    say("[1,\r", "\n  ... ");
    say("2] *\r", "\n  ... ");
    say("3\r", "\n[3, 6]" PROMPT);
    say("fn f() {\r", "\n  ... ");
    say("1 +" CTRL_C, PROMPT);
    say("_\r", "\n[3, 6]" PROMPT);
    leave_repl();
}

Test(terminal, a_pasted_script_runs_as_a_file_would)
{
    start_repl();
    say("## Whether n is even.\r"
        "fn even(n) {\r"
        "\tif n == 0 { true }\r"
        "\telse { odd(n - 1) }\r"
        "}\r"
        "\r"
        "fn odd(n) = n != 0 and even(n - 1)\r"
        "let total = [3, 1, 2]\t# a tab\r"
        "  # a comment\r"
        "  |> sum()\r"
        "if odd(total) { print(\"odd\") }\r"
        "else { print(\"even\", total) }\r",
        "\neven 6" PROMPT);
    say(":help even\r", "\neven(n)\nWhether n is even." PROMPT);
    cr_expect_null(strstr(terminal.text, "error"), "%s", terminal.text);
    leave_repl();
}

Test(terminal, ctrl_c_stops_a_loop_and_keeps_every_binding)
{
    start_repl();
    say("var n = 0\r", PROMPT);
    say("let kept = 5; n = 1; print(\"under\", \"way\"); while true { n += 1 }\r", "under way\n");
    say(CTRL_C, "error: interrupted");
    await(PROMPT);
    say("[kept, n >= 1]\r", "\n[5, 1]" PROMPT);
    leave_repl();
}

Test(terminal, ctrl_c_stops_erm_which_shows_its_progress)
{
    start_repl();
    say("hypothesis Wave : real -> real { param w in real^30; fn predict(x) = sum(sin(w * x)) }\r",
        PROMPT);
    say("let xs = linspace(0, 50, 2000); let S = examples(xs, xs % 3)\r", PROMPT);
    say("erm(Wave, squared, S, restarts = 1000000)\r", "erm: step ");
    say(CTRL_C, "\033[K");
    await("error: interrupted");
    await(PROMPT);
    say("len(S)\r", "\n2000" PROMPT);
    leave_repl();
}

#define BUSY(seconds)                                                                              \
    " -e 'let t = clock(); var i = 0; while clock() < t + " seconds                                \
    " { i += 1; progress(\"work\", i, 1e15, 0.5) }; print(\"done\")'"

Test(terminal, progress_is_cleared_before_output_and_absent_when_quiet)
{
    start_terminal("hypo --quiet" BUSY("1.5"));
    cr_assert_eq(await_exit(), 0);
    cr_expect_str_eq(terminal.text, "done\n");
    start_terminal("hypo" BUSY("1000"));
    await(" of 1000000000000000, loss 0.5, ");
    await(" left\033[K");
    say(CTRL_C, "\033[K-e:1:");
    cr_expect_eq(await_exit(), 130);
}

Test(terminal, a_stepping_conversation)
{
    write_file("sums.ml", "fn square(x) {\n"
                          "  x * x\n"
                          "}\n"
                          "fn squares(n) {\n"
                          "  var total = 0\n"
                          "  for i in 1..n {\n"
                          "    total += square(i)\n"
                          "  }\n"
                          "  total\n"
                          "}\n"
                          "let n = 4\n"
                          "print(squares(n))\n");
    start_terminal("hypo --step sums.ml");
    await("   11 | let n = 4\n");
    await(PAUSED);
    say(":step\r", "n = 4\n   12 | print(squares(n))" PAUSED);
    say("\r", "sums.ml:5, in squares\n        n = 4\n    5 |   var total = 0" PAUSED);
    say(":next\r", "total = 0\n    6 |   for i in 1..n {" PAUSED);
    say("\r", "i = 1\n    7 |     total += square(i)" PAUSED);
    say("\r", "total = 1\n        i = 2\n    7 |     total += square(i)" PAUSED);
    say(":break square\r", "breakpoint 1: square" PAUSED);
    say(":continue\r", "breakpoint 1: sums.ml:2, in square\n        x = 2\n    2 |   x * x" PAUSED);
    say(":where\r", "called from sums.ml:7, in squares\n");
    await("called from sums.ml:12\n");
    await(PAUSED);
    say("10 * x + n\r", "\n24" PAUSED);
    say("total\r", "unknown name `total`");
    await(PAUSED);
    say("while true { print(\"in\", \"pause\"); while true {} }\r", "in pause\n");
    say(CTRL_C, PAUSED);
    say(":out\r", "returned 4\nsums.ml:7, in squares\n");
    await(PAUSED);
    say(":delete 1\r", PAUSED);
    say(":watch tot\t > 10\r", "watch 2: total > 10 = false" PAUSED);
    say(":continue\r", "watch 2: total > 10 = true\n");
    await(PAUSED);
    say(":locals\r", "\nn = 4\ntotal = 14\ni = 4" PAUSED);
    say("total = 100\r", PAUSED);
    say(":continue\r", "\n116" PROMPT);
    say(":step squares(2)\r", PAUSED);
    say(":abort\r", ":abort" PROMPT);
    say(":step squares(2)\r", PAUSED);
    say(CTRL_D, PROMPT);
    say("n\r", "\n4" PROMPT);
    leave_repl();
}

Test(terminal, colour_is_used_unless_it_is_refused)
{
    start_repl();
    say("unknown\r", PROMPT);
    leave_repl();
    cr_expect_null(strstr(terminal.text, "\033[0m"));
    unsetenv("NO_COLOR");
    start_repl();
    say("unknown\r", "\033[1;31m<1>:1:1: error: unknown name `unknown`\033[0m\n");
    await(PROMPT);
    leave_repl();
}

Test(terminal, ctrl_d_that_is_typed_during_a_computation_ends_the_input)
{
    start_repl();
    say("print(\"under\", \"way\"); let t = clock(); while clock() < t + 0.2 {}\r", "under way\n");
    leave_repl();
}

static bool starts_with_prompt(const char *line)
{
    return strncmp(line, "hypo>", 5) == 0 || strncmp(line, "step>", 5) == 0 ||
           strncmp(line, "  ... ", 6) == 0;
}

static void await_line(const char *line)
{
    const char *start = terminal.text + terminal.seen;
    await("\n");
    cr_assert(strncmp(start, line, strlen(line)) == 0 && start[strlen(line)] == '\n',
              "the page has\n%s\nbut the REPL shows\n%s", line, start);
}

/* The page's blocks that open with a prompt are one session. Gives the number of lines typed. */
static int replay(const char *page)
{
    char path[PATH_MAX + 32], line[256];
    snprintf(path, sizeof path, "%s/%s", repository, page);
    FILE *file = fopen(path, "r");
    cr_assert_not_null(file, "%s", path);
    start_terminal("hypo --quiet");
    await("leave.\n");
    int typed = 0;
    bool at_fence = false, in_session = false, unfinished = false;
    while (fgets(line, sizeof line, file)) {
        line[strcspn(line, "\n")] = '\0';
        in_session = at_fence ? strncmp(line, "hypo> ", 6) == 0 : in_session;
        at_fence = strncmp(line, "```", 3) == 0;
        if (at_fence || !in_session) {
            in_session = false;
            continue;
        }
        unfinished = starts_with_prompt(line) && (unfinished || line[0] != ' ');
        if (!unfinished) {
            await_line(line);
            continue;
        }
        while (terminal.length < terminal.seen + 6)
            cr_assert(read_terminal());
        if (!line[5])
            memcpy(line + 5, " ", 2);
        press(line + 6);
        press("\r");
        await_line(line);
        typed++;
    }
    fclose(file);
    await("hypo> ");
    leave_repl();
    return typed;
}

Test(terminal, the_transcripts_in_the_docs_are_true)
{
    cr_expect_gt(replay("docs/repl.md"), 10);
    replay("README.md");
}
