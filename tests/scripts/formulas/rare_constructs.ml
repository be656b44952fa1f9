# Each formula, compiled for all examples at once, gives what is worked out by hand beside it.
let xs = [-1, 0, 0.25, 1, 2]
fn check(f, wanted) {
  hypothesis H : real -> real { param unused in real; fn predict(x) = f(x) }
  assert(contains(explain(H, squared), "is compiled"))
  assert_close(predict(member(H), xs), wanted)
}
let quarters = grid(0, 1, 5)
check(fn(x) = (x in quarters) + 0, [0, 1, 1, 1, 0])
check(fn(x) = (x in positive) + 0, [0, 0, 1, 1, 1])
check(fn(x) = ([x, x] in real^3) + 0, [0, 0, 0, 0, 0])
check(fn(x) = index(quarters, clamp(x, 0, 1)), [1, 1, 2, 5, 5])
let pairs = quarters * (-1..2)
check(fn(x) = index(pairs, (clamp(x, 0, 1), floor(x))), [1, 2, 6, 19, 20])
check(fn(x) = same((x, "a"), (1, "a")) + 0, [0, 0, 0, 1, 0])
check(fn(x) = same({a: x, b: 2}, {b: x, a: 2}) + 0, [0, 0, 0, 0, 1])
check(fn(x) = same([x, nil], [0, nil]) + same((x, 1), (x, 1, 1)), [0, 1, 0, 0, 0])
check(fn(x) = (if x > 0 { [x, [1, 2]] } else { [-x, [3, x]] })[2][2], [-1, 0, 2, 2, 2])
check(fn(x) = (not max(sign(x), 0)) + 0, [1, 1, 0, 0, 0])

# log(e^a + e^b) is the larger plus log(1 + e^-gap), also where the powers overflow.
check(fn(x) = log(exp(1000 * x) + exp(-1000 * x)), [1000, log(2), 250, 1000, 2000])
check(fn(x) = log(if x > 0 { exp(1000 * x) } else { exp(2000 * x) }), [-2000, 0, 250, 1000, 2000])

# A loss may read all the parameters as one vector.
hypothesis Two : real -> real { param A in real^(1, 2); bias b in real; fn predict(x) = b }
loss heavy(h, x, y) = sum([1, 2, 3] * params(h)^2)
assert_close(gradient(Two[[1, 1, 2]], heavy, examples([0], [0])), [2, 4, 12])
print("ok")
