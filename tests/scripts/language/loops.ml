var seen = []
for i in 1..10 {
  if i % 2 == 0 { continue }
  if i > 7 { break }
  seen = push(seen, i)
}
print(seen)
for i in 0.5..2.5 { print(i) }
for i in 3..2 { print("never") }
for (a, (b, c)) in [(1, (2, 3)), (4, (5, 6))] { print(a + b * c) }
for row in [[1, 2], [3, 4]] { print(row) }
var n = 27
var steps = 0
while n != 1 {
  n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }
  steps += 1
}
print(steps)
print([(i, j) for i in 1..3 for j in 1..i if i + j == 4])
fn first_square_above(limit) {
  for i in 1..inf { if i^2 > limit { return i } }
}
print(first_square_above(50))
