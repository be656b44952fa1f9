# Each function compiles, and gives over a sample what it gives one example at a time.
fn check(name, f) {
  hypothesis H : -3..6 -> real {
    param c in real = 1
    fn predict(x) = c * f(x)
  }
  let xs = vector(-3..6)
  let h = member(H)
  assert(contains(explain(H, squared), "is compiled"), name)
  assert_close(predict(h, xs), [f(x) for x in xs])
  print(name)
}

check("early return", fn(x) { if x < 0 { return 7 }; if x == 2 { return 8 }; x })
check("variables", fn(x) {
  var a = 1
  var b = [0, 0]
  if x > 0 { a = x; b[1] = 5 } else if x < -1 { b += 2 }
  a + sum(b)
})
check("break", fn(x) {
  var total = 0
  for i in 1..5 { if i > x { break }; total += i }
  total
})
check("continue", fn(x) {
  var total = 0
  for i in 1..40 { if (i + x) % 3 == 0 { continue }; total += i }
  total
})
check("return from loops", fn(x) {
  for i in 1..3 { for j in [1, 2] { if i * j >= x { return 10 * i + j } } }
  -1
})
check("guarded index", fn(x) = if 1 <= x <= 3 and [5, 0, 7][x] > 0 { [5, 0, 7][x] } else { -1 })
check("or", fn(x) = x < 1 or x > 3 or [true, false, true][x])
check("store at a position", fn(x) {
  var counts = zeros([3, 2])
  counts[x % 3 + 1, 2] += x
  counts[1] = 1
  sum(counts @ [1, 2] * [1, 10, 100])
})
check("texts", fn(x) {
  let word = if x < 0 { "low" } else { ["even", "odd"][x % 2 + 1] }
  {low: 1, even: 20, odd: 300}[word] + (word in {"odd", "low"})
})
check("tuples", fn(x) {
  let (a, r) = if x > 1 { (x, {k: 2}) } else { (0, {k: x}) }
  a * r.k
})
check("push", fn(x) {
  var powers = []
  for j in 0..3 { powers = push(powers, x^j) }
  sum(powers)
})
check("sets", fn(x) = if x in {4, 1, -2} { index({4, 1, -2}, x) + {7, 5, 3}[(x + 5) / 3] } else { 0 })
check("unreached error", fn(x) = if x > 100 { error("too large") } else { x })
check("derivative", fn(x) = grad(fn(t) = x * t^2)(x))
