# An expression that feeds a reduction or a logical operator is never held whole. The sizes lie on
# both sides of where it waits, and of where it is cut into pieces.
for n in [5, 1024, 65535, 65536, 98305] {
  let i = vector(1..n)
  assert(sum(2 * i - 1) == n^2 and min(3 - i) == 3 - n and max(i % 5) == 4 and prod(i / i) == 1)
  assert(any(i == n) and not any(i > n) and all(i <= n) and not all(i < n))
  assert(kind(max(i > 1)) == "boolean" and sum(i > 1) == n - 1)
  assert(sum(i > 1 and i < n) == n - 2 and sum(i == 1 or not (i < n)) == 2)
  assert(sum(true and i > 2) == n - 2 and sum(i > 2 and true) == n - 2 and (true or i > 2))
  assert(sum(i % 2 and i > 0) == ceil(n / 2))
  assert(missing(max(i * nan)))
  for x in [sin(i), single(sin(i))] {
    let held = x * x + x
    assert(sum(x * x + x) == sum(held))
  }
}
let i = vector(1..2000)
for wrong in [fn() = any(i + 1), fn() = i + 1 and i > 0] { assert(not attempt(wrong).ok) }
assert(all(i[2001 - i] == 2001 - i))
for position in [0, 2001, 1.5, nan] { assert(not attempt(fn() = i[push(i, position)]).ok) }
print("agree")
