print(repeat(3, fn() = "a"), repeat([1, 2, 3], fn(x) = x^2), repeat(0, fn() = 1), repeat(2..3, fn(n) = repeat(n, fn() = n)))

# Each call has its own random stream, which the seed decides.
fn random() = initial(Polynomial(0))[1]
seed(3)
let first = repeat(5000, random)
seed(3)
print(same(first, repeat(5000, random)), len(unique(first)), same(first, repeat(5000, random)))

var total = 0
print(attempt(fn() = repeat(4, fn() { total += 1 })).error, total)

# Output comes in order, and the earliest failure is the one reported.
repeat(1..100, fn(i) {
  if i <= 4 { print(i) }
  if i >= 4 { error("call " + text(i)) }
})
