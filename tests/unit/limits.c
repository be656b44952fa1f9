/* tests/unit/limits.c: the limits of docs/limits.md that are cheap to reach, through the command.
 * Nesting is in grammar.c, and the depth of calls among the scripts. */
#include "tests/unit/command.h"

TestSuite(limits, .init = enter_scratch, .fini = leave_scratch);

Test(limits, functions)
{
    check_run(
        "echo \"fn f($(seq -f a%g -s , 64)) = a64; print(f($(seq -s , 64)))\" >a.ml; hypo a.ml", 0,
        "64\n", "");
    check_run("echo \"fn f($(seq -f a%g -s , 65)) = 1\" >a.ml; hypo a.ml", 1, "",
              "at most 64 parameters");
    check_run("{ echo 'fn f() {'; seq -f 'let a%g = 1' 65001; echo '}'; } >a.ml; hypo a.ml", 1, "",
              "at most 65000 values");
}

Test(limits, imports)
{
    check_run(
        "for i in $(seq 70); do echo \"import \\\"$((i + 1)).ml\\\"\" >$i.ml; done; hypo 1.ml", 1,
        "", "imports nest more than 64 deep");
}

Test(limits, arrays_and_sets)
{
    check_run("hypo -e 'zeros([2^17, 2^17 + 1])'", 1, "", "the limit is 17179869184 elements");
    check_run("hypo -e 'zeros([1, 1, 1, 1, 1, 1, 1])'", 1, "", "at most 6 axes");
    check_run("hypo -e 'sample(normal(0, 1), 2^32)'", 1, "", "at most 4294967295 rows");
    check_run("hypo -e 'for x in {0, 1}^33 { break }'", 1, "", "the limit is 2^32");
    check_run("hypo -e 'for x in {0, 1}^32 { break }'", 0, "", "");
    check_run("hypo -e 'len({0, 1}^54)'", 1, "", "the limit is 2^53");
    check_run("hypo -e 'var s = real; for i in 1..70 { s = s^1 * real }'", 1, "",
              "sets nest at most 64");
    check_run("hypo -e 'real^(2^32)'", 1, "", "the limit is 4e+09");
}

Test(limits, files)
{
    check_run("head -c 1000001 /dev/zero | tr '\\0' , | hypo -e 'read(\"-\")'", 1, "",
              "more than 1000000 cells");
    check_run("echo 1 100000001:1 | hypo -e 'read(\"-\")'", 1, "", "above the limit of 100000000");
    check_run("hypo -e 'read(\"/dev/zero\")'", 1, "", "it holds zero bytes");
}
