/* What the system does to a run: a closed pipe, a full disk, a file that cannot be read. A limit on
 * the size of files stands for a disk that fills part of the way through. */
#include <glob.h>
#include <signal.h>
#include <sys/fsuid.h>
#include <sys/inotify.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "interp/hypo.h"
#include "tests/unit/command.h"

static Hypo *hypo;

static void run(const char *source)
{
    cr_assert_eq(hypo_eval(hypo, "test", source, NULL), HYPO_OK, "%s", hypo_error(hypo));
}

/* The signals are as a host would have them that never gave them a thought. */
static void set_up(void)
{
    enter_scratch();
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    hypo = hypo_open(&(HypoOptions){.threads = 3});
    run("let h = member(Linear(real^1000), w = draw(uniform(0, 1), 1000))\n"
        "let S = examples(draw(uniform(0, 1), 1000))\n"
        "save(member(Polynomial(1), w = [1, 2]), \"line\")");
}

static void tear_down(void)
{
    glob_t left;
    cr_expect_eq(glob(".hypo-*", 0, NULL, &left), GLOB_NOMATCH, "a temporary file is left");
    globfree(&left);
    hypo_close(hypo);
    leave_scratch();
}

TestSuite(faults, .init = set_up, .fini = tear_down);

/* `pattern` has a ? in the place of the path. */
static HypoStatus try_on(const char *pattern, const char *path)
{
    char source[200];
    const char *mark = strchr(pattern, '?');
    snprintf(source, sizeof source, "%.*s\"%s\"%s", (int)(mark - pattern), pattern, path, mark + 1);
    return hypo_eval(hypo, "test", source, NULL);
}

static void expect_error(HypoStatus status, const char *doing, const char *cause)
{
    cr_expect(status == HYPO_ERROR && strstr(hypo_error(hypo), cause), "%s: status %d, %s", doing,
              status, hypo_error(hypo));
}

static const struct {
    const char *pattern, *path;
} writers[] = {
    {"write(?, S)", "old.csv"},          {"write(?, S)", "old.csv.gz"},
    {"write(?, S.x)", "old.npy"},        {"save(h, ?)", "old.model"},
    {"export_c(h, ?)", "old.c"},         {"plot(S.x, to = ?)", "old.svg"},
    {"plot([1, 2], to = ?)", "few.svg"}, {"repeat(6, fn() = write(?, S))", "shared.csv"},
};
enum { WRITERS = sizeof writers / sizeof *writers };

static void limit_files(pid_t process, rlim_t bytes)
{
    struct rlimit limit;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &limit), 0);
    limit.rlim_cur = bytes < limit.rlim_max ? bytes : limit.rlim_max;
    cr_assert_eq(prlimit(process, RLIMIT_FSIZE, &limit, NULL), 0);
}

Test(faults, a_full_disk_is_an_error_and_leaves_the_old_file)
{
    for (size_t i = 0; i < WRITERS; i++) {
        write_file(writers[i].path, "old");
        limit_files(0, 3000);
        HypoStatus status = try_on(writers[i].pattern, writers[i].path);
        limit_files(0, RLIM_INFINITY);
        expect_error(status, writers[i].pattern, "File too large");
        cr_expect_str_eq(read_file(writers[i].path), "old");
    }
}

Test(faults, a_kill_during_a_write_leaves_a_whole_file)
{
    cr_assert_eq(mkdir("out", 0700), 0);
    run("write(\"out/v.npy\", ones(1e6))");
    int changes = inotify_init1(IN_CLOEXEC);
    cr_assert_geq(inotify_add_watch(changes, "out", IN_MODIFY), 0);
    start_terminal("hypo -e 'while true { write(\"out/v.npy\", ones(1e6)) }'");
    cr_assert_eq(poll(&(struct pollfd){changes, POLLIN, 0}, 1, PATIENCE_MS), 1);
    cr_assert(kill(terminal.child, SIGKILL) == 0 && waitpid(terminal.child, NULL, 0) > 0);
    run("assert(sum(read_array(\"out/v.npy\")) == 1e6)");
}

Test(faults, a_closed_pipe_does_not_kill_the_host)
{
    int ends[2];
    char path[32];
    cr_assert(pipe(ends) == 0 && close(ends[0]) == 0);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[1]);
    for (size_t i = 0; i < WRITERS; i++) {
        cr_assert_eq(symlink(path, writers[i].path), 0);
        expect_error(try_on(writers[i].pattern, writers[i].path), writers[i].pattern,
                     "Broken pipe");
    }
    sigset_t blocked;
    cr_expect(pthread_sigmask(SIG_BLOCK, NULL, &blocked) == 0 && !sigismember(&blocked, SIGPIPE));
}

Test(faults, a_folder_in_the_place_of_a_file_is_not_written)
{
    for (size_t i = 0; i < WRITERS; i++) {
        cr_assert_eq(mkdir(writers[i].path, 0700), 0);
        expect_error(try_on(writers[i].pattern, writers[i].path), writers[i].pattern,
                     "Is a directory");
    }
}

Test(faults, a_file_that_cannot_be_read_is_named_with_the_cause)
{
    const char *readers[] = {"read(?)", "read_array(?)", "read_baskets(?)", "load(?)", "import ?"};
    const char *cases[][2] = {{"absent", "absent: No such file"},
                              {"folder", "folder: Is a directory"},
                              {"loop", "loop: Too many levels"},
                              {"line/part", "line/part: Not a directory"},
                              {"secret", "secret: Permission denied"}};
    write_file("secret", "1\n");
    cr_assert(mkdir("folder", 0755) == 0 && symlink("loop", "loop") == 0);
    cr_assert(chmod("secret", 0) == 0 && chmod(".", 0755) == 0);
    int owner = setfsuid(65534); /* root may read anything; for others this does nothing */
    for (size_t i = 0; i < sizeof readers / sizeof *readers; i++)
        for (size_t j = 0; j < sizeof cases / sizeof *cases; j++)
            expect_error(try_on(readers[i], cases[j][0]), readers[i], cases[j][1]);
    setfsuid((uid_t)owner);
    prctl(PR_SET_DUMPABLE, 1); /* which that turned off, and the leak checker needs */
    check_run("hypo folder", 1, "", "folder: Is a directory");
    check_run("hypo predict line folder", 1, "", "folder: Is a directory");
    check_run("hypo export folder line.c", 1, "", "folder: Is a directory");
}

/* None of these would end if it did not notice. */
Test(faults, the_command_ends_quietly_when_its_reader_has_gone)
{
    const char *endless[] = {
        "hypo -e 'while true { attempt(fn() = print(3)) }'",
        "hypo --threads 3 -e 'while true { repeat(5000, fn() = print(3)) }'",
        "yes 3 | hypo",
        "yes :list | hypo -i -e 'let a = 3'",
        "hypo -i -e 'while true { print(3) }'",
        "yes 1 | hypo predict line - --header false",
    };
    for (size_t i = 0; i < sizeof endless / sizeof *endless; i++) {
        char line[200];
        snprintf(line, sizeof line, "{ { %s; echo $? >&3; } | grep -q 3; } 3>&1", endless[i]);
        check_run(line, 0, "141\n", "");
    }
}

Test(faults, the_command_reports_output_that_a_full_disk_loses)
{
    const char *printers[] = {
        "hypo -e 'print(1)'",
        "hypo -e 'print(1); exit(0)'",
        "hypo -e 'attempt(fn() = print(join([\"a\" for i in 1..9999], \"\")))'",
        "hypo --help",
        "hypo doc",
        "yes 3 | hypo",
        "yes 1 | hypo predict line - --header false"};
    for (size_t i = 0; i < sizeof printers / sizeof *printers; i++) {
        char line[200];
        snprintf(line, sizeof line, "%s >/dev/full", printers[i]);
        check_run(line, 1, "", "output was lost: No space left on device");
    }
}

Test(faults, what_is_meant_for_a_closed_stream_goes_into_no_file)
{
    write_file("input", "let a = 1\nwrong\nlet b = 2\n:save saved.ml\n");
    check_run("hypo <input >out 2>&-; cat saved.ml", 0, "let a = 1\nlet b = 2\n", "");
    check_run("hypo -e 'print(1)' >&-", 1, "", "output was lost");
    check_run("hypo <&-", 0, "", "");
}

Test(faults, a_full_disk_loses_neither_the_history_nor_a_saved_session)
{
    write_file(".hypo_history", "6 * 7\n");
    write_file("saved.ml", "print(\"old\")\n");
    start_terminal("hypo");
    say("\033[A\r", "\n42\nhypo> ");
    say(":save first.ml\r", "saved 1 statement");
    limit_files(terminal.child, 4);
    say(":save saved.ml\r", "the history is not kept");
    await("cannot write saved.ml: File too large");
    limit_files(terminal.child, RLIM_INFINITY);
    press(":quit\r");
    cr_expect_eq(await_exit(), 0);
    cr_expect_str_eq(read_file(".hypo_history"), "6 * 7\n:save first.ml\n");
    cr_expect_str_eq(read_file("saved.ml"), "print(\"old\")\n");
}

Test(faults, a_long_history_is_cut_and_what_is_no_plain_file_is_left_alone)
{
    check_run("seq 2001 >.hypo_history && mkfifo -m 644 pipe", 0, "", "");
    start_terminal("hypo");
    say("\033[A + 1\r", "\n2002\nhypo> ");
    press("\004");
    cr_expect_eq(await_exit(), 0);
    check_run("sed -n '1p;$p' .hypo_history", 0, "1002\n2001 + 1\n", "");
    start_terminal("env HYPO_HISTORY=pipe hypo");
    press("1\r:quit\r");
    cr_expect_eq(await_exit(), 0);
    check_run("stat -c '%a %F' pipe", 0, "644 fifo\n", "");
}

/* The line is longer than a terminal holds, so the write is still waiting for us. */
Test(faults, ctrl_c_during_a_write_is_only_an_interrupt)
{
    start_terminal("hypo");
    say("print(join([\"ab\" for i in 1..100000], \"\")); while true {}\r", "abab");
    say("\003", "error: interrupted");
    await("hypo> ");
    press("\004");
    cr_expect_eq(await_exit(), 0);
    cr_expect_null(strstr(terminal.text, "lost"));
}

Test(faults, the_first_failure_in_a_repeat_is_reported_whatever_the_threads)
{
    write_file("work.ml", "fn work(i) {\n"
                          "  if i % 100 == 0 { print(i) }\n"
                          "  if i > 250 and i % 50 == 0 { error(format(\"call {}\", i)) }\n"
                          "  sum(ones(3000 - i))\n"
                          "}\n"
                          "print(attempt(fn() = repeat(1..2500, work)).ok, repeat(1..2, work))\n"
                          "repeat(2, fn() = repeat(1..2500, work))\n");
    const char *out = "100\n200\n300\nfalse [2999, 2998]\n100\n200\n300\n";
    check_run("hypo --threads 1 work.ml", 1, out, "work.ml:3:32: error: call 300");
    check_run("hypo --threads 4 work.ml", 1, out, "work.ml:3:32: error: call 300");
    check_run("hypo --threads 4 -e 'repeat(1..99, fn(i) = if i == 70 { exit(5) })'", 5, "", "");
    check_run("hypo --threads 4 -e 'repeat(1..99, fn(i) = if i == 70 { ones(1e14) })'", 1, "",
              "error");
}
