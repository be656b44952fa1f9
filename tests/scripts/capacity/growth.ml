# Counts of labellings, against Sauer's and Cover's formulas and counts from geometry.
let B = {0, 1}
let Planes = Linear(real^2, B)
fn bound(H, m) = round(exp(growth_bound(H, m).value))

print(growth(Planes, [[0, 0], [0, 1], [1, 0], [1, 1]]), growth(Planes, [[0, 0], [1, 1], [2, 2]]))
print(growth(Planes, [[i, i^2] for i in 1..10]), bound(Planes, 4), bound(Planes, 10))
# There are 58 threshold functions on a 3 x 3 grid, and 104 on the corners of a cube.
print(growth(Planes, [[i, j] for (i, j) in (1..3) * (1..3)]), growth(Linear(B^3, B), B^3))
# Through the origin, x and -x are never both 1, and 0 is always 0.
let Central = Linear(real^2, B, offset = false)
print(growth(Central, [[1, 0], [-1, 0], [0, 1], [0, 0]]), bound(Linear(real^3, B, offset = false), 10))
print(growth(Thresholds, 1..50), growth(Intervals, 1..20), growth(IntervalUnions(2), 1..10))
print(growth(Planes, []), growth(Thresholds, [1, 1]), shatters(Intervals, [1, 1]), shatters(Planes, []))

# One of 2^31 labellings is out of reach: the centre of a simplex against its corners.
print(shatters(Linear(real^30, B), push(32 * eye(30), concat([2, 2], ones(28)))))

# A disc cannot leave out the middle of a line, nor take either diagonal of a square alone.
hypothesis Discs : real^2 -> B {
  param c in real^2
  param r in positive
  fn predict(x) = sum((x - c)^2) < r^2
}
let line = [[0, 0], [1, 0], [2, 0]]
print(growth(Discs, line), shatters(Discs, line), growth(Discs, [[0, 0], [0, 1], [1, 0], [1, 1]]))

# The ends of a parameter's set count: t = 2 and t = 4 give labellings of their own.
hypothesis Limited : real -> B { param t in interval(2, 4); fn predict(x) = x > t }
hypothesis Equal : real -> B { param t in real; fn predict(x) = x == t }
print(growth(Limited, 1..9), growth(Equal, 1..9))

# Three labels in the plane: the mistakes on m points have at most Sauer(2 m, 6) patterns, which
# first falls short of 2^m at 24.
for Y in [1..3, {"a", "b", "c"}, {7, 2, 5}] {
  let three = Linear(real^2, Y)
  assert(bound(three, 24) == 14196869 and growth_bound(three, 24).mistakes_only)
}
print(growth_bound(Polynomial(2), 10).value)

# Unions of k intervals meet Sauer's bound: here the sum of C(12, i) for i up to 6.
assert(growth(IntervalUnions(3), 1..12) == 1 + 12 + 66 + 220 + 495 + 792 + 924)
